"""Ask CPython about each source of a JSON list on stdin: its syntax error, or else its scopes.

A scope is one line: its kind, then each name that its own code uses, with where that name lives.
"""

from __future__ import annotations

import ast
import json
import symtable
import sys
import warnings
from collections.abc import Iterator


class Plain(ast.NodeTransformer):
    """Undo what hides a scope from symtable: inlined comprehensions, and postponed annotations."""

    def visit_ListComp(self, node: ast.ListComp | ast.SetComp | ast.DictComp) -> ast.expr:
        self.generic_visit(node)
        item = ast.Tuple([node.key, node.value]) if isinstance(node, ast.DictComp) else node.elt
        return ast.GeneratorExp(item, node.generators)

    visit_SetComp = visit_DictComp = visit_ListComp

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.stmt:
        return ast.ImportFrom("future", node.names, 0) if node.module == "__future__" else node


def describe(table: symtable.SymbolTable) -> Iterator[str]:
    kind = table.get_type()
    names = []
    for symbol in table.get_symbols():
        name = symbol.get_name()
        used = symbol.is_referenced() or symbol.is_assigned() or symbol.is_imported() or symbol.is_parameter()
        if not used or name.startswith(".") or name in {"__class__", "__classdict__", "__type_params__"}:
            continue
        # is_global() takes every function that is named "top" for the module.
        scope = symbol._Symbol__scope
        is_global = kind == "module" or scope in {symtable.GLOBAL_IMPLICIT, symtable.GLOBAL_EXPLICIT}
        names.append(name + ":" + ("global" if is_global else "free" if scope == symtable.FREE else "local"))
    if names and kind != "module":
        yield " ".join([kind if kind in {"class", "function"} else "type", *sorted(names)])
    for child in table.get_children():
        yield from describe(child)


def answer(source: str, with_scopes: bool) -> dict[str, object]:
    try:
        compile(source, "<source>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return {"error": str(error) or "too complex"}
    if not with_scopes:
        return {}
    try:
        table = symtable.symtable(ast.unparse(Plain().visit(ast.parse(source))), "<source>", "exec")
    except (SyntaxError, ValueError, RecursionError):
        return {}  # symtable cannot be told to allow a top-level await
    return {"scopes": sorted(describe(table))}


warnings.simplefilter("ignore")
json.dump([answer(source, "--scopes" in sys.argv) for source in json.load(sys.stdin)], sys.stdout)
