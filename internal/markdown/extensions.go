package markdown

import (
	"maps"
	"slices"
	"strings"
)

// bundles lists what the two "extra" extensions turn on.
var bundles = [...]struct{ name, members string }{
	{"extra", "abbr attr_list def_list footnotes md_in_html"},
	{"pymdownx.extra", "abbr attr_list def_list footnotes md_in_html pymdownx.superfences"},
}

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
func UnknownExtensions(d *Dialect) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(d.Extensions)), func(name string) bool {
		return slices.Contains(knownExtensions, name)
	})
}

// Has reports whether a Python-Markdown extension is on, by itself or through a bundle.
func (d *Dialect) Has(extension string) bool {
	_, on := d.options(extension)
	return on
}

// Option returns an extension's option, or fallback if the site gives it no value of that type.
func Option[T any](d *Dialect, extension, name string, fallback T) T {
	options, _ := d.options(extension)
	if value, ok := options[name].(T); ok {
		return value
	}
	return fallback
}

func (d *Dialect) options(extension string) (map[string]any, bool) {
	if options, on := d.Extensions[extension]; on {
		return options, true
	}
	for _, bundle := range bundles {
		if nested, on := d.Extensions[bundle.name]; on && slices.Contains(strings.Fields(bundle.members), extension) {
			options, given := nested[extension].(map[string]any)
			if !given {
				options, _ = nested["markdown.extensions."+extension].(map[string]any)
			}
			return options, true
		}
	}
	return nil, false
}

// names reads an option that lists names, each a string or a mapping with the key "name".
func (d *Dialect) names(extension, option string, fallback ...string) []string {
	list := Option[[]any](d, extension, option, nil)
	if list == nil {
		return fallback
	}
	var names []string
	for _, item := range list {
		if name := nameOf(item); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// lists reports whether names would hold a name, without making the list.
func (d *Dialect) lists(extension, option, name string, fallback ...string) bool {
	list := Option[[]any](d, extension, option, nil)
	if list == nil {
		return slices.Contains(fallback, name)
	}
	return name != "" && slices.ContainsFunc(list, func(item any) bool { return nameOf(item) == name })
}

func nameOf(item any) string {
	if mapping, ok := item.(map[string]any); ok {
		item = mapping["name"]
	}
	name, _ := item.(string)
	return name
}

// extensions is what a site switches on among Python-Markdown's block rules.
type extensions struct {
	superfences, markdownInHTML, definitionLists, abbreviations bool
	saneLists, saneHeaders, fancyLists, indentedCode            bool
	includes                                                    bool
}

func extensionsOf(d *Dialect) extensions {
	return extensions{
		superfences:     d.Has("pymdownx.superfences"),
		markdownInHTML:  d.Has("md_in_html"),
		definitionLists: d.Has("def_list"),
		abbreviations:   d.Has("abbr"),
		saneLists:       d.Has("sane_lists") || d.Has("pymdownx.fancylists"),
		saneHeaders:     d.Has("pymdownx.saneheaders"),
		fancyLists:      d.Has("pymdownx.fancylists"),
		indentedCode:    !Option(d, "pymdownx.superfences", "disable_indented_code_blocks", false),
		includes:        d.Has("mdx_include") || d.Has("markdown_include.include"),
	}
}

// hasTemplates reports whether a plugin runs a page through Jinja, or reads tags like Jinja's.
func (d *Dialect) hasTemplates() bool {
	return d.hasPlugin("macros", "include", "jinja", "markdownextradata", "table-reader") || d.Has("zensical.extensions.macros")
}

// hasPlugin reports whether a plugin's name holds one of the words.
func (d *Dialect) hasPlugin(words ...string) bool {
	for name := range d.Plugins {
		if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) }) {
			return true
		}
	}
	return false
}
