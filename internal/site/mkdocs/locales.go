package mkdocs

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"nbcheck/internal/config"
	"nbcheck/internal/site"
	"nbcheck/internal/site/settings"
)

// layOut finds the site's locales.
func (m *generator) layOut(values settings.Map, chain configChain, givenSource string) {
	if m.has("i18n") {
		m.layout = m.layoutOfPlugin(chain)
	}
	if m.layout != nil {
		return
	}
	m.layout = site.PlainLayout(m.Files, m.docs)
	theme := values.Section("theme")
	language := cmp.Or(theme.Text("language"), theme.Text("locale"), givenSource, "en")
	if len(chain) > 1 { // docs/es/mkdocs.yml, inheriting from docs/en/mkdocs.yml
		parent := path.Dir(m.Files.Rel(chain[1].Text.Path()))
		areLocales := site.LooksLikeLocale(path.Base(m.Dir)) && site.LooksLikeLocale(path.Base(parent))
		m.isOverlay = areLocales && parent != m.Dir && path.Dir(parent) == path.Dir(m.Dir)
	}
	if overlay := m.layoutOfOverlays(language); overlay != nil {
		m.layout = overlay
	}
}

// layoutOfPlugin reads the settings of mkdocs-static-i18n: those of version 1, or of the ones before.
func (m *generator) layoutOfPlugin(chain configChain) *site.Layout {
	plugin := m.plugin("i18n")
	source := plugin.Text("default_language")
	var languages []settings.Map
	if byLocale := plugin.Section("languages"); byLocale != nil {
		for _, locale := range slices.Sorted(maps.Keys(byLocale)) {
			languages = append(languages, byLocale.Section(locale).Merged(settings.Map{"locale": locale}))
		}
	} else {
		for _, item := range plugin.List("languages") {
			languages = append(languages, settings.AsMap(item))
		}
	}
	var built, idle []string
	for _, language := range languages {
		switch locale := language.Text("locale"); {
		case locale == "" || locale == "null": // only an entry in the language menu
		case language.Flag("default", false):
			source = locale
		case language.Flag("build", true):
			built = append(built, locale)
		default:
			idle = append(idle, locale)
		}
	}
	file, node := chain.definition("plugins", "i18n")
	structure := cmp.Or(plugin.Text("docs_structure"), config.SuffixLayout)
	formsOf := site.SuffixForms(m.docs, source)
	switch {
	case source == "":
		m.Unreadable(file.Locate(node), "the i18n plugin has no default language, so translations cannot be paired; give one of its `languages` `default: true`")
		return nil
	case structure == config.FolderLayout:
		formsOf = site.FolderForms(m.Files, m.docs, source)
	case structure != config.SuffixLayout:
		m.Unreadable(file.Locate(settings.Child(node, "docs_structure")), "`docs_structure` takes suffix or folder, not `%s`", structure)
		return nil
	}
	layout := site.NewLayout(m.Files, source, built, idle, formsOf)
	layout.Fallback, m.structure = plugin.Flag("fallback_to_default", true), structure
	return layout
}

// spellings lists the paths from docs_dir that the i18n plugin tries for a link's target, in its order.
func (m *generator) spellings(name, locale string) []string {
	source := m.layout.Source
	if m.structure == config.SuffixLayout {
		return []string{site.Tagged("", locale).File(name), site.Tagged("", source).File(name), name}
	}
	first, second := locale, source
	bare, inOwn := site.Below(locale, name)
	if !inOwn {
		if rest, inSource := site.Below(source, name); inSource {
			bare, first, second = rest, source, locale
		}
	}
	if !m.layout.Fallback {
		return []string{path.Join(first, bare), bare}
	}
	return []string{path.Join(first, bare), path.Join(second, bare), bare}
}

// findLocalised looks up a path from docs_dir among the files of one locale's build.
func (m *generator) findLocalised(name, locale string) site.Target {
	if name == "." {
		name = "index.md"
	}
	var elsewhere string
	for _, spelling := range m.spellings(name, locale) {
		file := path.Join(m.docs, spelling)
		if !m.Files.IsFile(file) {
			continue
		}
		page, _, _ := m.layout.Split(file)
		if _, unlisted := m.layout.Unlisted(page); m.layout.Shown(page, locale) == file && (!unlisted || !m.isPage(page)) {
			return m.found(file, page)
		}
		elsewhere = file
	}
	if elsewhere != "" {
		return site.Target{Fault: fmt.Sprintf("`%s` is not part of the `%s` build, so the link stays as written; link to its name without a locale, or to its URL", elsewhere, locale)}
	}
	page, _, _ := m.layout.Split(path.Join(m.docs, name))
	return m.notFound(page)
}

// layoutOfOverlays recognises docs/en/docs with siblings such as docs/es/docs. A script lays each
// over a copy of the source, so that is how their links resolve. A sibling with a full config of its
// own is a site of its own, and keeps its files.
func (m *generator) layoutOfOverlays(source string) *site.Layout {
	before, after, found := strings.Cut("/"+m.docs+"/", "/"+source+"/")
	if !found {
		return nil
	}
	parent := path.Join(".", before)
	docsOf := func(locale string) string { return path.Join(parent, locale, after) }
	var locales []string
	for _, name := range m.Files.Names(parent) {
		if name != source && site.LooksLikeLocale(name) && m.Files.IsFolder(docsOf(name)) {
			locales = append(locales, name)
		}
	}
	if len(locales) == 0 {
		return nil
	}
	layout := site.NewLayout(m.Files, source, locales, nil, func(locale string) []site.Form { return []site.Form{site.InFolder(docsOf(locale))} })
	layout.Fallback, layout.Inferred = true, true
	return layout
}
