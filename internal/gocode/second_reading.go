package gocode

import (
	"go/scanner"
	"go/token"
	"slices"
	"strings"

	"nbcheck/internal/gocode/stdlib"
	"nbcheck/internal/notebook"
)

// Some blocks can be read in two ways, and only a compiler's error shows that the first was wrong.

// Unshadow takes an error such as "url.Parse undefined". If url is a variable of another block, and
// a standard package of that name has Parse, the block is given the package in its place. It
// reports whether that is so, in which case the block is to be planned again.
func (p *Page) Unshadow(block *notebook.Block, message string) bool {
	s := p.snippets[block]
	selection, complaint, _ := strings.Cut(message, " ")
	name, member, _ := strings.Cut(selection, ".")
	path, standard := stdlib.Find(name, []string{member})
	if !standard || !hasMember(path, member) || s.Whole() || !strings.HasPrefix(complaint, "undefined") && complaint != "is not a type" {
		return false
	}
	for _, r := range s.refs {
		if r.Name == name && r.Member == member && r.To != nil && r.To.Item.Snippet != s && r.To.Item.HoldsState() {
			r.To, s.Unshadowed = p.supply(name, path), append(s.Unshadowed, selection)
		}
	}
	return slices.Contains(s.Unshadowed, selection)
}

// Excuse says why an error is no mistake, if it is none: code that a `// ...` comment stands for
// may be what uses a name, or returns.
func Excuse(block *notebook.Block, message string) string {
	if (message == "missing return" || strings.Contains(message, "and not used")) && hasElidingComment(block) {
		return leavesOut
	}
	return ""
}

func hasElidingComment(block *notebook.Block) bool {
	wants := wantsIn(block.Code.Value)
	for _, t := range scan(block.Code.Value, scanner.ScanComments) {
		text := strings.TrimLeft(t.text, "/* \t")
		isOutput := func(want Want) bool { return want.Span.Start <= t.at && t.at < want.Span.End }
		if t.tok == token.COMMENT && (strings.HasPrefix(text, "...") || strings.HasPrefix(text, "…")) && !slices.ContainsFunc(wants, isOutput) {
			return true
		}
	}
	return false
}
