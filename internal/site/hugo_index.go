package site

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"
)

// hugoIndex holds every page's address. Front matter can move a page anywhere, so no address can
// be looked up without having read it all.
type hugoIndex struct {
	files     map[string]string // by address without a final slash; "" for a list without a file
	addresses map[string]string // by file; absent where permalinks decide
	logical   map[logicalPath]string
	names     map[logicalPath]string // by the last part of the logical path
}

// logicalPath is how ref and GetPage name a page: in lower case, without extension or index.
type logicalPath struct{ locale, path string }

func logicalName(page string) string {
	if isHugoContent(page) {
		page = stem(page)
	}
	if dir, name := splitPath(page); name == "index" || name == "_index" {
		page = dir
	}
	return strings.ToLower(strings.ReplaceAll(page, " ", "-"))
}

func isHugoContent(file string) bool {
	return isMarkdown(file) || slices.Contains([]string{".html", ".htm", ".adoc", ".org", ".rst", ".pandoc"}, path.Ext(file))
}

// language returns the settings that one language has of its own.
func (h *hugo) language(locale string) settings { return h.values.section("languages").section(locale) }

// prefix is what starts a locale's addresses.
func (h *hugo) prefix(locale string) string {
	if h.values.flag("defaultcontentlanguageinsubdir", false) {
		return locale + "/"
	}
	return h.layout.addressPrefix(locale)
}

// urlize makes a path fit for a URL, as Hugo does.
func (h *hugo) urlize(name string) string {
	name = strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return '-'
		case unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) || strings.ContainsRune(`./\_#+~-@`, r):
			return r
		}
		return -1
	}, name)
	if h.values.flag("disablepathtolower", false) {
		return name
	}
	return strings.ToLower(name)
}

// permalinks returns the patterns that replace the addresses of sections' pages, by section.
func (h *hugo) permalinks(locale string) map[string]string {
	patterns := map[string]string{}
	configured := h.values.section("permalinks").merged(h.language(locale).section("permalinks"))
	for _, group := range []settings{configured, configured.section("section"), configured.section("page")} {
		for section := range group {
			if pattern := group.text(section); pattern != "" {
				patterns[section] = pattern
			}
		}
	}
	return patterns
}

func (h *hugo) buildIndex() *hugoIndex {
	index := &hugoIndex{map[string]string{}, map[string]string{}, map[logicalPath]string{}, map[logicalPath]string{}}
	add := func(address, file string) {
		if key := pageStem(address); index.files[key] == "" {
			index.files[key] = file
		}
	}
	for _, locale := range append([]string{h.layout.Source}, h.layout.Locales...) {
		permalinks := h.permalinks(locale)
		add(h.prefix(locale), "")
		for _, file := range h.layout.Files(locale) {
			page, _, _ := h.layout.Split(file)
			if !h.publishes(file, page) {
				continue
			}
			name := logicalName(page)
			index.logical[logicalPath{locale, name}], index.names[logicalPath{locale, path.Base(name)}] = file, file
			section, _, nested := strings.Cut(page, "/")
			if list := (logicalPath{locale, strings.ToLower(section)}); nested && stem(page) != section+"/index" { // each top folder is a section, or a bundle
				add(h.prefix(locale)+h.urlize(section), "")
				index.logical[list] = cmp.Or(index.logical[list], "")
			}
			matter := h.frontMatter(file)
			address := h.addressOf(page, locale, matter)
			if matter.text("url") != "" || !nested || permalinks[strings.ToLower(section)] == "" {
				index.addresses[file] = address
				add(address, file)
			}
			for _, alias := range matter.texts("aliases") {
				if !strings.HasPrefix(alias, "/") {
					alias = path.Join(path.Dir(strings.TrimSuffix(address, "/")), alias)
				}
				add(strings.TrimPrefix(alias, "/"), file)
				add(h.prefix(locale)+strings.TrimPrefix(alias, "/"), file)
			}
		}
	}
	home := index.files[pageStem(h.prefix(h.layout.Source))]
	add("", home)
	if len(h.layout.Locales) > 0 { // Hugo redirects between the two
		add(h.layout.Source, home)
	}
	return index
}

func (h *hugo) addressOf(page, locale string, matter settings) string {
	if own := matter.text("url"); own != "" {
		if path.Ext(own) == "" {
			own = strings.TrimSuffix(own, "/") + "/"
		}
		if strings.HasPrefix(own, "/") {
			return own[1:]
		}
		return h.prefix(locale) + own
	}
	name := stem(page)
	dir, last := splitPath(name)
	if last == "index" || last == "_index" {
		name = dir
	}
	isList := last == "_index" || name == "."
	if slug := matter.text("slug"); slug != "" && !isList {
		name = path.Join(path.Dir(name), slug)
	}
	if h.values.flag("uglyurls", false) && !isList {
		return h.prefix(locale) + h.urlize(name) + ".html"
	}
	return h.prefix(locale) + asPrefix(h.urlize(name))
}
