"""Render pages as MkDocs does, and print the ids, links and fences of each.

Run in a folder that holds mkdocs.yml. Standard input is a JSON list of pages.
"""

import json
import re
import sys
from collections.abc import Callable
from html.parser import HTMLParser

import markdown  # type: ignore[import-untyped]
from mkdocs.config import load_config
from mkdocs.utils.meta import get_data


class Facts(HTMLParser):
    """What nbcheck must know of a page's HTML."""

    def __init__(self) -> None:
        super().__init__()
        self.ids: set[str] = set()
        self.links: set[str] = set()
        self.fences: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value or "" for name, value in attrs}
        self.ids.add(values.get("id", ""))
        if tag == "a":
            self.ids.add(values.get("name", ""))
        generated = values.get("class", "").startswith(("footnote-", "emoji"))
        if tag in ("a", "img") and not generated:
            self.links.add(values.get("href" if tag == "a" else "src", ""))
        if "data-fence" in values:
            self.fences.append(bytes.fromhex(values["data-fence"]).decode())


def mark(code: str) -> str:
    return f'<i data-fence="{code.encode().hex()}"></i>'


def marked(formatter: Callable[..., str]) -> Callable[..., str]:
    return lambda src, **options: formatter(src=src, **options) + mark(src)


def render(text: str, renderer: markdown.Markdown) -> dict[str, list[str]]:
    body, _ = get_data(text)
    facts = Facts()
    facts.feed(renderer.convert(body))
    fences = renderer.preprocessors["fenced_code_block"]
    if plain := getattr(fences, "FENCED_BLOCK_RE", None):
        shown = re.sub(r"(?s)<!--.*?-->", "", body.expandtabs(4))
        facts.fences = [match["code"] for match in plain.finditer(shown)]
    return {
        "IDs": sorted(facts.ids - {""}),
        "Links": sorted(facts.links - {""}),
        "Fences": facts.fences,
    }


def new_renderer(extensions: list[str], options: dict[str, dict[str, object]]) -> markdown.Markdown:
    renderer = markdown.Markdown(extensions=extensions, extension_configs=options)
    for extension in renderer.registeredExtensions:
        for fence in getattr(extension, "superfences", []):
            fence["formatter"] = marked(fence["formatter"])
    return renderer


def main() -> None:
    config = load_config("mkdocs.yml")
    pages = [
        render(text, new_renderer(config.markdown_extensions, config.mdx_configs))
        for text in json.load(sys.stdin)
    ]
    json.dump(pages, sys.stdout)


if __name__ == "__main__":
    main()
