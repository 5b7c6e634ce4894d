"""Imports libraries ahead of the documents that start with them, where no document could tell."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import nbcheck_inputs as inputs

# Every top-level name that preloading looked for, found or not. A document's folder that holds
# one of them would have changed what was imported.
_sought: set[str] = set()
_settings: set[tuple[str, float]] = set()  # that matplotlib found in the home folder
_STANDARD = os.path.dirname(os.__file__)
# What a module imports when it first shows a table or a plot, which each fork would otherwise repeat.
_ON_FIRST_USE = {
    "pandas": ["pandas.io.formats.string", "numpy.rec", "pandas.io.formats.html"],
    "matplotlib.pyplot": [
        "matplotlib.backends.backend_agg",
        *(f"PIL.{kind}ImagePlugin" for kind in ("Bmp", "Gif", "Jpeg", "Ppm")),
    ],
}


class _Observer:
    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> None:
        _sought.add(name.partition(".")[0])


def preload(target: str, never: list[str]) -> str:
    """Import a module. Return why forks must not share the result, or ""."""
    package, _, name = target.rpartition(".")
    modules, threads = set(sys.modules), threading.active_count()
    _sought.add(target.partition(".")[0])
    sys.meta_path.insert(0, _Observer)
    try:
        with _output() as written:
            __import__(package or name, fromlist=[name] if package else [])  # the name may be no module
            for module in _ON_FIRST_USE.get(target, ()):
                with suppress(ImportError):  # another version may lack it
                    __import__(module)
    except BaseException as error:
        return f"it raised {type(error).__name__}"
    finally:
        sys.meta_path.remove(_Observer)
    if written:
        return "it printed or warned"
    if threading.active_count() > threads:
        return "it started a thread"
    installed = tuple(
        folder + os.sep
        for folder in sys.path
        if folder.endswith(("site-packages", "dist-packages", "lib-dynload")) or folder == _STANDARD
    )
    for new in sys.modules.keys() - modules:
        file = getattr(sys.modules[new], "__dict__", {}).get("__file__")
        if new.partition(".")[0] in never or isinstance(file, str) and not file.startswith(installed):
            return f"it imported {new}"
    _settings.update(_matplotlib_settings())
    return ""


def shadowed(passed_over: list[str]) -> str:
    """Return a file of the workspace that would have changed the preloaded imports, or ""."""
    if not _sought:
        return ""
    names = _sought.union(passed_over, ["matplotlibrc"] if "matplotlib" in _sought else [])
    for entry in inputs.listdir(".", inputs.modules(names)):
        stem, _, suffix = entry.partition(".")
        if stem in names and suffix.rpartition(".")[2] in ("", "py", "pyc", "so"):
            return entry
    # An earlier document of a group may have written them.
    return next((name for name, _ in _matplotlib_settings() ^ _settings), "")


def _matplotlib_settings() -> set[tuple[str, float]]:
    if "matplotlib" not in sys.modules:
        return set()
    folder = sys.modules["matplotlib"].get_configdir()
    paths = {name: os.path.join(folder, name) for name in ("matplotlibrc", "stylelib")}
    return {(name, os.path.getmtime(path)) for name, path in paths.items() if os.path.exists(path)}


def unshare() -> None:
    """Give a fork its own copy of the state that a fresh process would not have in common."""
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed()
    if "matplotlib" in sys.modules:
        _move_matplotlib(sys.modules["matplotlib"])


def _move_matplotlib(matplotlib: Any) -> None:
    """Point matplotlib at this workspace's home: at import it remembers folders in the warm process's."""
    import inspect
    from pathlib import Path

    for name in "get_configdir", "get_cachedir":
        setattr(matplotlib, name, inspect.unwrap(getattr(matplotlib, name)))
    if tex := sys.modules.get("matplotlib.texmanager"):
        folder = Path(matplotlib.get_cachedir(), "tex.cache")
        tex.TexManager._cache_dir, tex.TexManager._texcache = folder, str(folder)  # by its version
    for styles in "matplotlib.style", "matplotlib.style.core":
        if folders := getattr(sys.modules.get(styles), "__dict__", {}).get("USER_LIBRARY_PATHS"):
            folders[0] = os.path.join(matplotlib.get_configdir(), "stylelib")


@contextmanager
def _output() -> Iterator[bytearray]:
    """Catch the start of what is written to descriptors 1 and 2."""
    written = bytearray()
    reader, writer = os.pipe()
    os.set_blocking(reader, False)
    os.set_blocking(writer, False)  # a flood must fail, not wait
    saved = {fd: os.dup(fd) for fd in (1, 2)}
    for fd in saved:
        os.dup2(writer, fd)
    try:
        yield written
        sys.stdout.flush()
        sys.stderr.flush()
        os.write(writer, b".")
        written += os.read(reader, 64)[:-1]
    finally:
        for fd, copy in saved.items():
            os.dup2(copy, fd)
            os.close(copy)
        os.close(reader)
        os.close(writer)
