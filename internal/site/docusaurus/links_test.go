package docusaurus

import (
	"testing"

	"nbcheck/internal/site/settings"
)

func TestDocusaurusAddresses(t *testing.T) {
	for _, c := range []struct {
		page   string
		matter settings.Map
		want   string
	}{
		{"01-leaves/02-green.md", nil, "leaves/green"},
		{"2021-01-02-news.md", nil, "2021-01-02-news"},
		{"1.2-notes.md", nil, "1.2-notes"},
		{"pots/pots.md", nil, "pots/"},
		{"pots/README.mdx", nil, "pots/"},
		{"pots/a.md", settings.Map{"id": "clay"}, "pots/clay"},
		{"pots/a.md", settings.Map{"slug": "../cups"}, "cups"},
		{"pots/a.md", settings.Map{"slug": "/top"}, "top"},
	} {
		if got := docAddress(c.page, c.matter); got != c.want {
			t.Errorf("%s with %v is at %q, want %q", c.page, c.matter, got, c.want)
		}
	}
}
