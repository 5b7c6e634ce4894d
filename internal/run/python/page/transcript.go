package page

import (
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/lazy"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/python"
	"nbcheck/internal/run/expect"
)

const promptWidth = len(">>>")

// example is one statement of a transcript, and what the page shows for it.
type example struct {
	code    string
	line    int          // of its first prompt in the block
	number  int          // among its block's, from 0
	indent  string       // of that prompt
	options []string     // such as "+ELLIPSIS", the later over the earlier
	flags   expect.Flags // those of them that nbcheck knows
	strict  bool
	output  *notebook.Expected // of one that is no transcript's; its Text is nil if the page shows none
	fault   string             // in its directives

	// As in doctest, its output ends at a blank line. A page that was pasted from a terminal has
	// blank lines within outputs, so whole goes on to the next prompt, less any closing comments.
	want, whole        string
	start, end, finish int // in the block: where both start, and where each ends
}

// rules is how a block's examples are read and compared.
type rules struct {
	options    []string
	registered []string // the options that the project has added to doctest's
	strict     bool     // the project's own runner has them too, so nothing is accepted that doctest refuses
	online     bool
	built      bool // the build runs the code alone, so a traceback that the page shows excuses nothing
}

// readTranscript returns the examples that are to run.
func readTranscript(text string, r rules) (examples []example) {
	number := 0
	for _, e := range splitExamples(text, r.strict) {
		e.number = number
		if r.built {
			e.whole = ""
		}
		if !onlyComments(e.code) {
			number++
		}
		if e.configure(r, expect.Directives(e.code, e.want)) && (e.fault != "" || !onlyComments(e.code)) {
			examples = append(examples, e)
		}
	}
	return examples
}

func splitExamples(text string, strict bool) (examples []example) {
	line, counted := 1, 0
	for _, found := range python.Examples(text) {
		line, counted = line+strings.Count(text[counted:found.Offset], "\n"), found.Offset
		e := example{line: line, start: found.Offset + len(found.Code), strict: strict}
		e.readCode(text[found.Offset:e.start])
		e.readOutput(found.Output)
		examples = append(examples, e)
	}
	return examples
}

// configure gives an example its options, and reports whether it is to run.
func (e *example) configure(r rules, own []string) bool {
	e.options = slices.Concat(r.options, own)
	e.flags, e.fault = expect.FlagsOf(e.options, r.registered)
	return e.fault != "" || e.flags&expect.Skip == 0 && (r.online || e.flags&expect.RemoteData == 0)
}

func (e *example) readCode(prompted string) {
	e.indent = prompted[:len(prompted)-len(strings.TrimLeft(prompted, " \t"))]
	var code strings.Builder
	for line := range strings.Lines(prompted) {
		line = strings.TrimPrefix(strings.TrimLeft(line, " \t")[promptWidth:], " ")
		code.WriteString(strings.TrimSuffix(line, "\n") + "\n")
	}
	e.code = code.String()
}

func (e *example) readOutput(output string) {
	e.end, e.finish = e.start, e.start
	at := e.start
	for line := range strings.Lines(output) {
		// A docstring in Markdown may close its fence right under the output.
		if bare := strings.TrimSpace(line); bare != "" && bare != "```" && e.end == at {
			e.end += len(line)
		}
		at += len(line)
		if e.end == at || !e.strict && !onlyComments(line) {
			e.finish = at
		}
	}
	e.want, e.whole = dedent(output[:e.end-e.start], e.indent), dedent(output[:e.finish-e.start], e.indent)
}

func dedent(text, indent string) string {
	return expect.MapLines(text, func(line string) string { return strings.TrimPrefix(line, indent) })
}

func onlyComments(code string) bool {
	for line := range strings.Lines(code) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			return false
		}
	}
	return true
}

var crampedPrompt = lazy.Regexp(`(?m)^[ \t]*(>>>)\S`)

// unrunnable returns the result of a transcript that cannot be run, or nil.
func unrunnable(block *notebook.Block, examples []example, r rules) *outcome.Result {
	refuse := func(at diag.Location, fault string) *outcome.Result {
		return &outcome.Result{Block: block, Error: &outcome.Error{Text: fault, At: at, Fatal: true}}
	}
	if at := crampedPrompt().FindStringSubmatchIndex(block.Code.Value); at != nil && r.strict && block.Language.IsTranscript() {
		return refuse(block.Code.Locate(at[2], at[3]), "doctest refuses a prompt that no space follows; add one")
	}
	for _, e := range examples {
		if e.fault != "" {
			return refuse(block.Code.LocateLine(e.line), e.fault)
		}
	}
	switch {
	case len(examples) > 0:
		return nil
	case block.Test != nil && block.Test.Kind != notebook.Doctest, len(python.Examples(block.Code.Value)) > 0:
		return skipped(block, "each of its examples is a comment or marked `+SKIP`")
	}
	return &outcome.Result{Block: block, Status: outcome.Unverified, Reason: "it is a transcript with no `>>>` prompt; name the fence `python` or `text`"}
}

func examplePieces(examples []example, fileName func(example) string) []piece {
	pieces := make([]piece, len(examples))
	for i, e := range examples {
		pieces[i] = piece{Code: e.code, File: fileName(e), Prompted: e.output == nil, Example: true}
		if e.flags&expect.IgnoreWarnings != 0 {
			pieces[i].Warnings = "ignore"
		} else if e.flags&expect.ShowWarnings != 0 {
			pieces[i].Warnings = "show"
		}
		_, _, pieces[i].Raises = python.SplitTraceback(e.whole)
		for offset := range strings.Count(strings.TrimSuffix(e.code, "\n"), "\n") + 1 {
			pieces[i].Lines = append(pieces[i].Lines, e.line+offset)
		}
	}
	return pieces
}

// judgeExamples holds each example that ran against the page. checker has the last word on a difference.
func judgeExamples(result *outcome.Result, examples []example, reports []report, checker func(e *example, want, got string) bool) {
	for i, e := range examples[:min(len(examples), len(reports))] {
		result.Compared, result.Varies = true, result.Varies || e.flags&expect.IgnoreOutput != 0
		_, _, raises := python.SplitTraceback(e.whole)
		if raises == "" && reports[i].raised() != "" {
			continue // the block's error, and not a matter of output
		}
		want, got := e.want, printed(reports[i].Writes, outcome.Stdout)
		if reports[i].raised() != "" {
			want, got = raises, reports[i].raised()
		}
		if !e.agrees(reports[i], e.flags) && !checker(&e, want, expect.MapLines(got, strings.Clone)) {
			result.Mismatches = append(result.Mismatches, e.mismatch(result.Block, reports[i]))
		}
	}
}

// judgeExceptions holds only the types of the exceptions that a transcript shows against it.
func judgeExceptions(result *outcome.Result, examples []example, reports []report) {
	for i, e := range examples[:min(len(examples), len(reports))] {
		if _, _, raises := python.SplitTraceback(e.whole); raises != "" && expect.ExceptionName(raises) != expect.ExceptionName(reports[i].raised()) {
			result.Mismatches = append(result.Mismatches, e.mismatch(result.Block, reports[i]))
		}
	}
}

// agrees reports whether the page shows what an example did. It may show standard error, as a
// terminal does, or leave it out, as doctest does.
func (e *example) agrees(did report, f expect.Flags) bool {
	for _, want := range []string{e.want, e.whole} {
		if did.raised() != "" {
			if _, _, raises := python.SplitTraceback(want); raises != "" && expect.SameException(raises, did.raised(), f) {
				return true
			}
		} else if expect.SameOutput(want, printed(did.Writes, outcome.Stdout), f) ||
			!e.strict && expect.SameOutput(want, printed(did.Writes, outcome.Stdout, outcome.Stderr), f) {
			return true
		}
	}
	return false
}

func (e *example) mismatch(block *notebook.Block, did report) outcome.Mismatch {
	want, start, end := e.want, e.start, e.end
	got := printed(did.Writes, outcome.Stdout)
	above, frames, raises := python.SplitTraceback(e.whole)
	if did.raised() != "" {
		got = above + frames + did.raised() // its frames are not compared, so the page keeps its own
	}
	// What follows a blank line is prose, unless the output has blank lines that the page writes so.
	if e.finish > e.end && !strings.Contains(e.want, expect.BlankLine) && strings.Contains("\n"+got, "\n\n") {
		want, end = e.whole, e.finish
	} else if e.output == nil {
		got = expect.MarkBlankLines(got)
	}

	m := outcome.Mismatch{At: block.Code.LocateLine(e.line), Want: want, Got: got}
	switch {
	case e.agrees(did, e.flags|expect.Ellipsis):
		m.Advice = "for `...` to match any text, add `# doctest: +ELLIPSIS`, or list ELLIPSIS under `python.doctest-flags`"
	case did.raised() != "" && expect.ExceptionName(raises) != expect.ExceptionName(did.raised()):
		m.Advice = "it raised another kind of exception"
	case strings.Contains(got, "\t") && e.flags&expect.NormalizeWhitespace == 0 && (block.Test != nil || block.Docstring != nil):
		m.Advice = "it has a tab, which doctest cannot show; add `# doctest: +NORMALIZE_WHITESPACE`"
	case e.output != nil && want == "":
		m.Advice = "print nothing, or add a `testoutput`"
	case e.output != nil && block.Docstring != nil:
	case e.output != nil:
		m.At, m.Fix = e.output.Text.LocateLine(1), expect.Rewrite(e.output.Text, 0, len(want), e.output.Prefix, got)
	case !readsAsInput(got):
		m.Fix = expect.RewriteIn(block, start, end, expect.Margin(block.Code, start-1)+e.indent, got)
	}
	return m
}

// readsAsInput reports whether output, once on the page, would be taken for code.
func readsAsInput(output string) bool {
	examples := python.Examples(">>> _\n" + output)
	return len(examples) > 1 || examples[0].Output != output
}
