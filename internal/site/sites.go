package site

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"nbcheck/internal/config"
	"nbcheck/internal/disk"
	"nbcheck/internal/markdown"
)

// Sites is the sites of one project. It reads nothing until it is asked, since most commands
// concern one file. It is safe for concurrent use.
type Sites struct {
	cfg    *config.Config
	files  *tree
	named  []string           // the files of site.configs
	byDir  disk.Memo[[]*Site] // those whose config is in that folder
	around sync.Map           // of []*Site: those that may own the files in that folder

	all          func() []*Site
	translations func() []*Layout
}

// Discover prepares to find the project's sites.
func Discover(cfg *config.Config, folders *disk.Folders) (*Sites, error) {
	s := &Sites{cfg: cfg, files: newTree(cfg.Root, folders)}
	for _, name := range cfg.Site.Configs {
		if !s.files.isFile(path.Clean(name)) {
			return nil, fmt.Errorf("%s: `site.configs` names `%s`, which is not a file", config.FileName, name)
		}
		s.named = append(s.named, path.Clean(name))
	}
	if dir := cfg.Translations.Dir; dir != "" && !s.files.isFolder(path.Clean(dir)) {
		return nil, fmt.Errorf("%s: `translations.dir` names `%s`, which is not a folder", config.FileName, dir)
	}
	s.all, s.translations = sync.OnceValue(s.search), sync.OnceValue(s.findTranslations)
	return s, nil
}

// All returns the sites that config names, and those in the usual places, the nearest to the
// root first. A site elsewhere is found only through its own pages.
func (s *Sites) All() []*Site { return s.all() }

// Of returns the site that holds a file, or nil.
func (s *Sites) Of(file string) *Site {
	var overlaid *Site
	near := s.near(path.Dir(file))
	for _, site := range near {
		takesOver := func(other *Site) bool {
			if other == site || !slices.Contains(other.included, site.Config) {
				return false
			}
			layout, _, _ := other.owns(file)
			return layout != nil
		}
		switch layout, _, locale := site.owns(file); {
		case layout == nil || slices.ContainsFunc(near, takesOver):
		case layout.Inferred && locale != layout.Source: // unless a config of its own claims it
			overlaid = cmp.Or(overlaid, site)
		default:
			return site
		}
	}
	return overlaid
}

// ConfiguredBy returns the site whose config is the file, or nil.
func (s *Sites) ConfiguredBy(file string) *Site {
	dir, name := splitPath(file)
	if !slices.Contains(s.named, file) && !isMkDocsConfig(name) && !isHugoConfig(name) {
		return nil
	}
	for _, site := range s.near(dir) {
		if site.Config == file {
			return site
		}
	}
	return nil
}

// Dialect returns the Markdown in which the file at an absolute path is written; nil outside a site.
func (s *Sites) Dialect(absolute string) *markdown.Dialect {
	if site := s.Of(disk.Rel(s.cfg.Root, absolute)); site != nil {
		return site.Dialect
	}
	return nil
}

// IsOutput reports whether a generator builds into the folder at an absolute path.
func (s *Sites) IsOutput(absolute string) bool {
	dir := disk.Rel(s.cfg.Root, absolute)
	sites := s.All()
	if slices.Contains([]string{"site", "public", "build", "resources", "_site"}, path.Base(dir)) {
		sites = s.near(path.Dir(dir))
	}
	return slices.ContainsFunc(sites, func(site *Site) bool { return slices.Contains(site.output, dir) })
}

// Views returns the ways in which a document is shown: in its own locale, and then in each locale
// that shows it for want of a translation.
func (s *Sites) Views(file string) []View {
	site := s.Of(file)
	if site == nil {
		return []View{{File: file, files: s.files}}
	}
	layout, page, locale := site.owns(file)
	own := View{File: file, Locale: locale, files: s.files, site: site, layout: layout, page: page, doubt: site.doubt}
	if !site.generator.publishes(file, page) {
		own.site = nil
		if isMarkdown(file) || path.Ext(file) == ".qmd" { // a draft, or a part whose links are meant for the pages that include it
			own.doubt = "in a file that its site does not publish"
		}
		return []View{own}
	}
	views := []View{own}
	if locale == layout.Source && layout.fallback {
		for _, other := range layout.Locales {
			if layout.Find(page, other) == "" {
				own.Locale, own.Fallback = other, true
				views = append(views, own)
			}
		}
	}
	return views
}

// MayAddAnchor says why a site's build may give a page an anchor beyond the known ones, or returns "".
func (s *Sites) MayAddAnchor(file, fragment string, known []string) string {
	underRule := func(rule anchorRule) string {
		text, _ := s.files.read(file)
		return rule.mayAddAnchor(file, text, fragment, known)
	}
	site := s.Of(file)
	if site == nil {
		if s.files.isForGenerator(file) {
			return underRule(flavorAnchors)
		}
		return ""
	}
	switch generator := site.generator.(type) {
	case *foreign:
		return underRule(generator.anchors)
	case *mkdocs:
		if generator.hookMayAdd(file, fragment) {
			return "a hook may add it to the page"
		}
	case *hugo:
		return generator.mayAddAnchor(file, fragment)
	}
	return ""
}

// near lists the sites that may own the files in a folder: those above it, the nearest first, and
// then the rest, whose pages can stand beside their config.
func (s *Sites) near(dir string) []*Site {
	if sites, ok := s.around.Load(dir); ok {
		return sites.([]*Site)
	}
	sites := s.All()
	if dir != "." && path.Base(dir) != ".." && dir != path.Dir(dir) {
		sites = s.near(path.Dir(dir))
	}
	if here := s.in(dir); len(here) > 0 {
		sites = slices.Concat(here, slices.DeleteFunc(slices.Clone(sites), func(site *Site) bool { return slices.Contains(here, site) }))
	}
	s.around.Store(dir, sites)
	return sites
}

// searchDepth is how many folders deep All looks.
const searchDepth = 3

// search looks in the root and its folders, and deeper only where docs are usually kept.
func (s *Sites) search() []*Site {
	var sites []*Site
	level := []string{"."}
	for _, file := range s.named {
		level = append(level, path.Dir(file))
	}
	for depth := 0; len(level) > 0; depth++ {
		var next []string
		for _, dir := range level {
			for _, site := range s.in(dir) {
				if !slices.Contains(sites, site) {
					sites = append(sites, site)
				}
			}
			if depth < searchDepth {
				next = append(next, s.foldersToSearch(dir)...)
			}
		}
		level = next
	}
	if len(sites) > 0 && s.cfg.Site.URL != "" {
		main := max(slices.IndexFunc(sites, func(site *Site) bool { return slices.Contains(s.named, site.Config) }), 0)
		sites[main].setURL(s.cfg.Site.URL)
	} else if s.cfg.Site.URL != "" {
		sites = append(sites, s.bareSite())
	}
	return sites
}

func (s *Sites) foldersToSearch(dir string) []string {
	holdsProjects := dir == "." || isDocsFolder(dir) || slices.Contains([]string{"packages", "apps", "libs", "projects", "services", "sites"}, dir)
	var folders []string
	for name, kind := range s.files.list(dir) {
		hidden := name[0] == '.' && name != ".github" && name != ".config"
		if kind != folder || hidden || name == "node_modules" || name == "testdata" || !holdsProjects && !isDocsFolder(name) {
			continue
		}
		if sub := path.Join(dir, name); !config.Matches(s.cfg.Exclude, sub) {
			folders = append(folders, sub)
		}
	}
	slices.Sort(folders)
	return folders
}

func isDocsFolder(name string) bool {
	return slices.Contains([]string{"docs", "doc", "documentation", "website", "site", "www", "mkdocs"}, strings.ToLower(name))
}

// in returns the sites whose config is in a folder.
func (s *Sites) in(dir string) []*Site { return s.byDir.Get(dir, s.load) }

func (s *Sites) load(dir string) []*Site {
	var mkdocsConfigs, hugoConfigs, docusaurusConfigs []string
	for name, kind := range s.files.list(dir) {
		switch {
		case kind != regular:
		case isHugoConfig(name):
			hugoConfigs = append(hugoConfigs, name)
		case strings.HasPrefix(name, "docusaurus.config."):
			docusaurusConfigs = append(docusaurusConfigs, name)
		case isMkDocsConfig(name) || len(s.named) > 0 && slices.Contains(s.named, path.Join(dir, name)):
			mkdocsConfigs = append(mkdocsConfigs, name)
		}
	}
	sites := s.loadMkDocsSites(dir, mkdocsConfigs)
	if site := s.loadHugo(dir, hugoConfigs); site != nil {
		sites = append(sites, site)
	}
	if len(docusaurusConfigs) > 0 {
		sites = append(sites, s.loadDocusaurus(path.Join(dir, slices.Min(docusaurusConfigs))))
	}
	if len(sites) == 0 {
		return s.loadForeign(dir)
	}
	return sites
}

// newSite starts the site whose config stands in a folder, or below it.
func (s *Sites) newSite(dir, configFile string, flavor markdown.Flavor) *Site {
	site := &Site{Config: configFile, files: s.files, dir: dir, Dialect: &markdown.Dialect{Flavor: flavor, Root: s.files.abs(dir), Project: s.cfg.Root}}
	site.hostRules = sync.OnceValue(site.readHostRules)
	return site
}

// pathIn resolves a path that a site's config gives, or its default.
func (s *Sites) pathIn(site *Site, given, otherwise string) string {
	if filepath.IsAbs(given) {
		return disk.Rel(s.cfg.Root, given)
	}
	return path.Join(site.dir, filepath.ToSlash(cmp.Or(given, otherwise)))
}
