// Package outline gives the links, anchors and headings of a document in any format, so that the
// checks of links and translations know no format's syntax. Each is worked out only when it is asked
// for: most of a notebook's Markdown cells never need a parse.
package outline

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"nbcheck/internal/diag"
	"nbcheck/internal/lazy"
	"nbcheck/internal/markdown"
	"nbcheck/internal/notebook"
	"nbcheck/internal/source"
)

// Link is a link or an image.
type Link struct {
	markdown.Link
	Text *source.Text // that holds Span

	Included string // the absolute path of the file that holds it, if the document only includes that
	// Built says that the page's own syntax needs a generator, so that tea.html may name tea.md.
	Built bool
	// Labels says that a target may be a label on any page, and that an include may rebase a path.
	Labels bool
	// BySphinx says that the site knows those labels.
	BySphinx bool
	// Undefined says that it is a reference with no definition, and that its target is the label.
	Undefined bool
	// Unchecked says why a link that is not external cannot be judged.
	Unchecked string
}

// EachLink visits a document's links.
func EachLink(doc *notebook.Document, visit func(Link)) {
	if doc.Page != nil {
		visitPage(doc.Page, doc.Path, visit)
	}
	if doc.RST != nil {
		visitRST(doc, visit)
	}
	// Jupyter shows a reference that another cell defines as text, but most generators join the cells first.
	defines := sync.OnceValue(func() bool {
		return slices.ContainsFunc(doc.Prose, func(cell *source.Text) bool { return strings.Contains(cell.Value, "]:") })
	})
	for _, cell := range doc.Prose {
		visitCell(cell, func(link Link) {
			if link.Undefined && defines() {
				link.Unchecked = "another cell may define the reference"
			}
			visit(link)
		})
	}
}

// visitPage takes the path of a page that may include others.
func visitPage(page *markdown.Page, path string, visit func(Link)) {
	flavor := page.Dialect.Flavor
	for _, written := range page.Undefined {
		visit(Link{Link: written, Text: page.Text, Undefined: true})
	}
	for _, written := range page.Links {
		link := Link{Link: written, Text: page.Text, Built: flavor == markdown.MyST || flavor == markdown.Quarto, Labels: flavor == markdown.MyST}
		if page.Dialect.Sphinx != nil {
			link.Built, link.BySphinx = false, true
			// MyST's own schemes only say that the target is a page or a label, or else a file.
			if scheme, rest, found := strings.Cut(link.Target, ":"); found && (scheme == "project" || scheme == "path") {
				link.Target = rest
			}
		}
		if path != "" {
			if file, _ := page.Text.Origin(link.Span.Start); file.Path() != path {
				link.Included = file.Path()
			}
		}
		visit(link)
	}
}

func visitCell(cell *source.Text, visit func(Link)) {
	targets, onlyThose := markdown.WebLinks(cell.Value)
	if !onlyThose {
		visitPage(markdown.ParseCell(cell), "", visit)
		return
	}
	var span diag.Span
	for _, target := range targets {
		span.Start = span.End + strings.Index(cell.Value[span.End:], target)
		span.End = span.Start + len(target)
		visit(Link{Link: markdown.Link{Span: span, Written: target, Target: target}, Text: cell})
	}
}

// templateIncludes match {% include "a.md" %}, {% include-markdown "a.md" %}, {! a.md !} and a hook's <!-- include: a.md -->.
// Each starts with plain text, which is quick to find.
var templateIncludes = []func() *regexp.Regexp{
	lazy.Regexp(`\{%-?\s*include(?:-markdown)?\s+["']([^"'\n]+)["']`), lazy.Regexp(`\{!>?\s*(\S+\.md)\s*!\}`), lazy.Regexp(`<!--\s*include:?\s+(\S+\.md)\b`),
}

// Unexpanded lists the files that a plugin may put into a page, whose links EachLink does not visit.
// Plugins differ in where a path starts: at the page, or at the site's config.
func Unexpanded(doc *notebook.Document) []string {
	if doc.Page == nil || doc.Page.AnchorsUnchecked == "" && !slices.ContainsFunc(doc.Page.Comments, isInclude) {
		return nil
	}
	var paths []string
	for _, pattern := range templateIncludes {
		for _, match := range pattern().FindAllStringSubmatch(doc.Page.Text.Value, -1) {
			paths = append(paths, filepath.Join(filepath.Dir(doc.Path), match[1]), filepath.Join(doc.Page.Dialect.Root, match[1]), filepath.Join(doc.Page.Dialect.Project, match[1]))
		}
	}
	return paths
}

func isInclude(comment markdown.Comment) bool {
	return strings.HasPrefix(strings.TrimSpace(comment.Text.Value), "include")
}

// Written returns the texts that a document's author wrote, which a notebook's outputs are not.
func Written(doc *notebook.Document) []*source.Text {
	if !doc.Format.JSON && doc.File != nil {
		return []*source.Text{doc.File}
	}
	texts := slices.Clone(doc.Prose)
	for _, block := range doc.Blocks {
		texts = append(texts, block.Code)
	}
	return texts
}
