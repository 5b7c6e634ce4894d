package markdown_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	. "nbcheck/internal/markdown"
	"nbcheck/internal/markdown/mkdocs"
	"nbcheck/internal/source"
)

type options = map[string]any

func site(extensions ...string) *Dialect {
	d := &Dialect{Flavor: MkDocs, ReadBlocks: mkdocs.Read, Extensions: map[string]options{}}
	for _, name := range extensions {
		d.Extensions[name] = nil
	}
	return d
}

// parse takes ' for a backquote, which a raw string cannot hold.
func parse(text string, d *Dialect) *Page {
	return Parse(source.File("/page.md", strings.ReplaceAll(text, "'", "`")), d)
}

// describe gives a line for each thing on a page, with its line on disk.
func describe(page *Page) []string {
	var lines []string
	add := func(at int, format string, args ...any) {
		lines = append(lines, fmt.Sprint(page.Text.Locate(at, at).Line, ": ", fmt.Sprintf(format, args...)))
	}
	for _, h := range page.Headings {
		add(h.Span.Start, "h%d %s", h.Level, strings.TrimSuffix(h.Text+" #"+h.ID, " #"))
	}
	for _, f := range page.Fences {
		add(f.Span.Start, "fence %s %q", f.Info, f.Code.Value)
	}
	for _, l := range page.Links {
		add(l.Span.Start, "link %s", l.Target)
	}
	for _, c := range page.Comments {
		add(c.Span.Start, "comment %q", strings.TrimSpace(c.Text.Value))
	}
	for _, f := range page.Problems.Findings {
		lines = append(lines, fmt.Sprintf("%d: %s: %s", f.Line, f.Rule, f.Message))
	}
	for _, u := range page.Problems.Unchecked {
		lines = append(lines, "unchecked: "+u.Reason)
	}
	if page.AnchorsUnchecked != "" {
		lines = append(lines, "generated: "+page.AnchorsUnchecked)
	}
	return lines
}

// expect compares line by line. A wanted line that ends in … need only start the actual one.
func expect(t *testing.T, page *Page, want ...string) {
	t.Helper()
	got := describe(page)
	if !slices.EqualFunc(got, want, func(got, want string) bool {
		start, open := strings.CutSuffix(want, "…")
		return got == want || open && strings.HasPrefix(got, start)
	}) {
		t.Errorf("got:\n\t%s\nwant:\n\t%s", strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
}

var (
	mdx      = &Dialect{Flavor: Docusaurus, MDX: true}
	hugo     = &Dialect{Flavor: Hugo}
	myst     = &Dialect{Flavor: MyST}
	quarto   = &Dialect{Flavor: Quarto}
	material = site("extra", "admonition", "pymdownx.superfences", "pymdownx.tabbed", "pymdownx.blocks.tab", "pymdownx.emoji", "pymdownx.keys")
)

var pageCases = []struct {
	name    string
	dialect *Dialect
	text    string
	want    []string
}{
	{"containers", nil, "1. a\n   > '''py\n   > x\n   >\n   >  y\n   > '''\n", []string{`2: fence py "x\n\n y\n"`}},
	{"an open fence ends with its container", nil, "> '''py\n> x\n\n# T\n", []string{"4: h1 T", `1: fence py "x\n"`}},
	{"an admonition without its site", nil, "!!! note\n\n    '''py\n    x\n    '''\n", []string{`3: fence py "x\n"`}},
	{"maths", nil, "$f[x](y)$, but $5 for [a](a.md) and $6\n", []string{"1: link a.md"}},
	{"HTML", nil, "<h2>A <b>b</b></h2>\n<video poster=\"a.png\"\n src=b.mp4></video>\n", []string{"1: h2 A b", "2: link a.png", "3: link b.mp4"}},
	{"attributes", nil, "A <A title=\"href=y\" download HREF = \"x\" >, <a href=\"?a&copy=1&amp;b\" href=c> <img\nsrc=d.png />\n\n<p><a/href=e></p>\n",
		[]string{"1: link x", "1: link ?a&copy=1&b", "2: link d.png", "4: link e"}},
	{"a definition is located once", nil, "[a] [A][]\n\n[a]: a.md\n[a]: b.md\n[c]: c.md\n", []string{"3: link a.md"}},
	{"front matter", nil, "---\ntitle: a\n---\n# T\n", []string{"4: h1 T"}},
	{"prose between rules", nil, "---\nT\n---\n", []string{"2: h2 T"}},
	{"front matter that only GitHub minds", nil, "---\na: [\n---\n", []string{"unchecked: not valid YAML"}},
	{"front matter that hides settings", nil, "---\nnbcheck: [\n---\n", []string{"1: unreadable: the front matter is not valid YAML…"}},

	{"MDX has no indented code", mdx, "<Tabs>\n  <TabItem value={{a: 1}}>\n    '''py\n    x\n    '''\n      [a](a.md)\n  </TabItem>\n</Tabs>\n",
		[]string{`3: fence py "x\n"`, "6: link a.md"}},
	{"MDX comments", mdx, "{/* a */}\n\n{/*\n\n'''py\nx\n'''\n*/}\n", []string{`1: comment "a"`, "3: comment…"}},
	{"MDX code", mdx, "import {a} from \"b\"\nexport const c = a[0](d)\n\n<a href={e}>f</a> <img src=\"g.png\" />\n", []string{"4: link g.png"}},
	{"MDX expressions", mdx, "A {rows[0](x)} and <B c={d[0](e)} {...f} /> [a](a.md)\n", []string{"1: link a.md"}},
	{"MDX code over a blank line", mdx, "export function A() {\n  const b = 1\n\n  return c[0](d)\n}\n\n[a](a.md)\n", []string{"7: link a.md"}},
	{"Docusaurus' ids", mdx, "# A {#a}\n# B {/* #b */}\n", []string{"1: h1 A #a", "2: h1 B #b", `2: comment "#b"`}},
	{"Docusaurus' admonitions", mdx, ":::tip[A]\n'''py\nx\n'''\n:::\n", []string{`2: fence py "x\n"`}},

	{"MyST directives", myst, "''''{note}\n'''{code-cell}\nx\n'''\n[a](a.md)\n''''\n\n:::{code-cell} python\ny\n:::\n",
		[]string{`2: fence {code-cell} "x\n"`, `8: fence {code-cell} python "y\n"`, "5: link a.md"}},
	{"MyST comments", myst, "A\n% [a](a.md)\n%  b\n[c](c.md)\n", []string{"4: link c.md", `2: comment "[a](a.md)\n  b"`}},
	{"a percent sign elsewhere", nil, "% [a](a.md)\n", []string{"1: link a.md"}},
	{"Quarto divs", quarto, "::: {.callout-note}\n## A {#sec-a}\n'''{python}\nx\n'''\n:::\n", []string{"2: h2 A #sec-a", `3: fence {python} "x\n"`}},

	{"Hugo's ref", hugo, "+++\na = 1\n+++\n[a]({{< ref \"a\" >}}#b) {{</* ref \"c\" */>}}\n", []string{`4: link {{< ref "a" >}}#b`}},
	{"Hugo's highlight", hugo, "{{< highlight md >}}\n# [a](a.md)\n{{< /highlight >}}\n", []string{"unchecked: code in a `highlight` tag…"}},
	{"a theme's shortcode", hugo, "{{< steps >}}\n", []string{"generated: a shortcode…"}},

	{"a fence that MkDocs garbles", material, "'''py notest\nx\n'''\n\n<!-- a -->\n'''py\ny\n'''\n",
		[]string{`1: fence py notest "x\n"`, `6: fence py "y\n"`, `5: comment "a"`, "unchecked: MkDocs shows it as plain text…", "unchecked: MkDocs shows it as plain text…"}},
	{"a fence that nothing closes", material, "'''py\nx\n", []string{"unchecked: MkDocs shows it as plain text, as no line closes it…"}},
	{"mkdocstrings", material, "::: a.b\n", []string{"generated: mkdocstrings…"}},
	{"a name that may be an emoji", material, "# A :custom:\n", []string{"1: h1 A", "generated: a heading has a :name:…"}},
	{"autorefs", &Dialect{Flavor: MkDocs, ReadBlocks: mkdocs.Read, Plugins: map[string]options{"mkdocstrings": nil}}, "# [A][b.A] and ['c'][] [d]\n", []string{"1: h1 A and c [d]"}},
	{"a key", material, "# A ++pg-up++\n", []string{"1: h1 A ++pg-up++", "generated: a heading names a key…"}},
	{"an id leaves no doubt", material, "# A :custom: ++pg-up++ {#a}\n", []string{"1: h1 A :custom: ++pg-up++ #a"}},
}

func TestPages(t *testing.T) {
	for _, c := range pageCases {
		t.Run(c.name, func(t *testing.T) {
			expect(t, parse(c.text, c.dialect), c.want...)
			expect(t, parse(source.ByteOrderMark+strings.ReplaceAll(c.text, "\n", "\r\n"), c.dialect), c.want...)
		})
	}
}

func TestUnknownExtensions(t *testing.T) {
	if got := mkdocs.UnknownExtensions(site("toc", "wikilinks", "extra", "mine")); !slices.Equal(got, []string{"mine", "wikilinks"}) {
		t.Errorf("got %q", got)
	}
}
