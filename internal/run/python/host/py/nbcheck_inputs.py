"""Tells the sandbox's recording which names mattered in the folders that Python lists for itself.

Taken literally, those listings would make every document depend on all of its neighbours and on
every installed package. A look-up below /run/nbcheck names no file: it is a message to the sandbox.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from importlib.machinery import FileFinder, PathFinder
from typing import Any

_METADATA = "importlib.metadata", "importlib_metadata"


def listdir(folder: str, pattern: str) -> list[str]:
    """List a folder, of which only the names that match a glob matter."""
    os.access("/run/nbcheck/names/" + pattern, os.F_OK)
    try:
        return os.listdir(folder)
    finally:
        os.access("/run/nbcheck/names/", os.F_OK)


def modules(names: Iterable[str]) -> str:
    """Return a glob for the files and folders that could be modules with the names."""
    return "{" + ",".join(sorted(name for name in names if name.isidentifier())) + "}{,.*}"


class _Probed:
    """Stands for a finder's listing of a folder, and looks for each name by itself."""

    def __init__(self, folder: str) -> None:
        self.folder = folder

    def __contains__(self, name: str) -> bool:
        return os.access(os.path.join(self.folder, name), os.F_OK)


class _MetadataFinder:
    """Narrows the search for installed distributions, once its module is imported."""

    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> Any:
        spec: Any = PathFinder.find_spec(name, path) if name in _METADATA else None
        if spec is None or not hasattr(spec.loader, "path"):  # a zip file's loader serves many modules
            return None
        execute = spec.loader.exec_module

        def execute_and_narrow(module: Any) -> None:
            execute(module)
            if hasattr(module, "FastPath"):
                _narrow(module.FastPath)

        spec.loader.exec_module = execute_and_narrow
        return spec


def _narrow(fast_path: Any) -> None:
    children = fast_path.children

    def narrowed(self: Any) -> Any:
        try:
            return listdir(self.root or ".", "{*.dist-info,*.egg-info,EGG-INFO}")
        except OSError:  # it may be a zip file
            return children(self)

    fast_path.children = narrowed


def install() -> None:
    """Take effect. This must come before any code of the document's."""
    sought = {name.partition(".")[0] for name in sys.modules} - set(sys.builtin_module_names)
    pattern = "{*.pth," + modules(sought | {"sitecustomize", "usercustomize"}) + "}"
    os.access("/run/nbcheck/earlier/" + pattern, os.F_OK)
    finder: Any = FileFinder
    fill = finder._fill_cache
    standard = os.path.dirname(os.__file__) + os.sep

    def fill_or_probe(self: Any) -> None:
        # Within a package that is installed, nothing is a neighbour, and one listing is faster.
        folder = self.path + os.sep
        if "-packages" + os.sep in self.path or folder.startswith(standard) and "-packages" not in folder:
            fill(self)
        else:
            self._path_cache = _Probed(self.path)

    finder._fill_cache = fill_or_probe
    sys.path_importer_cache.clear()
    sys.meta_path.insert(sys.meta_path.index(PathFinder), _MetadataFinder)
