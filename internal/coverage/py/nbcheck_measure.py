"""Measures a document's process, and the processes that it starts, with coverage.py.

This is a hook of the Python host, and under the name sitecustomize it is every subprocess's start-up code.
Each process leaves one JSON file in the workspace's exchange folder. All of the project is measured; its
`source` and `omit` are applied by nbcheck_report, since measuring starts before the workspace is known.
"""

from __future__ import annotations

import atexit
import filecmp
import json
import linecache
import os
import signal
import sys
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

VARIABLE = "NBCHECK_COVERAGE"
# Names under which coverage.py keeps the data: a piece's number, or a path from the project's root.
_PIECE, _SOURCE = "/nbcheck/piece/", "/nbcheck/source/"
_STANDARD = os.path.dirname(os.__file__) + os.sep

_settings: dict[str, Any] = {}
_coverage: Any = None
_trace_type: type = type(None)  # of the trace function; sys.monitoring needs none
_excluded = ""  # the project's pattern of lines that do not count
_fault = ""  # why nothing is measured
_pieces: list[tuple[int, Sequence[int] | None]] = []  # as registered
_piece_of: dict[str, int] = {}
_texts: dict[int, str] = {}
_stale: set[str] = set()  # installed copies that differ from the project's file


class _Data(dict[str, list[tuple[int, int]]]):
    """Takes the place of coverage.py's database, which costs more to open than a small notebook to run."""

    def add_arcs(self, files: dict[str, Any]) -> None:
        self.update({name: list(arcs) for name, arcs in files.items()})

    def add_lines(self, files: dict[str, Any]) -> None:
        self.update({name: [(line, 0) for line in lines] for name, lines in files.items()})

    def add_file_tracers(self, tracers: Any) -> None:
        pass


def prepare(settings: dict[str, Any]) -> None:
    """Start before any fork: what was preloaded has then already been told to stop calling back."""
    global _fault
    _settings.update(settings)
    try:
        with warnings.catch_warnings(), _in_folder(settings["root"]):
            warnings.simplefilter("ignore")
            _start_tracer()
    except ModuleNotFoundError as error:
        _fault = f"{sys.executable} lacks {error.name}; run `{sys.executable} -m pip install coverage`"
    except Exception as error:
        _fault = f"coverage.py could not start: {error}"


def _start_tracer() -> None:
    global _coverage, _excluded, _trace_type
    import coverage
    from coverage.disposition import disposition_init

    if coverage.version_info < (7,):
        raise RuntimeError(f"it is version {coverage.__version__}, and nbcheck needs 7 or later")
    project = coverage.Coverage(data_file=None, config_file=_settings["rcfile"] or True).config
    _excluded = "|".join(f"(?:{pattern})" for pattern in project.exclude_list)
    _statements("pass")  # so that each fork finds the parser loaded

    class Tracer(coverage.Coverage):  # type: ignore[misc, unused-ignore]
        def _should_trace(self: Any, filename: str, frame: Any) -> Any:
            disposition = disposition_init(self._inorout.disp_class, filename)
            if name := _measured_name(filename):
                disposition.trace, disposition.source_filename = True, name
            return disposition

    # It notes its caller for debugging, which resolves the path of every loaded module.
    vars(coverage.collector)["short_stack"] = lambda *_, **__: ""
    branch = _settings["branch"] or project.branch
    concurrency = [name for name in project.concurrency or () if name != "multiprocessing"]
    monitors = sys.version_info >= ((3, 14) if branch else (3, 12)) and set(concurrency) <= {"thread"}
    core = getattr(project, "core", None) or ("sysmon" if monitors else "")
    with _variable("COVERAGE_CORE", core):
        tracer = Tracer(
            config_file=False, data_file=None, branch=branch, timid=project.timid, concurrency=concurrency
        )
        tracer.config.precision = project.precision
        tracer.start()
    atexit.unregister(tracer._atexit)
    _coverage, _trace_type = tracer, type(sys.gettrace())


def _measured_name(filename: str) -> str:
    if filename in _piece_of:
        piece = _piece_of[filename]
        _texts[piece] = "".join(linecache.getlines(filename))
        return f"{_PIECE}{piece}"
    if not filename.endswith(".py"):
        return ""
    _, installed, within = filename.replace("/dist-packages/", "/site-packages/").rpartition(
        "/site-packages/"
    )
    if installed:
        return _installed_name(filename, within)
    if filename.startswith(_STANDARD):
        return ""
    for path in os.path.realpath(filename), os.path.abspath(filename):
        for root in _settings.get("inside"), _settings["root"]:
            if root and path.startswith(root + os.sep):
                return _SOURCE + path[len(root) + 1 :]
    return ""


def _installed_name(filename: str, within: str) -> str:
    """After `pip install .` a copy of the project's package runs, and stands for the original."""
    for name, folder in _settings["packages"].items():
        if within == name or within.startswith(name + "/"):
            path = folder + within[len(name) :]
            with suppress(OSError):  # a file that the build generated has no original
                if filecmp.cmp(filename, os.path.join(_settings["root"], path), shallow=False):
                    return _SOURCE + str(path)
                _stale.add(path)
    return ""


def start(workspace: dict[str, Any]) -> None:
    _settings.update(workspace)
    os.environ[VARIABLE] = json.dumps(_settings)
    paths = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    if workspace["folder"] not in paths:
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [workspace["folder"], *paths]))
    os.register_at_fork(after_in_child=_save_at_any_exit)


def register(filename: str, block: int, lines: Sequence[int] | None) -> None:
    _piece_of[filename] = len(_pieces)
    _pieces.append((block, lines))
    if _coverage:  # equal cells share a file name
        _coverage._collector.should_trace_cache.pop(filename, None)


def stop() -> str:
    """Save this process's measurements. Return why there are none, or ""."""
    global _coverage
    tracer, _coverage = _coverage, None
    if tracer:
        displaced = _trace_type not in (type(None), type(sys.gettrace()))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tracer.stop()
            data = tracer._collector.covdata = _Data()
            tracer._collector.flush_data()
            settings = {"branch": tracer.config.branch, "precision": tracer.config.precision}
            _save(displaced=displaced, stale=sorted(_stale), **settings, **_measurements(data))
    return _fault


def _save(**fields: Any) -> None:
    path = os.path.join(_settings["folder"], os.urandom(8).hex())
    with open(path, "wb") as file:
        file.write(json.dumps(fields).encode())
    os.rename(path, path + ".json")


def _measurements(data: _Data) -> dict[str, Any]:
    files, pieces = {}, []
    for name, arcs in data.items():
        if name.startswith(_SOURCE):
            files[name[len(_SOURCE) :]] = arcs
        elif parsed := _statements(_texts[piece := int(name[len(_PIECE) :])]):
            (block, places), (parser, shift) = _pieces[piece], parsed
            ran = parser.translate_lines(line + shift for arc in arcs for line in arc if line > 0)
            for line in parser.statements - {shift}:
                place = places[line - shift - 1] if places else line - shift
                pieces.append({"block": block, "line": place, "ran": line in ran})
    return {"files": files, "statements": pieces}


def _statements(text: str) -> tuple[Any, int] | None:
    """Return coverage.py's parse of a cell, and how many lines were put above it."""
    from coverage.parser import PythonParser

    # Its parser takes `await` only in a function.
    for shift, source in enumerate([text, "async def _():\n" + textwrap.indent(text, " ")]):
        with suppress(Exception):
            parser = PythonParser(text=source, exclude=_excluded)
            parser.parse_source()
            return parser, shift
    return None


def _save_at_any_exit() -> None:
    """multiprocessing ends its workers by os._exit or SIGTERM, and neither runs exit handlers."""
    leave = os._exit

    def save_and_leave(status: int) -> NoReturn:
        with suppress(Exception):
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
        with suppress(Exception):
            stop()
        leave(status)

    def save_and_die(number: int, frame: Any) -> None:
        if _coverage:  # else it is saving already, and about to exit
            with suppress(Exception):
                stop()
            signal.signal(number, signal.SIG_DFL)
            os.kill(os.getpid(), number)

    if _coverage:
        vars(os)["_exit"] = save_and_leave
        atexit.register(stop)
        with suppress(ValueError):  # not the main thread
            if signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
                signal.signal(signal.SIGTERM, save_and_die)


@contextmanager
def _in_folder(folder: str) -> Iterator[None]:
    before = os.getcwd()
    os.chdir(folder)
    try:
        yield
    finally:
        os.chdir(before)


@contextmanager
def _variable(name: str, default: str) -> Iterator[None]:
    ours = default and name not in os.environ
    if ours:
        os.environ[name] = default
    try:
        yield
    finally:
        if ours:
            del os.environ[name]


def _measure_subprocess() -> None:
    from importlib.machinery import PathFinder
    from importlib.util import module_from_spec

    # The interpreter's own sitecustomize, which this one hides.
    spec = PathFinder.find_spec(__name__, [path for path in sys.path if path != os.path.dirname(__file__)])
    if spec and spec.loader:
        spec.loader.exec_module(module_from_spec(spec))
    if VARIABLE in os.environ:
        prepare(json.loads(os.environ[VARIABLE]))
        start(_settings)
        _save_at_any_exit()
        if _fault:
            _save(unmeasured=_fault)


if __name__ == "sitecustomize":
    _measure_subprocess()
