// Package generic stands for the generators whose URLs nbcheck does not model. A link to a file is
// still judged; one that is written as a URL counts as unchecked unless a source of that name exists.
package generic

import (
	"path"
	"strings"

	"nbcheck/internal/config"
	"nbcheck/internal/markdown"
	"nbcheck/internal/site"
)

// profile says how to recognise a generator, and the little that is known of it.
type profile struct {
	name       string
	markers    string // the files or folders, of which one stands in the site's folder
	holding    string // what the marker must contain, where its name is too common
	pages      string // their folder
	setting    string // the marker's key, or table and key, that names another
	routes     string // where URLs start, below the pages' folder
	output     string
	flavor     markdown.Flavor
	ownAnchors bool // the ids of headings may be anything; else they keep a heading's letters and digits
	repeats    bool // the site's subfolders may have the marker too
	components bool // what stands between its tags is Markdown, as in MDX
	flat       bool // it finds a file by its name alone
	namesPages bool // it writes and names the pages that links are meant for, so they need not be files
}

var profiles = [...]profile{
	{name: "Quarto", markers: "_quarto.yml _quarto.yaml", output: "_site", flavor: markdown.Quarto, ownAnchors: true},
	{name: "Jupyter Book", markers: "_toc.yml", output: "_build", flavor: markdown.MyST, ownAnchors: true},
	{name: "MyST", markers: "myst.yml", output: "_build", flavor: markdown.MyST, ownAnchors: true},
	{name: "Sphinx", markers: "conf.py", holding: "extensions", output: "_build", flavor: markdown.MyST, ownAnchors: true},
	{name: "Zola", markers: "config.toml zola.toml", holding: "base_url", pages: "content", output: "public", ownAnchors: true},
	{name: "Zensical", markers: "zensical.toml", pages: "docs", setting: "project.docs_dir", output: "site", ownAnchors: true},
	{name: "pydoc-markdown", markers: "pydoc-markdown.yml pydoc-markdown.yaml", pages: "docs", ownAnchors: true, namesPages: true},
	{name: "VuePress", markers: ".vuepress"},
	{name: "Astro", markers: "astro.config.mjs astro.config.ts astro.config.js astro.config.mts", pages: "src", routes: "content/docs", output: "dist"},
	{name: "Mintlify", markers: "docs.json mint.json", holding: "navigation", ownAnchors: true, components: true},
	{name: "docsify", markers: "_sidebar.md", ownAnchors: true, repeats: true},
	{name: "docsify", markers: "index.html", holding: "$docsify", ownAnchors: true},
	{name: "doc-builder", markers: "_toctree.yml", ownAnchors: true, components: true},
	{name: "DocFX", markers: "docfx.json", output: "_site", ownAnchors: true},
	{name: "Documenter", markers: "make.jl", holding: "Documenter", pages: "src", output: "build", ownAnchors: true},
	{name: "GitBook", markers: ".gitbook .gitbook.yaml", ownAnchors: true},
	{name: "ExDoc", markers: "mix.exs", holding: "guides/", pages: "guides", output: "doc", ownAnchors: true, flat: true},
	{name: "Rspress", markers: "rspress.config.ts rspress.config.js", pages: "docs", output: "doc_build"},
	{name: "Middleman", markers: "config.rb", holding: "set :markdown", pages: "source", output: "build", ownAnchors: true},
	{name: "Hexo", markers: "_config.yml", holding: "source_dir", pages: "source", setting: "source_dir", output: "public"},
}

// generator is the site of one of the profiles.
type generator struct {
	*site.Site
	profile
	content string // the folder of the pages
}

// Load recognises a site in a folder that no modelled generator has taken.
func Load(at site.Folder) []*site.Site {
	if at.Taken {
		return nil
	}
	for _, known := range profiles {
		for name := range strings.FieldsSeq(known.markers) {
			if !at.Has(name) || known.repeats && isAbove(at, name) {
				continue
			}
			marker := path.Join(at.Dir, name)
			if content, _ := at.Files.Read(marker); strings.Contains(content, known.holding) {
				return []*site.Site{known.site(at, marker)}
			}
		}
	}
	return nil
}

// isAbove reports whether a folder around one has a file of some name.
func isAbove(at site.Folder, name string) bool {
	for dir := at.Dir; dir != "." && !site.Escapes(dir); {
		if dir = path.Dir(dir); at.Files.IsFile(path.Join(dir, name)) {
			return true
		}
	}
	return false
}

func (p profile) site(at site.Folder, marker string) *site.Site {
	g := &generator{Site: at.NewSite(marker, p.flavor), profile: p}
	g.Generator, g.Dialect.MDX, g.Tentative = g, p.components, true
	given := ""
	if p.setting != "" {
		values, key := g.ReadConfig(marker).Values, p.setting
		if table, rest, inTable := strings.Cut(key, "."); inTable {
			values, key = values.Section(table), rest
		}
		given = values.Text(key)
	}
	g.content = g.Path(given, p.pages)
	if p.ownAnchors {
		g.AnchorsUnchecked = p.name + " makes anchors by its own rule"
	}
	g.Themes = []string{path.Join(at.Dir, ".vuepress")}
	if p.output != "" {
		g.Output = []string{path.Join(at.Dir, p.output)}
	}
	g.AddLayout(site.PlainLayout(at.Files, g.content))
	return g.Site
}

// Unknown stands for a site of which nbcheck.yaml gives the URL, and no generator is known.
func Unknown(at site.Folder) []*site.Site {
	g := &generator{Site: at.NewSite(config.FileName, markdown.GitHub), profile: profile{name: "an unknown generator"}, content: "."}
	if at.Files.IsFolder("docs") {
		g.content = "docs"
	}
	g.Generator, g.AnchorsUnchecked = g, "the site's generator is not known"
	g.SetURL(at.Config.Site.URL)
	return []*site.Site{g.Site}
}

func (g *generator) MayAddAnchor(file, fragment string, known []string) string {
	return g.Files.Page(file).MayBeReworded(fragment, known)
}
