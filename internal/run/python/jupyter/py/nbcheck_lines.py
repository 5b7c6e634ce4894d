"""Traces the code that IPython compiles back to the cell and line that it came from."""

from __future__ import annotations

import json
import sys
from pathlib import Path
from types import CodeType
from typing import Any

import nbcheck_errors as errors
import nbcheck_host as host

# Every use of %time and %timeit compiles under one of these names.
_TIMED = ("<timed exec>", "<timed eval>", "<magic-timeit>")


class Lines:
    def __init__(self) -> None:
        self.block: int | None = None
        self.cells: dict[int, str] = {}  # the text of each block that has begun
        self.latest = "", ""  # what IPython last transformed, and into what

    def begin(self, block: int | None, text: str) -> None:
        self.block = block
        if block is not None:
            self.cells[block] = text

    def transformed(self, code: str, raw_cell: str) -> None:
        self.latest = raw_cell, code

    def cached(
        self, filename: str, _compiler: Any, code: str, number: int = 0, raw_code: str | None = None
    ) -> None:
        """Map a cell, the body that a cell magic runs, or a cell of a file under %run."""
        raw = raw_code or code
        if path := _file_under_run():
            errors.elsewhere[filename] = str(path), _cell_number(path, raw), _raw_lines(raw, code)
        elif self.block is not None and (lines := self._lines(self.block, raw, code)):
            host.register(filename, self.block, lines)

    def compiled(
        self, code: CodeType, _compiler: Any, _source: Any, filename: str, *_: Any, **__: Any
    ) -> None:
        """Map timed code, which starts at or below the line that is running."""
        if filename in _TIMED and (frames := errors.describe_stack(sys._getframe())["frames"]):
            block, line = frames[-1]["block"], frames[-1]["line"]
            errors.name_code(code, block, self._lines(block, *self.latest, first=line) or [line])

    def untransformed(self, error: SyntaxError, raw: str) -> None:
        """Map a syntax error that IPython's own tokenizer found, before the code had a name."""
        if self.block is not None and (lines := self._lines(self.block, raw, raw)):
            error.filename = f"<cell {self.block}>"
            errors.sources[error.filename] = self.block, lines

    def _lines(self, block: int, raw: str, code: str, first: int = 1) -> list[int]:
        text = "\n".join(self.cells[block].split("\n")[first - 1 :])
        start = text.find(raw.rstrip())
        if start < 0:
            return []
        above = first - 1 + text.count("\n", 0, start)
        return [above + line for line in _raw_lines(raw, code)]


def _file_under_run() -> Path | None:
    for frame in errors.callers(sys._getframe()):
        if frame.f_code.co_name == "safe_execfile_ipy" and "fname" in frame.f_locals:
            return Path(frame.f_locals["fname"])
    return None


def _cell_number(path: Path, raw: str) -> int:
    """Return which cell of a notebook has this text, or 0."""
    cells = json.loads(path.read_bytes()).get("cells", []) if path.suffix == ".ipynb" else []
    return next((n for n, cell in enumerate(cells, 1) if "".join(cell["source"]) == raw), 0)


def _raw_lines(raw: str, code: str) -> list[int]:
    """Return the line of a cell for each line of the Python that IPython made of it."""
    lines = raw.split("\n")
    at = next((i for i, line in enumerate(lines) if line.strip()), 0)  # leading blank lines are dropped
    numbers = []
    for line in code.split("\n"):
        numbers.append(min(at + 1, len(lines)))
        if "get_ipython()." in line:  # a magic's continuation lines are joined
            while at < len(lines) and lines[at].endswith("\\") and not line.endswith("\\"):
                at += 1
        at += 1
    return numbers
