package site

import (
	"path"
	"slices"
	"strings"
	"sync"

	"nbcheck/internal/config"
	"nbcheck/internal/markdown"
)

// Generators are the site generators that a project may use.
type Generators struct {
	Loaders []Loader
	// Unknown stands for a site of which nbcheck.yaml gives the URL, and no config is found.
	Unknown Loader
}

// Loader returns one generator's sites whose config is in a folder. It is called for every folder
// that holds a page, so it must be quick to find none.
type Loader func(at Folder) []*Site

// Folder is a place where a generator's config may stand.
type Folder struct {
	Dir    string
	Files  *Tree
	Config *config.Config
	Named  []string // the files of site.configs
	Taken  bool     // an earlier loader found a site here
}

// Matching returns the names of the folder's files that pass a test, in order.
func (f Folder) Matching(test func(name string) bool) []string {
	var names []string
	for name, kind := range f.Files.list(f.Dir) {
		if kind == regular && test(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Has reports whether the folder holds a file or folder of that name.
func (f Folder) Has(name string) bool { return f.Files.list(f.Dir)[name] != absent }

// NewSite starts a site whose generator is run in the folder.
func (f Folder) NewSite(configFile string, flavor markdown.Flavor) *Site {
	site := &Site{Config: configFile, Files: f.Files, Dir: f.Dir, Dialect: &markdown.Dialect{Flavor: flavor, Root: f.Files.Abs(f.Dir), Project: f.Config.Root}}
	site.hostRules, site.themeWords = sync.OnceValue(site.readHostRules), sync.OnceValue(site.findThemeWords)
	return site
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
		sites[main].SetURL(s.cfg.Site.URL)
	} else if s.cfg.Site.URL != "" {
		sites = s.generators.Unknown(s.folder("."))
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
	var sites []*Site
	at := s.folder(dir)
	for _, load := range s.generators.Loaders {
		sites = append(sites, load(at)...)
		at.Taken = len(sites) > 0
	}
	return sites
}

func (s *Sites) folder(dir string) Folder {
	return Folder{Dir: dir, Files: s.files, Config: s.cfg, Named: s.named}
}
