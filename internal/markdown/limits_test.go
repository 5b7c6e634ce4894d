package markdown_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"nbcheck/internal/include"
	. "nbcheck/internal/markdown"
)

func TestNestingLimit(t *testing.T) {
	nested := func(depth int) string {
		var text strings.Builder
		for level := range depth {
			text.WriteString(strings.Repeat("    ", level) + "-   a\n\n")
		}
		return text.String() + strings.Repeat("    ", depth) + "[a](a.md)\n"
	}
	for _, d := range []*Dialect{nil, mdx, material} {
		expect(t, parse(nested(include.MaxNesting), d), "129: link a.md")
		for _, text := range []string{strings.Repeat("> ", 100_000) + "a", strings.Repeat("- ", 100_000) + "a"} {
			if found := parse(text, d).Problems.Findings; len(found) != 1 || !strings.Contains(found[0].Message, "nested more than 64 deep") {
				t.Errorf("%.20q in %v: %v", text, d, found)
			}
		}
	}
}

func TestSizeLimits(t *testing.T) {
	for limit, text := range map[string]string{
		"32 MiB": strings.Repeat("a", include.MaxSize+1), "500000 lines": strings.Repeat("\n", include.MaxLines+1), "2000000 brackets": strings.Repeat("[", 2_000_001),
	} {
		expect(t, parse(text, nil), "1: unreadable: the page is over the limit of "+limit+"…", "generated: …")
	}
	expect(t, parse("---\n"+strings.Repeat("a: b\n", 256<<10)+"---\n", nil), "1: unreadable: the front matter is over the limit…")
}

// A reader that searched the rest of the page from each of these would take minutes.
func TestReadingGoesOnPastManyOpeners(t *testing.T) {
	for _, opener := range []string{"[", "[a](", "[a](<", `[a](b "`, "[a][", "' '' ", "*a ", `<a b="`, "<!--", "{", "{/*", "{{<", "$a ", ":a", "|"} {
		for _, d := range []*Dialect{hugo, mdx, material} {
			page := parse("# "+strings.Repeat(opener, (256<<10)/len(opener))+"\n\n[a](last.md)\n", d)
			if !slices.ContainsFunc(page.Links, func(l Link) bool { return l.Target == "last.md" }) {
				t.Errorf("%q hides the link below it from %v", opener, d)
			}
		}
	}
}

func TestSplicedPagesKeepTheirPositions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 3000 {
		var text strings.Builder
		for range 6 {
			part := pageCases[random.IntN(len(pageCases))].text
			start := random.IntN(len(part))
			text.WriteString(part[start:min(start+random.IntN(40), len(part))])
		}
		for _, d := range []*Dialect{nil, mdx, hugo, myst, material} {
			page := parse(text.String(), d)
			describe(page)
			for _, link := range page.Links {
				if written := page.Text.Value[link.Span.Start:link.Span.End]; written != link.Written {
					t.Fatalf("in %q, the link %q stands at %q", text.String(), link.Written, written)
				}
			}
		}
	}
}
