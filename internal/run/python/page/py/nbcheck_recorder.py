"""Records what a page prints, and from which of its lines, for transcripts and `#>` comments."""

from __future__ import annotations

import ast
import codecs
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import Any

import nbcheck_errors as errors

_LIMIT = 2_000_000  # characters of one block; no page shows that much
_ENTRY_COST = 20  # charged for each frame, so that many short writes reach the limit too

_DESCRIPTORS = {"stdout": 1, "stderr": 2}
_terminals: dict[str, Any] = {"stdout": sys.stdout, "stderr": sys.stderr}
left_by_transcript: Any = None


class Recorder:
    """Records the pieces of one block."""

    def __init__(self, wanted: bool) -> None:
        self.wanted = wanted
        self.writes: list[tuple[dict[str, Any], list[str]]] = []
        self.size = 0

    @contextmanager
    def piece(self) -> Iterator[dict[str, Any]]:
        """Yield a report, which is filled in at the end. The streams remain the interpreter's own."""
        global _current
        report: dict[str, Any] = {}
        if not self.wanted:
            yield report
            return
        _current, self.writes = self, []
        streams = {name: _terminal(name) for name in _DESCRIPTORS}
        for name, stream in streams.items():
            vars(stream)["write"] = _observed(stream, name)
        yield report
        _current = None
        for stream in streams.values():
            vars(stream).pop("write", None)
        report["cut"] = self.size > _LIMIT
        report["writes"] = [{**origin, "text": "".join(parts)} for origin, parts in self.writes]

    def add(self, stream: str, text: str) -> None:
        self.size += len(text)
        if self.size > _LIMIT:
            return
        writer = sys._getframe(1).f_back
        stack = list(_page_frames(writer))
        direct = writer is not None and writer.f_code.co_filename in errors.sources
        origin = {"stream": stream, "stack": stack, "direct": direct}
        if not self.writes or self.writes[-1][0] != origin:
            self.writes.append((origin, []))
            self.size += _ENTRY_COST * (len(stack) + 1)
        self.writes[-1][1].append(text)


_current: Recorder | None = None


def _terminal(name: str) -> Any:
    """Return the stream that a terminal would show. A page may have wrapped its buffer anew."""
    stream = getattr(sys, name, None)
    with suppress(OSError, ValueError):  # it has no descriptor, or is closed
        if (
            isinstance(stream, (io.TextIOWrapper, codecs.StreamWriter))
            and stream.fileno() == _DESCRIPTORS[name]
        ):
            _terminals[name] = stream
    return _terminals[name]


@contextmanager
def transcript() -> Iterator[None]:
    """As doctest does, give a transcript the real sys.stdout, unless another one has replaced that."""
    global left_by_transcript
    before = sys.stdout
    given = sys.stdout = before if before is left_by_transcript else _terminal("stdout")
    yield
    if sys.stdout is given:
        sys.stdout = before
    else:
        left_by_transcript = sys.stdout


def show_values(tree: ast.AST, lines: list[int]) -> None:
    """Make the expression statements that start on these lines record their values."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and node.lineno in lines:
            call: Any = ast.parse(f"__import__({__name__!r}).show()", mode="eval").body
            for part in ast.walk(call):
                ast.copy_location(part, node)
            call.args, node.value = [node.value], call


def show(value: object) -> None:
    if _current:
        _current.add("value", "" if value is None else f"{value!r}\n")
        with suppress(Exception):  # the page never asked for str()
            _current.add("text", f"{value!s}\n")


def _observed(stream: Any, name: str) -> Any:
    def write(text: str) -> int:
        count: int = type(stream).write(stream, text)
        if _current:
            _current.add(name, text)
        return count

    return write


def _page_frames(frame: FrameType | None) -> Iterator[tuple[int, int]]:
    """Yield the block and line of each of the page's frames, innermost first."""
    while frame:
        if source := errors.sources.get(frame.f_code.co_filename):
            block, lines = source
            yield block, lines[0] if lines else frame.f_lineno
        frame = frame.f_back
