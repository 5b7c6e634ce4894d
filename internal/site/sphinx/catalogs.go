package sphinx

import (
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"nbcheck/internal/pyvalue"
	"nbcheck/internal/site"
)

// findCatalogs takes for a locale each folder under locale_dirs that has a catalogue of some page. Those of
// the theme's words, or of the program's own, make none.
func (g *generator) findCatalogs() {
	dirs, _ := g.conf.Setting("locale_dirs").Strings()
	if len(dirs) == 0 {
		dirs = []string{"locales"}
	}
	source, _ := g.conf.Setting("language").Str("en")
	catalogs := sync.OnceValue(func() (files []string) {
		for name := range g.documents() {
			for _, domain := range g.domainsOf(name) {
				files = append(files, domain+".po")
			}
		}
		return files
	})
	folders := map[string][]string{} // by locale
	for _, dir := range dirs {
		for _, locale := range g.Files.Names(path.Join(g.source, dir)) {
			folder := path.Join(g.source, dir, locale, "LC_MESSAGES")
			isThere := func(file string) bool { return g.Files.IsFile(path.Join(folder, file)) }
			if g.Files.IsFolder(folder) && slices.ContainsFunc(catalogs(), isThere) && (locale != source || !strings.HasPrefix(source, "en")) {
				folders[locale] = append(folders[locale], folder)
			}
		}
	}
	if len(folders) == 0 {
		return
	}
	g.Catalogs = &site.Catalogs{Locales: slices.Sorted(maps.Keys(folders)), File: func(page, locale string) (string, bool) {
		if !g.builds(page) {
			return "", false
		}
		name, _ := g.nameOf(page)
		domains := g.domainsOf(name)
		for _, folder := range folders[locale] {
			for _, domain := range domains {
				if file := path.Join(folder, domain+".po"); g.Files.IsFile(file) {
					return file, domain != name
				}
			}
		}
		if len(folders[locale]) == 0 {
			return path.Join(g.source, dirs[0], locale, "LC_MESSAGES", domains[0]+".po"), domains[0] != name
		}
		return path.Join(folders[locale][0], domains[0]+".po"), domains[0] != name
	}}
}

// domainsOf returns the names that a page's catalogue may have. gettext_compact chooses one, but is
// often given on the command line, so the page's own name is tried too.
func (g *generator) domainsOf(name string) []string {
	setting := g.conf.Setting("gettext_compact")
	if setting.Kind == pyvalue.String {
		return []string{setting.Text}
	}
	if compact, _ := setting.Truth(true); !compact {
		return []string{name}
	}
	folder, _, _ := strings.Cut(name, "/")
	return []string{folder, name}
}
