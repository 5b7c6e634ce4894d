"""Run each notebook of a JSON list on stdin in IPython, and list the errors that each one meets.

A notebook is a folder and a list of cells. A NameError is listed by its name.
"""

from __future__ import annotations

import contextlib
import gc
import io
import json
import os
import re
import sys
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

answers_path = sys.argv[1]  # %run may change it
errors: list[str] = []


class Shell(InteractiveShell):
    def showtraceback(self, *_: Any, **__: Any) -> None:
        error = sys.exc_info()[1]
        name = re.search(r"'(\w+)'", str(error))
        if isinstance(error, NameError) and name:
            errors.append(name[1])
        else:
            errors.append("import" if isinstance(error, (ImportError, AttributeError)) else repr(error))

    def showsyntaxerror(self, *_: Any, **__: Any) -> None:
        errors.append("syntax")

    showindentationerror = showsyntaxerror


def run(shell: Shell, folder: str, cells: list[str]) -> list[str]:
    errors.clear()
    loaded = len(sys.modules)
    os.chdir(folder)
    sys.path[:0] = [folder, os.path.join(folder, "src")]
    for cell in cells:
        shell.run_cell(cell, store_history=True)
    del sys.path[:2]
    for name in list(sys.modules)[loaded:]:
        if (getattr(sys.modules[name], "__file__", None) or "").startswith(folder):
            del sys.modules[name]
    shell.compile.reset_compiler_flags()
    shell.user_ns.clear()
    shell.user_ns["__name__"] = "__main__"
    shell.init_user_ns()
    return sorted(set(errors))


shell = Shell.instance(config=Config({"HistoryManager": {"enabled": False}}))
shell.extension_manager.load_extension("storemagic")
gc.freeze()  # or each %reset spends its time collecting IPython itself
with contextlib.redirect_stdout(io.StringIO()):
    answers = [run(shell, notebook["Folder"], notebook["Cells"]) for notebook in json.load(sys.stdin)]
with open(answers_path, "w", encoding="utf-8") as output:
    json.dump(answers, output)
