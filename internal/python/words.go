package python

import "strings"

// LastWord returns `b` of the expression `a.b` or `b`, and "" of any other.
func (m *Module) LastWord(n *Node) string {
	switch n.Kind {
	case Name:
		return m.Text(n)
	case Attribute:
		return m.Text(n.Last())
	}
	return ""
}

// Dotted returns an import's Path without the white space that Python allows in it.
func (m *Module) Dotted(path *Node) string {
	text := m.Text(path)
	if strings.ContainsAny(text, " \t\\") {
		return strings.Join(strings.Fields(strings.ReplaceAll(text, `\`, "")), "")
	}
	return text
}

// IsCallee reports whether the node is what a Call calls.
func (n *Node) IsCallee() bool { return n.Parent.Kind == Call && n.Parent.First == n }

// IsDunder reports whether a name is one of Python's own, such as __name__.
func IsDunder(name string) bool {
	return strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__")
}
