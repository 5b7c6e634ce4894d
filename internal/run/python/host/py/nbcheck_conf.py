"""Runs Sphinx's conf.py, for its changes to sys.path and for its settings."""

from __future__ import annotations

import ast
import os
from contextlib import suppress
from typing import Any

import nbcheck_host as host


class _Tags(set[str]):
    has = set.__contains__


def run(path: str, needed: str) -> dict[str, Any]:
    """Return its names. Only a statement with a name that starts with `needed` must succeed.

    The others are mostly for a theme or an extension that need not be installed.
    """
    conf: dict[str, Any] = {"__file__": path, "tags": _Tags()}
    with open(path, "rb") as source:
        statements = ast.parse(source.read(), path).body
    folder = os.getcwd()
    os.chdir(os.path.dirname(path))
    for statement in statements:
        try:
            exec(compile(ast.Module([statement], []), path, "exec", dont_inherit=True), conf)
        except (Exception, SystemExit) as error:
            if any(getattr(node, "id", "").startswith(needed) for node in ast.walk(statement)):
                raise host.Unfit(f"line {statement.lineno} of conf.py raised {error!r}") from None
    os.chdir(folder)
    return conf


def start_shell(path: str, shell: Any) -> None:
    """Prepare IPython as its directive for Sphinx does, which passes over a line that fails."""
    lines = run(os.path.abspath(path), "ipython_execlines").get("ipython_execlines")
    for line in ["import numpy as np", "import matplotlib.pyplot as plt"] if lines is None else lines:
        with suppress(Exception):
            shell.ex(shell.transform_cell(line))
