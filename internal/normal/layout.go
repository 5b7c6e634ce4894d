package normal

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// layout is how a browser places an element, and so which white space around it shows.
type layout int

const (
	inline layout = iota
	tableCell
	block
)

func layoutOf(node *html.Node) layout {
	if node.Namespace == "svg" && node.Data != "tspan" && node.Data != "textPath" && node.Data != "a" {
		return block
	}
	switch node.DataAtom {
	case atom.Td, atom.Th:
		return tableCell
	case atom.Address, atom.Article, atom.Aside, atom.Base, atom.Blockquote, atom.Body, atom.Br, atom.Caption, atom.Center,
		atom.Col, atom.Colgroup, atom.Dd, atom.Details, atom.Dialog, atom.Div, atom.Dl, atom.Dt, atom.Fieldset,
		atom.Figcaption, atom.Figure, atom.Footer, atom.Form, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6,
		atom.Head, atom.Header, atom.Hr, atom.Html, atom.Legend, atom.Li, atom.Link, atom.Main, atom.Meta, atom.Nav,
		atom.Noscript, atom.Ol, atom.Optgroup, atom.Option, atom.P, atom.Pre, atom.Script, atom.Section, atom.Style,
		atom.Summary, atom.Table, atom.Tbody, atom.Template, atom.Tfoot, atom.Thead, atom.Title, atom.Tr, atom.Ul:
		return block
	}
	return inline
}

func isVoid(kind atom.Atom) bool {
	switch kind {
	case atom.Area, atom.Base, atom.Br, atom.Col, atom.Embed, atom.Hr, atom.Img, atom.Input, atom.Keygen, atom.Link,
		atom.Meta, atom.Param, atom.Source, atom.Track, atom.Wbr:
		return true
	}
	return false
}

func isPreformatted(node *html.Node) bool {
	for _, attribute := range node.Attr {
		if attribute.Key == "style" && strings.Contains(strings.ReplaceAll(attribute.Val, " ", ""), "white-space:pre") {
			return true
		}
	}
	return node.DataAtom == atom.Pre || node.DataAtom == atom.Textarea || node.DataAtom == atom.Listing
}
