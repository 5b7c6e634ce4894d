package site

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"nbcheck/internal/config"
)

// Translations returns the layouts that have more than one locale: those of nbcheck.yaml, and then
// those of the generators.
func (s *Sites) Translations() []*Layout { return s.translations() }

// TranslationsOf returns the layout with several locales that holds a file, or nil.
func (s *Sites) TranslationsOf(file string) (layout *Layout, page, locale string) {
	layouts := s.Translations()
	if site := s.Of(file); site != nil && !slices.Contains(s.All(), site) {
		layouts = slices.Concat(site.Layouts, layouts)
	}
	for _, layout := range layouts {
		if page, locale, ok := layout.Split(file); ok && len(layout.Locales) > 0 {
			return layout, page, locale
		}
	}
	return nil, "", ""
}

// Publishes reports whether a document is a page of the built docs: no draft, part or asset.
// Outside a site, every document is.
func (s *Sites) Publishes(file string) bool {
	site := s.Of(file)
	if site == nil {
		return true
	}
	_, page, _ := site.Owns(file)
	return site.Generator.Publishes(file, page)
}

// Counterpart returns the file that a locale has for the same page as another file, or "".
func (l *Layout) Counterpart(file, locale string) string {
	if l.Pair != nil {
		if paired := l.Pair(file, locale); paired != "" {
			return paired
		}
	}
	page, _, _ := l.Split(file)
	return l.Find(page, locale)
}

func (s *Sites) findTranslations() []*Layout {
	given := s.cfg.Translations
	var generated []*Layout
	for _, site := range s.All() {
		for _, layout := range site.Layouts {
			if len(layout.Locales) > 0 {
				generated = append(generated, layout)
			}
		}
	}
	source, locales := given.Source, given.Locales
	if len(generated) > 0 {
		source = cmp.Or(source, generated[0].Source)
		if len(locales) == 0 && !generated[0].Inferred {
			locales = generated[0].Locales
		}
	}
	source = cmp.Or(source, "en")

	var layouts []*Layout
	for _, pattern := range given.Patterns {
		layouts = append(layouts, NewLayout(s.files, source, locales, nil, s.patternForms(path.Clean(pattern), source)))
	}
	inferred := len(generated) > 0 && generated[0].Inferred
	switch {
	case len(locales) == 0:
	case given.Layout == "" && given.Dir == "" && slices.ContainsFunc(s.All(), func(site *Site) bool { return site.Catalogs != nil }):
	case len(given.Patterns) > 0 && given.Layout == "":
	case len(generated) == 0 || given.Dir != "" || given.Layout != "" && (!inferred || given.Layout == config.SuffixLayout):
		return append(layouts, s.layoutOfConfig(source, locales, generated))
	case len(given.Locales) > 0 || given.Source != "":
		for i, layout := range generated {
			generated[i] = NewLayout(s.files, source, locales, slices.Sorted(maps.Keys(layout.forms)), layout.formsOf)
			generated[i].Site, generated[i].Optional, generated[i].Pair = layout.Site, layout.Optional, layout.Pair
		}
	}
	return append(layouts, generated...)
}

// layoutOfConfig is the suffix or folder layout that nbcheck.yaml asks for.
func (s *Sites) layoutOfConfig(source string, locales []string, generated []*Layout) *Layout {
	dir := s.pagesFolder(source)
	var idle []string
	for _, layout := range generated {
		idle = append(idle, slices.Sorted(maps.Keys(layout.forms))...)
	}
	if s.cfg.Translations.Layout == config.FolderLayout {
		return NewLayout(s.files, source, locales, idle, FolderForms(s.files, dir, source))
	}
	return NewLayout(s.files, source, locales, idle, SuffixForms(dir, source))
}

// pagesFolder is translations.dir, or its default.
func (s *Sites) pagesFolder(source string) string {
	if dir := s.cfg.Translations.Dir; dir != "" {
		return path.Clean(dir)
	}
	for _, site := range s.All() {
		if len(site.Layouts) > 0 {
			layout := site.Layouts[0]
			dir := layout.Dir()
			if s.cfg.Translations.Layout == config.FolderLayout && path.Base(dir) == source {
				return path.Dir(dir)
			}
			return dir
		}
	}
	if s.files.IsFolder("docs") && !s.files.IsFolder(source) {
		return "docs"
	}
	return "."
}

// patternForms reads a pattern. Source pages may carry their locale like any other, or go
// without: README.md for README.{locale}.md, and docs/a.md for docs/{locale}/{page}.
func (s *Sites) patternForms(pattern, source string) func(string) []Form {
	parse := func(pattern string) Form {
		before, after, paged := strings.Cut(pattern, config.PagePlaceholder)
		return Form{before: before, after: after, whole: !paged}
	}
	bare := strings.NewReplacer("/{locale}/", "/", "{locale}/", "", ".{locale}", "", "_{locale}", "", "-{locale}", "", "{locale}.", "", "{locale}_", "", "{locale}-", "").Replace(pattern)
	if dir := s.cfg.Translations.Dir; dir != "" && strings.HasSuffix(pattern, "/"+config.PagePlaceholder) {
		bare = path.Join(dir, config.PagePlaceholder)
	}
	return func(locale string) []Form {
		own := parse(strings.ReplaceAll(pattern, config.LocalePlaceholder, locale))
		beforePage, _, _ := strings.Cut(pattern, config.PagePlaceholder)
		hasOwnFolder := strings.Contains(beforePage, "{locale}/") && s.files.IsFolder(path.Dir(own.before))
		if locale != source || hasOwnFolder {
			return []Form{own}
		}
		return []Form{parse(bare), own}
	}
}

// Unlisted reports whether a file that passes for a source page is a translation into a locale
// that no config names. Its name alone cannot tell, so the page that it would translate must exist.
func (l *Layout) Unlisted(page string) (locale string, ok bool) {
	if len(l.Locales) == 0 {
		return "", false
	}
	candidates := []string{strings.TrimPrefix(path.Ext(Stem(page)), "."), strings.TrimPrefix(path.Ext(page), ".")}
	first, _, _ := strings.Cut(page, "/")
	file := l.Find(page, l.Source)
	for _, locale := range append(candidates, first) {
		if !LooksLikeLocale(locale) {
			continue
		}
		for _, f := range l.formsOf(locale) {
			if original, ok := f.page(file); ok && original != page && l.Find(original, l.Source) != "" {
				return locale, true
			}
		}
	}
	return "", false
}

// Catalogs says where a site keeps the gettext catalogues that translate the pages of its first layout.
type Catalogs struct {
	Locales []string
	// File returns a page's catalogue, which need not exist, and whether other pages share it. It is
	// "" for a file that is no page.
	File func(page, locale string) (file string, shared bool)
}
