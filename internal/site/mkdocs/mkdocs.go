// Package mkdocs models MkDocs 1.6, with its fork ProperDocs and the plugins that change paths.
package mkdocs

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"nbcheck/internal/config/gitignore"
	"nbcheck/internal/disk"
	"nbcheck/internal/lazy"
	"nbcheck/internal/markdown"
	blocks "nbcheck/internal/markdown/mkdocs"
	"nbcheck/internal/site"
	"nbcheck/internal/site/settings"
)

type generator struct {
	*site.Site
	layout   *site.Layout
	docs     string
	themeDir string // theme.custom_dir, whose files are published too
	hooks    []script

	isOverlay         bool // it only restates the config of the site that its pages are laid over
	includesUnseen    bool // the monorepo plugin adds pages that the layout lacks
	directoryURLs     bool
	rewritesURLs      bool // by a plugin's name
	convertsNotebooks bool // a plugin turns them into Markdown, as mknotebooks and mkdocs-ipynb do
	absoluteToDocs    bool // a link from / starts at docs_dir
	excluded          gitignore.Patterns
	drafts            gitignore.Patterns
	redirects         map[string]string // by the stem of the old page's address
	navFolders        []string          // nav entries that a plugin fills
	structure         string            // the i18n plugin's docs_structure; empty without the plugin
	isZensical        func() bool       // it is built by Zensical, which reads the same config
	generated         func() []generatedPages
	pageHooks         func() []pageHook
	reaches           disk.Memo[[]*reach] // of the hooks, by file
}

// isConfig accepts the usual names, and variants such as mkdocs.es.yml.
func isConfig(name string) bool {
	return isYAML(name) && slices.ContainsFunc([]string{"mkdocs", "properdocs", "zensical"}, func(tool string) bool { return strings.HasPrefix(name, tool) })
}

func isYAML(name string) bool {
	return strings.HasSuffix(name, ".yml") || strings.HasSuffix(name, ".yaml")
}

// Load reads a folder's configs. A variant counts only if it is sound and builds pages
// of its own; the rest are parents, themes and other editions of the same site.
func Load(at site.Folder) []*site.Site {
	isNamed := func(name string) bool { return len(at.Named) > 0 && slices.Contains(at.Named, path.Join(at.Dir, name)) }
	names := at.Matching(func(name string) bool {
		return isConfig(name) || isNamed(name) && isYAML(name) && site.Stem(name) != "hugo" && site.Stem(name) != "config"
	})
	rank := func(name string) int {
		if isNamed(name) {
			return 0
		}
		return map[string]int{"properdocs": -2, "mkdocs": -1}[site.Stem(name)] + 3
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(rank(a)-rank(b), strings.Compare(b, a)) })
	var sites []*site.Site
	var taken []string
	for _, name := range names {
		m, values := load(at, path.Join(at.Dir, name))
		isVariant := rank(name) == 3
		unsound := values.Text("site_name") == "" || m.Unchecked != "" || len(sites) > 0 && values.Text("docs_dir") == ""
		if !slices.Contains(taken, m.docs) && (!isVariant || !unsound) && !m.isOverlay {
			sites, taken = append(sites, m.Site), append(taken, m.docs)
		}
	}
	return sites
}

func load(at site.Folder, file string) (*generator, settings.Map) {
	s := at.NewSite(file, markdown.MkDocs)
	s.Dialect.ReadBlocks = blocks.Read
	values, chain := readConfig(s)
	validation := values.Section("validation")
	m := &generator{
		Site:           s,
		docs:           s.Path(values.Text("docs_dir"), "docs"),
		directoryURLs:  values.Flag("use_directory_urls", true),
		absoluteToDocs: cmp.Or(validation.Section("links").Text("absolute_links"), validation.Text("absolute_links")) == "relative_to_docs",
		excluded:       gitignore.Parse(".*\n/templates/\n" + strings.Join(values.Texts("exclude_docs"), "\n")),
		drafts:         gitignore.Parse(strings.Join(values.Texts("draft_docs"), "\n")),
	}
	s.Generator, m.generated, m.pageHooks = m, sync.OnceValue(m.findGenerated), sync.OnceValue(m.findPageHooks)
	m.isZensical = sync.OnceValue(func() bool {
		return s.Files.Runs("zensical build") && !s.Files.Runs("mkdocs build") && !s.Files.Runs("mkdocs gh-deploy")
	})
	for _, hook := range values.Texts("hooks") {
		m.hooks = append(m.hooks, m.readScript(hook))
	}
	s.SetURL(values.Text("site_url"))
	if output := s.Path(values.Text("site_dir"), "site"); output != m.docs {
		s.Output = []string{output}
	}
	if custom := values.Section("theme").Text("custom_dir"); custom != "" {
		m.themeDir = s.Path(custom, "")
		s.Themes = []string{m.themeDir}
	}
	for _, script := range values.Texts("extra_javascript") {
		s.Scripts = append(s.Scripts, path.Join(m.docs, script))
	}
	s.Dialect.Plugins = map[string]map[string]any{}
	for name, options := range named(values["plugins"]) {
		if settings.Map(options).Flag("enabled", true) || isSwitchedByEnvironment(chain, name) {
			s.Dialect.Plugins[strings.TrimPrefix(name, "material/")] = options
			m.rewritesURLs = m.rewritesURLs || urlPlugin().MatchString(name)
			m.convertsNotebooks = m.convertsNotebooks || name != "mkdocs-jupyter" && notebookPlugin().MatchString(name)
		}
	}
	if m.has("offline") && m.plugin("offline").Flag("enabled", true) {
		m.directoryURLs = false
	}
	s.Dialect.Extensions = map[string]map[string]any{}
	for name, options := range named(values["markdown_extensions"]) {
		s.Dialect.Extensions[strings.TrimPrefix(name, "markdown.extensions.")] = options
	}
	m.expandTechDocs()
	for _, hook := range m.hooks {
		if hook.addsExtension() {
			s.Dialect.Extensions[hook.name] = map[string]any{}
		}
	}
	if snippets := settings.Map(s.Dialect.Extensions["pymdownx.snippets"]); snippets["base_path"] != nil {
		folders := strings.NewReplacer("$config_dir", s.Dialect.Root, "$docs_dir", s.Files.Abs(m.docs)) // as !relative has them
		var bases []any
		for _, base := range snippets.Texts("base_path") {
			bases = append(bases, folders.Replace(base))
		}
		snippets["base_path"] = bases
	}
	if !s.Files.IsFolder(m.docs) && m.Unchecked == "" { // a script may assemble it before each build
		m.NotModelled("the site's docs_dir is not there", "`"+m.Config+"` builds from `"+m.docs+"`, which is not there")
	}
	m.layOut(values, chain, at.Config.Translations.Source)
	m.readNav(chain, cmp.Or(validation.Section("nav").Text("absolute_links"), validation.Text("absolute_links")) == "relative_to_docs")
	m.includesUnseen = len(m.Included) > 0 && !m.mountIncluded()
	m.AddLayout(m.layout)
	m.readRedirects(chain)
	return m, values
}

var notebookPlugin = lazy.Regexp(`ipynb|notebook|jupyter|nbconvert|^execute$`)

// named reads plugins or markdown_extensions, which are a list of names and one-key mappings, or
// one mapping.
func named(value any) map[string]map[string]any {
	all := map[string]map[string]any{}
	for _, item := range settings.AsList(value) {
		if name, ok := item.(string); ok {
			all[name] = map[string]any{}
		}
		for name, options := range settings.AsMap(item) {
			all[name] = settings.Map(all[name]).Merged(settings.AsMap(options))
		}
	}
	return all
}

// isSwitchedByEnvironment reports whether !ENV decides if a plugin runs. Such a plugin is usually
// off at home and on where the site is published.
func isSwitchedByEnvironment(chain configChain, plugin string) bool {
	_, node := chain.definition("plugins", plugin, "enabled")
	return node != nil && node.Tag == "!ENV"
}

// plugin returns a plugin's options; nil if it is not in use.
func (m *generator) plugin(name string) settings.Map { return m.Dialect.Plugins[name] }

// has reports whether any of the plugins is in use.
func (m *generator) has(plugins ...string) bool {
	return slices.ContainsFunc(plugins, func(name string) bool { return m.plugin(name) != nil })
}

var urlPlugin = lazy.Regexp(`(?:replace|rewrite|fix).?(?:url|link)|(?:url|link)s?.?(?:replace|rewrite)`)
