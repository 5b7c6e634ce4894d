"""Lends the named distributions of this interpreter, and all that they need, to another environment.

Usage: PYTHON NAME... What that environment has installed itself comes first on its path.
"""

from __future__ import annotations

import os
import re
import subprocess
import sys
from importlib import metadata


def lend(name: str, folder: str, lent: set[str]) -> None:
    try:
        distribution = metadata.distribution(name)
    except metadata.PackageNotFoundError:
        return  # of a dependency, its marker does not hold here
    if distribution.name in lent:
        return
    lent.add(distribution.name)
    tops = {file.parts[0] for file in distribution.files or []} | {name.replace("-", "_")}
    tops.update((distribution.read_text("top_level.txt") or "").split())
    for top in tops - {"..", "__pycache__"}:
        original, link = str(distribution.locate_file(top)), os.path.join(folder, top)
        if os.path.exists(original) and not os.path.lexists(link):
            os.symlink(original, link)
    for requirement in distribution.requires or []:
        if not re.search(r"\bextra\s*==", requirement):
            lend(re.split(r"[^\w.-]", requirement)[0], folder, lent)


def main(python: str, *names: str) -> None:
    question = "import sysconfig; print(sysconfig.get_path('purelib'))"
    packages = subprocess.check_output([python, "-I", "-c", question], text=True).strip()
    folder = os.path.join(os.path.dirname(packages), "lent")
    os.makedirs(folder, exist_ok=True)
    lent: set[str] = set()
    for name in names:
        lend(name, folder, lent)
    with open(os.path.join(packages, "nbcheck_lent.pth"), "w") as paths:
        paths.write(folder + "\n")


main(*sys.argv[1:])
