package site

import (
	"cmp"
	"fmt"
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
	layout.fallback, m.structure = plugin.flag("fallback_to_default", true), structure
	return layout
}

// spellings lists the paths from docs_dir that the i18n plugin tries for a link's target, in its order.
func (m *mkdocs) spellings(name, locale string) []string {
	source := m.layout.Source
	if m.structure == config.SuffixLayout {
		return []string{tagged("", locale).file(name), tagged("", source).file(name), name}
	}
	first, second := locale, source
	bare, inOwn := below(locale, name)
	if !inOwn {
		var inSource bool
		if bare, inSource = below(source, name); inSource {
			first, second = source, locale
		}
	}
	if !m.layout.fallback {
		return []string{path.Join(first, bare), bare}
	}
	return []string{path.Join(first, bare), path.Join(second, bare), bare}
}

// findLocalised looks up a path from docs_dir among the files of one locale's build.
func (m *mkdocs) findLocalised(name, locale string) Target {
	if name == "." {
		name = "index.md"
	}
	var elsewhere string
	for _, spelling := range m.spellings(name, locale) {
		file := path.Join(m.docs, spelling)
		if !m.files.isFile(file) {
			continue
		}
		page, _, _ := m.layout.Split(file)
		if _, unlisted := m.layout.Unlisted(page); m.layout.shown(page, locale) == file && (!unlisted || !m.isPage(page)) {
			return m.found(file, page)
		}
		elsewhere = file
	}
	if elsewhere != "" {
		return Target{Fault: fmt.Sprintf("`%s` is not part of the `%s` build, so the link stays as written; link to its name without a locale, or to its URL", elsewhere, locale)}
	}
	page, _, _ := m.layout.Split(path.Join(m.docs, name))
	return m.notFound(page)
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
