package anchor

import (
	"strings"
	"testing"

	"nbcheck/internal/markdown"
)

// The ids for Hugo and Quarto are those that Hugo 0.162 and pandoc gave.
func TestIDsByGenerator(t *testing.T) {
	for _, c := range []struct {
		flavor     markdown.Flavor
		text, want string
	}{
		{markdown.GitHub, "# A\n# A\n<a name=\"B\"></a>\n\n<h2>C d</h2>", "B a a-1 c-d"},
		{markdown.GitHub, "A[^n]\n\n[^n]: b", "footnote-label user-content-fn-n user-content-fnref-n"},
		{markdown.Jupyter, "# What's `this`?", "What's-this? whats-this"},
		{markdown.Docusaurus, "# A {#B}\n# Salt & pepper", "B salt--pepper"},
		{markdown.Hugo, "# a {#a-1}\n# a\n# a", "a a-1 a-2"},
		{markdown.Hugo, "# !!!\n# ???", "heading heading-1"},
		{markdown.Hugo, "# Visit <https://example.com/a_b>", "visit"},
		{markdown.Hugo, "# Title {: #colon .cls }\n# a {-}", "a-- title--colon-cls-"},
		{markdown.Hugo, "Two\nlines\n===", "lines"},
		{markdown.Quarto, "# a {#a-1}\n# a\n# a", "a a-1 a-2"},
		{markdown.Quarto, "# 1. Intro\n# ![logo](logo.png) Name\n# b {-}\n# !!!", "b intro logo-name section"},
	} {
		ids := Of(parse(c.text, &markdown.Dialect{Flavor: c.flavor}))
		if got := strings.Join(ids.All(), " "); got != c.want {
			t.Errorf("%q in flavor %d has the ids %q, want %q", c.text, c.flavor, got, c.want)
		}
	}
}

func TestFragments(t *testing.T) {
	const text = "# A\n\n```py\n1\n2\n```\n"
	github := Of(parse(text, nil))
	material := Of(parse(text, mkdocs(map[string]options{"pymdownx.superfences": nil, "pymdownx.highlight": {"anchor_linenums": true}})))
	for fragment, want := range map[string][2]bool{
		"": {true, true}, "top": {true, true}, "a": {true, true}, "A": {false, false}, "b": {false, false},
		"user-content-a":   {true, false},
		"__codelineno-0-2": {false, true}, "__codelineno-0-1:2": {false, true},
		"__codelineno-0-3": {false, false}, "__codelineno-1-1": {false, false},
	} {
		if got := [2]bool{github.Has(fragment), material.Has(fragment)}; got != want {
			t.Errorf("#%s on GitHub and in MkDocs: got %v, want %v", fragment, got, want)
		}
	}
}

func TestAnUnknownSlugFunctionIsNotGuessed(t *testing.T) {
	ids := Of(parse("# A\n# B {#b}", mkdocs(map[string]options{"attr_list": nil, "toc": {"slugify": markdown.PythonObject{Name: "mine.slug"}}})))
	if ids.Unchecked == "" || ids.Has("a") || !ids.Has("b") {
		t.Errorf("the ids are %q, and unchecked for %q", ids.All(), ids.Unchecked)
	}
}

func TestManyEqualHeadings(t *testing.T) {
	text := strings.Repeat("# a\n", 50_000)
	if !Of(parse(text, nil)).Has("a-49999") || !Of(parse(text, mkdocs(nil))).Has("a_49999") {
		t.Error("the last heading has no id")
	}
}
