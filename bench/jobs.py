"""Times nbcheck beside its peers, on generated inputs or on copies of the folders that are given."""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import inputs
from timing import Command, compare, print_header

FINDINGS = (0, 1)
RUFF = "ruff check --no-cache --isolated --select F821"
LINKS = "nbcheck check --select broken-link,broken-anchor"
WORKERS = os.cpu_count()
LANDLOCK = Path(__file__).parents[1] / "scripts" / "without-namespaces"
# So that neither the network nor a theme is timed, and no extension has to be installed.
PLAIN_SPHINX = """
intersphinx_mapping, html_theme, html_theme_options = {}, "alabaster", {}
extensions = [name for name in extensions if name.startswith(("sphinx.ext.", "myst_parser"))]
"""


def for_each(pattern: str, command: str, workers: int | None = WORKERS) -> str:
    """Gives a peer that takes one file at a time, by default, as many workers as nbcheck has."""
    return f"sh -c 'printf \"%s\\0\" {pattern} | xargs -0 -n 1 -P {workers} {command}'"


def sphinx_copy(source: Path, work: Path) -> Path:
    """Copies a Sphinx source folder with its neighbours, which its pages may import or include."""
    site = Path(shutil.copytree(source.parent, work / "given", symlinks=True)) / source.name
    with (site / "conf.py").open("a") as conf:
        conf.write(PLAIN_SPHINX)
    return site


def check(work: Path, given: argparse.Namespace) -> None:
    if given.notebooks:
        jupyter = inputs.gather(given.notebooks, work / "jupyter", "*.ipynb")
    else:
        jupyter = inputs.notebooks(work / "jupyter", 200, lambda n: inputs.plain_cells(n, 40), 20_000)
    if given.marimo_notebooks:
        marimo = inputs.gather(given.marimo_notebooks, work / "marimo", "*.py", b"marimo.App(")
    else:
        marimo = inputs.marimo_notebooks(work / "marimo", 200, 40)

    def beside_ruff(label: str, folder: Path, path: str = ".") -> None:
        compare(
            Command(f"check, {label}", f"nbcheck check '{path}'", folder, FINDINGS),
            Command("ruff", f"{RUFF} '{path}'", folder, FINDINGS),
        )

    by_size = sorted(jupyter.rglob("*.ipynb"), key=lambda path: path.stat().st_size)
    beside_ruff(f"{len(by_size)} Jupyter notebooks", jupyter)
    beside_ruff("ten times those", inputs.copies(jupyter, work / "tenfold", 10))
    beside_ruff("the one of median size", jupyter, str(by_size[len(by_size) // 2]))
    beside_ruff(f"{len(list(marimo.rglob('*.py')))} marimo notebooks", marimo)
    large = inputs.notebook(work / "large" / "large.ipynb", inputs.plain_cells(0, 800), 750_000)
    beside_ruff("a 100 MB notebook", large)


def installed(work: Path, given: argparse.Namespace) -> None:
    if given.notebooks:
        books = inputs.gather(given.notebooks, work / "books", "*.ipynb")
    else:
        books = inputs.notebooks(work / "books", 200, inputs.plotting_cells)
    line = f"env XDG_CACHE_HOME={work / 'cache'} nbcheck check --installed --python {sys.executable}"
    ty = Command("ty", f"ty check --python {sys.prefix}", books, FINDINGS)
    forget = f"rm -rf {work / 'cache' / 'nbcheck' / 'installed'}"
    compare(Command("check --installed, first time", line, books, FINDINGS, forget), ty)
    compare(Command("check --installed, again", line, books, FINDINGS), replace(ty, seconds=[]))


def links(work: Path, given: argparse.Namespace) -> None:
    def ours(label: str, folder: Path) -> Command:
        return Command(f"links, {label}", LINKS, folder, FINDINGS)

    def lychee(folder: Path) -> Command:
        line = "lychee --offline --include-fragments --no-progress --extensions md ."
        return Command("lychee", line, folder, (0, 2))

    if given.site:
        site = Path(shutil.copytree(given.site, work / "given", symlinks=True))
        compare(ours(f"{len(list(site.rglob('*.md')))} pages of {given.site.name}", site), lychee(site))
    site = inputs.site(work / "site", 200)
    build = Command("mkdocs build", f"mkdocs build --quiet --site-dir {work / 'built'}", site)
    compare(ours("200 generated pages", site), lychee(site), build)
    site = inputs.site(work / "tenfold", 2000)
    compare(ours("2,000 generated pages", site), lychee(site))


def sphinx(work: Path, given: argparse.Namespace) -> None:
    site = sphinx_copy(given.sphinx, work) if given.sphinx else inputs.sphinx_site(work / "site", 200)
    build = f"sphinx-build -b dummy -q -E -j {WORKERS} . {work / 'built'}"
    compare(
        Command(f"check, {len(list(site.rglob('*.rst')))} Sphinx pages", "nbcheck check", site, FINDINGS),
        Command("sphinx-build -b dummy", build, site),
    )


def doctests(work: Path, given: argparse.Namespace) -> None:
    packages = [inputs.docstrings(work / f"modules{count}" / "tea", count) for count in (8, 200)]
    if given.docstrings:
        packages = [
            Path(shutil.copytree(each.parent, work / each.name)) / each.name for each in given.docstrings
        ]
    bare = "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1"  # the plug-ins that other jobs need would slow its start
    for package in packages:
        pytest = f"env {bare} python -m pytest -q --doctest-modules --ignore-glob='*/tests/*' {package.name}"
        label = f"run, the docstrings of {package.name}'s {len(list(package.rglob('*.py')))} modules"
        compare(
            Command(label, f"nbcheck run --set-env {bare} --docstrings {package.name}", package.parent),
            Command("pytest --doctest-modules", pytest, package.parent),
            Command(f"pytest -n {WORKERS}", f"{pytest} -p xdist -n {WORKERS}", package.parent),
        )
    if given.sphinx_doctests:
        site = sphinx_copy(given.sphinx_doctests, work)
    else:
        site = inputs.sphinx_doctests(work / "site", 20)
    compare(
        Command("run, Sphinx's doctests", "nbcheck run .", site, FINDINGS),
        Command("sphinx-build -b doctest", f"sphinx-build -b doctest -q -E . {work / 'built'}", site),
    )


def runnable(work: Path, given: argparse.Namespace) -> Iterator[Path]:
    for folder in given.execute:
        yield Path(shutil.copytree(folder, work / folder.name))
    if not given.execute:
        yield inputs.notebooks(work / "plain", 20, lambda n: inputs.plain_cells(n, 10))
        yield inputs.notebooks(work / "plots", 20, inputs.plotting_cells)


def run(work: Path, given: argparse.Namespace) -> None:
    nbval = f"pytest -p no:cacheprovider --nbval-lax -n {WORKERS} --dist loadscope"
    for folder in runnable(work, given):
        compare(
            Command(f"run, set {folder.name}", "nbcheck run --strict", folder),
            Command("nbval", nbval, folder),
            Command("nbcheck run, under landlock", f"{LANDLOCK} nbcheck run --strict", folder),
            Command("nbcheck run --no-sandbox", "nbcheck run --strict --no-sandbox", folder),
            Command("nbcheck coverage", "nbcheck coverage --strict", folder),
        )


def flood(work: Path, given: argparse.Namespace) -> None:
    folder = inputs.notebook(work / "flood.ipynb", ["for _ in range(10**4):\n    print('x' * 10**5)"])
    compare(Command("run, a cell that prints 1 GB", "nbcheck run --strict", folder))


def cached(work: Path, given: argparse.Namespace) -> None:
    computing = inputs.notebooks(work / "computing", 4, lambda n: [f"sum(i * {n} for i in range(5 * 10**7))"])
    line = f"nbcheck run --strict --cache-dir {work / 'cache'}"
    for folder in (*runnable(work, given), computing):
        first = min(folder.rglob("*.ipynb"))
        store = f"-p {work / 'jupyter-cache' / folder.name}"
        add = f"yes | jcache notebook {store} add *.ipynb"
        subprocess.run(add, shell=True, cwd=folder, capture_output=True, check=True)
        compare(
            Command(f"run --cached, set {folder.name}, nothing changed", line, folder),
            Command(
                "on a fresh checkout", line, folder, prepare=f"find {work / 'cache'} -name digests -delete"
            ),
            Command("after one edit", line, folder, prepare=f"sh -c 'echo >> {first}'"),
            Command("with an empty cache", line, folder, prepare=f"rm -rf {work / 'cache'}"),
            Command("nbcheck run", "nbcheck run --strict", folder),
            Command("jupyter-cache, nothing changed", f"jcache project {store} execute", folder),
        )


def pages(work: Path, given: argparse.Namespace) -> None:
    for label, folder in {
        "1 page": inputs.pages(work / "one", 1, lambda n: inputs.plain_cells(n, 10)),
        "200 pages": inputs.pages(work / "many", 200, lambda n: inputs.plain_cells(n, 10)),
        "20 pages that plot": inputs.pages(work / "plots", 20, inputs.plotting_cells),
    }.items():
        compare(
            Command(f"run, {label}", "nbcheck run --strict", folder),
            Command("python", for_each("*.py", "python"), folder),
            Command("nbcheck run, under landlock", f"{LANDLOCK} nbcheck run --strict", folder),
        )
    folder = inputs.data_files(work / "one", 200_000)
    compare(
        Command("run, 1 page beside 200,000 data files", "nbcheck run --strict", folder),
        Command("nbcheck run, under landlock", f"{LANDLOCK} nbcheck run --strict", folder),
    )


def marimo(work: Path, given: argparse.Namespace) -> None:
    if subprocess.run(["python", "-c", "import marimo"], capture_output=True).returncode:
        print("| run, marimo: NOT TIMED, since marimo is not on PYTHONPATH | | | | | |")
        return
    folder = inputs.marimo_notebooks(work, 10, 10)
    compare(
        Command("run, 10 marimo notebooks", "nbcheck run --strict", folder),
        Command(
            "marimo export session",
            for_each("*.py", "python -m marimo export session --force-overwrite"),
            folder,
        ),
    )


def go(work: Path, given: argparse.Namespace) -> None:
    folder = inputs.go_programs(work, 30)
    edit = """sh -c 'perl -pi -e "s/edition [0-9]+/edition $(date +%s)$$/" page.md *.go'"""
    for label, prepare in {"unchanged": "", "all edited": edit}.items():
        compare(
            Command(f"run, 30 Go blocks, {label}", "nbcheck run --strict", folder, prepare=prepare),
            Command("go run on each in turn", for_each("*.go", "go run", 1), folder, prepare=prepare),
            Command("go run on each in parallel", for_each("*.go", "go run"), folder, prepare=prepare),
        )


def runners(work: Path, given: argparse.Namespace) -> None:
    rustc = "rustc {file} -o {dir}/example && {dir}/example"
    for language, suffix, pages, command, bare, code in (
        ("js", ".mjs", 20, "node {file}", "node", "console.log({n} * 2)"),
        (
            "rust",
            ".rs",
            4,
            rustc,
            'sh -c "rustc \\$0 -o \\$0.bin && ./\\$0.bin"',
            'fn main() {{ println!("{{}}", {n} * 2) }}',
        ),
    ):
        if not shutil.which(command.split()[0]):
            print(
                f"| run, {language} blocks: NOT TIMED, since {command.split()[0]} is not on PATH | | | | | |"
            )
            continue
        folder = inputs.programs(work / language, pages, 5, language, suffix, code)
        inputs.write(
            folder / "nbcheck.yaml", f"runners: {{{language}: {{command: '{command}', suffix: {suffix}}}}}"
        )
        compare(
            Command(f"run, {5 * pages} {language} blocks on {pages} pages", "nbcheck run --strict", folder),
            Command("the same commands, bare", for_each(f"*{suffix}", bare), folder),
        )


def snapshot(work: Path, given: argparse.Namespace) -> None:
    export = f"jupyter nbconvert --execute --to html --output-dir {work / 'html'}"
    for folder in runnable(work, given):
        if subprocess.run(["nbcheck", "snapshot", "--update"], cwd=folder, capture_output=True).returncode:
            print(f"| snapshot, set {folder.name}: NOT TIMED, since some output is flaky | | | | | |")
            continue
        compare(
            Command(f"snapshot --compare, set {folder.name}", "nbcheck snapshot --compare --strict", folder),
            Command("nbcheck run", "nbcheck run --strict", folder),
            Command("nbconvert", for_each("*.ipynb", export), folder),
        )


def diff(work: Path, given: argparse.Namespace) -> None:
    """Times the comparison alone, from a slot."""
    text = "print('\\n'.join(f'{{i * {0}:{0}<19}}' for i in range(333_333)))"
    table = (
        "rows = ''.join(f'<tr><td>{{i * {0}:{0}<32}}</td></tr>' for i in range(4 * 10**5))\n"
        "display({{'text/html': f'<table>{{rows}}</table>'}}, raw=True)"
    )
    for label, cells in {"texts": [text] * 3, "HTML tables": [table]}.items():
        folder = work / label
        for factor, mode in (3, "--update"), (7, "--compare"):
            inputs.notebook(folder / "large.ipynb", [cell.format(factor) for cell in cells])
            subprocess.run(["nbcheck", "snapshot", mode], cwd=folder, capture_output=True, check=factor == 3)
        line = "nbcheck snapshot --compare --from latest"
        compare(Command(f"snapshot, diff of unlike 20 MB {label}", line, folder, (1,)))


def growth(work: Path, given: argparse.Namespace) -> None:
    """Times each format and command beside itself on ten times the input."""

    def tenfold(label: str, count: int, make: Callable[[Path, int], Path], *lines: str) -> None:
        small, large = (make(Path(tempfile.mkdtemp(dir=work)), size) for size in (count, 10 * count))
        for line in lines:
            statuses = FINDINGS if make is faulty else (0,)
            compare(
                Command(f"{line}, {count:,} {label}", f"nbcheck {line}", small, statuses),
                Command("ten times those", f"nbcheck {line}", large, statuses),
            )

    def faulty(folder: Path, count: int) -> Path:
        return inputs.notebooks(folder, count // 20, lambda n: [f"print(cups_{i})" for i in range(20)])

    def recorded(folder: Path, count: int) -> Path:
        inputs.notebooks(folder, count, lambda n: inputs.plain_cells(n, 10))
        for line in "snapshot --update", "run --shard 1/1 --output json=shard.json":
            subprocess.run(["nbcheck", *line.split()], cwd=folder, capture_output=True, check=True)
        return folder

    formats: dict[str, Callable[[Path, int], Path]] = {
        "cells of a Jupyter notebook": lambda at, n: inputs.notebook(
            at / "a.ipynb", inputs.plain_cells(0, n)
        ),
        "cells of a marimo notebook": lambda at, n: inputs.marimo_notebooks(at, 1, n),
        "cells of a percent script": lambda at, n: inputs.percent_script(at, inputs.plain_cells(0, n)),
        "Python fences of a page": lambda at, n: inputs.pages(at, 1, lambda _: inputs.plain_cells(0, n)),
        "Go fences of a page": inputs.go_fragments,
    }
    tenfold("Sphinx pages", 100, inputs.sphinx_site, "check")
    for label, make in formats.items():
        tenfold(label, 1000, make, "check")
    reports = [f"check --format {name}" for name in ("text", "json", "github", "sarif", "junit")]
    tenfold("findings", 2000, faulty, *reports, "init")
    commands = ("list", "run", "coverage", "merge shard.json")
    modes = [f"snapshot --{mode}" for mode in ("update", "compare", "replay", "list")]
    tenfold("notebooks", 10, recorded, *commands, *modes)


def main() -> None:
    jobs = {
        job.__name__: job
        for job in (
            check,
            installed,
            links,
            sphinx,
            doctests,
            run,
            flood,
            cached,
            pages,
            marimo,
            go,
            runners,
            snapshot,
            diff,
            growth,
        )
    }
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"{', '.join(jobs)}; default: all")
    parser.add_argument("--notebooks", type=Path, help="a folder of .ipynb files to check")
    parser.add_argument("--marimo-notebooks", type=Path, help="a folder of marimo notebooks to check")
    parser.add_argument("--site", type=Path, help="a folder of Markdown pages whose links to check")
    parser.add_argument("--sphinx", type=Path, help="a Sphinx project's source folder, to check and to build")
    parser.add_argument(
        "--docstrings", type=Path, action="append", help="a package that pytest may run unconfined"
    )
    parser.add_argument("--sphinx-doctests", type=Path, help="a source folder that Sphinx may run unconfined")
    parser.add_argument(
        "--execute",
        type=Path,
        action="append",
        default=[],
        help="notebooks that the peers may run unconfined",
    )
    given = parser.parse_args()
    if unknown := set(given.jobs) - set(jobs):
        parser.error(f"no such job: {', '.join(unknown)}")

    print_header()
    for name in given.jobs or jobs:
        with tempfile.TemporaryDirectory() as work:
            jobs[name](Path(work), given)


if __name__ == "__main__":
    main()
