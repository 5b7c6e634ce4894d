package markdown

import (
	"nbcheck/internal/rst"
)

// FileExtensions are the endings that every generator takes for Markdown, in MkDocs' order.
var FileExtensions = []string{".md", ".markdown", ".mdown", ".mkdn", ".mkd"}

// Flavor is a family of Markdown renderers.
type Flavor int

// The flavors. GitHub's is for every file outside a site.
const (
	GitHub Flavor = iota
	MkDocs
	Hugo
	Docusaurus
	Jupyter
	MyST
	Quarto
)

// Dialect is one site's Markdown. It is shared by the site's pages, and read only.
type Dialect struct {
	Flavor Flavor
	// ReadBlocks, if set, reads a page in place of CommonMark's rules.
	ReadBlocks func(*Page) `json:"-"`
	MDX        bool
	// ExplicitIDs makes {#id} end a heading, in a flavor that would show it.
	ExplicitIDs bool
	// Liquid says that its tags and variables are filled in before any Markdown is read.
	Liquid bool
	// Includes is how a page names the files that its generator puts into it, where those are not expanded here.
	Includes IncludeSyntax
	// Root is the folder against which includes resolve: that of the site's config.
	Root string
	// Extensions holds MkDocs' markdown_extensions by name, without "markdown.extensions.", with
	// their options. A YAML tag such as !!python/name:a.b is a PythonObject.
	Extensions map[string]map[string]any
	// Plugins holds MkDocs' plugins in the same way.
	Plugins map[string]map[string]any
	// Project is the folder that no include may leave. Empty means Root.
	Project string
	// HeadingIDs names the rule for ids: github (or empty), one of package anchor's, or Hugo's github-ascii or blackfriday.
	HeadingIDs string
	// KeepsCase is Docusaurus' anchors.maintainCase.
	KeepsCase bool
	// Sphinx is the project, if Sphinx builds the site.
	Sphinx *rst.Sphinx
}

// PythonObject is a value that mkdocs.yml gives with a !!python tag.
type PythonObject struct {
	Name     string
	Keywords map[string]any
}

// PageFolder stands in an option for MkDocs' bare !relative tag: the folder of the page being read.
const PageFolder = "!relative"
