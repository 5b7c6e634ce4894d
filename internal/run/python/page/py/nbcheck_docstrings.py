"""Imports a module as pytest does, and finds the docstrings that doctest would.

doctest itself is not imported: with pdb and unittest, it takes longer than a small module's examples.
"""

from __future__ import annotations

import fnmatch
import functools
import importlib
import importlib.util
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

_MAX_WRAPPERS = 20  # a mock has no last one


class Docstring(NamedTuple):
    text: str
    home: ModuleType  # in whose globals it runs
    elsewhere: bool = False


def import_file(path: str, folder: str, name: str) -> ModuleType:
    """Import the module of that name from the folder above its outermost package."""
    if folder not in sys.path:
        sys.path.insert(0, folder)
    if "." in name or name not in sys.modules:
        importlib.import_module(name)
    found = getattr(sys.modules[name], "__file__", None)
    if found and os.path.samefile(found, path):
        return sys.modules[name]
    # A module such as token.py has the name of one that is loaded already.
    spec: Any = importlib.util.spec_from_file_location(name, path)
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def find(module: ModuleType, written: list[str]) -> dict[str, Docstring]:
    """Return the docstrings that have prompts, by their names within the module.

    What is written here but claims a package above as its module, as under numpy's set_module, is that
    package's for doctest, so it gets that package's globals.
    """
    found = {name: Docstring(text, module) for name, text in _walk(module, "", module, set())}
    for name in set(written) - set(found):
        with suppress(Exception):
            outermost = vars(module)[name.partition(".")[0]]
            if module.__name__.startswith(outermost.__module__ + "."):
                text = functools.reduce(getattr, name.split("."), module).__doc__ or ""
                found[name] = Docstring(text, sys.modules[outermost.__module__])
    return {name: docstring for name, docstring in found.items() if ">>>" in docstring.text}


def find_elsewhere(module: ModuleType) -> dict[str, Docstring]:
    """Return the docstrings of the package's other modules, by their full names."""
    package = module.__name__.partition(".")[0]
    return {
        f"{name}.{inner}": docstring._replace(elsewhere=True)
        for name, other in list(sys.modules.items())
        if name.partition(".")[0] == package and other is not module and type(other) is ModuleType
        for inner, docstring in find(other, []).items()
    }


def _walk(thing: Any, name: str, module: ModuleType, seen: set[int]) -> Iterator[tuple[str, str]]:
    if id(thing) in seen:
        return
    seen.add(id(thing))
    text = thing if isinstance(thing, str) else _attribute(thing, "__doc__")
    if isinstance(text, str):
        yield name, text
    if thing is not module and not isinstance(thing, type):
        return
    for key, member in list(vars(thing).items()):
        if issubclass(type(member), (staticmethod, classmethod)):
            member = member.__func__
        if _is_documented(member) and _belongs(member, module):
            yield from _walk(member, f"{name}.{key}".lstrip("."), module, seen)
    if thing is module and isinstance(tests := vars(module).get("__test__"), dict):
        for key, member in tests.items():
            yield from _walk(member, f"__test__.{key}", module, seen)


def _is_documented(member: Any) -> bool:
    """Tell a class, a property or a routine, which may be wrapped."""
    for _ in range(_MAX_WRAPPERS):
        kind = type(member)
        if issubclass(kind, (type, property, FunctionType, BuiltinFunctionType, MethodType)):
            return True
        if hasattr(kind, "__get__") and not hasattr(kind, "__set__"):
            return True
        member = None if issubclass(kind, ModuleType) else _attribute(member, "__wrapped__")
        if member is None:
            break
    return False


def _belongs(member: Any, module: ModuleType) -> bool:
    if isinstance(member, functools.cached_property):
        member = member.func
    owner = _attribute(member, "__module__") or _attribute(_attribute(member, "__objclass__"), "__module__")
    if isinstance(member, FunctionType) and owner not in sys.modules:
        return member.__globals__ is vars(module)
    return bool(owner == module.__name__ or type(member) is property)


def _attribute(thing: Any, name: str) -> Any:
    with suppress(Exception):  # a proxy may raise anything
        return getattr(thing, name)


def describe(module: ModuleType, name: str, docstring: Docstring) -> dict[str, Any]:
    """Return a docstring as JSON, with what the module's variables for doctestplus say of it."""

    def covers(patterns: str | tuple[str, ...]) -> bool:
        patterns = (patterns,) if isinstance(patterns, str) else patterns
        return any(fnmatch.fnmatch(name or ".", pattern) for pattern in patterns)

    requires = vars(module).get("__doctest_requires__", {})
    return {
        "name": name,
        "text": docstring.text.expandtabs(),
        "elsewhere": docstring.elsewhere,
        "skip": covers(tuple(vars(module).get("__doctest_skip__", ()))),
        "requires": [each for patterns, needed in requires.items() if covers(patterns) for each in needed],
    }
