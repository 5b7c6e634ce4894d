package normal

import (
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
	root, runs, err := n.parse(source, whole)
	if err != nil { // nested more deeply than the parser goes
		return n.ids.inMarkup(n.builtIn(source))
	}
	page := goquery.NewDocumentFromNode(root)
	for _, selector := range n.rules.dropped {
		page.FindMatcher(selector).Remove()
	}
	n.tidy(root)
	w := htmlWriter{Normaliser: n, atEdge: true, runs: runs}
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
		case key == "class":
			n.ids.declareClasses(attribute.Val)
		case key == "id" || key == "for" || key == "name" && element.DataAtom != atom.Meta, namesElement(key):
			n.ids.declare(attribute.Val)
		}
	}
}

// namesElement tells an attribute that identifies a part of the page from data, such as `data-order-id`.
func namesElement(key string) bool {
	switch strings.TrimPrefix(key, "aria-") {
	case "controls", "describedby", "details", "labelledby", "owns":
		return true
	}
	owner, isID := strings.CutSuffix(key, "-id")
	switch owner[strings.LastIndexByte(owner, '-')+1:] {
	case "data", "cell", "chart", "element", "figure", "model", "output", "plot", "root", "tab", "table", "target", "view", "widget":
		return isID
	}
	return strings.HasSuffix(key, "-uid")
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
