package notebook

import (
	"slices"
	"strings"

	"nbcheck/internal/source"
)

// This file reads the markers that stand in places shared with other tools: cell tags, comments in
// code and the words after a fence's language. What is neither known nor a near miss is left alone.

// A convention is another tool's word, and the nbcheck marker that means the same.
type convention struct{ word, marker string }

var tagConventions = []convention{
	{"skip-execution", "skip"},
	{"raises-exception", "raises"},
	{"nbval-skip", "skip"},
	{"nbval-raises-exception", "raises"},
	{"nbval-ignore-output", "ignore-output"},
	{"nbval-check-output", "check-output"},
}

var nbvalComments = []convention{
	{"NBVAL_SKIP", "skip"},
	{"NBVAL_RAISES_EXCEPTION", "raises"},
	{"NBVAL_IGNORE_OUTPUT", "ignore-output"},
	{"PYTEST_VALIDATE_IGNORE_OUTPUT", "ignore-output"},
	{"NBVAL_CHECK_OUTPUT", "check-output"},
}

var fenceConventions = []convention{
	{"notest", "skip"},
	{"ignore", "skip"},
	{"no_run", "no-run"},
	{"should_panic", "raises"},
	{"compile_fail", "raises"},
	{"continuation", "continuation"},
	{"run", "run"},
}

// bareMarkers are nbcheck's markers that need no prefix as a tag or after a fence's language.
var bareMarkers = []string{"skip", "raises", "no-run", "fragment", "ignore-output", "check-output"}

func wordsOf(conventions []convention) []string {
	words := make([]string, len(conventions))
	for i, c := range conventions {
		words[i] = c.word
	}
	return words
}

// follow applies the convention that word names, if there is one.
func (r *reader) follow(conventions []convention, m *Markers, word string, where *source.Text) bool {
	i := slices.IndexFunc(conventions, func(c convention) bool { return c.word == word })
	switch {
	case i < 0:
		return false
	case conventions[i].marker == "skip":
		m.Skip, m.SkipReason = true, "marked "+word
	default:
		r.readMarkers(m, conventions[i].marker, where)
	}
	return true
}

// readWord reads a tag, or a word after a fence's language.
func (r *reader) readWord(conventions []convention, m *Markers, word string, where *source.Text) {
	switch {
	case r.follow(conventions, m, word, where):
	case strings.HasPrefix(word, "fixture:"):
		m.Fixtures = append(slices.Clip(m.Fixtures), strings.TrimPrefix(word, "fixture:"))
	case slices.Contains(bareMarkers, word) || r.isDeclared(word):
		r.readMarkers(m, word, where)
	case word != "notes": // one letter from notest, and a word of its own
		r.reportNearMiss(word, slices.Concat(wordsOf(conventions), bareMarkers, r.declaredNames()), where)
	}
}

func (r *reader) reportNearMiss(word string, known []string, where *source.Text) {
	if marker, near := nearMiss(word, known); near {
		r.badMarker(where, word, "unknown marker `%s`; did you mean `%s`?", word, marker)
	}
}

func (r *reader) readTag(m *Markers, tag string, where *source.Text) {
	m.skipFor(r.Build.SkippedTags, tag)
	if rest, found := cutMarkerPrefix(strings.Replace(tag, "nbcheck-", "nbcheck:", 1)); found {
		r.readBlockMarkers(m, rest, where)
		return
	}
	for _, start := range []string{"skip ", "raises ", "requires ", "ignore["} {
		if strings.HasPrefix(tag, start) {
			r.readBlockMarkers(m, tag, where)
			return
		}
	}
	r.readWord(tagConventions, m, tag, where)
}

// readBlockMarkers reads markers that stand inside a block or its metadata.
func (r *reader) readBlockMarkers(m *Markers, text string, where *source.Text) {
	if r.readMarkers(m, text, where) {
		r.badMarker(where, "output", "`output` has no meaning here; it goes in a Markdown comment above the fence or table that shows a block's output")
	}
}

// readCodeComments applies the markers in a block's comments, which win over its tags.
func (r *reader) readCodeComments(block *Block) {
	if !mayHoldMarker(block.Code.Value, block.Language) {
		return
	}
	for span := range comments(block.Code.Value, block.Language) {
		where := block.Code.Slice(span.Start, span.End)
		text := strings.TrimSpace(strings.TrimLeft(where.Value, "#/-"))
		if _, rest, found := strings.Cut(text, "# nbcheck:"); found && !strings.HasPrefix(text, "nbcheck") && followsCode(block.Code.Value, span.Start) {
			text = "nbcheck:" + rest // after another tool's comment, such as noqa
		}
		if rest, found := cutMarkerPrefix(text); found {
			r.readBlockMarkers(&block.Markers, rest, where)
			continue
		}
		r.reportMisspeltPrefix(text, where)
		if !followsCode(block.Code.Value, span.Start) && !r.follow(nbvalComments, &block.Markers, text, where) {
			r.reportNearMiss(text, wordsOf(nbvalComments), where)
		}
	}
}

// mayHoldMarker spares most blocks the search for comments, which has to read their strings.
func mayHoldMarker(code string, language Language) bool {
	sign := language.row().literals[0]
	for {
		at := strings.IndexByte(code, sign)
		if at < 0 {
			return false
		}
		code = code[at+1:]
		code = code[indentOf(code):]
		if len(code) > 1 && code[0]|0x20 == 'n' && code[1]|0x20 == 'b' || strings.HasPrefix(code, "PYTEST_") {
			return true
		}
	}
}

func followsCode(code string, offset int) bool {
	before := strings.TrimRight(code[:offset], " \t")
	return before != "" && !strings.HasSuffix(before, "\n")
}

// reportMisspeltPrefix reports `nbchek: skip` and `nbcheck skip`, but not prose about nbcheck.
func (r *reader) reportMisspeltPrefix(comment string, where *source.Text) {
	end := strings.IndexAny(comment, ": ")
	if end < 0 {
		return
	}
	prefix, p := comment[:end], markerParser{rest: comment[end+1:]}
	word := p.next()
	_, misspelt := nearMiss(prefix, []string{"nbcheck"})
	lacksColon := prefix == "nbcheck" && (p.rest == "" || p.rest[0] == '[' || word == "skip")
	if (misspelt && comment[end] == ':' || lacksColon) && r.isMarker(word) && word != "run" {
		r.badMarker(where, prefix, "this comment is not read as a marker; did you mean `nbcheck: %s`?", word)
	}
}
