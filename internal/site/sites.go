package site

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"nbcheck/internal/config"
	"nbcheck/internal/disk"
	"nbcheck/internal/markdown"
	"nbcheck/internal/site/anchor"
	"nbcheck/internal/site/settings"
)

// Sites is the sites of one project. It reads nothing until it is asked, since most commands
// concern one file. It is safe for concurrent use.
type Sites struct {
	cfg        *config.Config
	generators Generators
	files      *Tree
	named      []string           // the files of site.configs
	byDir      disk.Memo[[]*Site] // those whose config is in that folder
	around     disk.Memo[[]*Site] // those that may own the files in that folder

	all          func() []*Site
	translations func() []*Layout
}

// Discover prepares to find the project's sites.
func Discover(cfg *config.Config, folders *disk.Folders, generators Generators) (*Sites, error) {
	s := &Sites{cfg: cfg, generators: generators, files: newTree(cfg.Root, folders)}
	for _, name := range cfg.Site.Configs {
		if !s.files.IsFile(path.Clean(name)) {
			return nil, fmt.Errorf("%s: `site.configs` names `%s`, which is not a file", config.FileName, name)
		}
		s.named = append(s.named, path.Clean(name))
	}
	if dir := cfg.Translations.Dir; dir != "" && !s.files.IsFolder(path.Clean(dir)) {
		return nil, fmt.Errorf("%s: `translations.dir` names `%s`, which is not a folder", config.FileName, dir)
	}
	s.all, s.translations = sync.OnceValue(s.search), sync.OnceValue(s.findTranslations)
	return s, nil
}

// All returns the sites that config names, and those in the usual places, the nearest to the
// root first. A site elsewhere is found only through its own pages.
func (s *Sites) All() []*Site { return s.all() }

// Files returns the project's files.
func (s *Sites) Files() *Tree { return s.files }

// Of returns the site that holds a file, or nil.
func (s *Sites) Of(file string) *Site {
	var overlaid, tentative *Site
	near := s.near(path.Dir(file))
	for _, site := range near {
		takesOver := func(other *Site) bool {
			if other == site || !slices.Contains(other.Included, site.Config) {
				return false
			}
			layout, _, _ := other.Owns(file)
			return layout != nil
		}
		switch layout, _, locale := site.Owns(file); {
		case layout == nil || slices.ContainsFunc(near, takesOver):
		case layout.Inferred && locale != layout.Source: // unless a config of its own claims it
			overlaid = cmp.Or(overlaid, site)
		case tentative != nil && (site.Tentative || !Holds(tentative.Dir, layout.Dir())):
		case site.Tentative:
			tentative = site
		default:
			return site
		}
	}
	return cmp.Or(tentative, overlaid)
}

// ConfiguredBy returns the site whose config is the file, or nil.
func (s *Sites) ConfiguredBy(file string) *Site {
	dir, name := SplitPath(file)
	if !slices.Contains(s.named, file) && !slices.Contains(settings.Extensions, path.Ext(name)) {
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
	return slices.ContainsFunc(sites, func(site *Site) bool { return slices.Contains(site.Output, dir) })
}

// MayAddAnchor says why a site's build may give a page an anchor beyond the known ones, or returns "".
// Each of those is given as its anchor.WordsOf.
func (s *Sites) MayAddAnchor(file, fragment string, known []string) string {
	if site := s.Of(file); site != nil {
		if site.themeWords()[anchor.WordsOf(fragment)] {
			return "the site's own theme or plugin may add it"
		}
		return site.Generator.MayAddAnchor(file, fragment, known)
	}
	page := s.files.Page(file)
	switch {
	case page.Contains("("+fragment+")=") || page.Contains(":label: "+fragment) || page.Contains(":name: "+fragment):
		return "it is a label, if MyST reads the page"
	case s.files.isForGenerator(file), s.files.saysGenerated(file):
		return page.MayBeRespelt(fragment, known)
	case path.Ext(file) == ".ipynb" && isSlug(fragment) && slices.Contains(known, anchor.WordsOf(fragment)):
		return anchor.Reworded // Jupyter's own ids keep their case and signs, so the link is meant for a site
	case IsMarkdown(file) && (page.EndsHeading(fragment) || s.mayBeBuilt(file) && page.HasAttribute(fragment)):
		return anchor.GivenByAttribute
	}
	return ""
}

func isSlug(fragment string) bool {
	fragment = strings.ReplaceAll(fragment, ".", "")
	return fragment == anchor.GitHubSlug(fragment)
}

// mayBeBuilt reports whether a page of no site may be among the project's docs, since no site is known to hold those.
func (s *Sites) mayBeBuilt(file string) bool {
	return isInnerPage(file) && (len(s.All()) == 0 || s.isAssembled())
}

// IsWrittenForPages reports whether a file that is no page has a link that works from a site's pages,
// as in a draft, a part that a component shows, or a folder that a script copies among them.
func (s *Sites) IsWrittenForPages(file, link string) bool {
	dir := path.Dir(file)
	if address, absolute := strings.CutPrefix(link, "/"); absolute && IsReadme(file) && dir != "." { // as a package's is
		return slices.ContainsFunc(s.All(), func(site *Site) bool { return !Holds(dir, site.Dir) && site.Answer(Browse("", address)).Exists() })
	}
	return !IsReadme(file) && link != "" && slices.ContainsFunc(s.near(dir), func(site *Site) bool {
		if address, absolute := strings.CutPrefix(link, "/"); absolute {
			target := site.Answer(Browse("", address))
			return Holds(site.Dir, file) && target.Fault == "" || dir == "." && target.Exists()
		}
		return slices.ContainsFunc(site.Layouts, func(l *Layout) bool {
			top, _, _ := strings.Cut(dir, "/")
			isCopied := l.Dir() != "." && s.files.IsFolder(path.Join(l.Dir(), top))
			return isCopied && s.files.IsFile(path.Join(l.Dir(), dir, link)) || site.Dir == dir && s.files.IsFile(path.Join(l.Dir(), link))
		})
	})
}

// IsIncluded reports whether a page of a Sphinx site takes in a file.
func (s *Sites) IsIncluded(file string) bool {
	return slices.ContainsFunc(s.All(), func(site *Site) bool { return site.Names != nil && site.Names.Includes(file) })
}

// WhyShownElsewhere says why a file of no site is a part or a template, whose includes start elsewhere; or "".
func (s *Sites) WhyShownElsewhere(file string) string {
	if s.Of(file) != nil {
		return ""
	}
	if s.IsIncluded(file) {
		return "its path starts at the page that the file becomes part of"
	}
	return whyShownElsewhere(file)
}

// IsTheme reports whether a folder holds a site's theme, templates or static files.
func (s *Sites) IsTheme(dir string) bool {
	return slices.ContainsFunc(s.near(dir), func(site *Site) bool {
		return slices.Contains(site.Themes, dir) && !slices.ContainsFunc(site.Layouts, func(l *Layout) bool { return Holds(dir, l.Dir()) })
	})
}

// near lists the sites that may own the files in a folder: those above it, the nearest first, and
// then the rest, whose pages can stand beside their config.
func (s *Sites) near(dir string) []*Site { return s.around.Get(dir, s.findNear) }

func (s *Sites) findNear(dir string) []*Site {
	sites := s.All()
	if dir != "." && path.Base(dir) != ".." && dir != path.Dir(dir) {
		sites = s.near(path.Dir(dir))
	}
	if here := s.in(dir); len(here) > 0 {
		sites = slices.Concat(here, slices.DeleteFunc(slices.Clone(sites), func(site *Site) bool { return slices.Contains(here, site) }))
	}
	return sites
}
