package generic

import (
	"strings"

	"nbcheck/internal/markdown"
	"nbcheck/internal/site/anchor"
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
	ownAnchors bool              // the ids of headings may be anything; else they keep a heading's letters and digits
	rule       string            // for those ids, if it is nearer than GitHub's
	keepsCase  bool              // they may have capitals, or its pages are read on GitHub too
	ascii      bool              // they drop other scripts, or spell them in ASCII
	ownIDs     []string          // parts of the ids that no heading explains; # stands for the start
	includes   []string          // markup that adds to a page
	spells     *strings.Replacer // drops the words that it puts into ids for signs
	routed     bool              // each page's URL is its file's path, so a relative one that names no file is broken
	repeats    bool              // the site's subfolders may have the marker too
	components bool              // what stands between its tags is Markdown, as in MDX
	flat       bool              // it finds a file by its name alone
	namesPages bool              // it writes and names the pages that links are meant for, so they need not be files
}

var profiles = [...]profile{
	{name: "Quarto", markers: "_quarto.yml _quarto.yaml", output: "_site", flavor: markdown.Quarto, ownAnchors: true},
	{name: "Jupyter Book", markers: "_toc.yml", output: "_build", flavor: markdown.MyST, ownAnchors: true},
	{name: "MyST", markers: "myst.yml", output: "_build", flavor: markdown.MyST, ownAnchors: true},
	{name: "Sphinx", markers: "conf.py", holding: "extensions", output: "_build", flavor: markdown.MyST, ownAnchors: true},
	{name: "Zola", markers: "config.toml zola.toml", holding: "base_url", pages: "content", output: "public", ascii: true, includes: []string{"{{", "{%"}},
	{
		name: "Zensical", markers: "zensical.toml", pages: "docs", setting: "project.docs_dir", output: "site",
		ascii: true, keepsCase: true, ownIDs: []string{"#_", "."}, includes: []string{"--8<--", "\n::: ", `=== "`, "{{"},
	},
	{name: "pydoc-markdown", markers: "pydoc-markdown.yml pydoc-markdown.yaml", pages: "docs", ownAnchors: true, namesPages: true},
	{name: "VuePress", markers: ".vuepress", rule: anchor.VueRule, includes: []string{":: tab "}},
	{name: "Astro", markers: "astro.config.mjs astro.config.ts astro.config.js astro.config.mts", pages: "src", routes: "content/docs", output: "dist"},
	{
		name: "Mintlify", markers: "docs.json mint.json", holding: "navigation", components: true,
		includes: []string{"\nopenapi:", "\nasyncapi:", "\nopenapi-schema:", "<Snippet"},
	},
	{name: "docsify", markers: "_sidebar.md", repeats: true, keepsCase: true, includes: []string{":include"}, spells: docsifySigns},
	{name: "docsify", markers: "index.html", holding: "$docsify", keepsCase: true, includes: []string{":include"}, spells: docsifySigns},
	{
		name: "doc-builder", markers: "_toctree.yml", components: true, rule: anchor.DocBuilderRule,
		ownIDs: []string{"."}, includes: []string{"<include>"}, routed: true,
	},
	{
		name: "DocFX", markers: "docfx.json", output: "_site",
		ownIDs: []string{"#tab/"}, includes: []string{"[!INCLUDE", "[!include"},
	},
	{name: "Documenter", markers: "make.jl", holding: "Documenter", pages: "src", output: "build", ownAnchors: true},
	{
		name: "GitBook", markers: ".gitbook .gitbook.yaml", ascii: true,
		includes: []string{"{% openapi", "{% swagger", "{% tab ", "<summary>"}, spells: gitBookSigns, routed: true,
	},
	{name: "ExDoc", markers: "mix.exs", holding: "guides/", pages: "guides", output: "doc", flat: true},
	{
		name: "Writerside", markers: "writerside.cfg project.ihp", pages: "topics", flat: true, keepsCase: true,
		includes: []string{"<include ", `id="`},
	},
	{name: "Rspress", markers: "rspress.config.ts rspress.config.js", pages: "docs", output: "doc_build"},
	{name: "Middleman", markers: "config.rb", holding: "set :markdown", pages: "source", output: "build", ownAnchors: true},
	{name: "Hexo", markers: "_config.yml", holding: "source_dir", pages: "source", setting: "source_dir", output: "public", keepsCase: true},
}

// gitBookSigns are for $, &, |, %, < and >, and for a digit at the start.
var gitBookSigns = strings.NewReplacer("usd", "", "-and-", "-", "-or-", "-", "percent", "", "less-than", "", "greater-than", "", "#id-", "")

// docsifySigns are the names of HTML's entities.
var docsifySigns = strings.NewReplacer("-amp-", "-", "quot", "", "39", "", "-lt-", "-", "-gt-", "-")
