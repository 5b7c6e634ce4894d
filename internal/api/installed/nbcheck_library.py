"""Answers questions about installed packages by importing them. It calls nothing of theirs.

A question names an object by its path: a top-level module, then steps that are ".attribute",
"/submodule", or "()" for a new instance. The answers' fields are those of `reply` in installed.go.
"""

from __future__ import annotations

import gc
import glob
import importlib
import importlib.util
import os
import sys
import warnings
from types import FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

import nbcheck_channel as channel

Reply = dict[str, Any]

# The packages whose decorators are known to pass every keyword on, but for those that their code names.
TRANSPARENT = {
    "contextlib",
    "functools",
    "matplotlib",
    "numpy",
    "pandas",
    "scipy",
    "sklearn",
    "typing_extensions",
    "warnings",
}

_VARARGS, _VARKEYWORDS = 0x04, 0x08
_folders: list[str] = []
_opened: set[str] = set()
_objects: dict[tuple[str, ...], object] = {}


class Missing(Exception):
    pass


class Unchecked(Exception):
    pass


class Instance(NamedTuple):
    of: type


class Method(NamedTuple):
    """A function that is reached through a class, or through an instance of it."""

    function: Any
    bound: bool


def main() -> None:
    gc.disable()  # imports make little garbage, and looking for it is a tenth of their time
    sys.path.extend(_folders)
    sys.addaudithook(note_file)
    while True:
        request = channel.receive()
        warnings.simplefilter("ignore")  # a deprecated name that still works is no error
        try:
            for module in request["After"] or ():
                importlib.import_module(module)
            reply = QUESTIONS[request["Question"]](find(tuple(request["Path"])))
        except Missing:
            reply = {"Missing": True}
        except Unchecked as unchecked:
            reply = {"Unchecked": str(unchecked)}
        except BaseException:
            reply = {"Unchecked": "importing it fails", "Failed": True}
        channel.send(reply=reply)


def prepare(args: list[str]) -> None:
    """Take the folders that hold the project's own packages."""
    _folders.extend(args)


def note_file(event: str, args: tuple[object, ...]) -> None:
    if event in ("open", "os.listdir", "os.scandir") and isinstance(args[0], (str, os.PathLike)):
        _opened.add(os.path.abspath(args[0]))


def files(_: object) -> Reply:
    """List what the answers rest on. A module's source is not opened where it has been compiled."""
    used = {sys.executable, *sys.path, *_opened}
    used.update(path for folder in sys.path for path in glob.glob(os.path.join(glob.escape(folder), "*.pth")))
    for module in list(sys.modules.values()):
        # A lazy module loads itself when it is asked for anything.
        if isinstance(module, ModuleType) and (
            path := object.__getattribute__(module, "__dict__").get("__file__")
        ):
            used.update((path, os.path.dirname(path)))
    passing = ("/proc/", "/sys/", "/dev/")
    return {
        "Names": [
            path
            for path in used
            if os.path.isabs(path) and not path.startswith(passing) and "__pycache__" not in path
        ]
    }


def find(path: tuple[str, ...]) -> Any:
    if path not in _objects:
        _objects[path] = step(find(path[:-1]), path[-1]) if len(path) > 1 else top_level(path[0])
    return _objects[path]


def top_level(name: str) -> ModuleType:
    if name in ("__main__", "builtins"):
        raise Unchecked("the module may make names as it runs")
    if name not in sys.modules and importlib.util.find_spec(name) is None:
        raise Unchecked("the package is not installed")
    return importlib.import_module(name)


def step(owner: Any, written: str) -> object:
    name = written[1:]
    if written == "()":
        return Instance(owner)
    if isinstance(owner, Instance):
        return instance_member(owner.of, name)
    if isinstance(owner, type):
        return class_member(owner, name)
    if written[0] == ".":
        try:
            return getattr(owner, name)
        except AttributeError:
            pass
    return submodule(owner, name)


def submodule(package: ModuleType, name: str) -> ModuleType | None:
    if name == "__main__":  # which would run a program
        return None
    full = f"{package.__name__}.{name}"
    try:
        return importlib.import_module(full)
    except ModuleNotFoundError as error:
        if error.name != full:
            raise
    if (
        vars(package).get("__file__") is not None
        or package.__name__ in sys.builtin_module_names
        and package is not sys
    ):
        raise Missing
    raise Unchecked(
        "the module may make names as it runs" if package is sys else "the package is not installed"
    )


def defined(cls: type, name: str) -> Any:
    """Return a member as its class holds it, without running a property."""
    for base in cls.__mro__:
        if name in vars(base):
            return vars(base)[name]
    raise Missing


def class_member(cls: type, name: str) -> object:
    try:
        value = getattr(cls, name)
    except AttributeError:
        return instance_member(cls, name)  # docs name an instance's attributes through its class
    if isinstance(value, FunctionType) and not isinstance(defined(cls, name), staticmethod):
        return Method(value, bound=False)
    return value


def instance_member(cls: type, name: str) -> object:
    hooks = [
        base
        for base in cls.__mro__
        if base.__module__ != "builtins" and vars(base).keys() & {"__getattr__", "__getattribute__"}
    ]
    try:
        value = defined(cls, name)
    except Missing:
        if hooks:
            raise Unchecked("the class has __getattr__") from None
        raise
    if isinstance(value, (staticmethod, classmethod)):
        return getattr(cls, name)
    return Method(value, bound=True) if isinstance(value, FunctionType) else None


def place(thing: object) -> Reply:
    """Say where a module, class or function is defined."""
    if isinstance(thing, FunctionType):
        return {
            "Name": thing.__name__,
            "Path": thing.__code__.co_filename,
            "Line": thing.__code__.co_firstlineno,
        }
    module = sys.modules.get(thing.__module__) if isinstance(thing, type) else thing
    path = getattr(module, "__file__", None) or ""
    return {
        "Name": getattr(thing, "__name__", ""),
        "Path": path if path.endswith(".py") else "",
        "Line": vars(thing).get("__firstlineno__", 0),
    }


def describe(thing: Any) -> Reply:
    if isinstance(thing, ModuleType):
        return {"Kind": "module", **place(thing)}
    if isinstance(thing, Instance):
        return {"Kind": "instance", **place(thing.of), "Classes": classes(thing.of)}
    if isinstance(thing, type):
        return {"Kind": "class", **place(thing), "Classes": classes(thing), **construction(thing)}
    if isinstance(thing, MethodType):
        thing = Method(thing.__func__, bound=True)
    if isinstance(thing, Method):
        # Docs write Class.method(argument) for a call on any instance.
        return {"Kind": "function", **calling(thing.function, [1] if thing.bound else [1, 0])}
    return {"Kind": "function", **calling(thing, [0])} if callable(thing) else {}


def classes(cls: type) -> list[Reply]:
    """List the classes whose code may give an instance attributes."""
    plain = ("builtins.object", "abc.ABC", "typing.Generic")
    return [
        place(base)
        for base in cls.__mro__
        if cls.__dictoffset__ and f"{base.__module__}.{base.__name__}" not in plain
    ]


def construction(cls: type) -> Reply:
    if defined(type(cls), "__call__") is not vars(type)["__call__"]:
        return {"CallUnchecked": "the class has a metaclass"}
    if isinstance(cls.__new__, FunctionType):  # which may return anything
        return calling(cls.__new__, [1], cls.__name__)
    return {**calling(defined(cls, "__init__"), [1], cls.__name__), "MakesInstance": True}


def calling(function: Any, skipped: list[int], name: str = "") -> Reply:
    """Give a function's signatures: one for each number of leading parameters that Python fills in."""
    wrappers: list[object] = []
    while hasattr(function, "__wrapped__") and package_of(function) in TRANSPARENT and len(wrappers) < 20:
        wrappers.append(function)
        function = function.__wrapped__
    if not isinstance(function, FunctionType):
        return {"CallUnchecked": "it is compiled, or is no plain function"}
    listed = parameters(function)
    info = {**place(function), "Name": name or function.__name__}
    return {
        "Signatures": [
            {**info, "Parameters": listed[count if function.__code__.co_argcount else 0 :]}
            for count in skipped
        ],
        "Wrapped": bool(wrappers),
        "Intercepted": sorted(set().union(*(words(wrapper) for wrapper in wrappers))),
    }


def package_of(wrapper: object) -> str:
    """Name the package whose code a wrapper is, which its __module__ does not."""
    module: str = (
        wrapper.__globals__.get("__name__", "")
        if isinstance(wrapper, FunctionType)
        else type(wrapper).__module__
    )
    return module.partition(".")[0]


def words(thing: object, depth: int = 0) -> set[str]:
    """Gather the names that a wrapper's code holds, any of which it may take out of **kwargs."""
    parts: list[object] = []
    if isinstance(thing, str):
        return {thing} if thing.isidentifier() else set()
    if isinstance(thing, (list, tuple, set, frozenset, dict)):
        parts = list(thing)
    elif isinstance(thing, FunctionType) and depth == 0:
        code, declared = thing.__code__, getattr(thing, "__signature__", None)
        parts = [code.co_consts, code.co_varnames, list(getattr(declared, "parameters", ()))]
        parts += [cell.cell_contents for cell in thing.__closure__ or ()]
    return set().union(*(words(part, depth + 1) for part in parts if depth < 4))


def parameters(function: FunctionType) -> list[Reply]:
    """Read the code itself, since __signature__ says what should be passed and not what may be."""
    code = function.__code__
    names = iter(code.co_varnames)
    positional = [next(names) for _ in range(code.co_argcount)]
    keywords = [next(names) for _ in range(code.co_kwonlyargcount)]
    defaults = {
        **dict(zip(reversed(positional), reversed(function.__defaults__ or ()))),
        **(function.__kwdefaults__ or {}),
    }
    listed = [(name, int(i >= code.co_posonlyargcount)) for i, name in enumerate(positional)]
    listed += [(next(names), 2)] if code.co_flags & _VARARGS else []
    listed += [(name, 3) for name in keywords]
    listed += [(next(names), 4)] if code.co_flags & _VARKEYWORDS else []
    return [
        {"Name": name, "Passing": passing, "Default": shown(defaults[name]) if name in defaults else ""}
        for name, passing in listed
    ]


def shown(default: object) -> str:
    return repr(default) if type(default) in (type(None), bool, int, float, str) else "..."


def names(thing: Any) -> Reply:
    return {"Names": dir(thing.of if isinstance(thing, Instance) else thing)}


def submodules(package: ModuleType) -> Reply:
    import pkgutil

    return {"Names": [found.name for found in pkgutil.iter_modules(getattr(package, "__path__", []))]}


def exports(module: ModuleType) -> Reply:
    return {
        "Names": list(getattr(module, "__all__", [name for name in vars(module) if not name.startswith("_")]))
    }


QUESTIONS: dict[str, Any] = {
    "describe": describe,
    "names": names,
    "submodules": submodules,
    "exports": exports,
    "files": files,
}
