"""Runs the tests that a marimo cell has just defined: under pytest if it is there, else by calling them."""

from __future__ import annotations

import ast
import asyncio
import inspect
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def run(cell: Any, kernel: Any) -> tuple[BaseException | None, dict[str, Any]]:
    """Return the first failure, and the names of the tests that failed or could not run."""
    tests = Tests(cell, kernel)
    if not tests.names:
        return None, {}
    try:
        with _outside_event_loop():
            if find_spec("pytest"):
                tests.under_pytest()
            else:
                tests.by_calling()
    except KeyboardInterrupt as interrupt:
        return interrupt, {}
    first = tests.failures[0][1] if tests.failures else None
    return first, {"failed": [name for name, _ in tests.failures], "unrun": tests.unrun}


class Tests:
    """One cell's tests. The pytest_ methods make it a plugin."""

    def __init__(self, cell: Any, kernel: Any) -> None:
        self.scope = kernel.globals
        self.path = Path(kernel.app_metadata.filename)
        self.failures: list[tuple[str, BaseException]] = []
        self.unrun: list[str] = []  # for want of pytest
        self.interrupt: BaseException | None = None
        self.judged = False  # pytest has reported on some exception

        defined = [node.name for node in cell.mod.body if _is_test(node) and node.name in self.scope]
        used = _names_used(kernel.graph) if defined else set()
        # marimo takes only a cell of nothing but tests. Elsewhere, and where the notebook calls it,
        # test_model(model) may be an ordinary function.
        self.names = [name for name in defined if cell._test or name not in used]
        self.doubtful = {name for name in self.names if not cell._test or name in used}

    def by_calling(self) -> None:
        for name in self.names:
            owner = self.scope[name]
            if not isinstance(owner, type):
                self.call(name, owner)
            elif any(part.lower().startswith(("setup", "teardown")) for part in dir(owner)):
                self.unrun.append(name)
            elif not inspect.signature(owner).parameters:
                for method in (part for part in dir(owner) if part.startswith("test")):
                    self.call(f"{name}::{method}", getattr(owner(), method))

    def call(self, name: str, test: Any) -> None:
        if not callable(test):
            return
        try:
            inspect.signature(test).bind()
        except TypeError:
            if name.partition("::")[0] not in self.doubtful:
                self.unrun.append(name)
            return
        try:
            if inspect.iscoroutine(value := test()):
                asyncio.run(value)
        except (Exception, SystemExit) as error:
            self.failures.append((name, error))

    def under_pytest(self) -> None:
        import pytest

        # The project's addopts are for its suite: they start workers, or ask for coverage.
        options = ["-o", "addopts=", "-p", "no:cacheprovider", "-p", "no:faulthandler", "--capture=sys"]
        options += ["--assert=plain", "--tb=no", "--color=no"]  # marimo has rewritten the assertions
        self.stdout, search_path = sys.stdout, sys.path[:]
        with redirect_stdout(io.StringIO()) as report, redirect_stderr(report):
            status = pytest.main([*options, str(self.path)], plugins=[self])
        sys.path[:] = search_path
        if self.interrupt is not None:
            raise self.interrupt
        if status not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED) and not self.judged:
            self.failures.append(("pytest", RuntimeError(report.getvalue().strip())))

    def pytest_collect_file(self, file_path: Path, parent: Any) -> Any:
        # pytest asks pytest_pycollect_makemodule about a .py file.
        if file_path.suffix != ".py":
            return self.pytest_pycollect_makemodule(file_path, parent)

    def pytest_pycollect_makemodule(self, module_path: Path, parent: Any) -> Any:
        """Collect from what the cells have bound, and do not import the file."""
        import pytest

        if module_path != self.path:
            return None
        module = ModuleType(self.path.stem)
        # The notebook's other names are kept only for their fixtures and marks.
        for name, value in self.scope.items():
            if name in self.names or name == "pytestmark" or _is_fixture(value):
                setattr(module, name, value)
        module.__file__ = str(self.path)
        collector = pytest.Module.from_parent(parent, path=module_path)
        collector.obj = module
        return collector

    def pytest_pyfunc_call(self, pyfuncitem: Any) -> None:
        """Await a coroutine that no plugin has claimed."""
        test = pyfuncitem.obj
        if inspect.iscoroutinefunction(test):
            pyfuncitem.obj = lambda **fixtures: asyncio.run(test(**fixtures))

    def pytest_exception_interact(self, node: Any, call: Any, report: Any) -> None:
        import pytest

        self.judged = True
        name, error = node.nodeid.partition("::")[2], call.excinfo.value
        if isinstance(error, pytest.FixtureLookupError):
            if name.partition("::")[0].partition("[")[0] in self.doubtful:
                return
            error = LookupError(f"no fixture is named `{error.argname}`")
        self.stdout.write(report.capstdout)
        self.failures.append((name or "their collection", error))

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.failed and isinstance(report.longrepr, str) and report.longrepr.startswith("[XPASS"):
            self.failures.append((report.nodeid.partition("::")[2], AssertionError(report.longrepr)))

    def pytest_keyboard_interrupt(self, excinfo: Any) -> None:
        if excinfo.type is KeyboardInterrupt:
            self.interrupt = excinfo.value


def _is_test(node: ast.stmt) -> bool:
    if isinstance(node, ast.ClassDef):
        return node.name.startswith("Test") and (bool(node.bases) or any(map(_is_test, node.body)))
    return isinstance(node, _FUNCTIONS) and node.name.startswith("test_")


def _is_fixture(value: object) -> bool:
    # Only types are asked, since the notebook's values may answer to any attribute.
    if type(value).__name__ == "FixtureFunctionDefinition":
        return True
    return inspect.isfunction(value) and hasattr(value, "_pytestfixturefunction")  # before pytest 8.4


def _names_used(graph: Any) -> set[str]:
    return {
        node.id
        for cell in graph.cells.values()
        if "test" in cell.code.lower()
        for node in ast.walk(cell.mod)
        if isinstance(node, ast.Name)
    }


@contextmanager
def _outside_event_loop() -> Iterator[None]:
    """Let tests start event loops, as they can under `pytest notebook.py`. The kernel's is waiting."""
    loop = asyncio.get_running_loop()
    task: Any = asyncio.current_task()
    asyncio._leave_task(loop, task)  # since Python 3.14, a thread has one current task for all loops
    asyncio._set_running_loop(None)
    try:
        yield
    finally:
        asyncio._set_running_loop(loop)
        asyncio._enter_task(loop, task)
        asyncio.set_event_loop(loop)
