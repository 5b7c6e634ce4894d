package markdown_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "nbcheck/internal/markdown"
	"nbcheck/internal/source"
	"nbcheck/internal/testenv"
)

// parseAmong reads a page of a project that stands in the folder "project".
func parseAmong(t *testing.T, text string, d Dialect) *Page {
	t.Helper()
	root := testenv.Tree(t, map[string]string{
		"secret.md":                   "# Secret",
		"project/a.py":                "\uFEFFa = 1\r\n# --8<-- [start:b]\r\nb = 2\r\n# --8<-- [end:b]",
		"project/docs/_part.md":       "\n\n# Part",
		"project/docs/sub/_outer.qmd": "{{< include _part.md >}}",
		"project/docs/_loop.qmd":      "{{< include _loop.qmd >}}",
		"project/docs/sub/outer.md":   "```{include} ../_part.md\n```",
		"project/docs/circle.md":      "```{include} circle.md\n```",
		"project/docs/cut.md":         "---\ntitle: Cut\n---\n# One\n<!-- a -->\n```py\na = 1\n```\n# Two",
		"project/loop.md":             "# Loop\n--8<-- \"loop.md\"",
		"project/many.md":             strings.Repeat("--8<-- \"more.md\"\n", 1000),
		"project/more.md":             strings.Repeat("a", 1<<20),
	})
	d.Root = filepath.Join(root, "project")
	if err := os.Symlink("../secret.md", filepath.Join(d.Root, "link.md")); err != nil {
		t.Fatal(err)
	}
	return Parse(source.File(filepath.Join(d.Root, "docs", "page.md"), text), &d)
}

func TestSnippets(t *testing.T) {
	unread := "generated: an include could not be read"
	for request, want := range map[string][]string{
		"docs/_part.md":            {"3: h1 Part"},
		"loop.md":                  {"1: h1 Loop"},
		"gone.md":                  {"2: missing-include: there is no file gone.md…", unread},
		"a.py:c":                   {`2: missing-include: a.py has no section "c"…`},
		"../secret.md":             {"2: missing-include: there is no file…", unread},
		"link.md":                  {"unchecked: files outside the project are not read", unread},
		"https://example.org/a.md": {"unchecked: URLs are not fetched", unread},
		"many.md":                  {"1: unreadable: with its includes, the page is over the limit…", "generated: …"},
	} {
		t.Run(request, func(t *testing.T) {
			expect(t, parseAmong(t, "\n--8<-- \""+request+"\"\n", *site("pymdownx.snippets")), want...)
		})
	}
}

func TestIncludedCodeIsLocatedInItsFile(t *testing.T) {
	page := parseAmong(t, "- a\n\n    ```py\n    --8<-- \"a.py:b\"\n    ```\n", *site("pymdownx.snippets", "pymdownx.superfences"))
	expect(t, page, `3: fence py "b = 2\n"`)
	if at := page.Fences[0].Code.Locate(4, 5); filepath.Base(at.Path) != "a.py" || at.Line != 3 || at.Column != 5 {
		t.Errorf("the 2 is at %s:%d:%d", at.Path, at.Line, at.Column)
	}
}

func TestQuartoIncludes(t *testing.T) {
	unread := "generated: a shortcode may add to the page"
	for name, want := range map[string][]string{
		"_part.md":         {"3: h1 Part"},
		`"/docs/_part.md"`: {"3: h1 Part"},
		"sub/_outer.qmd":   {"3: h1 Part"},
		"_loop.qmd":        {"1: missing-include: _loop.qmd includes itself…", unread},
		"_gone.qmd":        {"2: missing-include: there is no file _gone.qmd…", unread},
		"../../secret.md":  {"unchecked: files outside the project are not read", unread},
	} {
		t.Run(name, func(t *testing.T) { expect(t, parseAmong(t, "\n{{< include "+name+" >}}\n", *quarto), want...) })
	}
}

func TestMySTIncludes(t *testing.T) {
	part := "3: h1 Part"
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"whole":        {"```{include} _part.md\n:relative-images:\n```\n", []string{part}},
		"colons":       {":::{include} /docs/_part.md\n:::\n", []string{part}},
		"in a note":    {"````{note}\n```{include} _part.md\n```\n````\n", []string{part}},
		"nested":       {"```{include} sub/outer.md\n```\n", []string{part}},
		"front matter": {"```{include} cut.md\n:end-before: <!-- a -->\n```\n", []string{"4: h1 One"}},
		"a part":       {"1.  ```{include} cut.md\n    ---\n    start-after: '<!-- a -->'\n    end-before: '# Two'\n    ---\n    ```\n", []string{`6: fence py "a = 1\n"`}},
		"an example":   {"````md\n```{include} gone.md\n```\n````\n", []string{"1: fence md …"}},
		"as code":      {"```{include} _part.md\n:literal:\n```\n", []string{"1: fence {include} …"}},
		"no such file": {"```{literalinclude} gone.py\n```\n", []string{"1: fence {literalinclude} …", "1: missing-include: there is no file gone.py…"}},
		"no such text": {"```{include} cut.md\n:start-after: z\n```\n", []string{"1: fence {include} …", `1: missing-include: cut.md does not hold "z"…`}},
		"a circle":     {"```{include} circle.md\n```\n", []string{"1: fence {include} …", "1: missing-include: circle.md includes itself…"}},
		"outside":      {"```{include} ../../secret.md\n```\n", []string{"1: fence {include} …", "unchecked: files outside the project are not read"}},
	} {
		t.Run(name, func(t *testing.T) { expect(t, parseAmong(t, c.text, Dialect{Flavor: MyST}), c.want...) })
	}
}
