package anchor

import (
	"strings"
	"unicode"

	"nbcheck/internal/notebook/markdown"
)

func (s *Set) addCommonMark(page *markdown.Page, taken counter) {
	for _, heading := range page.Headings {
		switch {
		case heading.ID != "":
			s.add(heading.ID)
		case s.flavor == markdown.Jupyter:
			s.add(strings.ReplaceAll(heading.Text, " ", "-"))
		default:
			s.add(taken.unique(githubSlug(heading.Text)))
		}
	}
}

func githubSlug(text string) string {
	return strings.Map(func(c rune) rune {
		switch {
		case c == ' ':
			return '-'
		case c == '-' || unicode.In(c, unicode.L, unicode.M, unicode.Nd, unicode.Nl, unicode.Pc):
			return c
		}
		return -1
	}, strings.ToLower(text))
}
