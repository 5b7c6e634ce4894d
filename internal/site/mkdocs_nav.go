package site

import (
	"path"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// readNav makes an entry of each item that names a page, in nav and in each language's own.
func (m *mkdocs) readNav(chain []yamlFile, absoluteToDocs bool) {
	file, nav := definition(chain, "nav")
	m.addNav(file, nav, absoluteToDocs)
	if file, languages := definition(chain, "plugins", "i18n", "languages"); languages != nil {
		for _, language := range languages.Content {
			m.addNav(file, child(language, "nav"), absoluteToDocs)
		}
	}
}

func (m *mkdocs) addNav(file yamlFile, node *yaml.Node, absoluteToDocs bool) {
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
				m.included = append(m.included, configs...)
				m.addEntry("nav", file, item, func() (Target, string) { return m.followInclude(configs), "" })
				continue
			}
			if strings.HasSuffix(item.Value, "/") && m.has("literate-nav") {
				m.navFolders = append(m.navFolders, path.Clean(item.Value))
			}
			m.addEntry("nav", file, item, func() (Target, string) { return m.followNav(item.Value, absoluteToDocs) })
		}
	}
}

func (m *mkdocs) addEntry(key string, file yamlFile, node *yaml.Node, resolve func() (Target, string)) {
	if strings.Contains(node.Value, "://") || strings.HasPrefix(node.Value, "mailto:") || strings.HasPrefix(node.Value, "//") {
		return
	}
	m.Entries = append(m.Entries, Entry{Key: key, Written: node.Value, Text: file.text, Span: file.span(node), Resolve: func() (Target, string) {
		target, fragment := resolve()
		return target.doubting(m.doubt), fragment
	}})
}

// followNav resolves an item of nav. What is no file becomes a link from the site's root.
func (m *mkdocs) followNav(written string, absoluteToDocs bool) (Target, string) {
	if strings.HasPrefix(written, "...") || strings.HasPrefix(written, "!") || strings.Contains(written, "*") {
		return Target{Doubt: "a plugin expands this entry of nav"}, ""
	}
	if absoluteToDocs {
		written = strings.TrimPrefix(written, "/")
	}
	byFile := Target{Doubt: outsideSite}
	if page := path.Clean(written); !strings.HasPrefix(page, "/") && !escapes(page) {
		if byFile = m.findInAnyLocale(page); byFile.Exists() {
			return byFile, ""
		}
		if slices.Contains(m.navFolders, page) && m.files.isFolder(path.Join(m.docs, page)) {
			return Target{}, ""
		}
	} else if isMarkdown(page) {
		byFile = Target{Fault: "it must be a path within `" + m.docs + "`, with no leading slash"}
	}
	link, fragment, _ := strings.Cut(written, "#")
	if byURL := m.visit("", link); byURL.Exists() || !isDocument(written) {
		return byURL, fragment
	}
	return byFile, ""
}

// findInAnyLocale looks up a page that the config names, which one locale alone may have.
func (m *mkdocs) findInAnyLocale(page string) Target {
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
func (m *mkdocs) readRedirects(chain []yamlFile) {
	m.redirects = map[string]string{}
	moved := m.plugin("redirects").section("redirect_maps")
	for old := range moved {
		m.redirects[pageStem(m.address(old))] = moved.text(old)
	}
	file, node := definition(chain, "plugins", "redirects", "redirect_maps")
	if node == nil || node.Kind != yaml.MappingNode || moved == nil {
		return
	}
	for pair := range slices.Chunk(node.Content, 2) {
		page, fragment, _ := strings.Cut(pair[1].Value, "#")
		m.addEntry("redirect_maps", file, pair[1], func() (Target, string) { return m.findInAnyLocale(path.Join(".", page)), fragment })
	}
}
