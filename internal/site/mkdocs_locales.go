package site

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"nbcheck/internal/config"
)

// layOutMkDocs finds the site's locales.
func (s *Sites) layOutMkDocs(m *mkdocs, values settings, chain []yamlFile) {
	if m.has("i18n") {
		m.layout = m.layoutOfPlugin(chain)
	}
	if m.layout != nil {
		return
	}
	m.layout = plainLayout(s.files, m.docs)
	theme := values.section("theme")
	language := cmp.Or(theme.text("language"), theme.text("locale"), s.cfg.Translations.Source, "en")
	if len(chain) > 1 { // docs/es/mkdocs.yml, inheriting from docs/en/mkdocs.yml
		parent := path.Dir(chain[1].path)
		areLocales := looksLikeLocale(path.Base(m.dir)) && looksLikeLocale(path.Base(parent))
		m.isOverlay = areLocales && parent != m.dir && path.Dir(parent) == path.Dir(m.dir)
	}
	if overlay := m.layoutOfOverlays(language); overlay != nil {
		m.layout = overlay
	}
}

// layoutOfPlugin reads the settings of mkdocs-static-i18n: those of version 1, or of the ones before.
func (m *mkdocs) layoutOfPlugin(chain []yamlFile) *Layout {
	plugin := m.plugin("i18n")
	source := plugin.text("default_language")
	var languages []settings
	if byLocale := plugin.section("languages"); byLocale != nil {
		for _, locale := range slices.Sorted(maps.Keys(byLocale)) {
			languages = append(languages, byLocale.section(locale).merged(settings{"locale": locale}))
		}
	} else {
		for _, item := range plugin.list("languages") {
			languages = append(languages, asSettings(item))
		}
	}
	var built, idle []string
	for _, language := range languages {
		switch locale := language.text("locale"); {
		case locale == "" || locale == "null": // only an entry in the language menu
		case language.flag("default", false):
			source = locale
		case language.flag("build", true):
			built = append(built, locale)
		default:
			idle = append(idle, locale)
		}
	}
	file, node := definition(chain, "plugins", "i18n")
	structure := cmp.Or(plugin.text("docs_structure"), config.SuffixLayout)
	formsOf := suffixForms(m.docs, source)
	switch {
	case source == "":
		m.unreadable(file.locate(node), "the i18n plugin has no default language, so translations cannot be paired; give one of its `languages` `default: true`")
		return nil
	case structure == config.FolderLayout:
		formsOf = folderForms(m.files, m.docs, source)
	case structure != config.SuffixLayout:
		m.unreadable(file.locate(child(node, "docs_structure")), "`docs_structure` takes suffix or folder, not `%s`", structure)
		return nil
	}
	layout := newLayout(m.files, source, built, idle, formsOf)
	layout.fallback = plugin.flag("fallback_to_default", true)
	return layout
}

// layoutOfOverlays recognises docs/en/docs with siblings such as docs/es/docs. A script lays each
// over a copy of the source, so that is how their links resolve. A sibling with a full config of its
// own is a site of its own, and keeps its files.
func (m *mkdocs) layoutOfOverlays(source string) *Layout {
	before, after, found := strings.Cut("/"+m.docs+"/", "/"+source+"/")
	if !found {
		return nil
	}
	parent := path.Join(".", before)
	docsOf := func(locale string) string { return path.Join(parent, locale, after) }
	var locales []string
	for _, name := range m.files.names(parent) {
		if name != source && looksLikeLocale(name) && m.files.isFolder(docsOf(name)) {
			locales = append(locales, name)
		}
	}
	if len(locales) == 0 {
		return nil
	}
	layout := newLayout(m.files, source, locales, nil, func(locale string) []form { return []form{inFolder(docsOf(locale))} })
	layout.fallback, layout.Inferred = true, true
	return layout
}
