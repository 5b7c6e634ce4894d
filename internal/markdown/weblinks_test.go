package markdown

import (
	"slices"
	"testing"

	"nbcheck/internal/source"
)

func TestWebLinksAgreeWithTheParser(t *testing.T) {
	for text, quick := range map[string]bool{
		"no link, and $a < b$ or $a<b$<br>":                   true,
		"[a](https://a.org/b#c) and ![d](http://e.org/f.png)": true,
		"[a](https://a.org) and [b](b.md)":                    false,
		"[![a](a.png)](https://a.org)":                        false,
		"[a](https://a.org/b\nc)":                             false,
		"[a]\n\n[a]: b.md":                                    false,
		"<https://a.org>":                                     false,
		"a < b <IMG\n  SRC = 'a.png'>":                        false,
	} {
		got, onlyThose := WebLinks(text)
		var want []string
		for _, link := range Parse(source.File("/a.md", text), &Dialect{Flavor: Jupyter}).Links {
			want = append(want, link.Target)
		}
		if onlyThose != quick || onlyThose && !slices.Equal(got, want) {
			t.Errorf("%q: got %q, %t; the parser finds %q", text, got, onlyThose, want)
		}
	}
}
