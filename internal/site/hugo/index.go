package hugo

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"nbcheck/internal/site"
	"nbcheck/internal/site/settings"
)

// pageIndex holds every page's address. Front matter can move a page anywhere, so no address can
// be looked up without having read it all.
type pageIndex struct {
	files     map[string]string // by address without a final slash; "" for a list without a file
	addresses map[string]string // by file; absent where permalinks decide
	logical   map[logicalPath]string
	names     map[logicalPath]string // by the last part of the logical path
	keyed     map[logicalPath]string // by translationKey
}

// logicalPath is how ref and GetPage name a page: in lower case, without extension or index.
type logicalPath struct{ locale, path string }

func logicalName(page string) string {
	if isContent(page) {
		page = site.Stem(page)
	}
	if dir, name := site.SplitPath(page); name == "index" || name == "_index" {
		page = dir
	}
	return strings.ToLower(strings.ReplaceAll(page, " ", "-"))
}

func isContent(file string) bool {
	return site.IsMarkdown(file) || slices.Contains([]string{".html", ".htm", ".adoc", ".org", ".rst", ".pandoc"}, path.Ext(file))
}

// language returns the settings that one language has of its own.
func (h *generator) language(locale string) settings.Map {
	return h.values.Section("languages").Section(locale)
}

// prefix is what starts a locale's addresses.
func (h *generator) prefix(locale string) string {
	if h.values.Flag("defaultcontentlanguageinsubdir", false) {
		return locale + "/"
	}
	return h.layout.AddressPrefix(locale)
}

// urlize makes a path fit for a URL, as Hugo does.
func (h *generator) urlize(name string) string {
	name = strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return '-'
		case unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) || strings.ContainsRune(`./\_#+~-@`, r):
			return r
		}
		return -1
	}, name)
	if h.values.Flag("disablepathtolower", false) {
		return name
	}
	return strings.ToLower(name)
}

// permalinks returns the patterns that replace the addresses of sections' pages, by section.
func (h *generator) permalinks(locale string) map[string]string {
	patterns := map[string]string{}
	configured := h.values.Section("permalinks").Merged(h.language(locale).Section("permalinks"))
	for _, group := range []settings.Map{configured, configured.Section("section"), configured.Section("page")} {
		for section := range group {
			if pattern := group.Text(section); pattern != "" {
				patterns[section] = pattern
			}
		}
	}
	return patterns
}

func (h *generator) buildIndex() *pageIndex {
	h.ReadAllFrontMatter(h.layout)
	index := &pageIndex{map[string]string{}, map[string]string{}, map[logicalPath]string{}, map[logicalPath]string{}, map[logicalPath]string{}}
	add := func(address, file string) {
		if key := site.PageStem(address); index.files[key] == "" {
			index.files[key] = file
		}
	}
	for _, locale := range h.layout.All() {
		permalinks := h.permalinks(locale)
		add(h.prefix(locale), "")
		for _, content := range h.contentOf(locale) {
			file, page := content.file, content.page
			isOwn := h.layout.Find(page, locale) == file
			if !isOwn && !isContent(file) {
				add(h.prefix(locale)+page, file)
			}
			if key := h.translationKey(file); key != "" && isOwn {
				index.keyed[logicalPath{locale, key}] = file
			}
			if !h.Publishes(file, page) {
				continue
			}
			name := logicalName(page)
			index.logical[logicalPath{locale, name}], index.names[logicalPath{locale, path.Base(name)}] = file, file
			section, _, nested := strings.Cut(page, "/")
			if list := (logicalPath{locale, strings.ToLower(section)}); nested && site.Stem(page) != section+"/index" { // each top folder is a section, or a bundle
				add(h.prefix(locale)+h.urlize(section), "")
				index.logical[list] = cmp.Or(index.logical[list], "")
			}
			matter := h.matter(file)
			address := h.addressOf(page, locale, matter)
			if matter.Text("url") != "" || !nested || permalinks[strings.ToLower(section)] == "" {
				if isOwn {
					index.addresses[file] = address
				}
				add(address, file)
			}
			for _, alias := range matter.Texts("aliases") {
				if !strings.HasPrefix(alias, "/") {
					alias = path.Join(path.Dir(strings.TrimSuffix(address, "/")), alias)
				}
				add(strings.TrimPrefix(alias, "/"), file)
				add(h.prefix(locale)+strings.TrimPrefix(alias, "/"), file)
			}
		}
	}
	home := index.files[site.PageStem(h.prefix(h.layout.Source))]
	add("", home)
	if len(h.layout.Locales) > 0 { // Hugo redirects between the two
		add(h.layout.Source, home)
	}
	return index
}

func (h *generator) addressOf(page, locale string, matter settings.Map) string {
	if own := matter.Text("url"); own != "" {
		if path.Ext(own) == "" {
			own = strings.TrimSuffix(own, "/") + "/"
		}
		if strings.HasPrefix(own, "/") {
			return own[1:]
		}
		return h.prefix(locale) + own
	}
	name := site.Stem(page)
	dir, last := site.SplitPath(name)
	if last == "index" || last == "_index" {
		name = dir
	}
	isList := last == "_index" || name == "."
	if slug := matter.Text("slug"); slug != "" && !isList {
		name = path.Join(path.Dir(name), slug)
	}
	if h.values.Flag("uglyurls", false) && !isList {
		return h.prefix(locale) + h.urlize(name) + ".html"
	}
	return h.prefix(locale) + site.AsPrefix(h.urlize(name))
}
