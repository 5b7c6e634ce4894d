package snapshot

import (
	"fmt"
	"html"
	"strings"

	"nbcheck/internal/object"
)

// A page is HTML that a browser shows, and that reads back exactly without an HTML parser: a
// section an entry, and in it an element an output, which ends at a comment that no output can hold.

const (
	// The policy keeps outputs from running scripts or fetching anything.
	pageHead = `<!DOCTYPE html>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src 'self' file: data:; style-src 'unsafe-inline'; form-action 'none'">
`
	pageStyle = `<style>body{font:15px system-ui;margin:2em}section{border-top:1px solid #ccc;padding:.5em 0;overflow:auto}` +
		`img{max-width:100%}td,th{padding:2px 8px}[data-type=stderr],[data-type=error]{background:#fee}[data-state]:after{content:attr(data-state);color:#777}</style>
`
	bodyMark  = "<!--outputs-->\n"
	beginMark = "<!--begin-->"
	endMark   = "<!--end-->\n"
	partMark  = "<!--part "
	partEnd   = "<!--/part-->"
	spaceMark = "<!---->"
)

// Sizes in bytes from which content leaves the page, to be stored by digest.
const (
	heavyOutput = 32 << 10
	heavyCode   = 4 << 10 // a script or a style sheet
)

// Page is a snapshot as it is stored.
type Page struct {
	HTML    []byte
	Keys    []string   // a section each. They are kept out of the HTML, so editing code leaves that alone.
	Objects object.Set // those that it names
}

// Page writes the snapshot of the document at a path from the project's root.
func (s *Snapshot) Page(document string) Page {
	p := Page{Keys: []string{}, Objects: object.Set{}}
	p.HTML = fmt.Appendf(nil, "%s<base href=\"%sobjects/\">\n<title>%s</title>\n%s%s",
		pageHead, strings.Repeat("../", strings.Count(document, "/")), escapeAttribute(document), pageStyle, bodyMark)
	for _, entry := range withOutput(s.Entries) {
		p.Keys = append(p.Keys, entry.Key)
		switch {
		case entry.State != Ran:
			p.HTML = fmt.Appendf(p.HTML, "<section data-state=\"%s\">\n", escapeAttribute(string(entry.State)))
		case entry.File() != "":
			p.HTML = fmt.Appendf(p.HTML, "<section><h2>%s</h2>\n", escapeAttribute(entry.File()))
		default:
			p.HTML = append(p.HTML, "<section>\n"...)
		}
		for _, output := range entry.Outputs {
			p.Objects.Take(s.Objects, output.Text)
			p.write(output, entry.Key == pageKey)
		}
		p.HTML = append(p.HTML, "</section>\n"...)
	}
	return p
}

func (p *Page) write(output Output, wholePage bool) {
	tag, body, hidden := "pre", "", ""
	if output.Markup {
		tag, body = "div", p.withoutHeavyCode(escapeMarks(output.Text+"\n"))
	} else {
		body = escapeMarks(escapeText(output.Text))
	}
	switch {
	case output.Type == svgType && output.Markup && isStandalone(body):
		body = p.part("", body, ".svg", func(name string) string { return `<img src="` + name + `">` })
	case len(body) > heavyOutput && !wholePage:
		body = p.part(pageHead+"<"+tag+">", body, ".html", func(name string) string {
			return fmt.Sprintf(`<a href="%s">%d bytes of %s</a>`, name, len(output.Text), escapeAttribute(output.Type))
		})
	}
	if output.Alternative {
		hidden = " hidden"
	}
	p.HTML = fmt.Appendf(p.HTML, "<%s data-type=\"%s\"%s>\n", tag, escapeAttribute(output.Type), hidden)
	p.HTML = fmt.Appendf(append(p.HTML, body...), "</%s>%s", tag, endMark)
}

// isStandalone reports whether a browser can show SVG as an image, which loads no other.
func isStandalone(svg string) bool {
	return strings.Contains(svg, ` xmlns="`) && !strings.Contains(svg, "<image")
}

// part stores some of the page as an object, and returns what stands in its place.
func (p *Page) part(head, body, extension string, show func(name string) string) string {
	name := p.Objects.Add([]byte(head+beginMark+body+endMark), extension)
	return partMark + name + "-->" + show(name) + partEnd
}

// withoutHeavyCode takes out the libraries and style sheets that make up most of a built page.
func (p *Page) withoutHeavyCode(markup string) string {
	for _, tag := range []string{"script", "style"} {
		if !strings.Contains(markup, tag) {
			continue
		}
		pieces := strings.SplitAfter(markup, "</"+tag+">")
		for i, piece := range pieces[:len(pieces)-1] {
			if start := strings.Index(piece, "<"+tag); start >= 0 && len(piece)-start > heavyCode {
				pieces[i] = piece[:start] + p.part(pageHead, piece[start:], ".html", func(string) string { return "" })
			}
		}
		markup = strings.Join(pieces, "")
	}
	return markup
}

// reserved is what an output must not bring into a page: our own marks, and what redirects or ends
// it. Each gets a tilde after its bracket, and so does a tilde that is there already.
var reserved = [...]string{"<~", "<!--", "<meta ", "<plaintext"}

// escapeMarks makes them plain text, in a way that can be undone. It also ends no line in white space, which
// editors and commit hooks would strip.
func escapeMarks(markup string) string {
	for _, start := range reserved {
		markup = replaceTag(markup, start, "<~"+start[1:])
	}
	return strings.ReplaceAll(strings.ReplaceAll(markup, " \n", " "+spaceMark+"\n"), "\t\n", "\t"+spaceMark+"\n")
}

func unescapeMarks(markup string) string {
	return replaceTag(replaceTag(markup, spaceMark, ""), "<~", "<")
}

// replaceTag first looks for the tag without its bracket, at every one of which a search would stop.
func replaceTag(markup, tag, with string) string {
	if !strings.Contains(markup, tag[1:]) {
		return markup
	}
	return strings.ReplaceAll(markup, tag, with)
}

func escapeText(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "&", "&amp;"), "<", "&lt;")
}

func escapeAttribute(text string) string {
	return strings.NewReplacer("\n", "&#10;", "\r", "&#13;").Replace(html.EscapeString(text))
}
