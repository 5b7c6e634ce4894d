package jekyll

import (
	"slices"
	"strings"

	"nbcheck/internal/parallel"
	"nbcheck/internal/site/settings"
	"nbcheck/internal/source"
)

// placingKeys decide where a page is published. One link may need them of every page, so no others are parsed.
var placingKeys = []string{"permalink", "published", "redirect_from", "redirect_to", "date", "slug", "category", "categories"}

func (j *generator) readMatters(pages []page) {
	parallel.Each(len(pages), func(i int) {
		if p := &pages[i]; isRendered(p.file) {
			p.matter, p.hasMatter = placingMatter(p.file, j.read(p.file))
		}
	})
}

// placingMatter takes a repeated key as Ruby does, and tells empty front matter from none.
func placingMatter(file, text string) (settings.Map, bool) {
	first, rest, _ := strings.Cut(text, "\n")
	if strings.TrimRight(first, " \t\r") != "---" {
		return nil, false
	}
	var kept strings.Builder
	isKept := true // all keys may be indented
	for line := range strings.Lines(rest) {
		if mark := strings.TrimRight(line, " \t\r\n"); mark == "---" || mark == "..." {
			parsed, fault := settings.Parse(source.File(file, kept.String()))
			if fault != nil && strings.Contains(kept.String(), "permalink") {
				return settings.Map{"permalink": unknown}, true
			}
			return parsed.Values, true
		}
		if key, _, _ := strings.Cut(line, ":"); !strings.ContainsAny(line[:1], " \t\r\n-#]") {
			isKept = slices.Contains(placingKeys, strings.Trim(key, `"' `))
		}
		if isKept {
			kept.WriteString(line)
		}
	}
	return nil, false
}
