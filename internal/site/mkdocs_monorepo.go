package site

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// This file follows the monorepo plugin, which copies the docs of other configs into the site, and
// TechDocs, which bundles it.

// expandTechDocs turns on what the techdocs-core plugin does, as far as it bears on links and ids.
func (m *mkdocs) expandTechDocs() {
	if !m.has("techdocs-core") {
		return
	}
	m.Dialect.Plugins["monorepo"] = map[string]any{}
	containers := []string{"admonition", "pymdownx.details", "pymdownx.tabbed"}
	if m.plugin("techdocs-core").flag("use_pymdownx_blocks", false) {
		containers = []string{"pymdownx.blocks.admonition", "pymdownx.blocks.details", "pymdownx.blocks.tab"}
	}
	for _, name := range append(containers, "pymdownx.emoji", "pymdownx.extra", "pymdownx.inlinehilite", "pymdownx.smartsymbols", "pymdownx.snippets") {
		m.Dialect.Extensions[name] = settings(m.Dialect.Extensions[name]).merged(nil)
	}
}

// includedConfigs returns the files that an item of nav names, and whether it is an include.
func (m *mkdocs) includedConfigs(item string) (configs []string, isInclude bool) {
	kind, name, _ := strings.Cut(item, "include ")
	if name == "" || kind != "!" && kind != "*" || !m.has("monorepo") {
		return nil, false
	}
	if kind == "!" {
		return []string{path.Join(m.dir, name)}, true
	}
	top, pattern := doublestar.SplitPattern(path.Join(m.dir, name))
	matches, _ := doublestar.Glob(os.DirFS(m.files.abs(top)), pattern, doublestar.WithNoFollow())
	for _, match := range matches {
		configs = append(configs, path.Join(top, match))
	}
	return configs, true
}

func (m *mkdocs) followInclude(configs []string) Target {
	if len(configs) == 0 {
		return Target{Fault: "no config matches it; correct the pattern"}
	}
	return followOnHost(m.files, ".", configs[0])
}

// mountIncluded adds the pages of each included config to the site's, in the folder of its name.
// It reports whether it knows them all.
func (m *mkdocs) mountIncluded() bool {
	if len(m.layout.Locales) > 0 || m.structure != "" {
		return false
	}
	var forms []form
	for _, config := range m.included {
		values, _ := (&Site{Config: config, files: m.files}).readMkDocsConfig() // its own site reports its faults
		if folder := folderOfSite(values.text("site_name")); folder != "" {
			docs := path.Join(path.Dir(config), cmp.Or(values.text("docs_dir"), "docs"))
			forms = append(forms, form{before: asPrefix(docs), mount: asPrefix(path.Clean(folder))})
		}
	}
	slices.SortStableFunc(forms, func(a, b form) int { return len(b.mount) - len(a.mount) })
	m.layout = newLayout(m.files, "", nil, nil, func(string) []form { return append([]form{inFolder(m.docs)}, forms...) })
	return len(forms) == len(m.included)
}

// folderOfSite is a site_name if that is fit for a path, and else its slug. It is "" for a name
// that the plugin would transliterate.
func folderOfSite(name string) string {
	isSign := func(c rune) bool { return ('a' > c|0x20 || c|0x20 > 'z') && ('0' > c || c > '9') }
	switch {
	case strings.ContainsFunc(name, func(c rune) bool { return c > '~' }):
		return ""
	case strings.ContainsFunc(name, func(c rune) bool { return isSign(c) && !strings.ContainsRune("_.-/", c) }):
		return strings.ToLower(strings.Join(strings.FieldsFunc(name, isSign), "-"))
	}
	return name
}
