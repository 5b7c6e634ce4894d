"""Keeps a session of the project's real pytest, which sets fixtures up around nbcheck's examples.

pytest.main() cannot be left half-way, so the session is put together as pytest's own pytester does.
A warm process can then hold it, with its conftest.py files loaded, and each fork collects one file.
"""

from __future__ import annotations

import doctest
import shlex
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import nbcheck_host as host
import pytest
from _pytest import runner
from _pytest.config import _prepareconfig
from _pytest.doctest import _get_checker

_PLUS_OPTIONS = "--doctest-plus", "--doctest-rst", "--doctest-only", "--doctest-ufunc", "--text-file-format"


class Session:
    def __init__(self, settings: dict[str, Any]) -> None:
        if pytest.version_tuple < (8,):
            raise host.Unfit(f"its conftest.py needs pytest 8 or later, and this is {pytest.__version__}")
        self.root = Path(settings["root"])
        self.raised: BaseException | None = None
        self.children: dict[Any, dict[Path, Any]] = {}
        self.items: dict[str, Any] = {}
        args = [f"--rootdir={self.root}", f"--confcutdir={self.root}", "--capture=no", "--assert=plain"]
        args += ["-c", settings["config"]] if settings["config"] else []
        args += ["-o", "addopts=" + shlex.join(settings["options"] or ()), "--doctest-modules"]
        args += ["-o", "norecursedirs="] if settings["named"] else []
        try:
            config = self.configure(args, settings)
        except pytest.UsageError as error:
            reason = str(error).rpartition("error: ")[2].strip().splitlines()[0]
            raise host.Unfit(f"pytest refuses its settings: {reason}") from None
        except Exception as error:
            raise getattr(error, "cause", error) from None
        # doctestplus steps aside for --doctest-modules, unless it has its own option too.
        if settings["plus"] and hasattr(config.option, "doctest_plus"):
            config.option.doctest_plus = True
        self.session = pytest.Session.from_config(config)
        config._do_configure()
        config.hook.pytest_sessionstart(session=self.session)
        self.top = config.hook.pytest_collect_directory(path=self.root, parent=self.session)
        _get_checker()  # its first call compiles patterns, which each fork would repeat

    def configure(self, args: list[str], settings: dict[str, Any]) -> Any:
        """The conftest.py files of pytest's arguments are loaded early enough to add options.

        Those of testpaths count too, unless they fail: the tests may need more than the examples do.
        """
        args = [*args, *(settings["conftests"] or ())]
        if settings["testpaths"]:
            with suppress(Exception, pytest.skip.Exception):
                return _prepareconfig([*args, *settings["testpaths"]], [self])
        return _prepareconfig(args, [self])

    def pytest_load_initial_conftests(self, early_config: Any, args: list[str]) -> None:
        """nbcheck follows doctestplus's options without it, but pytest would refuse them."""
        if not hasattr(early_config.known_args_namespace, "doctest_plus"):
            args[:] = [arg for arg in args if not arg.startswith(_PLUS_OPTIONS)]

    def pytest_collect_file(self, file_path: Path, parent: Any) -> Any:
        """Give a page a node even if no plug-in that is installed would."""
        if file_path.suffix != ".py":
            return _Page.from_parent(parent, path=file_path)

    @pytest.hookimpl(tryfirst=True)  # type: ignore[misc,untyped-decorator,unused-ignore]
    def pytest_runtest_protocol(self, item: Any, nextitem: Any) -> bool:
        """Run an item once, and spare the plug-ins its report, which nobody would read."""
        runner.runtestprotocol(item, log=False, nextitem=nextitem)
        return True

    def pytest_runtest_makereport(self, call: Any) -> None:
        if call.excinfo:
            self.raised = call.excinfo.value

    def node(self, path: str) -> Any:
        """Return the collector of a file's doctests, or None if pytest passes over the file."""
        node = self.top
        for step in [*reversed(Path(path).parents), Path(path)][len(self.root.parts) :]:
            if node is not None and node not in self.children:
                nodes = [each for each in self.collect(node) if _may_hold_doctests(each)]
                nodes.sort(key=lambda each: not isinstance(each, _Page))
                self.children[node] = {each.path: each for each in nodes}
            node = node and self.children[node].get(step)
        return node

    def collect(self, node: Any) -> list[Any]:
        report = node.ihook.pytest_make_collect_report(collector=node)
        if report.call.excinfo:
            error = report.call.excinfo.value
            raise error.__cause__ or error if isinstance(error, node.CollectError) else error
        return list(report.result)

    def open(self, path: str) -> Any:
        """Collect a file's doctests, and return its node."""
        self.file = self.node(path)
        if self.file is None:
            pytest.skip("pytest does not collect its file")
        items = self.collect(self.file)
        self.items = {item.name: item for item in items}
        self.session.config.hook.pytest_collection_modifyitems(
            session=self.session, config=self.session.config, items=items
        )
        for item in set(self.items.values()).difference(items):
            item.add_marker(pytest.mark.skip("pytest deselects it"))
        return self.file

    def within(self, name: str, last: bool, body: Callable[[Any], None]) -> None:
        """Call body with the item of a doctest, while its fixtures are set up."""
        item = self.items.get(name) or _empty_item(self.file, name)
        if item.get_closest_marker("xfail"):
            pytest.skip("pytest expects it to fail")
        item.runtest = lambda: body(item)
        self.raised = None
        # What the next item shares is not torn down.
        item.ihook.pytest_runtest_protocol(item=item, nextitem=None if last else self.file)
        if self.raised:
            raise self.raised


_RUNNER = doctest.DocTestRunner(verbose=False)


def _empty_item(file: Any, name: str) -> Any:
    test = doctest.DocTest([], {}, name, str(file.path), 0, None)
    return pytest.DoctestItem.from_parent(file, name=name, runner=_RUNNER, dtest=test)


class _Page(pytest.Module):  # type: ignore[misc,unused-ignore]
    """A module with nothing to import, as pytest's own is, so that fixtures of that scope work."""

    obj = None

    def collect(self) -> list[Any]:
        return [_empty_item(self, self.path.name)]


def _may_hold_doctests(node: Any) -> bool:
    return isinstance(node, (pytest.Directory, _Page)) or "doctest" in type(node).__name__.lower()
