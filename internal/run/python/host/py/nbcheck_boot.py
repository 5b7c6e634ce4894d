"""Loads nbcheck's modules from standard input, so that nothing is installed or written to disk."""

from __future__ import annotations

import sys

# The document's folder must not shadow what nbcheck's own modules import.
if sys.path[0] == "":
    del sys.path[0]

GIVEN = frozenset(sys.modules)  # what any script would start with

import json  # noqa: E402
from importlib.machinery import ModuleSpec  # noqa: E402
from typing import Any  # noqa: E402


class Embedded:
    """Finds and loads modules from their source."""

    def __init__(self, sources: dict[str, str]) -> None:
        self.sources = sources

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        loader: Any = self
        return ModuleSpec(name, loader) if name in self.sources else None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: Any) -> None:
        name = module.__name__
        exec(compile(self.sources[name], f"<{name}>", "exec", dont_inherit=True), vars(module))


setup = json.load(sys.stdin.buffer)
sys.meta_path.append(Embedded(setup.pop("modules")))
__import__("nbcheck_launch").launch(setup)
