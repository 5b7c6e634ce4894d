"""Runs the Python of a page, or a module's docstrings. protocol.go has the requests' shape."""

from __future__ import annotations
import __future__

import ast
import json
import linecache
import os
import re
import sys
import traceback
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from types import CodeType, ModuleType
from typing import Any, Optional

import nbcheck_errors as errors
import nbcheck_host as host
import nbcheck_recorder as recorder

_COROUTINE = 0x80  # inspect.CO_COROUTINE, without that slow import
_FUTURES = __future__.annotations.compiler_flag
_IMPORT = re.compile(r"^[ \t]*(?:from|import)[ \t]+(\w+)", re.MULTILINE)

Reply = tuple[Optional[BaseException], dict[str, Any]]

_borrowed: set[str] = set()  # the modules that are loaded only for nbcheck's sake


def prepare(args: list[str]) -> None:
    os.environ.setdefault("MPLBACKEND", "agg")  # or show() would wait for a window to be closed
    _borrowed.update(sys.modules.keys() - sys.modules["__main__"].GIVEN)


def warm(args: list[str]) -> None:
    """Do once what every document of a suite needs."""
    if args:
        __import__("nbcheck_suite").warm(json.loads(args[0]))


def main() -> None:
    Page().serve()


class Space:
    """A namespace."""

    def __init__(self, names: dict[str, Any], module: ModuleType | None) -> None:
        self.names, self.module = names, module
        self.number = 0
        self.sources: list[str] = []
        self.futures = _FUTURES if names.get("annotations") is __future__.annotations else 0
        self.borrowed: dict[str, Any] = {}

    def borrow(self, lent: dict[str, Any]) -> None:
        """Take the names that have been bound anew since the last time."""
        news = {name: value for name, value in lent.items() if self.borrowed.get(name, self) is not value}
        self.names.update(news)
        self.borrowed.update(news)


class Page:
    def __init__(self) -> None:
        self.boot = sys.modules["__main__"]  # its loader still serves nbcheck's modules
        self.loop: Any = None
        self.folder = os.getcwd()
        self.suite: Any = None
        self.spaces: dict[tuple[str, str], Space] = {}
        self.lent: dict[int, dict[str, Any]] = {}  # by the block after which they were copied
        self.filters = ExitStack()

    def serve(self) -> None:
        """Answer requests. Within fixtures, return when those are to be torn down."""
        for request in host.requests():
            if request["do"] == "teardown":
                return
            try:
                error, fields = getattr(self, request["do"])(request)
            except BaseException as raised:
                error, fields = raised, {}
            host.reply(error, **fields)
            del error  # its frames hold the page's objects

    def open(self, request: dict[str, Any]) -> Reply:
        opening = request["open"]
        self.path = opening["path"]
        sys.argv = [os.path.basename(self.path)]
        fields = {}
        if opening["suite"]:
            self.suite = __import__("nbcheck_suite").suite_for(opening["suite"])
            fields = self.suite.open(opening)
            os.chdir(self.folder if opening["stay"] else opening["suite"]["root"])
        if not opening["module"]:
            sys.path.insert(0, self.folder)
        return None, fields

    def setup(self, request: dict[str, Any]) -> Reply:
        """Reply once the fixtures are set up. What this returns answers the teardown."""

        def body() -> None:
            host.reply()
            self.serve()

        self.suite.with_fixtures(request["name"], request["last"], body)
        return None, {}

    def check(self, request: dict[str, Any]) -> Reply:
        want, got = request.get("want", ""), request.get("got", "")
        return None, {"agrees": self.suite.check(want, got, request.get("options", []))}

    def start(self, kind: str, name: str) -> Space:
        """Begin a namespace. A page's is a real module, so that pickle and typing find its classes."""
        if kind == "main":
            module = ModuleType("__main__")
            module.__file__ = self.path
            vars(module).update(self.suite.given if self.suite else {})
            return Space(vars(module), module)
        # As under doctest, what the project bound to sys.stdout at import is not the examples' output.
        sys.stdout = open(1, "w", buffering=1, encoding="utf-8", errors="backslashreplace", closefd=False)
        if kind == "group":
            return Space({}, None)
        self.spaces.clear()
        if not self.suite.pytest:  # which does this itself
            self.filters.close()
            self.filters.enter_context(warnings.catch_warnings())
        return Space(self.suite.globals_of(name), None)

    def enter(self, request: dict[str, Any]) -> None:
        kind, name, number = request["space"].values()
        is_new = not number or (kind, name) not in self.spaces or self.spaces[kind, name].number != number
        if is_new:
            self.spaces[kind, name] = self.start(kind, name)
        if is_new or kind == "group":  # as doctest does for each test, and to Sphinx each block is one
            sys.displayhook = sys.__displayhook__
            recorder.left_by_transcript = None
        self.space = self.spaces[kind, name]
        self.space.number = number
        if self.space.module:
            sys.modules["__main__"] = self.space.module
            if above := [at for at in self.lent if request["block"] is not None and at < request["block"]]:
                self.space.borrow(self.lent[max(above)])

    def run(self, request: dict[str, Any]) -> Reply:
        self.enter(request)
        with recorder.transcript() if request["pieces"][0]["example"] else nullcontext():
            error, pieces = self.run_pieces(request)
        if request["lend"] is not None:
            self.lent[request["lend"]] = dict(self.space.names)
        return error, {"pieces": pieces}

    def run_pieces(self, request: dict[str, Any]) -> tuple[BaseException | None, list[dict[str, Any]]]:
        """Return what a block raised, and what each of its pieces did."""
        first: BaseException | None = None
        done, record = [], recorder.Recorder(request["record"])
        for piece in request["pieces"]:
            with record.piece() as report:
                with _warnings_of(piece["warnings"]) if piece["warnings"] else nullcontext():
                    error = self.attempt(request["block"], piece)
                if host.is_clean_exit(error) and not piece["raises"] and not request["tolerant"]:
                    error = None
                if error is not None and piece["example"]:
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
        self.space.sources.append(source)
        if self.space.module:
            self.make_way(source)
        try:
            # These imports are slow, so only a page that makes them anyway pays for them.
            if "asyncio" in source or "asyncio" in sys.modules:
                host.watch_tasks()
            spawns = (
                "multiprocessing" in source or "ProcessPool" in source or "multiprocessing" in sys.modules
            )
            if spawns and self.space.module:
                __import__("nbcheck_spawn").serve(self.space.sources)
            code = self.compile(piece)
            awaitable = eval(code, self.space.names)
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
        flags = self.space.futures | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        if piece["shown"]:
            source = compile(source, piece["file"], mode, flags | ast.PyCF_ONLY_AST, dont_inherit=True)
            recorder.show_values(source, piece["shown"])
        code: CodeType = compile(source, piece["file"], mode, flags, dont_inherit=True)
        self.space.futures |= code.co_flags & _FUTURES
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


@contextmanager
def _warnings_of(treatment: str) -> Iterator[None]:
    """Hide an example's warnings, or print them, as doctestplus does."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield
    for warning in caught if treatment == "show" else ():
        print(f"{warning.category.__name__}: {warning.message}")


def _last_lines(error: BaseException) -> str:
    """Return the end of a traceback, which is the part that doctest compares."""
    lines = traceback.format_exception_only(type(error), error)
    while lines[0].startswith(" "):  # where a syntax error is
        del lines[0]
    return "".join(lines)
