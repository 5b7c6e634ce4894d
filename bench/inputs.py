"""Writes the benchmarks' inputs. The same arguments always give the same bytes."""

from __future__ import annotations

import base64
import json
import random
import shutil
import textwrap
from collections.abc import Callable
from pathlib import Path


def write(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path.parent


def notebook(path: Path, cells: list[str], image_bytes: int = 0) -> Path:
    image = base64.b64encode(random.Random(0).randbytes(image_bytes)).decode()
    outputs = [{"output_type": "display_data", "metadata": {}, "data": {"image/png": image}}] if image else []
    content = {
        "cells": [
            {
                "cell_type": "code",
                "execution_count": None,
                "id": f"cell-{i}",
                "metadata": {},
                "outputs": outputs if i % 8 == 0 else [],
                "source": cell.splitlines(keepends=True),
            }
            for i, cell in enumerate(cells)
        ],
        "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return write(path, json.dumps(content, indent=1))


def plain_cells(seed: int, count: int) -> list[str]:
    step = """\
        def step_{i}(values, scale={seed}):
            squares = {{v: v * v + scale for v in values if v % 2}}
            return [round(math.sqrt(s), 2) for s in squares.values()]

        print(f"{{len(cups)}} cups:", step_{i}(cups))"""
    steps = [textwrap.dedent(step).format(i=i, seed=seed) for i in range(count - 1)]
    return [f"import math\n\ncups = range({seed % 7 + 3})", *steps]


def plotting_cells(seed: int) -> list[str]:
    return [
        "import matplotlib.pyplot as plt\nimport numpy as np\nimport pandas as pd",
        f"sold = pd.DataFrame(np.random.default_rng({seed}).poisson(9, (120, 3)), columns=list('abc'))",
        "sold.tail()",
        "sold.describe()",
        "sold.groupby(sold.index % 7).sum()",
        "plt.plot(sold.a.cumsum())\nplt.show()",
    ]


def notebooks(folder: Path, count: int, cells: Callable[[int], list[str]], image_bytes: int = 0) -> Path:
    for n in range(count):
        notebook(folder / f"book{n:03}.ipynb", cells(n), image_bytes)
    return folder


def marimo_notebooks(folder: Path, count: int, cells: int) -> Path:
    for n in range(count):
        body = "".join(
            f"\n@app.cell\ndef _():\n{textwrap.indent(cell, '    ')}\n    return\n\n"
            for cell in plain_cells(n, cells)
        )
        footer = '\nif __name__ == "__main__":\n    app.run()\n'
        write(folder / f"book{n:03}.py", f"import marimo\n\napp = marimo.App()\n\n{body}{footer}")
    return folder


def pages(folder: Path, count: int, cells: Callable[[int], list[str]]) -> Path:
    """Each page has a twin script, for plain Python to run."""
    for n in range(count):
        write(folder / f"page{n:03}.md", "".join(f"```python\n{cell}\n```\n\n" for cell in cells(n)))
        write(folder / f"page{n:03}.py", "\n".join(cells(n)) + "\n")
    return folder


def data_files(folder: Path, count: int) -> Path:
    for n in range(count):
        write(folder / "data" / str(n // 1000) / f"{n}.csv", "")
    return folder


def programs(folder: Path, count: int, blocks: int, language: str, suffix: str, code: str) -> Path:
    """Each block of each page has a twin file, for its command to run bare."""
    for page in range(count):
        texts = [code.format(n=page * blocks + n) for n in range(blocks)]
        write(folder / f"page{page:03}.md", "".join(f"```{language}\n{text}\n```\n\n" for text in texts))
        for n, text in enumerate(texts):
            write(folder / f"block{page:03}_{n}{suffix}", text + "\n")
    return folder


def percent_script(folder: Path, cells: list[str]) -> Path:
    return write(folder / "book.py", "".join(f"# %%\n{cell}\n\n" for cell in cells))


def go_fragments(folder: Path, count: int) -> Path:
    fence = "```go\ncups{n} := strings.Repeat(`tea`, {n})\nfmt.Println(len(cups{n}))\n```\n\n"
    return write(folder / "page.md", "".join(fence.format(n=n) for n in range(count)))


def go_programs(folder: Path, count: int) -> Path:
    """One page of programs, each with a twin file for `go run`."""
    program = 'package main\n\nimport "fmt"\n\nfunc main() {{\n\tfmt.Println("edition 0", {n})\n}}\n'
    for n in range(count):
        write(folder / f"program{n:02}.go", program.format(n=n))
    return write(folder / "page.md", "".join(f"```go\n{program.format(n=n)}```\n\n" for n in range(count)))


def site(folder: Path, count: int) -> Path:
    prose = "Warm the pot, *then* add `three` spoons and **wait** for the leaves to open. " * 6
    for n in range(count):
        sections = (
            f"## Part {i}\n\n{prose}\nSee [more](page{(n + i) % count}.md#part-{i}).\n\n```text\ntea\n```\n\n"
            for i in range(12)
        )
        write(folder / "docs" / f"page{n}.md", f"# Page {n}\n\n" + "".join(sections))
    return write(folder / "mkdocs.yml", "site_name: Tea\n")


def sphinx_site(folder: Path, count: int) -> Path:
    prose = "Warm the pot, *then* add ``three`` spoons and **wait** for the leaves to open.\n" * 6
    code = textwrap.indent("\n\n".join(plain_cells(0, 2)), "   ")
    for n in range(count):
        sections = (
            f".. _part-{n}-{i}:\n\nPart {i}\n-------\n\n{prose}See :ref:`part-{(n + i) % count}-{i}`.\n\n"
            f".. code-block:: python\n\n{code}\n\n"
            for i in range(12)
        )
        write(folder / f"page{n}.rst", f"Page {n}\n=========\n\n" + "".join(sections))
    write(folder / "index.rst", "Tea\n===\n\n.. toctree::\n   :glob:\n\n   page*\n")
    return write(folder / "conf.py", "extensions = []\n")


def transcript(n: int, indent: str) -> str:
    return textwrap.indent(f">>> cups = list(range({n}))\n>>> sum(cups)\n{sum(range(n))}\n", indent)


def docstrings(package: Path, count: int) -> Path:
    functions = (f'def brew{i}():\n    """Brew.\n\n{transcript(i, "    ")}    """\n' for i in range(10))
    module = "\n\n".join(functions)
    for n in range(count):
        write(package / f"pot{n}.py", module)
    return write(package / "__init__.py", "")


def sphinx_doctests(folder: Path, count: int) -> Path:
    tests = "".join(f"Warm the pot.\n\n.. doctest::\n\n{transcript(i, '   ')}\n" for i in range(12))
    for n in range(count):
        write(folder / f"page{n}.rst", f"Page {n}\n=========\n\n{tests}")
    write(folder / "index.rst", "Tea\n===\n\n.. toctree::\n   :glob:\n\n   page*\n")
    return write(folder / "conf.py", 'extensions = ["sphinx.ext.doctest"]\n')


def gather(source: Path, folder: Path, pattern: str, holding: bytes = b"") -> Path:
    """Copies only the files that both tools read, so that both have the same work."""
    for path in sorted(source.rglob(pattern)):
        if path.is_file() and holding in path.read_bytes():
            # nbcheck would pass over a folder with a name such as tests.
            target = folder / "-".join(["from", *path.parent.relative_to(source).parts, "folder"]) / path.name
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target)
    return folder


def copies(source: Path, folder: Path, count: int) -> Path:
    for n in range(count):
        shutil.copytree(source, folder / f"copy{n}")
    return folder
