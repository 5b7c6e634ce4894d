"""Describes exceptions, with each frame that lies in the document at its block and line."""

from __future__ import annotations

import itertools
import linecache
import os
from collections.abc import Iterable, Iterator, Sequence
from types import CodeType, FrameType, TracebackType
from typing import Any

_MAX_TEXT = 16_000
_MAX_FRAMES = 60
_MAX_RELATED = 20
_MACHINERY = ("<nbcheck_", "<frozen importlib", "<decorator-gen-")

# By code file name: the block's index, and the block's line for each line of the code.
sources: dict[str, tuple[int, Sequence[int] | None]] = {}
# Likewise for the cells of other files: the path, the cell's number or 0, and the lines.
elsewhere: dict[str, tuple[str, int, Sequence[int]]] = {}
_names: dict[int, tuple[CodeType, str]] = {}  # by id, which holding the code keeps unique


def name_code(code: CodeType, block: int, lines: Sequence[int]) -> None:
    """Map code, and the functions within it, whose file name other code shares."""
    name = f"<code {id(code)}>"
    sources[name], _names[id(code)] = (block, lines), (code, name)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            name_code(constant, block, lines)


def describe(error: BaseException, seen: set[int] | None = None) -> dict[str, Any]:
    """Return an exception as JSON, with its cause and a group's members."""
    seen = set() if seen is None else seen
    seen.add(id(error))

    def related(others: Iterable[Any]) -> list[dict[str, Any]]:
        return [
            describe(other, seen)
            for other in others
            if isinstance(other, BaseException) and id(other) not in seen and len(seen) < _MAX_RELATED
        ]

    places = list(_places(error.__traceback__))
    text = _text(error)
    if isinstance(error, SyntaxError) and isinstance(error.filename, str) and error.lineno:
        places.append((error.filename, error.lineno, ""))
        text = str(error.msg)
    bases = [base.__name__ for base in type(error).__mro__[1:-1]]
    notes = getattr(error, "__notes__", ())
    grouped = "BaseExceptionGroup" in [type(error).__name__, *bases]
    return {
        "type": type(error).__name__,
        "bases": bases,
        "text": text,
        "last_words": _last_words(error) if type(error).__name__ == "CalledProcessError" else "",
        "notes": [_text(note) for note in (notes if isinstance(notes, (list, tuple)) else [notes])],
        "frames": _frames(places),
        "cause": related([error.__cause__]),
        "context": related([None if error.__suppress_context__ else error.__context__]),
        "members": related(getattr(error, "exceptions", ()) if grouped else ()),
    }


def describe_stack(frame: FrameType | None) -> dict[str, Any]:
    """Return the document's frames on a live stack, in the shape of an exception."""
    places = [(_file(each.f_code), each.f_lineno, each.f_code.co_name) for each in callers(frame)]
    return {"frames": _frames([place for place in reversed(places) if place[0] in sources])}


def callers(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        yield frame
        frame = frame.f_back


def _file(code: CodeType) -> str:
    return _names[id(code)][1] if id(code) in _names else code.co_filename


def point_at_awaits(interrupt: BaseException, tasks: Iterable[Any]) -> None:
    """Give an interrupt that met an idle event loop the frames at which the document is waiting."""
    if any(file in sources for file, _, _ in _places(interrupt.__traceback__)):
        return
    for task in tasks:
        frames, step = [], task.get_coro()
        while frame := getattr(step, "cr_frame", None):
            frames.append(frame)
            step = step.cr_await
        # Top-level code is the block itself, where a task that it started is not.
        if any(f.f_code.co_filename in sources and f.f_code.co_name == "<module>" for f in frames):
            interrupt.__traceback__ = None
            for frame in reversed(frames):
                interrupt.__traceback__ = TracebackType(
                    interrupt.__traceback__, frame, frame.f_lasti, frame.f_lineno
                )


def _last_words(error: BaseException) -> str:
    said = getattr(error, "stderr", None) or getattr(error, "output", None) or ""
    text = said[-_MAX_TEXT:].decode(errors="replace") if isinstance(said, bytes) else _text(said)
    return text.strip().rpartition("\n")[2]


def _text(value: object) -> str:
    try:
        text = str(value)
    except Exception:
        return "<its str() failed>"
    return text if len(text) <= _MAX_TEXT else f"{text[:_MAX_TEXT]}... ({len(text)} characters in all)"


def _places(traceback: TracebackType | None) -> Iterator[tuple[str, int, str]]:
    while traceback:
        code = traceback.tb_frame.f_code
        if not code.co_filename.startswith(_MACHINERY):
            yield _file(code), traceback.tb_lineno or code.co_firstlineno, code.co_name
        traceback = traceback.tb_next


def _frames(places: list[tuple[str, int, str]]) -> list[dict[str, Any]]:
    # What comes before the document's first frame is the engine at work.
    first = next((i for i, place in enumerate(places) if place[0] in sources), 0)
    runs = [(place, len(list(run))) for place, run in itertools.groupby(places[first:])]
    frames = [_frame(*place, times) for place, times in runs]
    if len(frames) > _MAX_FRAMES:
        half = _MAX_FRAMES // 2
        frames[half:-half] = [{"omitted": len(frames) - _MAX_FRAMES}]
    return frames


def _frame(file: str, line: int, name: str, times: int) -> dict[str, Any]:
    frame: dict[str, Any] = {"line": line, "name": name, "times": times}
    if file in sources:
        frame["block"], lines = sources[file]
    else:
        frame["code"] = linecache.getline(file, line).strip()[:200]
        path = os.path.abspath(file) if os.path.isfile(file) else file
        frame["file"], frame["cell"], lines = elsewhere.get(file, (path, 0, None))
    if lines:
        frame["line"] = lines[min(max(line, 1), len(lines)) - 1]
    return frame
