package outline

import (
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/markdown"
	"nbcheck/internal/notebook"
	"nbcheck/internal/rst"
)

// visitRST visits the hyperlinks and images of reStructuredText, and of MyST's directives. A hyperlink
// goes into the built page as it is, like one in raw HTML.
func visitRST(doc *notebook.Document, visit func(Link)) {
	for _, written := range doc.RST.Links {
		link := Link{Text: written.At.In, Link: markdown.Link{
			Span: diag.Span{Start: written.At.Start, End: written.At.End}, Written: written.Target, Target: written.Target,
			Image: written.Image, HTML: !written.Image && doc.Sphinx != nil,
		}}
		if !written.Image && strings.Contains(link.Target, "@") && !strings.ContainsAny(link.Target, "/:") {
			link.Target = "mailto:" + link.Target
		}
		if written.Image && doc.Sphinx != nil && !strings.Contains(link.Target, "://") { // a path, not a URL
			link.Target = strings.NewReplacer("%", "%25", "#", "%23", "?", "%3F").Replace(link.Target)
		}
		if doc.Format.Script { // A gallery builds it in another folder, beside the pictures that it draws.
			link.Unchecked = "the page is built in another folder"
		}
		// Sphinx looks for an included file's images from the page. Its hyperlinks are judged in that file.
		if file := written.At.Path(); file != doc.Path {
			link.Included, link.Labels = file, !written.Image || doc.Sphinx == nil
		}
		visit(link)
	}
}

func structureOfRST(doc *notebook.Document) Structure {
	var s Structure
	code := map[string]bool{}
	for _, n := range doc.RST.Nodes {
		switch {
		case n.Kind == rst.Section:
			s.Headings = append(s.Headings, Heading{n.Level, strings.Clone(n.Name), n.At.Locate()})
		case n.Kind != rst.Comment && n.Content != nil && !n.InUnknown():
			s.Blocks++
			for _, entry := range n.Entries() {
				code[entry.Value()] = true
			}
		}
	}
	for line := range strings.Lines(doc.File.Value) {
		if !code[strings.TrimSpace(line)] {
			s.Prose = append(s.Prose, line)
		}
	}
	return s
}

func isRST(doc *notebook.Document) bool {
	return doc.RST != nil && doc.Page == nil && doc.Format.Fenced
}
