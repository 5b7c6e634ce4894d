package mkdocs

import (
	"path"
	"slices"
	"strings"

	"nbcheck/internal/site"
	"nbcheck/internal/site/settings"

	"gopkg.in/yaml.v3"
)

// readNav makes an entry of each item that names a page, in nav and in each language's own.
func (m *generator) readNav(chain configChain, absoluteToDocs bool) {
	file, nav := chain.definition("nav")
	m.addNav(file, nav, absoluteToDocs)
	if file, languages := chain.definition("plugins", "i18n", "languages"); languages != nil {
		for _, language := range languages.Content {
			m.addNav(file, settings.Child(language, "nav"), absoluteToDocs)
		}
	}
}

func (m *generator) addNav(file settings.File, node *yaml.Node, absoluteToDocs bool) {
	if node == nil {
		return
	}
	for i, item := range node.Content {
		switch {
		case node.Kind == yaml.MappingNode && i%2 == 0: // a title
		case item.Kind != yaml.ScalarNode:
			m.addNav(file, item, absoluteToDocs)
		case item.Tag == "!!str" && item.Value != "":
			if configs, isInclude := m.includedConfigs(item.Value); isInclude {
				m.Included = append(m.Included, configs...)
				m.addEntry("nav", file, item, func() (site.Target, string) { return m.followInclude(configs), "" })
				continue
			}
			if strings.HasSuffix(item.Value, "/") && m.has("literate-nav") {
				m.navFolders = append(m.navFolders, path.Clean(item.Value))
			}
			m.addEntry("nav", file, item, func() (site.Target, string) { return m.followNav(item.Value, absoluteToDocs) })
		}
	}
}

func (m *generator) addEntry(key string, file settings.File, node *yaml.Node, resolve func() (site.Target, string)) {
	if strings.Contains(node.Value, "://") || strings.HasPrefix(node.Value, "mailto:") || strings.HasPrefix(node.Value, "//") {
		return
	}
	m.Entries = append(m.Entries, site.Entry{Key: key, Written: node.Value, Text: file.Text, Span: file.Span(node), Resolve: func() (site.Target, string) {
		target, fragment := resolve()
		return target.Unless(m.Unchecked), fragment
	}})
}

// followNav resolves an item of nav. What is no file becomes a link from the site's root.
func (m *generator) followNav(written string, absoluteToDocs bool) (site.Target, string) {
	if strings.HasPrefix(written, "...") || strings.HasPrefix(written, "!") || strings.Contains(written, "*") {
		return site.Target{Unchecked: "a plugin expands this entry of nav"}, ""
	}
	if absoluteToDocs {
		written = strings.TrimPrefix(written, "/")
	}
	byFile := site.Target{Unchecked: site.OutsideSite}
	if page := path.Clean(written); !strings.HasPrefix(page, "/") && !site.Escapes(page) {
		byFile = m.findInAnyLocale(page)
		if byFile.Exists() {
			return byFile, ""
		}
		if slices.Contains(m.navFolders, page) && m.Files.IsFolder(path.Join(m.docs, page)) {
			return site.Target{}, ""
		}
	} else if site.IsMarkdown(page) {
		byFile = site.Target{Fault: "it must be a path within `" + m.docs + "`, with no leading slash"}
	}
	link, fragment, _ := strings.Cut(written, "#")
	if byURL := m.Visit("", link); byURL.Exists() || !site.IsDocument(written) {
		return byURL, fragment
	}
	return byFile, ""
}

// findInAnyLocale looks up a page that the config names, which one locale alone may have.
func (m *generator) findInAnyLocale(page string) site.Target {
	target := m.find(page, m.layout.Source)
	for _, locale := range m.layout.Locales {
		if target.Fault == "" || m.layout.Inferred {
			break
		}
		if other := m.find(page, locale); other.Exists() {
			return other
		}
	}
	return target
}

// readRedirects reads the map of mkdocs-redirects, whose targets must exist too.
func (m *generator) readRedirects(chain configChain) {
	m.redirects = map[string]string{}
	moved := m.plugin("redirects").Section("redirect_maps")
	for old := range moved {
		m.redirects[site.PageStem(m.address(old))] = moved.Text(old)
	}
	file, node := chain.definition("plugins", "redirects", "redirect_maps")
	if node == nil || node.Kind != yaml.MappingNode || moved == nil {
		return
	}
	for pair := range slices.Chunk(node.Content, 2) {
		page, fragment, _ := strings.Cut(pair[1].Value, "#")
		m.addEntry("redirect_maps", file, pair[1], func() (site.Target, string) { return m.findInAnyLocale(path.Join(".", page)), fragment })
	}
}
