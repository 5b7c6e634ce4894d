"""What an engine's script uses to run one document."""

from __future__ import annotations

import atexit
import gc
import io
import itertools
import os
import re
import signal
import sys
import threading
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NoReturn

import nbcheck_channel as channel
import nbcheck_errors as errors

# How long threads may go on after the last block, so that one about to raise is seen.
_THREAD_GRACE = 0.1

hooks: list[Any] = []  # the modules of the Go side's Hooks
_GIVEN: frozenset[str] = sys.modules["__main__"].GIVEN
_loaded: list[str] = []
_owner = 0
_swallowed: list[dict[str, Any]] = []


class Unfit(Exception):
    """Raised by a script that cannot serve this interpreter, or this document."""


def requests() -> Iterator[dict[str, Any]]:
    """Yield nbcheck's requests; answer each with reply(). The process ends after the last."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)  # keeps prints in order with subprocesses' output
    while True:
        yield next_request()


def next_request() -> dict[str, Any]:
    """Wait for one request, or end the process if the document is done."""
    request = channel.receive()
    if "finish" in request:
        _finish()
    return request


def register(filename: str, block: int, lines: Sequence[int] | None = None) -> None:
    """Say, before it runs, that code compiled under this file name is a block's.

    lines[n - 1] is the block's line for the code's line n, where the two differ.
    """
    errors.sources[filename] = block, lines
    for hook in hooks:
        call(hook, "register", filename, block, lines)


def call(module: Any, name: str, *args: Any) -> Any:
    """Call one of a hook's or a script's functions, if it has that."""
    return getattr(module, name)(*args) if hasattr(module, name) else None


def swallowed(kind: str, error: dict[str, Any]) -> None:
    """Report, with the next reply, a failure that did not stop the block."""
    _swallowed.append({"kind": kind, "error": error})


def display(data: dict[str, Any]) -> None:
    """Add a rich output, by MIME type, to the request's result."""
    _flush_streams()
    channel.send(display=data)


def reply(error: BaseException | None = None, **fields: Any) -> None:
    """End a request. The fields reach the engine as JSON."""
    _flush_streams()
    if os.getpid() != _owner:
        os._exit(0)  # the block forked, and this copy ran to its end
    taken = [_swallowed.pop(0) for _ in range(len(_swallowed))]
    channel.send(reply=fields, error=None if error is None else errors.describe(error), swallowed=taken)


def is_clean_exit(error: BaseException | None) -> bool:
    return isinstance(error, SystemExit) and error.code in (0, None)


def watch_tasks() -> None:
    """Report the exceptions that asyncio only logs, on whichever loop."""
    import logging

    logging.getLogger("asyncio").addFilter(_task_logged)


def _task_logged(record: Any) -> bool:
    if record.exc_info and isinstance(record.exc_info[1], Exception):
        swallowed("task", errors.describe(record.exc_info[1]))
    return True


def raise_warnings(allowed: list[dict[str, str]]) -> None:
    """Turn warnings into errors, but for those that the config allows."""
    warnings.simplefilter("error")
    # The kernel's own warnings are not the document's to fix.
    kernel = r"(IPython|ipykernel|jupyter_\w+|traitlets|tornado|zmq|pexpect|pty|marimo|nbcheck_\w+)\b"
    for category in DeprecationWarning, PendingDeprecationWarning, ResourceWarning:
        warnings.filterwarnings("ignore", category=category, module=kernel)
    warnings.filterwarnings("default", message="To exit: use", module=kernel)
    for entry in allowed:
        module = re.escape(entry["module"]) + r"(\.|$)" if entry["module"] else ""
        warnings.filterwarnings("default", message="(?s).*" + re.escape(entry["message"]), module=module)


def begin(hook_configs: list[Any]) -> None:
    """Make this process the document's."""
    global _owner
    _owner = os.getpid()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    show = threading.excepthook

    def excepthook(args: threading.ExceptHookArgs) -> None:
        if args.exc_value is not None and not isinstance(args.exc_value, SystemExit):
            swallowed("thread", errors.describe(args.exc_value))
        show(args)

    threading.excepthook = excepthook
    sys.unraisablehook = _unraisable
    for hook, config in zip(hooks, hook_configs):
        call(hook, "start", config)


def _unraisable(args: Any) -> None:
    """Report an error in the document's own finalizer, or a warning that was to be an error."""
    if isinstance(args.exc_value, Exception):
        error = errors.describe(args.exc_value)
        if isinstance(args.exc_value, Warning) or any("block" in frame for frame in error["frames"]):
            swallowed("finalizer", error)
    sys.__unraisablehook__(args)


def _finish() -> NoReturn:
    """Do what a document can observe of Python's exit, and skip the slow rest."""
    deadline = time.monotonic() + _THREAD_GRACE
    for thread in threading.enumerate():
        if not thread.daemon and thread is not threading.current_thread():
            thread.join(max(deadline - time.monotonic(), 0))
    answers = [call(hook, "stop") for hook in hooks]
    atexit._run_exitfuncs()
    for value in gc.get_objects():
        if issubclass(type(value), _FILES):
            with suppress(Exception):
                value.flush()
    reply(hooks=answers, loaded=note_loaded())
    os._exit(0)


def note_loaded() -> list[str]:
    """Return the file of each outermost module that was imported after Python had started.

    A warm process calls this too, so that its forks look only at what is new: merely reading an
    object makes a fork copy its page.
    """
    for name in list(itertools.takewhile(__name__.__ne__, reversed(sys.modules))):
        file = _file_of(name)
        if file and name not in _GIVEN and not _file_of(name.rpartition(".")[0]):
            _loaded.append(os.path.abspath(file))
    sys.modules[__name__] = sys.modules.pop(__name__, sys)  # it marks where the next look may stop
    return _loaded


def _file_of(name: str) -> str:
    # A lazy module would load itself if it were asked for an attribute.
    module = sys.modules.get(name)
    file = issubclass(type(module), type(sys)) and object.__getattribute__(module, "__dict__").get("__file__")
    return file if isinstance(file, str) else ""


_FILES = (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)


def _flush_streams() -> None:
    for stream in sys.stdout, sys.stderr:
        with suppress(Exception):  # a block may have closed or replaced it
            stream.flush()
