"""Has coverage.py judge the measurements under the project's own settings.

It runs in the project's root, reads a request on standard input, and writes into the folder that
the request names: report.json, the data file, and the HTML pages if they are wanted.
"""

from __future__ import annotations

import sys

del sys.path[0]  # the project's files must not shadow coverage.py's

import json  # noqa: E402
import os  # noqa: E402
from typing import Any  # noqa: E402

import coverage  # noqa: E402
from coverage.files import GlobMatcher, find_python_files, prep_patterns  # noqa: E402


def source_files(config: Any, request: dict[str, Any]) -> set[str]:
    """Return the files that `coverage run` would have measured, from the project's root."""
    ran = {path for document in request["documents"] for path in document["files"] if os.path.isfile(path)}
    files = ran | set(request["source"])
    named = [*(config.source or ()), *config.source_pkgs, *getattr(config, "source_dirs", ())]
    if named:
        files = set()
        for place in (locate(name, request["packages"]) for name in named):
            found = find_python_files(place, config.include_namespace_packages)
            files |= {os.path.relpath(path) for path in ([place] if os.path.isfile(place) else found)}
            files |= {path for path in ran if place == "." or path.startswith(place + os.sep)}
    elif config.run_include:
        included = GlobMatcher(prep_patterns(config.run_include))
        files = {path for path in files if included.match(os.path.abspath(path))}
    omitted = GlobMatcher(prep_patterns(config.run_omit))
    return {path for path in files - set(request["notebooks"]) if not omitted.match(os.path.abspath(path))}


def locate(name: str, packages: dict[str, str]) -> str:
    """Return the folder or file that an entry of `source` means."""
    top, *rest = name.split(".")
    within = os.path.join(packages.get(top, top), *rest)
    for place in name, within, within + ".py", packages.get(name + ".py", ""):
        if os.path.exists(place):
            return os.path.relpath(place)
    raise SystemExit(f"coverage.py's `source` names {name}, which is no folder or package of the project")


def fill(data: Any, request: dict[str, Any], files: set[str], root: str) -> None:
    """Add each document's lines under a context of its name."""

    def add(measured: dict[str, Any]) -> None:
        measured = {os.path.join(root, path): arcs for path, arcs in measured.items() if path in files}
        if request["branch"]:
            data.add_arcs({path: set(map(tuple, arcs)) for path, arcs in measured.items()})
        else:
            data.add_lines({path: {line for line, _ in arcs} for path, arcs in measured.items()})

    add({})
    data.touch_files([os.path.join(root, path) for path in files])
    for document in request["documents"]:
        data.set_context(document["path"])
        add(document["files"])


def main() -> None:
    request = json.load(sys.stdin)
    folder = request["folder"]
    os.mkdir(folder)
    project = coverage.Coverage(data_file=None)
    data = project.get_data()
    relative = project.config.relative_files
    files = source_files(project.config, request)
    fill(data, request, files, "" if relative else os.getcwd())
    # The room may show the project at another path than the one that pytest's data has.
    fill(
        coverage.CoverageData(os.path.join(folder, "data")),
        request,
        files,
        "" if relative else request["root"],
    )

    with open(os.path.join(folder, "data-name"), "w", encoding="utf-8") as file:
        file.write(os.path.relpath(coverage.Coverage().config.data_file))
    try:
        project.json_report(outfile=os.path.join(folder, "report.json"), ignore_errors=True)
    except coverage.exceptions.NoDataError:
        return
    if request["html"]:
        pages = os.path.join(folder, "html")
        project.html_report(directory=pages, ignore_errors=True, show_contexts=True, skip_covered=False)


try:
    main()
except coverage.CoverageException as error:
    sys.exit(str(error))
