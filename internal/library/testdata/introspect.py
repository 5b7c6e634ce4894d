"""Imports a package with its submodules, and writes what dir() and inspect.signature() show as JSON.

Usage: introspect.py PACKAGE OUTPUT
"""

import contextlib
import gc
import importlib
import inspect
import json
import os
import pkgutil
import sys
import warnings
from types import ModuleType
from typing import Any

# These do something when they are imported, or are tests.
PASSED_OVER = {"__main__", "__pip-runner__", "conftest", "test", "tests", "testing", "_vendored", "f2py", "_pyinstaller"}


def load(name: str) -> None:
    with contextlib.suppress(BaseException):
        module = importlib.import_module(name)
        for found in pkgutil.iter_modules(getattr(module, "__path__", [])):
            if found.name not in PASSED_OVER:
                load(f"{name}.{found.name}")


def parameters(function: Any) -> list[dict[str, object]] | None:
    try:
        signature = inspect.signature(function)
    except Exception:
        return None
    return [
        {"Name": p.name, "Passing": int(p.kind), "Default": "" if p.default is p.empty else "..."}
        for p in signature.parameters.values()
    ]


def describe(owner: object, instances: dict[int, set[str]], package: str) -> dict[str, object]:
    members: dict[str, object] = dict.fromkeys(instances.get(id(owner), ()), {})
    for name in dir(owner):
        members[name] = {}
        with contextlib.suppress(Exception):
            value = getattr(owner, name)
            if not (inspect.isclass(value) or inspect.isroutine(value)) or name.startswith("__"):
                continue
            member: dict[str, object] = {"Parameters": parameters(value)}
            if isinstance(owner, ModuleType) and inspect.isclass(value) and value.__module__.split(".")[0].lstrip("_") == package.lstrip("_"):
                member["Members"] = describe(value, instances, package)
            members[name] = member
    return members


def main(package: str, output: str) -> None:
    warnings.simplefilter("ignore")
    load(package)
    instances: dict[int, set[str]] = {}
    for thing in gc.get_objects():
        with contextlib.suppress(Exception):
            if not isinstance(thing, type):
                instances.setdefault(id(type(thing)), set()).update(k for k in vars(thing) if isinstance(k, str))
    modules = {
        name: describe(module, instances, package)
        for name, module in list(sys.modules.items())
        if name.split(".")[0] == package and isinstance(module, ModuleType)
    }
    with open(output, "w", encoding="utf-8") as file:
        json.dump(modules, file)
    os._exit(0)


main(*sys.argv[1:])
