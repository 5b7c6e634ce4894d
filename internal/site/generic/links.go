package generic

import (
	"path"
	"strings"

	"nbcheck/internal/site"
)

// Publishes leaves out the parts that other pages include.
func (g *generator) Publishes(file, _ string) bool {
	return !strings.Contains("/"+file, "/_includes/") && (g.name != "Quarto" || !strings.HasPrefix(path.Base(file), "_"))
}

func (g *generator) Follow(from site.View, link site.Link) site.Target {
	target := g.followFromFile(from, link)
	if link.IsAbsolute() || link.NamesFile() {
		return target
	}
	// If the page's URL is a folder, its links start one level deeper.
	if deeper := g.Serve(path.Join(site.Stem(from.Page), link.Path)).File; deeper != "" && deeper != target.File {
		return target.Unless(g.unknownURLs())
	}
	return target
}

func (g *generator) followFromFile(from site.View, link site.Link) site.Target {
	byFile := g.Files.FollowOnHost(from.File, link.Path)
	if byFile.Exists() && link.Path != "/" || byFile.Unchecked != "" && !link.IsAbsolute() {
		return byFile
	}
	if fromTop := g.Files.First(path.Join(g.content, link.Path)); fromTop != "" {
		return site.Target{File: fromTop}
	}
	beside := path.Join(path.Dir(from.File), link.Path)
	if readme := g.Files.ReadmeFor(beside); readme != "" {
		return site.Target{File: readme}
	}
	address, _ := site.Below(g.content, beside)
	if link.IsAbsolute() {
		address = site.Browse("", strings.TrimLeft(link.Path, "@~/"))
	}
	served := g.Serve(address)
	mayBeElsewhere := g.namesPages || g.flat && g.Files.HasName(link.Path)
	if !served.Exists() && g.isRouted(from.File, link, beside) {
		if strings.HasSuffix(link.Path, "/") {
			return byFile
		}
		return g.Files.Missing(beside + path.Ext(from.File))
	}
	if link.NamesFile() && !served.Exists() && !mayBeElsewhere && !g.mayAlias(link) {
		return byFile
	}
	return served
}

// isRouted reports whether a link's target would be a file among the pages. doc-builder's host also has a
// list of redirects, and may show the English page for one that a language lacks.
func (g *generator) isRouted(from string, link site.Link, file string) bool {
	page, inside := site.Below(g.content, file)
	if !g.routed || !inside || link.IsAbsolute() || link.Image || !site.IsMarkdown(from) || path.Ext(page) != "" {
		return false
	}
	redirects := g.Files.First(path.Join(g.Dir, "_redirects.yml"), path.Join(g.Dir, "../_redirects.yml"), path.Join(g.Dir, ".gitbook.yaml"))
	return !g.Files.Page(redirects).Contains(page+":") && g.Files.First(site.WithExtensions(path.Join(g.Dir, "../en", page))...) == ""
}

// mayAlias reports whether docsify's config names a page among its aliases, which load it from elsewhere.
func (g *generator) mayAlias(link site.Link) bool {
	if g.name != "docsify" {
		return false
	}
	config, _ := g.Files.Read(path.Join(g.Dir, "index.html"))
	_, aliases, _ := strings.Cut(config, "alias:")
	aliases, _, _ = strings.Cut(aliases, "}")
	return strings.Contains(aliases, "/"+site.Stem(path.Base(link.Path)))
}

func (g *generator) Serve(address string) site.Target {
	file := path.Join(g.content, g.routes, site.PageStem(address))
	page := strings.TrimSuffix(file, ".html")
	candidates := append(site.WithExtensions(page, path.Join(page, "index"), path.Join(page, "README")),
		page+".ipynb", page+".qmd", page+".rst", path.Join(page, "index.rst"), file, path.Join(g.content, address), path.Join(g.Dir, "public", address))
	if found := g.Files.First(candidates...); found != "" {
		return site.Target{File: found, AnchorsUnchecked: g.AnchorsUnchecked}
	}
	return site.Target{Unchecked: g.unknownURLs()}
}

func (g *generator) unknownURLs() string {
	return "nbcheck does not know the URLs that " + g.name + " makes"
}
