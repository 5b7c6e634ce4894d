package mkdocs

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"nbcheck/internal/site"
	"nbcheck/internal/site/settings"
)

// This file follows the monorepo plugin, which copies the docs of other configs into the site, and
// TechDocs, which bundles it.

// expandTechDocs turns on what the techdocs-core plugin does, as far as it bears on links and ids.
func (m *generator) expandTechDocs() {
	if !m.has("techdocs-core") {
		return
	}
	m.Dialect.Plugins["monorepo"] = map[string]any{}
	containers := []string{"admonition", "pymdownx.details", "pymdownx.tabbed"}
	if m.plugin("techdocs-core").Flag("use_pymdownx_blocks", false) {
		containers = []string{"pymdownx.blocks.admonition", "pymdownx.blocks.details", "pymdownx.blocks.tab"}
	}
	for _, name := range append(containers, "pymdownx.emoji", "pymdownx.extra", "pymdownx.inlinehilite", "pymdownx.smartsymbols", "pymdownx.snippets") {
		m.Dialect.Extensions[name] = settings.Map(m.Dialect.Extensions[name]).Merged(nil)
	}
}

// includedConfigs returns the files that an item of nav names, and whether it is an include.
func (m *generator) includedConfigs(item string) (configs []string, isInclude bool) {
	kind, name, _ := strings.Cut(item, "include ")
	if name == "" || kind != "!" && kind != "*" || !m.has("monorepo") {
		return nil, false
	}
	if kind == "!" {
		return []string{path.Join(m.Dir, name)}, true
	}
	return m.Files.Glob(path.Join(m.Dir, name)), true
}

func (m *generator) followInclude(configs []string) site.Target {
	if len(configs) == 0 {
		return site.Target{Fault: "no config matches it; correct the pattern"}
	}
	return m.Files.FollowOnHost(".", configs[0])
}

// mountIncluded adds the pages of each included config to the site's, in the folder of its name.
// It reports whether it knows them all.
func (m *generator) mountIncluded() bool {
	if len(m.layout.Locales) > 0 || m.structure != "" {
		return false
	}
	type mount struct{ docs, folder string }
	var mounts []mount
	for _, config := range m.Included {
		values, _ := readConfig(&site.Site{Config: config, Files: m.Files}) // its own site reports its faults
		if folder := folderOfSite(values.Text("site_name")); folder != "" {
			mounts = append(mounts, mount{path.Join(path.Dir(config), cmp.Or(values.Text("docs_dir"), "docs")), path.Clean(folder)})
		}
	}
	slices.SortStableFunc(mounts, func(a, b mount) int { return len(b.folder) - len(a.folder) })
	forms := []site.Form{site.InFolder(m.docs)}
	for _, included := range mounts {
		forms = append(forms, site.Mounted(included.docs, included.folder))
	}
	m.layout = site.NewLayout(m.Files, "", nil, nil, func(string) []site.Form { return forms })
	return len(mounts) == len(m.Included)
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
