package anchor

import (
	"slices"

	"nbcheck/internal/rst"
)

// OfRST returns the ids of a page of reStructuredText, as Sphinx builds it or else as GitHub shows it.
func OfRST(page *rst.Page, bySphinx bool) Set {
	var set Set
	set.addRST(page)
	if !bySphinx {
		taken := counter{}
		for _, n := range page.Nodes {
			if n.Kind == rst.Section {
				set.add(taken.unique(GitHubSlug(n.Name)))
			}
		}
	}
	set.pack()
	return set
}

func (s *Set) addRST(page *rst.Page) {
	s.mayHaveMore(page.Unchecked)
	for _, target := range page.Targets {
		s.add(rst.ID(target.Name))
	}
	if slices.ContainsFunc(page.Nodes, func(n *rst.Node) bool { return n.Kind == rst.Directive && rst.Generates(n.Name) }) {
		s.mayHaveMore("a directive on the page makes anchors of its own")
	}
}

// addMyST adds what Sphinx has beyond the headings' slugs. MyST also takes a label as it is written.
func (s *Set) addMyST(page *rst.Page) {
	s.addRST(page)
	for _, target := range page.Targets {
		if target.Kind == rst.Label {
			s.add(target.Name)
		}
	}
}
