"""Runs a notebook on marimo's own kernel, which stops before each cell until nbcheck says to go on."""

from __future__ import annotations

import asyncio
import builtins
import re
from typing import Any

import nbcheck_errors as errors
import nbcheck_host as host
import nbcheck_marimo_kernel as marimo_kernel
import nbcheck_marimo_tests as tests


def prepare(args: list[str]) -> None:
    marimo_kernel.prepare()


def main() -> None:
    requests = host.requests()
    request = next(requests)
    host.watch_tasks()
    notebook = Notebook(request, requests)
    try:
        # Among the built-ins, its names are in sight of every cell and belong to none.
        exec(compile(request["setup"], "python.setup", "exec"), vars(builtins))
    except Exception as error:
        host.reply(setup={"type": type(error).__name__, "text": f"{error} (in `python.setup` of the config)"})
        next(requests)
    try:
        kernel = notebook.kernel = marimo_kernel.start(request, notebook)
    except Exception as error:
        host.reply(unfit=marimo_kernel.unfit(error))
    else:
        loop = asyncio.new_event_loop()
        asyncio.set_event_loop(loop)
        try:
            # Not asyncio.run, whose handler for SIGINT could not interrupt a cell that is computing.
            loop.run_until_complete(marimo_kernel.run(kernel, request["cells"]))
        except KeyboardInterrupt as interrupt:
            errors.point_at_awaits(interrupt, asyncio.all_tasks(loop))
            notebook.error, notebook.fields["interrupted"] = interrupt, True
        notebook.report(None)
    next(requests)


class Notebook:
    """Observes the kernel. A cell's report is sent when the next is due, and names that one."""

    kernel: Any

    def __init__(self, request: dict[str, Any], requests: Any) -> None:
        self.requests = requests
        self.blocks = {cell["id"]: cell["block"] for cell in request["cells"]}
        self.fields: dict[str, Any] = {}
        self.error: BaseException | None = None
        self.planned = False
        self.running = ""
        self.media: list[dict[str, Any]] = []
        self.output: dict[str, Any] | None = None

    def plan(self, context: Any) -> None:
        if self.planned:  # these are cells that run again, as some state has changed
            return
        self.planned = True
        graph, faults = self.kernel.graph, self.kernel.errors
        for cell_id in graph.cells:
            host.register(marimo_kernel.file_of(cell_id), self.blocks[cell_id])
            if cell_id in faults:  # marimo would run its dependants, only for them to lack its names
                graph.cells[cell_id].configure({"disabled": True})
        self.fields["parents"] = {
            self.blocks[cell_id]: sorted(self.blocks[parent] for parent in parents)
            for cell_id, parents in graph.parents.items()
        }
        self.fields["faults"] = {self.blocks[cell_id]: _fault(found[0]) for cell_id, found in faults.items()}

    def before(self, cell: Any, context: Any) -> None:
        self.report(self.blocks[cell.cell_id])
        next(self.requests)
        self.running = cell.cell_id

    def after(self, cell: Any, context: Any, result: Any) -> None:
        error = marimo_kernel.error_of(result)
        self.fields["halted"] = result.exception is not None
        self.fields["interrupted"] = isinstance(result.exception, KeyboardInterrupt)
        if not marimo_kernel.is_stop(error) and not host.is_clean_exit(error):
            self.error = error
        if error is None:
            self.error, self.fields["tests"] = tests.run(cell, self.kernel)

    def shown(self, cell_id: str, output: dict[str, Any]) -> None:
        if cell_id == self.running and output["channel"] == "media":
            self.media.append(output)
        elif cell_id == self.running and output["channel"] == "output":
            self.output = output

    def report(self, upcoming: int | None) -> None:
        for output in [*self.media, *filter(None, [self.output])]:
            if output["data"]:
                host.display(marimo_kernel.bundle(output["mimetype"], output["data"]))
        host.reply(self.error, next=upcoming, **self.fields)
        self.fields, self.error, self.running, self.media, self.output = {}, None, "", [], None


def _fault(error: Any) -> dict[str, Any]:
    """Describe why marimo refuses a cell."""
    kind, text = type(error).__name__, error.describe()
    if syntax := re.search(r"^(\w+Error): (.*)", text, re.MULTILINE | re.DOTALL):
        kind, text = syntax.groups()
    return {"type": kind, "text": " ".join(text.split()), "line": getattr(error, "lineno", None)}
