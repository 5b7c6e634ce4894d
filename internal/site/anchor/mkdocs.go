package anchor

import (
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"nbcheck/internal/notebook/markdown"
)

func (s *Set) addMkDocs(page *markdown.Page) {
	for _, heading := range page.Headings {
		id := heading.ID
		if id == "" {
			slug := strings.Map(func(c rune) rune {
				if c > unicode.MaxASCII || !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune("_- ", c) {
					return -1
				}
				return unicode.ToLower(c)
			}, norm.NFKD.String(heading.Text))
			slug = strings.Join(strings.Fields(strings.ReplaceAll(slug, "-", " ")), "-")
			id = slug
			for n := 1; id == "" || s.ids[id]; n++ {
				id = slug + "_" + strconv.Itoa(n)
			}
		}
		s.add(id)
	}
}
