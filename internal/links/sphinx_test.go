package links_test

import (
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"nbcheck/internal/testenv"
)

// TestReferencesAgreeWithSphinx writes every kind of reference from every kind of page, and holds
// the lines that are reported to those of which a real build warns.
func TestReferencesAgreeWithSphinx(t *testing.T) {
	files, written := referringSite()
	root := testenv.Tree(t, files)
	verdict := check(t, root)
	reported := map[string]string{}
	for _, f := range verdict.Findings {
		reported[fmt.Sprintf("%s:%d", f.Path, f.Line)] = f.Message
	}
	build := exec.CommandContext(t.Context(), testenv.Python(t), "-m", "sphinx", "-b", "dummy", "-q", "--no-color", "docs", t.TempDir())
	build.Dir = root
	output, err := build.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	warned := map[string]string{}
	for _, warning := range regexp.MustCompile(`(?m)(docs/\S+:\d+): (.*)`).FindAllStringSubmatch(string(output), -1) {
		if !strings.Contains(warning[2], "circular") && !strings.Contains(warning[2], "multiple toctrees") {
			warned[warning[1]] = warning[2]
		}
	}
	counts := map[bool]int{}
	for _, reference := range written {
		var ours, theirs string
		for line := reference.first; line <= reference.last; line++ {
			place := fmt.Sprintf("%s:%d", reference.page, line)
			ours, theirs = ours+reported[place], theirs+warned[place]
		}
		counts[theirs == ""]++
		if (ours == "") != (theirs == "") {
			t.Errorf("%q in %s: we say %q, and Sphinx %q", reference.text, reference.page, ours, theirs)
		}
	}
	if counts[true] < 100 || counts[false] < 100 || len(verdict.Unchecked) > 1 {
		t.Errorf("sound and broken: %v; unchecked, beside one URL: %v", counts, verdict.Unchecked)
	}
}

type writtenReference struct {
	page, text  string
	first, last int
}

func referringSite() (files map[string]string, written []writtenReference) {
	files = map[string]string{
		"docs/conf.py":   "extensions = ['myst_parser']\nexclude_patterns = ['draft*', '**/old']\nmyst_heading_anchors = 2\nrst_epilog = '.. _shared: https://a.example'\n",
		"docs/index.rst": "Tea\n===\n",
		"docs/tea.rst": ".. _Green Tea:\n\nTea\n===\n\n.. _plain:\n\nProse.\n\n.. _url: https://a.example\n\n.. code-block:: text\n   :name: named\n   :caption: A\n\n   a\n\n" +
			".. glossary::\n\n   Pot\n      A pot.\n\n.. include:: part.inc\n",
		"docs/part.inc":        ".. _in-part:\n\nPart\n----\n",
		"docs/guide/cup.md":    "(cups/big)=\n# Cup\n\n## Salt & pepper\n",
		"docs/draft.rst":       ".. _in-draft:\n\nDraft\n=====\n",
		"docs/guide/old/a.rst": "Old\n===\n",
		"docs/cup.png":         "",
	}
	pages := "tea /tea ../tea Tea guide/cup cup /guide/cup tea.rst guide/cup.md draft guide/old/a gone genindex"
	labels := "green\u00a0tea GREEN\u00a0TEA tea plain url named in-part in-draft cups/big genindex gone"
	paths := "cup.png /cup.png ../cup.png Cup.png gone.png"
	forms := map[string][][2]string{
		".rst": {
			{":doc:`%s`", pages}, {".. toctree::\n\n   A <%s>", pages}, {".. toctree::\n   :glob:\n\n   %s", "t?a /guide/c* /c* /g**up gone/*"},
			{":ref:`%s`", labels}, {":ref:`a <%s>`", labels}, {":term:`%s`", "pot Pot gone"}, {"`%s`_", "shared tea Own gone"},
			{":download:`%s`", paths}, {".. image:: %s", paths + " /cup.*"},
		},
		".md": {
			{"{doc}`%s`", pages}, {"```{toctree}\n%s\n```", pages}, {"{ref}`a <%s>`", labels}, {"```{eval-rst}\n:doc:`%s`\n```", "/tea gone"},
			{"[a](%s)", "/tea /tea.rst tea.rst gone.rst cups/big named gone #own #in-part #gone /guide/cup.md#salt--pepper /guide/cup.md#gone /cup.png"},
			{"![a](%s)", paths},
		},
	}
	for _, page := range []string{"docs/a.rst", "docs/guide/b.rst", "docs/c.md", "docs/guide/d.md"} {
		suffix := page[strings.LastIndexByte(page, '.'):]
		text := "Own\n===\n\n"
		for _, form := range forms[suffix] {
			for target := range strings.SplitSeq(form[1], " ") {
				reference := fmt.Sprintf(form[0], strings.ReplaceAll(target, "\u00a0", " "))
				first := strings.Count(text, "\n") + 1
				text += reference + "\n\n"
				written = append(written, writtenReference{page, reference, first, strings.Count(text, "\n")})
			}
		}
		files[page] = text
	}
	return files, written
}
