package anchor

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"nbcheck/internal/markdown"
	blocks "nbcheck/internal/markdown/mkdocs"
	"nbcheck/internal/source"
)

type options = map[string]any

func mkdocs(extensions map[string]options) *markdown.Dialect {
	return &markdown.Dialect{Flavor: markdown.MkDocs, ReadBlocks: blocks.Read, Extensions: extensions}
}

func parse(text string, d *markdown.Dialect) *markdown.Page {
	return markdown.Parse(source.File("/page.md", text), d)
}

// slugs.json holds the ids that Python-Markdown, pymdownx and github-slugger gave to each text.
func TestRecordedSlugs(t *testing.T) {
	slugify := func(name string, keywords options) *markdown.Dialect {
		return mkdocs(map[string]options{"attr_list": nil, "toc": {"slugify": markdown.PythonObject{Name: name, Keywords: keywords}}})
	}
	dialects := map[string]*markdown.Dialect{
		"toc":                         mkdocs(map[string]options{"attr_list": nil}),
		"toc_without_attr_list":       mkdocs(nil),
		"toc_unicode":                 slugify("markdown.extensions.toc.slugify_unicode", nil),
		"pymdownx_lower":              slugify("pymdownx.slugs.slugify", options{"case": "lower"}),
		"toc_with_emoji_smartsymbols": mkdocs(map[string]options{"attr_list": nil, "pymdownx.emoji": nil, "pymdownx.smartsymbols": nil}),
		"github":                      nil,
	}
	data, err := os.ReadFile("testdata/slugs.json")
	if err != nil {
		t.Fatal(err)
	}
	var cases []map[string]any
	if err := json.Unmarshal(data, &cases); err != nil || len(cases) == 0 {
		t.Fatalf("%d cases: %v", len(cases), err)
	}
	for _, c := range cases {
		for name, dialect := range dialects {
			page := parse(c["markdown"].(string), dialect)
			var want []string
			for _, id := range c[name].([]any) {
				want = append(want, id.(string))
			}
			for _, anchor := range page.Anchors { // The file lists only headings' ids.
				want = append(want, anchor.ID)
			}
			want = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(want))), func(id string) bool { return id == "" })
			if got := Of(page).All(); !slices.Equal(got, want) {
				t.Errorf("%s: %q has the ids %q, want %q", name, c["markdown"], got, want)
			}
		}
	}
}
