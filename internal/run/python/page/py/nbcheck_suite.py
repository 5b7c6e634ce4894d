"""Prepares a process as the project's own runner of doctests would: pytest, or Sphinx.

suite.go says what the settings hold. The work is the same for every document of a suite, so a warm
process may have done it already.
"""

from __future__ import annotations

import importlib
import os
import sys
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from types import ModuleType
from typing import Any

import nbcheck_docstrings as docstrings
import nbcheck_host as host

_SPHINX_FLAGS = ["ELLIPSIS", "IGNORE_EXCEPTION_DETAIL", "DONT_ACCEPT_TRUE_FOR_1"]


_warm: Suite | BaseException | None = None


def warm(plan: dict[str, Any]) -> None:
    global _warm
    try:
        _warm = Suite(plan["suite"])
    except BaseException as error:
        _warm = error  # for each document to report
        return
    _warm.preload(plan["files"], plan["modules"] or [])
    if _has_threads():
        raise host.Unfit("importing the project starts a thread")


def _has_threads() -> bool:
    """Tell whether a fork would lack a thread. OpenBLAS ends its own at a fork, and jemalloc needs none."""
    if _count_threads() > 1:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            os.waitpid(os.fork() or os._exit(0), 0)
    return _count_threads() > 1


def _count_threads() -> int:
    names = []
    for task in os.listdir("/proc/self/task") if os.path.isdir("/proc/self/task") else ():
        with suppress(OSError), open(f"/proc/self/task/{task}/comm") as name:
            names.append(name.read())
    return max(threading.active_count(), sum("jemalloc" not in name for name in names))


def suite_for(settings: dict[str, Any]) -> Suite:
    if isinstance(_warm, BaseException):
        raise _warm
    return _warm or Suite(settings)


class Suite:
    def __init__(self, settings: dict[str, Any]) -> None:
        self.pytest: Any = None
        self.sphinx: dict[str, Any] = {}
        self.scratch: dict[str, bytes | None] = {}
        self.given: dict[str, Any] = {}  # by the fixtures that are set up
        self.checker: Any = None
        self.module: Any = None
        self.docstrings: dict[str, docstrings.Docstring] = {}
        os.chdir(settings["root"])
        sys.path.append(settings["root"])
        sys.path[:0] = settings["path"] or ()
        if settings["conf"]:
            self.sphinx = _read_conf(settings["conf"])
        if settings["pytest"]:
            try:
                self.pytest = __import__("nbcheck_pytest").Session(settings)
            except ModuleNotFoundError as error:
                if error.name != "pytest":
                    raise
                if settings["fixtures"]:
                    raise host.Unfit("its fixtures need pytest; install that") from None

    def preload(self, files: list[str], modules: list[str]) -> None:
        """Do ahead what each fork would. Whatever fails here fails again there, and is reported."""
        for file in files if self.pytest else ():
            with suppress(BaseException):
                self.pytest.node(file)
        for name in modules:
            with suppress(BaseException):
                importlib.import_module(name)
        tempfile = sys.modules.get("tempfile")
        # Each fork has a temporary folder of its own, and conftest.py may have made something in this one.
        for folder, _, names in os.walk(tempfile.tempdir) if tempfile and tempfile.tempdir else ():
            self.scratch[folder] = None
            for path in (os.path.join(folder, name) for name in names):
                if os.path.isfile(path):
                    with open(path, "rb") as content:
                        self.scratch[path] = content.read()

    def open(self, opening: dict[str, Any]) -> dict[str, Any]:
        """Import a module, or collect a page. The result is the reply to the opening."""
        self.restore_scratch()
        for name in opening["documented"] or ():
            _import_owner(name)
        if self.pytest:
            node = self.pytest.open(opening["path"])
            self.module = opening["module"] and node.obj
        else:
            _filter_warnings(opening["filters"] or [])
            if opening["module"]:
                self.module = docstrings.import_file(opening["path"], opening["folder"], opening["module"])
        if self.module:
            self.docstrings = docstrings.find(self.module, opening["written"])
            if opening["loose"]:
                self.docstrings.update(docstrings.find_elsewhere(self.module))
        doctest = sys.modules.get("doctest")
        return {
            "fixtures": bool(self.pytest),
            "registered": doctest and list(doctest.OPTIONFLAGS_BY_NAME),
            "sphinx": self.sphinx,
            "docstrings": [docstrings.describe(self.module, *each) for each in self.docstrings.items()],
        }

    def globals_of(self, name: str) -> dict[str, Any]:
        return {**vars(self.docstrings[name].home), **self.given}

    def with_fixtures(self, name: str, last: bool, body: Callable[[], None]) -> None:
        def within(item: Any) -> None:
            self.given, self.checker = item.dtest.globs, item.runner._checker
            body()

        if self.module:
            name = f"{self.module.__name__}.{name}".rstrip(".")
        self.pytest.within(name, last, within)

    def check(self, want: str, got: str, options: list[str]) -> bool:
        doctest = sys.modules["doctest"]
        flags = 0
        for option in options:
            bit = doctest.OPTIONFLAGS_BY_NAME.get(option[1:], 0)
            flags = flags | bit if option[0] == "+" else flags & ~bit
        return bool((self.checker or doctest.OutputChecker()).check_output(want, got, flags))

    def restore_scratch(self) -> None:
        for path, content in self.scratch.items():
            with suppress(OSError):
                if content is None:
                    os.makedirs(path, exist_ok=True)
                else:
                    with open(path, "xb") as copy:
                        copy.write(content)


def _import_owner(name: str) -> None:
    """Import the modules that lead to an object, as autodoc does, which passes over a failure."""
    first, *rest = name.split(".")
    with suppress(Exception, SystemExit), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        module = importlib.import_module(first)
        for word in rest:
            if not isinstance(vars(module).get(word, module), ModuleType):
                return
            module = importlib.import_module(f"{module.__name__}.{word}")


def _filter_warnings(filters: list[str]) -> None:
    """Apply filters in the form of pytest's filterwarnings."""
    for text in filters:
        action, message, category, module, line = [part.strip() for part in (text + "::::").split(":")][:5]
        package, _, name = (category or "Warning").rpartition(".")
        if package != "pytest":
            with suppress(Exception):  # its category's package may be absent
                kind = getattr(importlib.import_module(package or "builtins"), name)
                how: Any = action or "default"
                warnings.filterwarnings(how, message, kind, module, int(line or 0))


def _read_conf(path: str) -> dict[str, Any]:
    """Return the settings of sphinx.ext.doctest."""
    conf = __import__("nbcheck_conf").run(path, "doctest_")
    sys.path[:0] = map(os.path.abspath, conf.get("doctest_path", ()))
    flags = _SPHINX_FLAGS
    if "doctest_default_flags" in conf:
        known = importlib.import_module("doctest").OPTIONFLAGS_BY_NAME
        flags = [name for name, bit in known.items() if conf["doctest_default_flags"] & bit]
    return {
        "setup": conf.get("doctest_global_setup", ""),
        "cleanup": conf.get("doctest_global_cleanup", ""),
        "flags": flags,
    }
