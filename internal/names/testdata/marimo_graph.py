"""List what marimo's own compiler and graph find in each notebook of a JSON list of paths on stdin."""

from __future__ import annotations

import builtins
import json
import sys

from marimo._ast.load import load_app
from marimo._lint.validate_graph import check_for_cycles, check_for_invalid_root, check_for_multiple_definitions
from marimo._runtime.dataflow import DirectedGraph


def faults(path: str) -> list[str]:
    graph = DirectedGraph()
    for cell_id, cell in load_app(path)._cell_manager.valid_cells():
        graph.register_cell(cell_id, cell._cell)
    cells = graph.cells.values()
    bound = {"__file__", *dir(builtins)}.union(*(cell.defs for cell in cells))
    found = {"unbound-name " + name for cell in cells for name in cell.refs - bound}
    rivals = check_for_multiple_definitions(graph).values()
    found |= {"multiple-definitions " + error.name for errors in rivals for error in errors}
    if check_for_cycles(graph) or check_for_invalid_root(graph):
        found.add("dependency-cycle")
    return sorted(found)


with open(sys.argv[1], "w", encoding="utf-8") as output:
    json.dump([faults(path) for path in json.load(sys.stdin)], output)
