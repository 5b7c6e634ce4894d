package site

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"nbcheck/internal/config/gitignore"
	"nbcheck/internal/markdown"
)

// mkdocs is MkDocs 1.6, with its fork ProperDocs and the plugins that change paths.
type mkdocs struct {
	*Site
	layout   *Layout
	docs     string
	themeDir string // theme.custom_dir, whose files are published too
	hooks    []string

	isOverlay      bool // it only restates the config of the site that its pages are laid over
	includesUnseen bool // the monorepo plugin adds pages that the layout lacks
	directoryURLs  bool
	absoluteToDocs bool // a link from / starts at docs_dir
	excluded       gitignore.Patterns
	drafts         gitignore.Patterns
	redirects      map[string]string // by the stem of the old page's address
	navFolders     []string          // nav entries that a plugin fills
	structure      string            // the i18n plugin's docs_structure; empty without the plugin
	generated      func() []generatedPages
	pageHooks      func() []pageHook
}

// isMkDocsConfig accepts the usual names, and variants such as mkdocs.es.yml.
func isMkDocsConfig(name string) bool {
	isYAML := strings.HasSuffix(name, ".yml") || strings.HasSuffix(name, ".yaml")
	return isYAML && (strings.HasPrefix(name, "mkdocs") || strings.HasPrefix(name, "properdocs"))
}

// loadMkDocsSites reads a folder's configs. A variant counts only if it is sound and builds pages
// of its own; the rest are parents, themes and other editions of the same site.
func (s *Sites) loadMkDocsSites(dir string, names []string) []*Site {
	rank := func(name string) int {
		if slices.Contains(s.named, path.Join(dir, name)) {
			return 0
		}
		return map[string]int{"properdocs": -2, "mkdocs": -1}[stem(name)] + 3
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(rank(a)-rank(b), strings.Compare(b, a)) })
	var sites []*Site
	var taken []string
	for _, name := range names {
		m, values := s.loadMkDocs(path.Join(dir, name))
		isVariant := rank(name) == 3
		unsound := values.text("site_name") == "" || m.doubt != "" || len(sites) > 0 && values.text("docs_dir") == ""
		if !slices.Contains(taken, m.docs) && (!isVariant || !unsound) && !m.isOverlay {
			sites, taken = append(sites, m.Site), append(taken, m.docs)
		}
	}
	return sites
}

func (s *Sites) loadMkDocs(file string) (*mkdocs, settings) {
	site := s.newSite(path.Dir(file), file, markdown.MkDocs)
	values, chain := site.readMkDocsConfig()
	validation := values.section("validation")
	m := &mkdocs{
		Site:           site,
		docs:           s.pathIn(site, values.text("docs_dir"), "docs"),
		directoryURLs:  values.flag("use_directory_urls", true),
		absoluteToDocs: cmp.Or(validation.section("links").text("absolute_links"), validation.text("absolute_links")) == "relative_to_docs",
		excluded:       gitignore.Parse(".*\n/templates/\n" + strings.Join(values.texts("exclude_docs"), "\n")),
		drafts:         gitignore.Parse(strings.Join(values.texts("draft_docs"), "\n")),
		hooks:          values.texts("hooks"),
	}
	site.generator, m.generated, m.pageHooks = m, sync.OnceValue(m.findGenerated), sync.OnceValue(m.findPageHooks)
	site.setURL(values.text("site_url"))
	if output := s.pathIn(site, values.text("site_dir"), "site"); output != m.docs {
		site.output = []string{output}
	}
	if custom := values.section("theme").text("custom_dir"); custom != "" {
		m.themeDir = s.pathIn(site, custom, "")
	}
	site.Dialect.Plugins = map[string]map[string]any{}
	for name, options := range named(values["plugins"]) {
		if settings(options).flag("enabled", true) || isSwitchedByEnvironment(chain, name) {
			site.Dialect.Plugins[strings.TrimPrefix(name, "material/")] = options
		}
	}
	if m.has("offline") && m.plugin("offline").flag("enabled", true) {
		m.directoryURLs = false
	}
	site.Dialect.Extensions = map[string]map[string]any{}
	for name, options := range named(values["markdown_extensions"]) {
		site.Dialect.Extensions[strings.TrimPrefix(name, "markdown.extensions.")] = options
	}
	m.expandTechDocs()
	for _, hook := range m.hooks {
		if m.addsExtension(hook) {
			site.Dialect.Extensions[hook] = map[string]any{}
		}
	}
	if snippets := settings(site.Dialect.Extensions["pymdownx.snippets"]); snippets["base_path"] != nil {
		folders := strings.NewReplacer("$config_dir", site.Dialect.Root, "$docs_dir", s.files.abs(m.docs)) // as !relative has them
		var bases []any
		for _, base := range snippets.texts("base_path") {
			bases = append(bases, folders.Replace(base))
		}
		snippets["base_path"] = bases
	}
	if !s.files.isFolder(m.docs) {
		m.lacksDocs(chain)
	}
	s.layOutMkDocs(m, values, chain)
	m.readNav(chain, cmp.Or(validation.section("nav").text("absolute_links"), validation.text("absolute_links")) == "relative_to_docs")
	m.includesUnseen = len(m.included) > 0 && !m.mountIncluded()
	m.layout.Site, site.layouts = site, []*Layout{m.layout}
	m.readRedirects(chain)
	return m, values
}

// named reads plugins or markdown_extensions, which are a list of names and one-key mappings, or
// one mapping.
func named(value any) map[string]map[string]any {
	all := map[string]map[string]any{}
	for _, item := range (settings{"items": value}).list("items") {
		if name, ok := item.(string); ok {
			all[name] = map[string]any{}
		}
		for name, options := range asSettings(item) {
			all[name] = settings(all[name]).merged(asSettings(options))
		}
	}
	return all
}

// isSwitchedByEnvironment reports whether !ENV decides if a plugin runs. Such a plugin is usually
// off at home and on where the site is published.
func isSwitchedByEnvironment(chain []yamlFile, plugin string) bool {
	_, node := definition(chain, "plugins", plugin, "enabled")
	return node != nil && node.Tag == "!ENV"
}

// plugin returns a plugin's options; nil if it is not in use.
func (m *mkdocs) plugin(name string) settings { return m.Dialect.Plugins[name] }

// has reports whether any of the plugins is in use.
func (m *mkdocs) has(plugins ...string) bool {
	return slices.ContainsFunc(plugins, func(name string) bool { return m.plugin(name) != nil })
}

// lacksDocs handles a docs_dir that is not there. A script may assemble it before each build.
func (m *mkdocs) lacksDocs(chain []yamlFile) {
	if m.doubt == "" {
		m.doubt = "the site's docs_dir is not there"
		m.unknown("`" + chain[0].path + "` builds from `" + m.docs + "`, which is not there")
	}
}
