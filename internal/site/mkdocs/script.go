package mkdocs

import (
	"path"
	"slices"
	"strings"

	"nbcheck/internal/python"
	"nbcheck/internal/pyvalue"
)

// script is a hook or a gen-files script. It is parsed, and never run.
type script struct {
	name string // as the config gives it
	*python.Module
	nodes []*python.Node // all of them, in order; none if it cannot be read
}

func (m *generator) readScript(name string) script {
	s := script{name: name}
	code, err := m.Files.Read(path.Join(m.Dir, name))
	if module, fault := python.Parse(code, 0); err == nil && fault == nil {
		s.Module, s.nodes = module, below(module.Body, nil)
	}
	return s
}

// below appends a node and all that it holds.
func below(n *python.Node, nodes []*python.Node) []*python.Node {
	nodes = append(nodes, n)
	for child := range n.Children() {
		nodes = below(child, nodes)
	}
	return nodes
}

// lastName returns `sub` for `sub`, `re.sub` and `table["sub"]`, and "" for anything else.
func (s script) lastName(n *python.Node) string {
	switch n.Kind {
	case python.Name, python.Identifier:
		return s.Text(n)
	case python.Attribute:
		return s.Text(n.Last())
	case python.Subscript:
		return s.literal(n.Last())
	}
	return ""
}

// mentions reports whether the script has one of the names, as a variable, an attribute or a module.
func (s script) mentions(names ...string) bool {
	return slices.ContainsFunc(s.nodes, func(n *python.Node) bool {
		return (n.Kind == python.Name || n.Kind == python.Identifier) && slices.Contains(names, s.Text(n))
	})
}

// literal returns the value of a string, or "".
func (s script) literal(n *python.Node) string {
	if n.Kind != python.String {
		return ""
	}
	text, _ := pyvalue.Literal(s.Module, n).Str("")
	return text
}

// template returns a string's value, or an f-string's text with its fields in braces.
func (s script) template(n *python.Node) string {
	if n.Kind == python.Interpolation {
		return strings.Trim(strings.TrimLeft(s.Text(n), "rfRF"), `"'`)
	}
	return s.literal(n)
}

// calledWith returns the name of the function of which a node is the first argument, or "".
func (s script) calledWith(n *python.Node) string {
	if call := n.Parent; call != nil && call.Kind == python.Call && call.First.Next == n {
		return s.lastName(call.First)
	}
	return ""
}

// addsExtension reports whether a hook turns on a Markdown extension that the config does not list.
func (s script) addsExtension() bool {
	return slices.ContainsFunc(s.nodes, func(n *python.Node) bool {
		grows := n.Kind == python.AugAssign || n.Kind == python.Attribute && slices.Contains([]string{"append", "extend", "insert"}, s.lastName(n))
		return grows && s.lastName(n.First) == "markdown_extensions"
	})
}

// changesPages reports whether a hook returns something other than the page that it was given.
func (s script) changesPages() bool {
	return slices.ContainsFunc(s.nodes, func(function *python.Node) bool {
		if function.Kind != python.FunctionDef || !slices.Contains([]string{"on_page_markdown", "on_page_content", "on_post_page"}, s.Text(function.Child(python.Name))) {
			return false
		}
		parameter := function.Child(python.Parameters).First
		return parameter != nil && slices.ContainsFunc(below(function.Last(), nil), func(n *python.Node) bool {
			page := s.Text(parameter.First)
			if n.Kind == python.Return && n.First != nil {
				return s.Text(n.First) != page && s.Text(n.First) != "None"
			}
			return n.Kind == python.Name && n.Is(python.Stored) && s.Text(n) == page
		})
	})
}
