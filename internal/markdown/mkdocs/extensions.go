package mkdocs

import (
	"maps"
	"slices"

	"nbcheck/internal/markdown"
)

// knownExtensions are those that this package follows, and those that change no fence, link or id.
var knownExtensions = []string{
	"abbr", "admonition", "attr_list", "codehilite", "def_list", "extra", "fenced_code", "footnotes", "legacy_em",
	"md_in_html", "meta", "nl2br", "sane_lists", "smarty", "tables", "toc",

	"pymdownx.arithmatex", "pymdownx.b64", "pymdownx.betterem", "pymdownx.blocks.admonition", "pymdownx.blocks.caption",
	"pymdownx.blocks.definition", "pymdownx.blocks.details", "pymdownx.blocks.html", "pymdownx.blocks.tab",
	"pymdownx.caret", "pymdownx.critic", "pymdownx.details", "pymdownx.emoji", "pymdownx.escapeall", "pymdownx.extra",
	"pymdownx.fancylists", "pymdownx.highlight", "pymdownx.inlinehilite", "pymdownx.keys", "pymdownx.magiclink",
	"pymdownx.mark", "pymdownx.progressbar", "pymdownx.quotes", "pymdownx.saneheaders", "pymdownx.smartsymbols",
	"pymdownx.snippets", "pymdownx.superfences", "pymdownx.tabbed", "pymdownx.tasklist", "pymdownx.tilde",

	// A page that uses one of these has its anchors counted as unchecked.
	"markdown_include.include", "mdx_include", "mkdocs-click", "mkdocs-typer", "mkdocs_click", "zensical.extensions.macros",
}

// UnknownExtensions lists the site's Markdown extensions whose effect on a page is not known.
func UnknownExtensions(d *markdown.Dialect) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(d.Extensions)), func(name string) bool {
		return slices.Contains(knownExtensions, name)
	})
}

// extensions is what a site switches on among Python-Markdown's block rules.
type extensions struct {
	customFences                                                []string
	superfences, markdownInHTML, definitionLists, abbreviations bool
	saneLists, saneHeaders, fancyLists, indentedCode            bool
	includes, maths, footnotes, templates                       bool
}

func extensionsOf(d *markdown.Dialect) extensions {
	return extensions{
		customFences:    d.Names("pymdownx.superfences", "custom_fences"),
		superfences:     d.Has("pymdownx.superfences"),
		markdownInHTML:  d.Has("md_in_html"),
		definitionLists: d.Has("def_list"),
		abbreviations:   d.Has("abbr"),
		saneLists:       d.Has("sane_lists") || d.Has("pymdownx.fancylists"),
		saneHeaders:     d.Has("pymdownx.saneheaders"),
		fancyLists:      d.Has("pymdownx.fancylists"),
		indentedCode:    !markdown.Option(d, "pymdownx.superfences", "disable_indented_code_blocks", false),
		maths:           d.Has("pymdownx.arithmatex"),
		footnotes:       d.Has("footnotes"),
		templates:       d.HasTemplates(),
		includes:        d.Has("mdx_include") || d.Has("markdown_include.include"),
	}
}
