package normal

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"github.com/tidwall/gjson"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// HTML normalises an output's HTML or SVG: sorted attributes, renumbered ids, no comments, and a
// block element a line.
func (n *Normaliser) HTML(source string) string { return n.markup(n.prepareMarkup(source), false) }

// Page is HTML for a whole document, whose html and body elements have attributes too.
func (n *Normaliser) Page(source string) string {
	return n.markup(n.prepareMarkup(strings.TrimPrefix(source, "\ufeff")), true)
}

func (n *Normaliser) markup(source string, whole bool) string {
	root, err := parseHTML(source, whole)
	if err != nil { // nested more deeply than the parser goes
		return n.ids.inMarkup(n.builtIn(source))
	}
	page := goquery.NewDocumentFromNode(root)
	for _, selector := range n.rules.dropped {
		page.FindMatcher(selector).Remove()
	}
	n.tidy(root)
	w := htmlWriter{Normaliser: n, out: make([]byte, 0, len(source)), atEdge: true}
	w.children(root, false)
	return strings.TrimSuffix(string(w.out), "\n")
}

func parseHTML(source string, whole bool) (*html.Node, error) {
	if whole {
		return html.Parse(strings.NewReader(source))
	}
	nodes, err := html.ParseFragment(strings.NewReader(source), &html.Node{Type: html.ElementNode, Data: "div", DataAtom: atom.Div})
	root := &html.Node{Type: html.DocumentNode}
	for _, node := range nodes {
		root.AppendChild(node)
	}
	return root, err
}

// tidy drops what no reader sees, joins the text around it, and declares the ids that remain.
func (n *Normaliser) tidy(parent *html.Node) {
	var run []string // the texts that are being joined into the last of them
	for node := parent.FirstChild; node != nil; {
		next := node.NextSibling
		if node.Type == html.CommentNode || node.Type == html.DoctypeNode || node.Namespace == "svg" && node.Data == "metadata" {
			parent.RemoveChild(node)
		}
		node = next
	}
	for node := parent.FirstChild; node != nil; {
		next := node.NextSibling
		if node.Type != html.TextNode {
			n.declareIDs(node)
			n.tidy(node)
		} else if next != nil && next.Type == html.TextNode {
			run = append(run, node.Data)
			parent.RemoveChild(node)
		} else if run != nil {
			node.Data, run = strings.Join(append(run, node.Data), ""), nil
		}
		node = next
	}
}

// marimoChildren holds a JSON object whose keys are ids, which begin with their cell's place.
const marimoChildren = "data-element-ids"

func (n *Normaliser) declareIDs(element *html.Node) {
	for _, attribute := range element.Attr {
		switch key := attribute.Key; {
		case key == "random-id" || key == "object-id", key == "id" && isGreatTable(element, attribute.Val):
			n.ids.words[attribute.Val] = !strings.HasPrefix(attribute.Val, "id_")
		case key == marimoChildren:
			for id := range gjson.Parse(attribute.Val).Map() {
				n.ids.words[id] = !strings.HasPrefix(id, "id_")
			}
		case key == "id" || key == "class" || key == "for" || key == "name" && element.DataAtom != atom.Meta,
			strings.HasPrefix(key, "aria-") && key != "aria-label", strings.HasSuffix(key, "-id"), strings.HasSuffix(key, "-uid"):
			n.ids.declare(attribute.Val)
		}
	}
}

// isGreatTable knows the element that great_tables names with ten random letters.
func isGreatTable(element *html.Node, id string) bool {
	if len(id) != 10 {
		return false
	}
	for child := range element.ChildNodes() {
		if child.DataAtom == atom.Style && child.FirstChild != nil && strings.Contains(child.FirstChild.Data, "#"+id+" .gt_table") {
			return true
		}
	}
	return false
}

// htmlWriter writes a tree so that only white space that a browser would show survives.
type htmlWriter struct {
	*Normaliser
	out     []byte
	atEdge  bool // of a block or a table cell, where white space shows nothing
	pending bool // a space is due before the next inline content
}

func (w *htmlWriter) children(parent *html.Node, preformatted bool) {
	for node := range parent.ChildNodes() {
		switch {
		case node.Type == html.ElementNode:
			w.element(node, preformatted)
		case preformatted:
			w.inline(escapeText(w.builtIn(w.dropLines(node.Data))))
		default:
			w.text(w.dropLines(node.Data))
		}
	}
}

func (w *htmlWriter) text(text string) {
	if text == "" {
		return
	} else if isShortNumber(text) { // most of a large table, and no rule matches one
		w.inline(text)
		return
	}
	w.pending = w.pending || isSpace(text[0])
	if words := strings.FieldsFunc(text, func(r rune) bool { return r <= ' ' }); len(words) > 0 {
		w.inline(escapeText(w.builtIn(strings.Join(words, " "))))
		w.pending = isSpace(text[len(text)-1])
	}
}

func isShortNumber(text string) bool {
	for i := range len(text) {
		if !isDigit(text[i]) && text[i] != '.' && text[i] != '-' {
			return false
		}
	}
	return len(text) < 32
}

func (w *htmlWriter) inline(text string) {
	if w.pending && !w.atEdge {
		w.out = append(w.out, ' ')
	}
	w.out, w.atEdge, w.pending = append(w.out, text...), false, false
}

// edge writes a tag next to which white space shows nothing.
func (w *htmlWriter) edge(tag string) {
	w.out, w.atEdge, w.pending = append(w.out, tag...), true, false
}

func (w *htmlWriter) breakLine() {
	if len(w.out) > 0 && w.out[len(w.out)-1] != '\n' {
		w.out = append(w.out, '\n')
	}
}

func (w *htmlWriter) element(node *html.Node, preformatted bool) {
	write, ownLine := w.inline, false
	if layout := layoutOf(node); layout != inline && !preformatted {
		write, ownLine = w.edge, layout == block
	}
	if ownLine {
		w.breakLine()
	}
	switch tag := w.startTag(node); {
	case node.Namespace != "" && node.FirstChild == nil:
		write(tag + "/>")
	case node.Namespace == "" && isVoid(node.DataAtom):
		write(tag + ">")
	default:
		write(tag + ">")
		w.content(node, preformatted || isPreformatted(node))
		write("</" + node.Data + ">")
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
		if node.Namespace != "" {
			code = escapeText(code)
		}
		if code != "" {
			w.out = append(w.out, "\n"+code+"\n"...)
		}
		return
	}
	switch kind := node.DataAtom; {
	case node.Namespace != "":
	case kind == atom.Noscript || kind == atom.Iframe || kind == atom.Xmp || kind == atom.Noembed || kind == atom.Noframes || kind == atom.Plaintext:
		w.out = append(w.out, w.ids.inMarkup(strings.Join(strings.Fields(first.Data), " "))...) // the parser leaves their content as text
		return
	case (kind == atom.Pre || kind == atom.Textarea || kind == atom.Listing) && first.Type == html.TextNode && strings.HasPrefix(first.Data, "\n"):
		w.out = append(w.out, '\n') // a parser drops the first
	}
	w.children(node, preformatted)
}

func (w *htmlWriter) startTag(node *html.Node) string {
	if len(node.Attr) == 0 {
		return "<" + node.Data
	}
	name := func(attribute html.Attribute) string {
		return strings.TrimPrefix(attribute.Namespace+":", ":") + attribute.Key
	}
	slices.SortStableFunc(node.Attr, func(a, b html.Attribute) int { return cmp.Compare(name(a), name(b)) })
	var tag strings.Builder
	tag.WriteString("<" + node.Data)
	for _, attribute := range node.Attr {
		value := strings.ReplaceAll(strings.ReplaceAll(w.attribute(node, attribute), "&", "&amp;"), `"`, "&quot;")
		tag.WriteString(" " + name(attribute) + `="` + value + `"`)
	}
	return tag.String()
}

func (w *htmlWriter) attribute(node *html.Node, attribute html.Attribute) string {
	value := attribute.Val
	if drawing, isSVG := w.embeddedSVG(value); isSVG {
		return drawing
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
