package hugo

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"nbcheck/internal/site"
	"nbcheck/internal/site/settings"
)

// contentMount puts a file or a folder among the content of some languages. The first that a
// language has at the top is its own folder. The others add pages that are no translations: those
// of another language as a fallback, a README, or another repository's.
type contentMount struct {
	source, target string   // the target is from the top of the content
	locales        []string // globs
	imported       bool     // it is a module's
	only, except   []string // globs
}

func (h *generator) readContentMounts(defaultLocale string) {
	module := h.values.Section("module")
	h.addContentMounts(h.Dir, module.List("mounts"), defaultLocale)
	for _, item := range module.List("imports") {
		imported := lowered(settings.AsMap(item))
		h.addContentMounts(path.Join(h.Dir, "_vendor", imported.Text("path")), imported.List("mounts"), defaultLocale)
	}
}

func (h *generator) addContentMounts(root string, items []any, defaultLocale string) {
	for _, item := range items {
		given := lowered(settings.AsMap(item))
		target := path.Clean(given.Text("target"))
		if !site.Holds("content", target) {
			continue
		}
		m := contentMount{
			source: path.Join(root, given.Text("source")), target: inContent(".", strings.TrimPrefix(target, "content")),
			only: given.Texts("includefiles"), except: given.Texts("excludefiles"),
		}
		for _, locale := range append(given.Texts("lang"), given.Section("sites").Section("matrix").Texts("languages")...) {
			m.locales = append(m.locales, strings.ToLower(locale))
		}
		if len(m.locales) == 0 {
			m.locales = []string{defaultLocale}
		}
		for _, glob := range given.Texts("files") {
			if excepted, negated := strings.CutPrefix(glob, "! "); negated {
				m.except = append(m.except, excepted)
			} else {
				m.only = append(m.only, glob)
			}
		}
		m.imported = root != h.Dir
		h.content = append(h.content, m)
	}
}

func matchesAny(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(strings.TrimPrefix(glob, "/"), name) })
}

// contentFile is a file among the content, with the page that it stands for.
type contentFile struct{ file, page string }

// contentOf lists the files of a language: its own first, and then the mounted ones.
func (h *generator) contentOf(locale string) (all []contentFile) {
	taken := map[string]bool{}
	for _, file := range h.layout.Files(locale) {
		page, _, _ := h.layout.Split(file)
		all, taken[page] = append(all, contentFile{file, page}), true
	}
	for _, m := range h.content {
		isOwn := m.target == "." && m.source == path.Dir(h.layout.Path("page", locale))
		if isOwn || !matchesAny(m.locales, locale) {
			continue
		}
		for _, file := range h.Files.Walk(m.source) {
			name, _ := site.Below(m.source, file)
			if file == m.source {
				name = ""
			}
			if page := path.Join(m.target, name); !taken[page] && !matchesAny(m.except, name) && (len(m.only) == 0 || matchesAny(m.only, name)) {
				all, taken[page] = append(all, contentFile{file, page}), true
			}
		}
	}
	return all
}

// isMountedUnseen reports whether a path among the content would come from a folder that is not there.
func (h *generator) isMountedUnseen(name string) bool {
	return slices.ContainsFunc(h.content, func(m contentMount) bool {
		return site.Holds(logicalName(m.target), site.PageStem(name)) && h.isUnseen(m)
	})
}

const inUnseenMount = "the target may be in a mounted folder that is not there"

func (h *generator) isUnseen(m contentMount) bool {
	return (m.imported || m.target != ".") && len(h.Files.Names(m.source)) == 0 && !h.Files.IsFile(m.source)
}
