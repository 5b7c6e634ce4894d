package notebook

import (
	"cmp"
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/source"
)

// commentWords are other tools' comments, for near misses.
var commentWords = []string{
	"skip: next", "skip: start", "skip: end", "clear-namespace", "invisible-code-block",
	"phmdoctest-skip", "phmdoctest-share-names", "phmdoctest-clear-names",
	"pytest.mark.skip", "pytest.mark.skipif", "pytest.mark.xfail",
	"pytest-codeblocks:skipfile", "pytest-codeblocks:cont", "pytest-codeblocks:expected-output",
}

const conditionalSkip = "a conditional skip, whose condition nbcheck does not evaluate"

// readComment reads a marker in a page's comment, in any tool's spelling. start begins where the
// comment does.
func (p *pageReader) readComment(text, start *source.Text) {
	// Some write <!--- and --->, which pandoc drops from its output.
	value := strings.TrimRight(text.Value, "- \t\n")
	where := text.Slice(len(value)-len(strings.TrimLeft(value, "- \t\n")), len(value))
	head, _, _ := strings.Cut(where.Value, "\n")

	if language, found := strings.CutPrefix(head, "invisible-code-block:"); found {
		p.readHidden(start, where, language)
	} else if rest, found := cutMarkerPrefix(head); found && startsWith(strings.TrimSpace(rest), "hidden") {
		p.readHidden(start, where, strings.TrimPrefix(strings.TrimSpace(rest), "hidden"))
	} else if rest, found := cutMarkerPrefix(where.Value); found {
		p.readOwnComment(rest, where)
	} else if head == where.Value && !p.readSybil(where) && !p.readPytest(where) {
		p.reportMisspeltPrefix(head, where)
		p.reportNearMiss(head, commentWords, where)
	}
}

func (p *pageReader) readOwnComment(text string, where *source.Text) {
	faults := len(p.Problems.Findings)
	if p.readMarkers(&p.next, text, where) {
		p.output = where
	} else if faults == len(p.Problems.Findings) && !startsWith(strings.TrimSpace(text), "skip-file") {
		p.waiting = where
	}
}

// readHidden reads a comment whose first line names a language, and whose other lines are code.
func (p *pageReader) readHidden(start, text *source.Text, infoString string) {
	in := p.parseInfo(cmp.Or(strings.TrimSpace(infoString), string(Python)))
	code := dedentAll(text, diag.Span{Start: nextLine(text.Value, 0), End: len(text.Value)})
	language := p.languageNamed(in.language)
	if language == "" || isBlank(code.Value) || p.Format == MarimoMarkdown {
		if strings.HasPrefix(text.Value, "invisible") {
			p.countUnchecked(text.Locate(0, 0), "block", "hidden code in this language is not read")
		} else {
			p.badMarker(text, "hidden", "`hidden` takes a language that nbcheck runs, with the code on the lines below it")
		}
		return
	}
	block := newBlock(Block{Code: code, Start: start, Language: language, Written: in.language, Markers: p.next})
	block.Markers.Hidden, block.Markers.Run = true, true
	p.readInfoMarkers(&block.Markers, in, text)
	p.addBlock(block)
}

func (p *pageReader) readSybil(where *source.Text) bool {
	if where.Value == "clear-namespace" {
		p.fresh = true
		return true
	}
	rest, found := cutWords(where.Value, "skip", ":")
	action, rest := cutName(rest)
	reason := cmp.Or(strings.Trim(rest, ` "'`), "marked skip: "+action)
	conditional := startsWith(strings.TrimSpace(rest), "if")
	switch {
	case !found:
		return false
	case action == "next" && conditional:
		p.next.NoRun, p.next.SkipReason = true, conditionalSkip
	case action == "next":
		p.next.Skip, p.next.SkipReason = true, reason
	case action == "start" && conditional:
		p.skipping = conditionalSkip
	case action == "start":
		p.skipping = reason
	case action == "end":
		p.skipping = ""
	default:
		return false
	}
	return true
}

// readPytest reads the comments of phmdoctest, pytest-codeblocks and pytest-markdown-docs.
func (p *pageReader) readPytest(where *source.Text) bool {
	if words, found := strings.CutPrefix(where.Value, "pmd-metadata:"); found {
		for word := range strings.FieldsSeq(words) {
			p.readWord(fenceConventions, &p.next, word, where)
		}
		return true
	}
	end := strings.IndexAny(where.Value+"(", "(<")
	name := strings.ReplaceAll(where.Value[:end], " ", "")
	argument := strings.Trim(strings.TrimPrefix(strings.Trim(where.Value[end:], "()"), "reason="), `"'`)
	switch name {
	case "phmdoctest-skip", "phmdoctest-mark.skip", "pytest.mark.skip", "pytest-codeblocks:skip":
		p.next.Skip, p.next.SkipReason = true, cmp.Or(argument, "marked "+name)
	case "phmdoctest-mark.skipif", "pytest.mark.skipif", "pytest-codeblocks:skipif":
		p.next.NoRun, p.next.SkipReason = true, conditionalSkip
	case "pytest.mark.xfail", "pytest-codeblocks:expect-error", "pytest-codeblocks:expect-exception":
		p.next.Raises = true
	case "pytest-codeblocks:skipfile":
		p.skipFile("marked " + name)
	case "pytest-codeblocks:importorskip":
		p.next.Requires = append(slices.Clip(p.next.Requires), argument)
	case "pytest-codeblocks:expected-output", "pytest-codeblocks:expected-output-ignore-whitespace":
		p.output = where
	case "phmdoctest-clear-names":
		p.clears, p.sharing = true, false
	case "phmdoctest-share-names":
		p.sharing = true
	case "pytest-codeblocks:cont":
		p.next.Continues = true
	default:
		label, isMark := strings.CutPrefix(strings.Replace(name, "phmdoctest-mark.", "pytest.mark.", 1), "pytest.mark.")
		if !isMark || !p.isDeclared(label) {
			return false
		}
		p.next.Labels = append(slices.Clip(p.next.Labels), label)
	}
	return true
}
