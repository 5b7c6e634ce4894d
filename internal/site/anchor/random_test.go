package anchor_test

import (
	"math/rand/v2"
	"strconv"
	"strings"
)

// In these parts of pages, § stands for a new number, ' for a backquote and ¶ for prose.
var (
	inlineParts = []string{
		"word", "Two words", "Café", "a_b_c", "*em*", "**strong**", "_under_", "__init__", "'code'", "'[a](code§.md)'", "''a ' b''",
		"[a](l§.md)", "[a](l§.md#part \"Title\")", "![alt](i§.png)", "[![alt](i§.png)](l§.md)", "[a](<l §.md>)", "[a](l(§).md)",
		"['a'](l§.md)", "[a][ref]", "[Ref]", "[a][none]", "\\[a](l§.md)", "<a href=\"h§.html\">a</a>", "<span id=\"s§\">a</span>",
		"<!-- [a](c§.md) -->", "<https://example.org/§>", "[a](l§.md){#k§}", "*a*{ #k§ }", "a[^note]", "&", "&amp;", "a < b", "(c)", "--",
		"$f[x](y§)$", ":smile:", "==mark==", "~~gone~~", "H~2~O", "x^2^", "++ctrl+c++", "1.2", "what?", "a/b", "'#!python f(x)'", "\"quoted\"",
	}
	leafParts = []string{
		"¶", "¶\n¶", "# ¶", "## ¶", "## Same", "### ¶ ###", "## ¶ {#h§}", "¶\n===", "¶\n---", "---", "¶\n{#p§}",
		"'''python\nx = §\n\n# remark\n'''", "~~~\n[a](f§.md)\n~~~", "''''md\n'''python\nx = §\n'''\n''''", "''' py title=\"a.py\"\nx = §\n'''",
		"'''{.python #f§}\nx = §\n'''", "    [a](indented§.md)", "| ¶ | b |\n|---|---|\n| c | ¶ |", "[ref]: r§.md", "Term §\n:   ¶",
		"<!--\n## Hidden §\n-->", "<div id=\"d§\">\n[a](raw§.md)\n</div>", "$$\nf[x](y§)\n$$",
	}
	containerParts = []struct{ first, indent, last string }{
		{"- ", "    ", ""}, {"1.  ", "    ", ""}, {"- ¶\n\n    ", "    ", ""}, {"> ", "> ", ""},
		{"!!! note\n\n    ", "    ", ""}, {"!!! tip \"¶\"\n    ", "    ", ""}, {"??? info \"Title\"\n\n    ", "    ", ""},
		{"=== \"Tab §\"\n\n    ", "    ", ""}, {"/// note | Title\n\n", "", "\n\n///"}, {"//// tab | Tab §\n\n", "", "\n\n////"},
		{"<div markdown>\n\n", "", "\n\n</div>"},
	}
)

type pageWriter struct {
	*rand.Rand
	count int
}

func randomPages(seed uint64, count int) []string {
	w := pageWriter{Rand: rand.New(rand.NewPCG(seed, 0))}
	pages := make([]string, count)
	for i := range pages {
		pages[i] = w.fill(w.blocks(2) + "\n\n[^note]: A [note](n.md).\n")
	}
	return pages
}

func (w *pageWriter) blocks(depth int) string {
	blocks := make([]string, 1+w.IntN(3))
	for i := range blocks {
		blocks[i] = leafParts[w.IntN(len(leafParts))]
		if depth > 0 && w.IntN(2) == 0 {
			c := containerParts[w.IntN(len(containerParts))]
			blocks[i] = c.first + strings.ReplaceAll(w.blocks(depth-1), "\n", "\n"+c.indent) + c.last
		}
	}
	return strings.Join(blocks, "\n\n")
}

func (w *pageWriter) fill(template string) string {
	var page strings.Builder
	for _, c := range template {
		switch c {
		case '§':
			w.count++
			page.WriteString(strconv.Itoa(w.count))
		case '¶':
			page.WriteString(w.fill("A " + inlineParts[w.IntN(len(inlineParts))] + " " + inlineParts[w.IntN(len(inlineParts))]))
		case '\'':
			page.WriteByte('`')
		default:
			page.WriteRune(c)
		}
	}
	return page.String()
}
