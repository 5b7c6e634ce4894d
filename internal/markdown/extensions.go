package markdown

import (
	"slices"
	"strings"
)

// bundles lists what the two "extra" extensions turn on.
var bundles = [...]struct{ name, members string }{
	{"extra", "abbr attr_list def_list footnotes md_in_html"},
	{"pymdownx.extra", "abbr attr_list def_list footnotes md_in_html pymdownx.superfences"},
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

// Names reads an option that lists names, each a string or a mapping with the key "name".
func (d *Dialect) Names(extension, option string, fallback ...string) []string {
	list := Option[[]any](d, extension, option, nil)
	if list == nil {
		return fallback
	}
	var names []string
	for _, item := range list {
		if mapping, ok := item.(map[string]any); ok {
			item = mapping["name"]
		}
		if name, _ := item.(string); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// HasTemplates reports whether a plugin runs a page through Jinja, or reads tags like Jinja's.
func (d *Dialect) HasTemplates() bool {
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
