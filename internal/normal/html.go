package normal

import (
	"strings"

	"github.com/PuerkitoBio/goquery"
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
	root, runs, err := n.parse(source, whole)
	if err != nil { // nested more deeply than the parser goes
		return n.ids.inMarkup(n.builtIn(source))
	}
	page := goquery.NewDocumentFromNode(root)
	for _, selector := range n.rules.dropped {
		page.FindMatcher(selector).Remove()
	}
	n.tidy(root)
	w := htmlWriter{Normaliser: n, atEdge: true, runs: runs, spans: map[html.Attribute]string{}}
	w.out.Grow(len(source))
	w.children(root, false)
	return strings.TrimSuffix(w.out.String(), "\n")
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
