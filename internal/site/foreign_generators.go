package site

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"nbcheck/internal/config"
	"nbcheck/internal/markdown"
)

// foreignGenerator says how to recognise a generator whose URLs nbcheck does not model.
type foreignGenerator struct {
	name    string
	markers string // the files or folders, of which one stands in the site's folder
	holding string // what the marker must contain, where its name is too common
	pages   string // their folder
	setting string // the marker's TOML key that names another
	routes  string // where URLs start, below the pages' folder
	output  string
	flavor  markdown.Flavor
	anchors anchorRule
	ids     bool // {#id} ends a heading, though not in its flavor
}

// anchorRule is how much is known of the ids that a generator gives to headings.
type anchorRule uint8

const (
	flavorAnchors anchorRule = iota // they are those of its flavor
	wordAnchors                     // they keep a heading's letters and digits
	ownAnchors                      // they may be anything
)

var foreignGenerators = [...]foreignGenerator{
	{name: "Quarto", markers: "_quarto.yml _quarto.yaml", output: "_site", flavor: markdown.Quarto, anchors: ownAnchors},
	{name: "Jupyter Book", markers: "_toc.yml", output: "_build", flavor: markdown.MyST, anchors: ownAnchors},
	{name: "MyST", markers: "myst.yml", output: "_build", flavor: markdown.MyST, anchors: ownAnchors},
	{name: "Sphinx", markers: "conf.py", holding: "extensions", output: "_build", flavor: markdown.MyST, anchors: ownAnchors},
	{name: "mdBook", markers: "book.toml", pages: "src", setting: "src", output: "book", anchors: wordAnchors, ids: true},
	{name: "Zola", markers: "config.toml zola.toml", holding: "base_url", pages: "content", output: "public", anchors: ownAnchors},
	{name: "Zensical", markers: "zensical.toml", pages: "docs", setting: "docs_dir", output: "site", anchors: ownAnchors},
	{name: "VitePress", markers: ".vitepress", anchors: wordAnchors, ids: true},
	{name: "VuePress", markers: ".vuepress", anchors: wordAnchors},
	{name: "Astro", markers: "astro.config.mjs astro.config.ts astro.config.js astro.config.mts", pages: "src", routes: "content/docs", output: "dist", anchors: wordAnchors},
	{name: "Mintlify", markers: "docs.json mint.json", holding: "navigation", anchors: ownAnchors},
	{name: "docsify", markers: "_sidebar.md", anchors: ownAnchors},
	{name: "docsify", markers: "index.html", holding: "$docsify", anchors: ownAnchors},
	{name: "DocFX", markers: "docfx.json", output: "_site", anchors: ownAnchors},
	{name: "Documenter", markers: "make.jl", holding: "Documenter", pages: "src", output: "build", anchors: ownAnchors},
	{name: "GitBook", markers: ".gitbook .gitbook.yaml", anchors: ownAnchors},
	{name: "Rspress", markers: "rspress.config.ts rspress.config.js", pages: "docs", output: "doc_build", anchors: wordAnchors},
	{name: "Jekyll", markers: "_config.yml _config.yaml", output: "_site", ids: true},
}

func (s *Sites) loadForeign(dir string) []*Site {
	entries := s.files.list(dir)
	for _, known := range foreignGenerators {
		for name := range strings.FieldsSeq(known.markers) {
			if entries[name] == absent {
				continue
			}
			marker := path.Join(dir, name)
			if content, _ := s.files.read(marker); strings.Contains(content, known.holding) {
				return []*Site{s.foreignSite(known.configuredBy(content), marker)}
			}
		}
	}
	return nil
}

// configuredBy returns the generator with the folder of pages that its config names, if it does.
func (g foreignGenerator) configuredBy(config string) foreignGenerator {
	if g.setting != "" {
		if match := regexp.MustCompile(`(?m)^\s*` + g.setting + `\s*=\s*["']([^"'\n]+)`).FindStringSubmatch(config); match != nil {
			g.pages = match[1]
		}
	}
	return g
}

func (s *Sites) foreignSite(known foreignGenerator, marker string) *Site {
	dir := path.Dir(marker)
	site := s.newSite(dir, marker, known.flavor)
	site.Dialect.ExplicitIDs = known.ids
	generator := &foreign{Site: site, foreignGenerator: known, content: path.Join(dir, known.pages)}
	if known.anchors == ownAnchors {
		site.loose = known.name + " makes anchors by its own rule"
	}
	if known.output != "" {
		site.output = []string{path.Join(dir, known.output)}
	}
	site.generator, site.layouts = generator, []*Layout{plainLayout(s.files, generator.content)}
	return site
}

// bareSite stands for a site of which nbcheck.yaml gives the URL, and no generator is known.
func (s *Sites) bareSite() *Site {
	site := s.newSite(".", config.FileName, markdown.GitHub)
	content := "."
	if s.files.isFolder("docs") {
		content = "docs"
	}
	site.generator = &foreign{Site: site, foreignGenerator: foreignGenerator{name: "an unknown generator"}, content: content}
	site.loose = "the site's generator is not known"
	site.setURL(s.cfg.Site.URL)
	return site
}

// generatorKeys are those of front matter that only a site generator has a use for.
var generatorKeys = []string{"title", "layout", "permalink", "slug", "sidebar_label", "sidebar_position"}

// isForGenerator reports whether a page outside any site shows that it is written for one.
func (t *tree) isForGenerator(file string) bool {
	if path.Ext(file) == ".mdx" || !isMarkdown(file) {
		return isMarkdown(file)
	}
	matter := t.frontMatter(file, nil)
	return slices.ContainsFunc(generatorKeys, func(key string) bool { return matter[key] != nil })
}
