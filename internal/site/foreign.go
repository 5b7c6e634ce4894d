package site

import (
	"path"
	"strings"

	"nbcheck/internal/config"
	"nbcheck/internal/notebook/markdown"
)

// foreign is a generator whose URLs nbcheck does not model. A link to a file is still judged; one
// that is written as a URL counts as unchecked unless a source of that name exists.
type foreign struct {
	*Site
	name    string
	content string
}

// foreignGenerator says how to recognise one, by a file in the site's folder.
type foreignGenerator struct {
	name, marker string
	holding      string // what the marker must contain, where its name is too common
	content      string // the folder of the pages
	output       string
	flavor       markdown.Flavor
	ownSlugs     bool // it makes anchors by a rule that the flavor does not have
}

var foreignGenerators = [...]foreignGenerator{
	{name: "Quarto", marker: "_quarto.yml", output: "_site", flavor: markdown.Quarto},
	{name: "Jupyter Book", marker: "_toc.yml", output: "_build", flavor: markdown.MyST},
	{name: "MyST", marker: "myst.yml", output: "_build", flavor: markdown.MyST},
	{name: "Sphinx", marker: "conf.py", holding: "extensions", output: "_build", flavor: markdown.MyST},
	{name: "mdBook", marker: "book.toml", content: "src", output: "book", ownSlugs: true},
	{name: "Zola", marker: "config.toml", holding: "base_url", content: "content", output: "public", ownSlugs: true},
	{name: "Zensical", marker: "zensical.toml", content: "docs", output: "site", ownSlugs: true},
	{name: "VitePress", marker: ".vitepress", ownSlugs: true},
	{name: "VuePress", marker: ".vuepress", ownSlugs: true},
	{name: "Astro", marker: "astro.config.mjs", content: "src", output: "dist"},
	{name: "Astro", marker: "astro.config.ts", content: "src", output: "dist"},
	{name: "Mintlify", marker: "docs.json", holding: "navigation", ownSlugs: true},
	{name: "Mintlify", marker: "mint.json", ownSlugs: true},
	{name: "docsify", marker: "_sidebar.md", ownSlugs: true},
	{name: "Jekyll", marker: "_config.yml", output: "_site"},
}

func (s *Sites) loadForeign(dir string) []*Site {
	entries := s.files.list(dir)
	for _, known := range foreignGenerators {
		if entries[known.marker] == absent {
			continue
		}
		marker := path.Join(dir, known.marker)
		if known.holding != "" {
			if content, _ := s.files.read(marker); !strings.Contains(content, known.holding) {
				continue
			}
		}
		site := s.newSite(dir, marker, known.flavor)
		generator := &foreign{Site: site, name: known.name, content: path.Join(dir, known.content)}
		if known.ownSlugs {
			site.loose = known.name + " makes anchors by its own rule"
		}
		if known.output != "" {
			site.output = []string{path.Join(dir, known.output)}
		}
		site.generator, site.layouts = generator, []*Layout{plainLayout(s.files, generator.content)}
		return []*Site{site}
	}
	return nil
}

// bareSite stands for a site of which nbcheck.yaml gives the URL, and no generator is known.
func (s *Sites) bareSite() *Site {
	site := s.newSite(".", config.FileName, markdown.GitHub)
	content := "."
	if s.files.isFolder("docs") {
		content = "docs"
	}
	site.generator = &foreign{Site: site, name: "an unknown generator", content: content}
	site.loose = "the site's generator is not known"
	site.setURL(s.cfg.Site.URL)
	return site
}

func (f *foreign) publishes(string, string) bool { return true }

func (f *foreign) follow(from View, link Link) Target {
	target := followOnHost(f.files, from.File, link.Path)
	if target.Fault == "" {
		return target
	}
	address, _ := below(f.content, path.Join(path.Dir(from.File), link.Path))
	absolute := strings.HasPrefix(link.Path, "/") || strings.HasPrefix(link.Path, "@") || strings.HasPrefix(link.Path, "~")
	if absolute {
		address = browse("", strings.TrimLeft(link.Path, "@~/"))
	}
	served := f.serve(address)
	if fromRoot := f.files.first(path.Join(f.content, link.Path)); fromRoot != "" {
		return Target{File: fromRoot}
	}
	// Raw HTML resolves against a URL, and themes supply files of their own.
	namesFile := !absolute && !link.HTML && (link.Image || isDocument(link.Path) || path.Ext(link.Path) == ".qmd")
	if namesFile && !served.Exists() {
		return target
	}
	return served
}

func (f *foreign) serve(address string) Target {
	file := path.Join(f.content, pageStem(address))
	page := strings.TrimSuffix(file, ".html")
	candidates := append(withExtensions(page, path.Join(page, "index"), path.Join(page, "README")),
		page+".ipynb", page+".qmd", page+".rst", path.Join(page, "index.rst"), file, path.Join(f.dir, "public", address))
	if found := f.files.first(candidates...); found != "" {
		return Target{File: found, Loose: f.loose}
	}
	return Target{Doubt: "nbcheck does not know the URLs that " + f.name + " makes"}
}
