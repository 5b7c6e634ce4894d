"""Watches a kernel from within, and tells nbcheck after each cell what went wrong in it.

The protocol says too little: its tracebacks are coloured text, and an error under %%capture, in a
widget's callback or of a !command leaves the reply "ok".
"""

from __future__ import annotations

import asyncio
import re
import sys
import threading
from collections.abc import AsyncIterator, Callable, Iterator
from types import FrameType
from typing import Any

import nbcheck_channel as channel
import nbcheck_errors as errors
import nbcheck_host as host
from ipykernel import zmqshell
from IPython.utils import _process_common


class Watch:
    def __init__(self, kernel: Any) -> None:
        self.shell = shell = kernel.shell
        self.block: int | None = None
        self.code = ""
        self.raised: BaseException | None = None  # by the cell itself
        self.shown: list[BaseException] = []  # by code that it ran, and that carried on

        _after(kernel, "init_metadata", self.begin_cell)
        _after(kernel, "finish_metadata", self.end_cell)
        _after(shell.compile, "cache", self.compiled)
        _after(shell, "_showtraceback", self.showed_traceback)
        _after(shell, "show_usage_error", lambda _, error: self.shown.append(error))
        shell.events.register("post_run_cell", self.ran)
        # Not shell.system: it expands $variables from a fixed depth in the stack.
        _after(zmqshell, "system", _command_ended)
        _watch_captured_commands()

    def begin_cell(self, _: Any, request: dict[str, Any]) -> None:
        self.block = request["metadata"].get("nbcheck_block")
        self.code = request["content"]["code"]
        self.raised, self.shown = None, []
        if self.block is not None and (magic := re.match(r"\s*%%time(it)?\b.*\n", self.code)):
            first = magic[0].count("\n") + 1
            for name in "<timed exec>", "<timed eval>":
                errors.sources[name] = self.block, range(first, self.code.count("\n") + 2)

    def end_cell(self, _: Any, request: Any, metadata: Any, reply: dict[str, Any]) -> None:
        error = self.raised if self.raised is not None else next(iter(self.shown), None)
        if error is None and reply["status"] == "error":
            error = getattr(sys, "last_value", RuntimeError(reply["evalue"]))
        exited = isinstance(error, SystemExit) and error.code in (0, None)
        if exited and reply["status"] == "ok":
            error, exited = None, False  # only a script that the cell ran has exited
        host.reply(error, exited=exited or self.shell.exit_now)
        self.raised, self.shown = None, []  # their frames hold the document's objects
        for name in "<timed exec>", "<timed eval>":
            errors.sources.pop(name, None)  # the next %time reuses the name

    def compiled(self, filename: str, code: str, number: int = 0, raw_code: str | None = None) -> None:
        """Map a cell's code, or the body that a cell magic runs, to the block's lines."""
        raw = raw_code or code
        start = self.code.find(raw.rstrip())
        if self.block is not None and start >= 0:
            above = self.code.count("\n", 0, start)
            host.register(filename, self.block, [above + line for line in _raw_lines(raw, code)])

    def ran(self, result: Any) -> None:
        if result is None:
            return
        # A cell magic's body ends before its cell, so the last call is the cell's own.
        self.raised = result.error_in_exec if result.error_before_exec is None else result.error_before_exec
        if self.raised is not None:
            self.shown.append(self.raised)

    def showed_traceback(self, _: Any, kind: Any, error: Any, lines: Any) -> None:
        if not isinstance(error, BaseException):
            return
        stack = list(_callers(sys._getframe()))
        modules = (str(frame.f_globals.get("__name__")).partition(".")[0] for frame in stack)
        if next((m for m in modules if m not in (__name__, "IPython", "ipykernel")), "") == "ipywidgets":
            host.swallowed("widget", errors.describe(error))
        elif threading.current_thread() is not threading.main_thread():
            host.swallowed("thread", errors.describe(error))
        elif stack[3].f_code.co_filename not in errors.sources:  # else the cell shows it on purpose
            self.shown.append(error)


async def requests() -> AsyncIterator[dict[str, Any]]:
    """Yield nbcheck's requests. The event loop runs while none is waiting, as in Jupyter."""
    loop = asyncio.get_running_loop()
    loop.set_exception_handler(_task_failed)
    while True:
        waiting = asyncio.Event()
        loop.add_reader(channel.REQUESTS, waiting.set)
        await waiting.wait()
        loop.remove_reader(channel.REQUESTS)
        yield host.next_request()


def _task_failed(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    if isinstance(context.get("exception"), Exception):
        host.swallowed("task", errors.describe(context["exception"]))
    loop.default_exception_handler(context)


def _after(owner: Any, name: str, observe: Callable[..., None]) -> None:
    """Have observe(result, *arguments) called whenever owner.name has been."""
    original = getattr(owner, name)

    def observed(*args: Any, **kwargs: Any) -> Any:
        result = original(*args, **kwargs)
        observe(result, *args, **kwargs)
        return result

    setattr(owner, name, observed)


def _command_ended(status: int | None, command: Any) -> None:
    if status:
        text = f"`{command}` " + (f"exited with {status}" if status > 0 else f"died of signal {-status}")
        host.swallowed("command", {**errors.describe_stack(sys._getframe()), "text": text})


def _watch_captured_commands() -> None:
    """Watch `x = !command`, whose exit status IPython drops."""
    run = _process_common.process_handler

    def process_handler(command: Any, callback: Any, *args: Any, **kwargs: Any) -> Any:
        def watched(process: Any) -> Any:
            result = callback(process)
            _command_ended(process.returncode, command)
            return result

        return run(command, watched, *args, **kwargs)

    vars(_process_common)["process_handler"] = process_handler


def _callers(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        yield frame
        frame = frame.f_back


def _raw_lines(raw: str, code: str) -> list[int]:
    """Return the line of a cell for each line of the Python that IPython made of it."""
    lines = raw.split("\n")
    at = next((i for i, line in enumerate(lines) if line.strip()), 0)  # leading blank lines are dropped
    numbers = []
    for line in code.split("\n"):
        numbers.append(min(at + 1, len(lines)))
        if "get_ipython()." in line:  # a magic's continuation lines are joined
            while at < len(lines) and lines[at].endswith("\\") and not line.endswith("\\"):
                at += 1
        at += 1
    return numbers
