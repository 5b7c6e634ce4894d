package anchor

import (
	"cmp"
	"strconv"
	"strings"

	"nbcheck/internal/markdown"
)

// addCommonMark adds the ids of a page of any generator but MkDocs.
func (s *Set) addCommonMark(page *markdown.Page, taken counter) {
	switch {
	case page.Sphinx != nil && page.Dialect.Sphinx != nil:
		s.addMyST(page.Sphinx)
	case s.flavor == markdown.MyST:
		s.mayHaveMore("a MyST link may name a target on any page")
	case s.flavor == markdown.Quarto:
		s.mayHaveMore("Quarto makes ids as it runs cells, and resolves them across pages")
	}
	for _, heading := range page.Headings {
		if heading.ID != "" {
			s.add(heading.ID)
			if s.flavor == markdown.Hugo || s.flavor == markdown.Quarto {
				taken.unique(heading.ID)
			}
			continue
		}
		switch text := heading.Text; s.flavor {
		case markdown.Jupyter:
			s.add(jupyterSlug(text))
			// The same notebook is also read on GitHub and in VS Code, and built by other generators.
			s.add(taken.unique(GitHubSlug(text)))
		case markdown.Hugo:
			text = text[strings.LastIndexByte(text, '\n')+1:] // of an underlined heading, only the last line counts
			s.add(taken.unique(cmp.Or(hugoSlug(text, page.Dialect.HeadingIDs), "heading")))
		case markdown.Quarto:
			s.add(taken.unique(cmp.Or(pandocSlug(text), "section")))
		default:
			s.add(taken.unique(slugOf(text, page.Dialect)))
		}
	}
	for _, note := range page.Footnotes {
		if note.Uses > 0 {
			s.addFootnote(note)
		}
	}
}

func (s *Set) addFootnote(note markdown.Footnote) {
	switch number := strconv.Itoa(note.Number); s.flavor {
	case markdown.Hugo:
		s.add("fn:" + number)
		s.add("fnref:" + number)
		for repeat := 1; repeat < note.Uses; repeat++ {
			s.add("fnref" + strconv.Itoa(repeat) + ":" + number)
		}
	case markdown.Quarto:
		s.add("fn" + number)
		s.add("fnref" + number)
	case markdown.GitHub, markdown.Docusaurus:
		s.add("footnote-label")
		s.add("user-content-fn-" + note.Label)
		s.add("user-content-fnref-" + note.Label)
		for use := 2; use <= note.Uses; use++ {
			s.add("user-content-fnref-" + note.Label + "-" + strconv.Itoa(use))
		}
	}
}

// counter makes slugs unique as GitHub, Hugo and pandoc do: a, a-1, a-2.
type counter map[string]int

func (c counter) unique(slug string) string {
	id := slug
	for {
		if _, taken := c[id]; !taken {
			c[id] = 0
			return id
		}
		c[slug]++
		id = slug + "-" + strconv.Itoa(c[slug])
	}
}

// jupyterSlug keeps case and punctuation, and does not number repeats.
func jupyterSlug(text string) string { return strings.ReplaceAll(text, " ", "-") }
