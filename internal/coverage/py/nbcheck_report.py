"""Has coverage.py judge the measurements under the project's own settings.

It runs in the project's root, reads a request on standard input, and writes into the folder that
the request names: verdict.json, the data file, and the HTML pages if they are wanted.
"""

from __future__ import annotations

import sys

del sys.path[0]  # the project's files must not shadow coverage.py's

import json  # noqa: E402
import os  # noqa: E402
from contextlib import suppress  # noqa: E402
from typing import Any  # noqa: E402

import coverage  # noqa: E402
from coverage.files import GlobMatcher, find_python_files, flat_rootname, prep_patterns  # noqa: E402


def map_paths(project: Any, request: dict[str, Any]) -> None:
    """Give the lines of a copy, such as a build's, to the file that `[paths]` says it stands for."""
    aliases = project._make_aliases()
    for document, measured in request["documents"].items():
        mapped: dict[str, list[Any]] = {}
        for path, arcs in measured.items():
            mapped.setdefault(os.path.relpath(aliases.map(os.path.abspath(path))), []).extend(arcs)
        request["documents"][document] = mapped


def source_files(config: Any, request: dict[str, Any], unknown: list[str]) -> set[str]:
    """Return the files that `coverage run` would have measured, from the project's root.

    Entries of `source` that name nothing are added to `unknown`.
    """
    ran = {path for measured in request["documents"].values() for path in measured if os.path.isfile(path)}
    files = (ran - set(request["tools"])) | set(request["source"])
    named = [*(config.source or ()), *config.source_pkgs, *getattr(config, "source_dirs", ())]
    if named:
        files = set()
        for name in named:
            if not (place := locate(name, request["packages"])):
                unknown.append(name)
                continue
            found = find_python_files(place, config.include_namespace_packages)
            files |= {os.path.relpath(path) for path in ([place] if os.path.isfile(place) else found)}
            files |= {path for path in ran if place == "." or path.startswith(place + os.sep)}
    return wanted(files - set(request["notebooks"]), None if named else config.run_include, config.run_omit)


def wanted(files: set[str], include: list[str] | None, omit: list[str] | None) -> set[str]:
    included, omitted = (GlobMatcher(prep_patterns(patterns or [])) for patterns in (include or ["*"], omit))
    whole = {path: os.path.abspath(path) for path in files}
    return {path for path in files if included.match(whole[path]) and not omitted.match(whole[path])}


def locate(name: str, packages: dict[str, str]) -> str:
    """Return the folder or file that an entry of `source` means, or ""."""
    top, *rest = name.split(".")
    within = os.path.join(packages.get(top, top), *rest)
    for place in name, within, within + ".py", packages.get(name + ".py", ""):
        if os.path.exists(place):
            return os.path.relpath(place)
    return ""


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
    for document, measured in request["documents"].items():
        data.set_context(document)
        add(measured)


def entry(path: str, reported: dict[str, Any], request: dict[str, Any]) -> dict[str, Any]:
    """Give a file of coverage.py's report the fields of `File` in coverage.go."""
    summary = reported["summary"]
    counts = {"statements": summary["num_statements"], "covered": summary["covered_lines"]}
    counts.update(branches=summary.get("num_branches"), covered_branches=summary.get("covered_branches"))
    reached_by = [document for document, measured in request["documents"].items() if path in measured]
    return {**reported, **counts, "path": path, "language": "python", "reached_by": reached_by}


def main() -> None:
    request = json.load(sys.stdin)
    folder, rcfile = request["folder"], request["rcfile"] or True
    os.mkdir(folder)
    os.chdir(request["root"])  # not the workspace's view of it, whose links coverage.py would resolve
    project = coverage.Coverage(data_file=os.path.join(folder, "data"), config_file=rcfile)
    data, config = project.get_data(), project.config
    map_paths(project, request)
    unknown: list[str] = []
    files = source_files(config, request, unknown)
    fill(data, request, files, "" if config.relative_files else request["root"])

    report, reported = os.path.join(folder, "report.json"), {}
    with suppress(coverage.exceptions.NoDataError):
        project.json_report(outfile=report, ignore_errors=True, show_contexts=False)
        with open(report, encoding="utf-8") as file:
            reported = json.load(file)["files"]
        if request["html"]:
            pages = os.path.join(folder, "html")
            project.html_report(list(reported), directory=pages, show_contexts=True, skip_covered=False)

    # `[report]` can leave files out on purpose.
    left_out = wanted(files - set(reported), config.report_include, config.report_omit)
    verdict = {
        "data_name": os.path.relpath(coverage.Coverage(config_file=rcfile).config.data_file),
        "files": [entry(path, file, request) for path, file in reported.items()],
        "pages": {path: flat_rootname(path) + ".html" for path in reported},
        "unknown": unknown,
        "unparsed": [] if config.ignore_errors else sorted(left_out),
    }
    with open(os.path.join(folder, "verdict.json"), "w", encoding="utf-8") as file:
        json.dump(verdict, file)


try:
    main()
except coverage.CoverageException as error:
    sys.exit(str(error))
