package outline

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/markdown"
	"nbcheck/internal/notebook"
	"nbcheck/internal/site/anchor"
)

// NotAPage is why the anchors of any other file are unchecked.
const NotAPage = "the target is neither Markdown nor a notebook"

// Anchors is the ids that a document has when it is shown. It keeps none of the document in memory.
type Anchors struct {
	anchor.Set
	Partials []string // the absolute paths of the pages that it imports, whose ids are its own too
	Garbled  bool     // it has a fence that its renderer does not take, and which swallows the headings below
}

// AnchorsOf returns a document's anchors.
func AnchorsOf(doc *notebook.Document) *Anchors {
	a := &Anchors{Set: anchor.Of(pagesOf(doc, markdown.MayAnchor)...)}
	switch {
	case doc.IsUnreadable(), slices.ContainsFunc(doc.Problems.Unchecked, func(u diag.Unchecked) bool { return u.What == "file" }):
		a.Unchecked = "the page cannot be read"
	case doc.Format.Visibility == notebook.Graph:
		a.Unchecked = "marimo makes anchors as its cells run"
	case !doc.Format.Prose:
		a.Unchecked = NotAPage
	case doc.Page == nil && doc.RST != nil:
		a.Set = anchor.OfRST(doc.RST, doc.Sphinx != nil)
	case doc.Page == nil:
	case doc.Page.Dialect.MDX:
		a.addImports(doc)
	default:
		a.Garbled = slices.ContainsFunc(doc.Page.Fences, func(f markdown.Fence) bool { return f.Garbled })
	}
	return a
}

// pagesOf returns a document's page, or else those of its Markdown cells that pass a test.
func pagesOf(doc *notebook.Document, wanted func(cell string) bool) []*markdown.Page {
	if doc.Page != nil {
		return []*markdown.Page{doc.Page}
	}
	var pages []*markdown.Page
	for _, cell := range doc.Prose {
		if wanted(cell.Value) {
			pages = append(pages, markdown.ParseCell(cell))
		}
	}
	return pages
}

var componentExtensions = []string{"", ".js", ".jsx", ".ts", ".tsx", ".astro", ".vue", ".svelte", ".md", ".mdx"}

// addImports notes the partials of a page, and whether a component of the project's may add to it.
// Those of a package, such as tabs, give no ids.
func (a *Anchors) addImports(doc *notebook.Document) {
	for _, module := range doc.Page.Imports {
		name, fromSite := strings.CutPrefix(strings.ReplaceAll(module, `\_`, "_"), "@site/") // formatters escape it
		isRelative := strings.HasPrefix(name, ".")
		isAliased := strings.HasPrefix(name, "~") || strings.HasPrefix(name, "/") || strings.HasPrefix(name, "@/") || strings.HasPrefix(name, "@components/")
		switch extension := path.Ext(name); {
		case (extension == ".md" || extension == ".mdx") && fromSite:
			a.Partials = append(a.Partials, filepath.Join(doc.Page.Dialect.Root, name))
		case (extension == ".md" || extension == ".mdx") && isRelative:
			a.Partials = append(a.Partials, filepath.Join(filepath.Dir(doc.Path), name))
		case (fromSite || isRelative || isAliased) && slices.Contains(componentExtensions, extension):
			a.Unchecked = "a component may add to the page"
		}
	}
}
