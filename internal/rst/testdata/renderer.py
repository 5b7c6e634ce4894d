"""Reads a JSON list of pages, and prints what docutils finds in each."""

import json
import sys

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Parser, roles


def role(name, raw, text, *_):
    return [nodes.inline(raw, text, role=name)], []


def facts(node):
    if isinstance(node, nodes.system_message):
        return
    if isinstance(node, (nodes.literal_block, nodes.doctest_block)):
        yield "code " + node.astext() + "\n"
    elif isinstance(node, nodes.section):
        yield "section " + node[0].astext()
    elif isinstance(node, nodes.comment):
        yield "comment " + " ".join(node.astext().split())
    elif isinstance(node, nodes.image):
        yield "link " + node["uri"]
    elif isinstance(node, nodes.Element) and "role" in node:
        yield "role " + " ".join(node.astext().split())
    elif isinstance(node, (nodes.reference, nodes.target)) and "refname" in node:
        yield "reference " + node["refname"]
    elif isinstance(node, (nodes.reference, nodes.target)) and "refuri" in node:
        yield "link " + node["refuri"]
    for child in node.children:
        yield from facts(child)


roles.register_local_role("x:ref", role)
settings = frontend.get_default_settings(Parser)
settings.report_level = settings.halt_level = 5
settings.syntax_highlight = "none"
answers = []
for page in json.load(sys.stdin):
    document = utils.new_document("page", settings)
    Parser().parse(page, document)
    answers.append(sorted({*facts(document), *("name " + name for name in document.nameids)}))
json.dump(answers, sys.stdout)
