"""Lets multiprocessing's spawned workers find a page's functions.

Such a worker runs the file of __main__ again, and a page is no Python file. So it is given a script
of the page's imports and definitions so far, followed by the whole block that starts it.
"""

from __future__ import annotations

import ast
import os
import tempfile
from multiprocessing import spawn
from typing import Any

_DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_describe_parent = spawn.get_preparation_data


def serve(sources: list[str]) -> None:
    """The sources are the namespace's blocks, of which the last is about to run."""
    scripts: list[str] = []

    def describe_parent(name: str) -> dict[str, Any]:
        if not scripts:
            scripts.append(os.path.join(tempfile.mkdtemp(), "page.py"))
            with open(scripts[0], "w", encoding="utf-8") as script:
                script.write(_script(sources))
        return {**_describe_parent(name), "init_main_from_path": scripts[0]}

    spawn.get_preparation_data = describe_parent


def _script(sources: list[str]) -> str:
    lines = ["import contextlib"]
    for source in sources[:-1]:
        try:
            statements = ast.parse(source).body
        except SyntaxError:
            continue
        for statement in statements:
            if isinstance(statement, _DEFINITIONS) or _is_constant(statement):
                lines.append(f"with contextlib.suppress(Exception): exec({ast.unparse(statement)!r})")
    return "\n".join([*lines, f"exec({sources[-1]!r})"])


def _is_constant(statement: ast.stmt) -> bool:
    calls = any(isinstance(node, ast.Call) for node in ast.walk(statement))
    return isinstance(statement, (ast.Assign, ast.AnnAssign)) and not calls
