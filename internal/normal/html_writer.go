package normal

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// x/net/html's renderer keeps all white space, and the order of attributes, which differ between
// releases of the libraries that write HTML. This writer gives equal pages equal text, a block a line.

// htmlWriter writes a tree so that only white space that a browser would show survives.
type htmlWriter struct {
	*Normaliser
	out     strings.Builder
	atEdge  bool // of a block or a table cell, where white space shows nothing
	pending bool // a space is due before the next inline content

	runs  map[*html.Node]string     // the rows that were left out of the tree
	spans map[html.Attribute]string // as written: a highlighter repeats a few, without end
}

const mostSpanStyles = 1000

func (w *htmlWriter) children(parent *html.Node, preformatted bool) {
	for node := range parent.ChildNodes() {
		switch {
		case node.DataAtom == atom.Tr && w.runs[node] != "":
			w.rows(w.runs[node])
		case node.Type == html.ElementNode:
			w.element(node, preformatted)
		case preformatted:
			w.inline(w.shown(w.dropLines(node.Data)))
		default:
			w.text(w.dropLines(node.Data))
		}
	}
}

func (w *htmlWriter) text(text string) {
	if text == "" {
		return
	} else if isShortNumber(text) {
		w.inline(text)
		return
	}
	w.pending = w.pending || isSpace(text[0])
	if words := strings.FieldsFunc(text, func(r rune) bool { return r <= ' ' }); len(words) > 0 {
		w.inline(w.shown(strings.Join(words, " ")))
		w.pending = isSpace(text[len(text)-1])
	}
}

// shown applies the built-in rules to a text, and escapes it.
func (w *htmlWriter) shown(text string) string {
	if isShortNumber(text) || skipSpaces(text) == "" {
		return text
	}
	return escapeText(w.builtIn(text))
}

// isShortNumber is true of most of a large table, and of nothing that a rule matches.
func isShortNumber(text string) bool {
	for i := range len(text) {
		if !isDigit(text[i]) && text[i] != '.' && text[i] != '-' {
			return false
		}
	}
	return len(text) < 32
}

func (w *htmlWriter) inline(text string) { w.write(false, text) }

// write adds inline content, or a tag at an edge.
func (w *htmlWriter) write(isEdge bool, pieces ...string) {
	if w.pending && !w.atEdge && !isEdge {
		w.out.WriteByte(' ')
	}
	for _, piece := range pieces {
		w.out.WriteString(piece)
	}
	w.atEdge, w.pending = isEdge, false
}

func (w *htmlWriter) breakLine() {
	if w.out.Len() > 0 && !strings.HasSuffix(w.out.String(), "\n") {
		w.out.WriteByte('\n')
	}
}

func (w *htmlWriter) element(node *html.Node, preformatted bool) {
	layout := layoutOf(node)
	isEdge, ownLine := layout != inline && !preformatted, layout == block && !preformatted
	if ownLine {
		w.breakLine()
	}
	w.write(isEdge, "<", node.Data, w.attributes(node))
	switch {
	case node.Namespace != "" && node.FirstChild == nil:
		w.write(isEdge, "/>")
	case node.Namespace == "" && isVoid(node.DataAtom):
		w.write(isEdge, ">")
	default:
		w.write(isEdge, ">")
		w.content(node, preformatted || isPreformatted(node))
		w.write(isEdge, "</", node.Data, ">")
	}
	if ownLine {
		w.breakLine()
	}
}

func (w *htmlWriter) content(node *html.Node, preformatted bool) {
	first := node.FirstChild
	if first == nil {
		return
	}
	if first.Type == html.TextNode && first.NextSibling == nil && (node.Data == "script" || node.Data == "style") {
		normalise := w.script
		if node.Data == "style" {
			normalise = w.style
		}
		code := normalise(first.Data)
		clear(w.spans) // a script may have declared ids
		if node.Namespace != "" {
			code = escapeText(code)
		}
		if code != "" {
			w.out.WriteString("\n" + code + "\n")
		}
		return
	}
	switch kind := node.DataAtom; {
	case node.Namespace != "":
	case kind == atom.Noscript || kind == atom.Iframe || kind == atom.Xmp || kind == atom.Noembed || kind == atom.Noframes || kind == atom.Plaintext:
		w.out.WriteString(w.ids.inMarkup(strings.Join(strings.Fields(first.Data), " "))) // the parser leaves their content as text
		return
	case (kind == atom.Pre || kind == atom.Textarea || kind == atom.Listing) && first.Type == html.TextNode && strings.HasPrefix(first.Data, "\n"):
		w.out.WriteByte('\n') // a parser drops the first
	}
	w.children(node, preformatted)
}

func (w *htmlWriter) attributes(node *html.Node) string {
	name := func(attribute html.Attribute) string {
		return strings.TrimPrefix(attribute.Namespace+":", ":") + attribute.Key
	}
	slices.SortStableFunc(node.Attr, func(a, b html.Attribute) int { return cmp.Compare(name(a), name(b)) })
	var tag strings.Builder
	for _, attribute := range node.Attr {
		written, known := w.spans[attribute]
		if !known || node.DataAtom != atom.Span {
			value := strings.ReplaceAll(strings.ReplaceAll(w.attribute(node, attribute), "&", "&amp;"), `"`, "&quot;")
			written = " " + name(attribute) + `="` + value + `"`
			if node.DataAtom == atom.Span && len(w.spans) < mostSpanStyles {
				w.spans[attribute] = written
			}
		}
		tag.WriteString(written)
	}
	return tag.String()
}

func (w *htmlWriter) attribute(node *html.Node, attribute html.Attribute) string {
	value := attribute.Val
	if document, isDocument := w.embeddedDocument(value); isDocument {
		return document
	}
	switch key := attribute.Key; {
	case key == "srcdoc":
		return w.markup(value, true)
	case key == "style":
		return w.style(value)
	case key == "class" || node.Namespace == "svg":
		value = strings.Join(strings.Fields(value), " ")
	case node.Data == "marimo-progress" && (key == "data-rate" || key == "data-eta") && !w.rules.keeps(keepTimings):
		return "[time]"
	case key != marimoChildren && value != "" && startsJSON(value) && json.Valid([]byte(value)):
		value = w.withoutMarkupIDs(w.ids.canonicalJSON(value, false))
	}
	return w.rules.mask(w.ids.inMarkup(value))
}

func escapeText(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(strings.ReplaceAll(text, "&", "&amp;"), "<", "&lt;"), ">", "&gt;")
}
