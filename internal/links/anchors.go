package links

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"nbcheck/internal/markdown"
	"nbcheck/internal/notebook"
	"nbcheck/internal/project"
	"nbcheck/internal/site/anchor"
)

// anchors is the ids that a document has when it is shown.
type anchors struct {
	anchor.Set
	partials []string // the Markdown files that it imports, whose ids are its own too
}

func (c *Checker) anchorsOf(doc *notebook.Document) *anchors {
	var pages []*markdown.Page
	if doc.Page != nil {
		pages = append(pages, doc.Page)
	} else {
		for _, cell := range doc.Prose {
			if markdown.MayAnchor(cell.Value) {
				pages = append(pages, markdown.ParseCell(cell))
			}
		}
	}
	a := &anchors{Set: anchor.Of(pages...)}
	switch {
	case doc.IsUnreadable():
		a.Incomplete = "the page cannot be read"
	case doc.Format == notebook.Marimo || doc.Format == notebook.MarimoMarkdown:
		a.Incomplete = "marimo makes anchors as its cells run"
	case doc.Format == notebook.PlainText || doc.Format == notebook.HTML:
		a.Incomplete = notAPage
	case doc.Page == nil:
	case doc.Page.Dialect.MDX:
		c.addImports(a, doc)
	case slices.ContainsFunc(doc.Page.Fences, func(f markdown.Fence) bool { return f.Garbled }) && len(c.unknownExtensions(doc.Page.Dialect)) > 0:
		// Unless the extension takes that fence, it swallows the headings below it.
		a.Incomplete = "the page has a fence that only an unknown extension could read"
	}
	return a
}

// addImports notes the partials of a page, and whether a component of the project's may add to it.
// Those of a package, such as tabs, give no ids.
func (c *Checker) addImports(a *anchors, doc *notebook.Document) {
	for _, module := range doc.Page.Imports {
		name, fromSite := strings.CutPrefix(module, "@site/")
		isRelative := strings.HasPrefix(name, ".")
		isAliased := strings.HasPrefix(name, "~") || strings.HasPrefix(name, "/") || strings.HasPrefix(name, "@/") || strings.HasPrefix(name, "@components/")
		switch extension := path.Ext(name); {
		case (extension == ".md" || extension == ".mdx") && (fromSite || isRelative):
			start := path.Dir(c.project.Rel(doc.Path))
			if fromSite {
				start = c.project.Rel(doc.Page.Dialect.Root)
			}
			a.partials = append(a.partials, path.Join(start, name))
		case (fromSite || isRelative || isAliased) && slices.Contains(componentExtensions, extension):
			a.Incomplete = "a component may add to the page"
		}
	}
}

var componentExtensions = []string{"", ".js", ".jsx", ".ts", ".tsx", ".astro", ".vue", ".svelte", ".md", ".mdx"}

// anchorsIn returns a file's anchors, reading it if it was not among the documents.
func (c *Checker) anchorsIn(file string) *anchors {
	if c.anchors[file] == nil {
		c.anchors[file] = c.anchorsOf(c.project.Load(project.File{Path: c.project.Abs(file)}))
	}
	return c.anchors[file]
}

// lookUp searches a page and all that it imports. It says why, if they may have more ids than it saw.
func (c *Checker) lookUp(file, fragment string) (found bool, incomplete string) {
	files := []string{file}
	for i := 0; i < len(files); i++ {
		a := c.anchorsIn(files[i])
		if a.Has(fragment) {
			return true, ""
		}
		incomplete = cmp.Or(incomplete, a.MayHave(fragment))
		for _, partial := range a.partials {
			if !slices.Contains(files, partial) {
				files = append(files, partial)
			}
		}
	}
	return false, incomplete
}
