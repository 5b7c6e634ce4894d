package rst

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"nbcheck/internal/testenv"
)

var (
	seed  = flag.Uint64("seed", 1, "of the generated pages")
	pages = flag.Int("pages", 400, "how many pages each property test generates")
)

// generator writes pages in which every kind of container holds every kind of block.
type generator struct {
	*rand.Rand
	names int
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// fill gives each NAME a name of its own, since docutils drops those that clash.
func (g *generator) fill(text string) string {
	for strings.Contains(text, "NAME") {
		g.names++
		text = strings.Replace(text, "NAME", fmt.Sprint("n", g.names), 1)
	}
	return text
}

func (g *generator) prose() string {
	text := "word"
	for range g.IntN(4) {
		text += g.pick(" ", " ", " ", " (", "-", ", ", " é", " 語 ", "\\ ", " “") + g.pick(
			"NAME_", "NAME__", "a.NAME_", "_NAME_", "`NAME b`_", "`NAME`__", "`NAME <NAME.html>`_", "`a <NAME_>`__", "_`NAME`", "NAME\\_",
			":x:ref:`NAME`", "`NAME`:x:ref:", "``NAME_``", "``:x:ref:`NAME```", "*a NAME_ b*", "**NAME_**", "|NAME|_", "'*'", "2 * 3", "\\*a",
		) + g.pick("", "", ".", ")", " s", "”")
	}
	return g.fill(text)
}

// hang puts a marker before a text, whose other lines it indents.
func hang(marker, text string, indent int) string {
	return marker + strings.ReplaceAll(text, "\n", "\n"+strings.Repeat(" ", indent))
}

func (g *generator) blocks(depth int) string {
	var blocks []string
	for range 1 + g.IntN(3) {
		blocks = append(blocks, g.block(depth))
	}
	return strings.Join(blocks, "\n\n")
}

func (g *generator) block(depth int) string {
	indent := 1 + g.IntN(4)
	spaces := strings.Repeat(" ", indent)
	code := g.fill(g.pick("NAME = 1", "if NAME_:\n    pass\n\nb", ">>> NAME\n1", ".. _NAME:"))
	switch kind := g.IntN(8 + 8*min(depth, 1)); kind {
	case 0:
		return g.prose() + "\n" + g.prose()
	case 1:
		return g.pick("::", g.prose()+" a::") + "\n\n" + hang(spaces, code, indent)
	case 2:
		return g.fill(g.pick(">>> NAME_\n  1", "a::\n\n> NAME\n> b", "| NAME_ a\n  NAME_\n| b"))
	case 3:
		return ".. code:: python\n" + g.pick("", spaces+":class: a\n") + "\n" + hang(spaces, code, indent)
	case 4:
		return g.fill(g.pick(".. _NAME:", ".. _`NAME: a`: b\n   NAME.html", ".. _NAME: NAME_", ".. _`NAME b` : NAME.html", ".. _NAME :", "__ NAME.html", ".. __: `NAME a`_"))
	case 5:
		return hang(g.pick(".. ", "..\n"+spaces, ".. a: "), g.prose()+"\n\n"+code, indent)
	case 6:
		return g.fill(g.pick(".. image:: NAME.png\n   :name: NAME", ".. |NAME| image:: NAME.png", ".. math::\n\n   NAME_"))
	case 7:
		return g.prose()
	case 8, 9:
		marker := g.pick("- ", "*   ", "1. ", "(a) ", "#. ", "• ")
		return hang(marker, g.prose()+"\n\n"+g.blocks(depth-1), widthOf(marker))
	case 10:
		return hang(g.fill(g.pick(":a b: ", "-a FILE  ", ".. [NAME] ", ".. [#NAME] ", ".. note:: ", ".. admonition:: ")), g.prose()+"\n\n"+g.prose()+"\n\n"+g.blocks(depth-1), indent)
	case 11:
		return g.prose() + g.pick("\n", "\n\n") + hang(spaces, g.prose()+"\n\n"+g.blocks(depth-1), indent)
	case 12:
		return "a\n\n" + hang("- ", g.blocks(depth-1), 2)
	case 13:
		return ".. container:: a\n\n" + hang(spaces, g.blocks(depth-1), indent)
	default:
		return drawTable(g.prose(), g.blocks(depth-1), g.prose(), kind == 14)
	}
}

// drawTable draws two cells side by side, and one that spans both below them.
func drawTable(left, right, below string, isGrid bool) string {
	lines, wide := strings.Split(right, "\n"), widthOf(below)
	for _, line := range lines {
		wide = max(wide, widthOf(line))
	}
	pad := func(text string, width int) string { return text + strings.Repeat(" ", width-widthOf(text)) }
	narrow := widthOf(left)
	if !isGrid {
		border := strings.Repeat("=", narrow) + " " + strings.Repeat("=", wide)
		return border + "\n" + hang(left+" ", right, narrow+1) + "\n" + below + "\n" + strings.Repeat("-", len(border)) + "\n" + border
	}
	border := "+" + strings.Repeat("-", narrow) + "+" + strings.Repeat("-", wide) + "+\n"
	table := border
	for _, line := range lines {
		table, left = table+"|"+pad(left, narrow)+"|"+pad(line, wide)+"|\n", ""
	}
	return table + border + "|" + pad(below, narrow+1+wide) + "|\n+" + strings.Repeat("-", narrow+1+wide) + "+"
}

func (g *generator) page() string {
	title := g.fill("NAME ") + g.pick("*a*", "``b_``", "`NAME`_", "語", "a\\_")
	rule := strings.Repeat(g.pick("=", "-", "~", "*"), widthOf(title))
	return g.pick("", rule+"\n") + title + "\n" + rule + "\n\n" + g.blocks(3) + g.pick("", "\n")
}

// facts lists what a page holds, as testdata/renderer.py does.
func facts(page *Page) []string {
	var all []string
	for _, n := range page.Nodes {
		switch {
		case n.Kind == Section:
			all = append(all, "section "+n.Name)
		case n.Kind == Comment:
			all = append(all, "comment "+collapse(n.Content.Value))
		case n.Kind == Literal, n.Kind == Doctest, n.Name == "code":
			all = append(all, "code "+n.Content.Value)
		}
	}
	for _, target := range page.Targets {
		all = append(all, "name "+Normal(target.Name))
	}
	for _, reference := range page.References {
		all = append(all, "reference "+Normal(reference.Name))
	}
	for _, role := range page.Roles {
		if role.Name == "x:ref" {
			all = append(all, "role "+role.Target)
		}
	}
	for _, link := range page.Links {
		all = append(all, "link "+link.Target)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func TestGeneratedPagesAgreeWithDocutils(t *testing.T) {
	g := generator{Rand: rand.New(rand.NewPCG(*seed, 0))}
	var sources []string
	for range *pages {
		sources = append(sources, g.page())
	}
	slices.SortFunc(sources, func(a, b string) int { return len(a) - len(b) })
	input, err := json.Marshal(sources)
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(testenv.Python(t), "-I", "testdata/renderer.py")
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), os.Stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	var answers [][]string
	if err := json.Unmarshal(output, &answers); err != nil || len(answers) != len(sources) {
		t.Fatalf("%d answers for %d pages: %v", len(answers), len(sources), err)
	}
	without := func(all, others []string) []string {
		return slices.DeleteFunc(slices.Clone(all), func(fact string) bool { return slices.Contains(others, fact) })
	}
	differences := 0
	for i, want := range answers {
		got := facts(parse(sources[i]))
		if slices.Equal(got, want) {
			continue
		}
		if differences++; differences <= 5 {
			t.Errorf("%s\nonly we find %q\nonly docutils finds %q", sources[i], without(got, want), without(want, got))
		}
	}
	if differences > 0 {
		t.Errorf("%d differences", differences)
	}
}
