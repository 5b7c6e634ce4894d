"""Runs a Markdown page's Python as the interpreter's __main__. protocol.go has the requests' shape."""

from __future__ import annotations
import __future__

import ast
import linecache
import os
import re
import sys
import traceback
from contextlib import nullcontext
from types import CodeType, ModuleType
from typing import Any

import nbcheck_errors as errors
import nbcheck_host as host
import nbcheck_recorder as recorder

_COROUTINE = 0x80  # inspect.CO_COROUTINE, without that slow import
_FUTURES = __future__.annotations.compiler_flag
_IMPORT = re.compile(r"^[ \t]*(?:from|import)[ \t]+(\w+)", re.MULTILINE)

_borrowed: set[str] = set()  # the modules that are loaded only for nbcheck's sake


def prepare(args: list[str]) -> None:
    os.environ.setdefault("MPLBACKEND", "agg")  # or show() would wait for a window to be closed
    _borrowed.update(sys.modules.keys() - sys.modules["__main__"].GIVEN)


def main() -> None:
    sys.path.insert(0, os.getcwd())
    page = Page()
    for request in host.requests():
        if request["fresh"]:
            page.start(request["page"])
        with recorder.transcript() if request["pieces"][0]["prompted"] else nullcontext():
            error, pieces = page.run(request)
        host.reply(error, pieces=pieces)
        del error  # its frames hold the page's objects


class Page:
    def __init__(self) -> None:
        self.boot = sys.modules["__main__"]  # its loader still serves nbcheck's modules
        self.loop: Any = None
        self.folder = os.getcwd()

    def start(self, name: str) -> None:
        """Begin a namespace. It is a real module, so that pickle and typing find its classes."""
        self.module = sys.modules["__main__"] = ModuleType("__main__")
        self.module.__file__ = os.path.join(self.folder, name)
        self.sources: list[str] = []
        self.futures = 0
        sys.argv = [name]

    def run(self, request: dict[str, Any]) -> tuple[BaseException | None, list[dict[str, Any]]]:
        """Return what a block raised, and what each of its pieces did."""
        first: BaseException | None = None
        done, record = [], recorder.Recorder(request["record"])
        for piece in request["pieces"]:
            with record.piece() as report:
                error = self.attempt(request["block"], piece)
                if host.is_clean_exit(error) and not piece["raises"] and not request["tolerant"]:
                    error = None
                if error is not None and piece["prompted"]:
                    record.add("raised", _last_lines(error))
            done.append(report)
            if error is None:
                continue
            if isinstance(error, KeyboardInterrupt) and "KeyboardInterrupt" not in piece["raises"]:
                return error, done
            if request["tolerant"]:
                first = error if first is None else first
            elif not piece["raises"]:
                return error, done
        return first, done

    def attempt(self, block: int | None, piece: dict[str, Any]) -> BaseException | None:
        source, name = piece["code"], piece["file"]
        linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
        if block is not None:
            host.register(name, block, piece["lines"])
        self.sources.append(source)
        self.make_way(source)
        try:
            # These imports are slow, so only a page that makes them anyway pays for them.
            if "asyncio" in source or "asyncio" in sys.modules:
                host.watch_tasks()
            if "multiprocessing" in source or "ProcessPool" in source or "multiprocessing" in sys.modules:
                __import__("nbcheck_spawn").serve(self.sources)
            code = self.compile(piece)
            awaitable = eval(code, vars(self.module))
            if code.co_flags & _COROUTINE:
                self.wait_for(awaitable)
        except BaseException as error:
            return error
        return None

    def make_way(self, source: str) -> None:
        """Let the page import a token.py of its own, though nbcheck has loaded Python's."""
        for name in _borrowed.intersection(_IMPORT.findall(source)):
            path = os.path.join(self.folder, name)
            if os.path.isfile(path + ".py") or os.path.isfile(os.path.join(path, "__init__.py")):
                _borrowed.remove(name)
                for loaded in [each for each in sys.modules if each.partition(".")[0] == name]:
                    del sys.modules[loaded]

    def compile(self, piece: dict[str, Any]) -> CodeType:
        source, mode = piece["code"], "single" if piece["prompted"] else "exec"
        flags = self.futures | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        if piece["shown"]:
            source = compile(source, piece["file"], mode, flags | ast.PyCF_ONLY_AST, dont_inherit=True)
            recorder.show_values(source, piece["shown"])
        code: CodeType = compile(source, piece["file"], mode, flags, dont_inherit=True)
        self.futures |= code.co_flags & _FUTURES
        return code

    def wait_for(self, awaitable: Any) -> None:
        """The loop outlives the block, with its tasks, but does not run between awaits."""
        import asyncio

        if self.loop is None or self.loop.is_closed():
            host.watch_tasks()
            self.loop = asyncio.new_event_loop()
        asyncio.set_event_loop(self.loop)
        task = self.loop.create_task(awaitable)
        try:
            self.loop.run_until_complete(task)
        except KeyboardInterrupt as interrupt:
            errors.point_at_awaits(interrupt, [task])
            raise
        finally:
            if not task.cancel() and not task.cancelled():
                task.exception()  # so that an exit is not reported again, as never retrieved


def _last_lines(error: BaseException) -> str:
    """Return the end of a traceback, which is the part that doctest compares."""
    lines = traceback.format_exception_only(type(error), error)
    while lines[0].startswith(" "):  # where a syntax error is
        del lines[0]
    return "".join(lines)
