"""Watches a kernel from within, and tells nbcheck after each cell what went wrong in it.

The protocol says too little: its tracebacks are coloured text, and an error under %%capture, in a
widget's callback or of a !command leaves the reply "ok".
"""

from __future__ import annotations

import asyncio
import signal
import sys
import threading
from collections.abc import Callable
from typing import Any

import nbcheck_errors as errors
import nbcheck_host as host
from ipykernel import zmqshell
from IPython.core import interactiveshell
from IPython.utils import _process_common
from nbcheck_lines import Lines


class Watch:
    def __init__(self, kernel: Any) -> None:
        self.shell = shell = kernel.shell
        self.lines = Lines()
        self.raised: BaseException | None = None  # by the cell itself
        self.shown: list[BaseException] = []  # by code that it ran, and that carried on

        _after(kernel, "init_metadata", self.begin_cell)
        _after(kernel, "finish_metadata", self.end_cell)
        _after(shell, "transform_cell", self.lines.transformed)
        _after(type(shell.compile), "cache", self.lines.cached)
        _after(type(shell.compile), "__call__", self.lines.compiled)
        _after(shell, "_showtraceback", self.showed_traceback)
        _after(shell, "show_usage_error", lambda _, error: self.shown.append(error))
        shell.events.register("post_run_cell", self.ran)
        # Not shell.system: it expands $variables from a fixed depth in the stack.
        _after(zmqshell, "system", _command_ended)
        _watch_captured_commands()
        if hasattr(interactiveshell, "HistoryOutput"):
            _after(interactiveshell, "HistoryOutput", lambda kept, **_: kept.bundle.update(stream=_Capped()))

    def begin_cell(self, _: Any, request: dict[str, Any]) -> None:
        self.lines.begin(request["metadata"].get("nbcheck_block"), request["content"]["code"])
        self.shell.user_ns.update(request["metadata"].get("nbcheck_names", {}))
        self.raised, self.shown = None, []

    def end_cell(self, _: Any, request: Any, metadata: Any, reply: dict[str, Any]) -> None:
        error = self.raised if self.raised is not None else next(iter(self.shown), None)
        if error is None and reply["status"] == "error":
            error = getattr(sys, "last_value", RuntimeError(reply["evalue"]))
        exited = host.is_clean_exit(error)
        if exited and reply["status"] == "ok":
            error, exited = None, False  # only a script that the cell ran has exited
        host.reply(error, exited=exited or self.shell.exit_now)
        self.raised, self.shown = None, []  # their frames hold the document's objects

    def ran(self, result: Any) -> None:
        if result is None:
            return
        # A cell magic's body ends before its cell, so the last call is the cell's own.
        self.raised = result.error_in_exec if result.error_before_exec is None else result.error_before_exec
        if self.raised is not None:
            self.shown.append(self.raised)
        unparsed = result.error_before_exec
        if isinstance(unparsed, SyntaxError) and unparsed.filename in ("<string>", "<tokenize>"):
            self.lines.untransformed(unparsed, result.info.raw_cell)

    def showed_traceback(self, _: Any, kind: Any, error: Any, lines: Any) -> None:
        if not isinstance(error, BaseException):
            return
        stack = list(errors.callers(sys._getframe()))
        modules = (str(frame.f_globals.get("__name__")).partition(".")[0] for frame in stack)
        if next((m for m in modules if m not in (__name__, "IPython", "ipykernel")), "") == "ipywidgets":
            host.swallowed("widget", errors.describe(error))
        elif threading.current_thread() is not threading.main_thread():
            host.swallowed("thread", errors.describe(error))
        elif stack[3].f_code.co_filename not in errors.sources:  # else the cell shows it on purpose
            self.shown.append(error)


def watch_loop(loop: asyncio.AbstractEventLoop) -> None:
    host.watch_tasks()
    # A loop with any handler is woken by every signal, and so by one that interrupts an `await`.
    loop.add_signal_handler(signal.SIGURG, lambda: None)
    # A busy cell leaves those wake-ups unread. A warning of each would outlast a timer's interval.
    signal.set_wakeup_fd(signal.set_wakeup_fd(-1), warn_on_full_buffer=False)


class _Capped(list[str]):
    """IPython 9 keeps a copy of all that is printed, for %notebook. A flood must not fill the memory."""

    room = 8 << 20

    def append(self, text: str) -> None:
        self.room -= len(text)
        if self.room >= 0:
            super().append(text)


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
        text = f"`{str(command).strip()}` " + (
            f"exited with {status}" if status > 0 else f"died of signal {-status}"
        )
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
