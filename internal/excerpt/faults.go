package excerpt

// Pages borrow a language's name for its colours: a fence that says `python` may hold a log, a
// Snakefile or Cython. No list of such texts would ever be whole, so the test is the other way round.
// A typo is one character away from valid code, and other text is not.

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"nbcheck/internal/diag"
	"nbcheck/internal/lazy"
	"nbcheck/internal/markdown/scan"
	"nbcheck/internal/notebook"
)

// Fault is a syntax error that no elision explains.
type Fault struct {
	diag.Finding // what to report if its block is meant to be valid
	Block        *notebook.Block
	Offset       int // in the block
	Distance     Distance
	LacksComma   bool
	IsOutdated   bool // an earlier version of the language would take it
}

// Distance is how far a fault leaves its block from being valid.
type Distance int

// The distances.
const (
	Known Distance = iota // the parser can tell what the mistake is
	Near                  // one character would mend it
	Far
)

const (
	punctuation = `,:)]}"'=({`
	operators   = punctuation + "[.;+-*/%&|^~<>!?@$#`\\"
	maxMended   = 32 << 10 // bytes of code, which is parsed once for each edit
)

// DistanceOf tries to mend a fault of which the parser can say only that something is unexpected.
// firstFault returns the offset of the first syntax error in some code, or -1.
func DistanceOf(code string, at int, firstFault func(string) int) Distance {
	if len(code) > maxMended {
		return Near
	}
	lineEnd := scan.LineEnd(code, at)
	lineStart := scan.LineStart(code, at)
	goal := scan.LineEnd(code, min(lineEnd+1, len(code))) // a second typo may follow, further down
	mends := func(start, end int, text string) bool {
		next := firstFault(code[:start] + text + code[end:])
		return next < 0 || next > goal+1
	}
	if comment := strings.Index(code[lineStart:at], " // "); comment > 0 && mends(lineStart+comment, lineEnd, "") { // another language's
		return Near
	}
	for _, place := range []int{at, endOfCode(code[:at]), endOfCode(code[:lineStart]), endOfCode(code[:lineEnd])} {
		before, after := len(strings.TrimRight(code[:place], operators)), len(code)-len(strings.TrimLeft(code[place:], operators))
		if before < place && mends(place-1, place, "") || after > place && (mends(place, place+1, "") || mends(place, after, "")) {
			return Near
		}
		for _, mark := range punctuation {
			if mends(place, place, string(mark)) || place == at && at < lineEnd && strings.ContainsRune(")]}", rune(code[at])) && mends(at, at+1, string(mark)) {
				return Near
			}
		}
	}
	return Far
}

// endOfCode returns where some code ends, but for white space and a last comment.
func endOfCode(code string) int {
	code = strings.TrimRight(code, " \t\n\f")
	start := scan.LineStart(code, len(code))
	line, _, _ := strings.Cut(code[start:], " #")
	line, _, _ = strings.Cut(line, " //")
	return start + len(strings.TrimRight(line, " \t"))
}

// AddFault takes a syntax error of a block that the page Allows.
func (p *Page) AddFault(fault Fault) { p.faults = append(p.faults, fault) }

// judgeFaults reports the syntax errors, or counts their blocks.
func (p *Page) judgeFaults(excuse func(*notebook.Block, int) string) (verdict diag.Verdict) {
	foreign := slices.DeleteFunc(slices.Clone(p.faults), func(fault Fault) bool { return !fault.isForeign() })
	occurrences := map[string]int{}
	for _, fault := range p.faults {
		occurrences[fault.Message]++
	}
	for _, fault := range p.faults {
		reason := ""
		switch {
		case showsError(fault.Block, "SyntaxError", "IndentationError", "TabError"):
			reason = showsItsError
		case !fault.LacksComma && speaksOfError(fault.Block, "SyntaxError", "IndentationError"):
			reason = "the text around it speaks of such an error, so it may be a lesson"
		case isFromOtherFile(fault.Block):
			reason = fromOtherFile
		case hasTemplateFilter().MatchString(fault.Block.Code.Value):
			reason = "a template fills it in"
		case isOnlyWords(fault.Block.Code.Value):
			reason = notCode
		case !fault.LacksComma && p.isProposal(p.doc.Path):
			reason = "a proposal only sketches its code"
		case fault.IsOutdated:
			reason = excuse(fault.Block, fault.Offset)
		case fault.Distance == Known || !p.HasProse():
		case fault.isForeign(), len(foreign) > 1: // or the page has that habit
			reason = notCode
		case occurrences[fault.Message] >= habit && fault.Distance == Far && fault.Block.Language.Input() == notebook.Python:
			reason = "the page writes that in many blocks, so it may be a notation of its own"
		}
		if reason == "" {
			verdict.Checked.Blocks++
			verdict.Findings = append(verdict.Findings, fault.Finding)
		} else {
			p.elides = true
			verdict.Unchecked = append(verdict.Unchecked, diag.UncheckedAt(fault.Block.Location(), "block", reason))
		}
	}
	return verdict
}

// showsValue matches code whose last line has a value to show, which the page may go on to paste.
var showsValue = lazy.Regexp(`(?m)^(print\(.*\)|[\w.]+)\s*\z`)

// remark matches a sentence, or a mark that points at the line beside it.
var remark = lazy.Regexp(`^\s*(\p{Lu}\pL*( \pL+){3,}\.?|[\^~↑↓][\^~↑↓\pL ]*)$`)

// isForeign reports whether nothing speaks for a line's language. It is a remark, or it opens its block or stands where
// output would, is far from valid, and starts with none of the words that the language's statements do.
func (f Fault) isForeign() bool {
	code := f.Block.Code.Value
	start := scan.LineStart(code, f.Offset)
	if f.Distance == Far && remark().MatchString(code[start:scan.LineEnd(code, f.Offset)]) {
		return true
	}
	for line := range f.Block.CodeLines() {
		isFirst := f.Offset <= strings.Index(code, line)+len(line)
		return f.Distance == Far && (isFirst && !startsStatement(line) || showsValue().MatchString(code[:start]) && !startsStatement(code[start:]))
	}
	return false
}

// hasTemplateFilter matches Jinja's and Liquid's {{ value | filter }}.
var hasTemplateFilter = lazy.Regexp(`\{\{ *[\w.]+ *\| *\w+`)

// habit is how often a page has the same unexpected token before that is no typo.
const habit = 3

const notCode = "it is too far from valid code to be a typo, so it may be another language or output"

var keywords = strings.Fields("assert async class const def del for from func if import package print raise return struct try type var while with")

// startsStatement reports whether a line's first word is one of those keywords, or a slip for one.
func startsStatement(line string) bool {
	word := strings.TrimLeft(line, " \t>.")
	word = word[:len(word)-len(strings.TrimLeftFunc(word, isInName))]
	_, isSlip := diag.LikelyName(word, slices.Values(keywords))
	return isSlip || slices.Contains(keywords, word)
}

func isInName(c rune) bool { return c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c) }

// isOnlyWords reports whether a text has words, and nothing that code would have.
func isOnlyWords(text string) bool {
	return !strings.ContainsAny(text, `(=[{"`) && strings.ContainsFunc(text, unicode.IsLetter) && !slices.ContainsFunc(strings.Split(text, "\n"), startsStatement)
}

const fromOtherFile = "it comes from a file in another language"

// isFromOtherFile reports whether a block includes a file whose name says that it is no Python or Go.
func isFromOtherFile(block *notebook.Block) bool {
	page, _ := block.Start.Origin(0)
	file, _ := block.Code.Origin(0)
	return file != page && !slices.Contains([]string{"", ".py", ".pyi", ".go", ".txt", ".md", ".rst"}, filepath.Ext(file.Path()))
}

const showsItsError = "the page shows the error that it raises, as a lesson"

// errorReach is how far below a block the page may show its error, in bytes.
const errorReach = 600

// showsError reports whether the text below a block has the last line of a traceback for one of some exceptions.
func showsError(block *notebook.Block, exceptions ...string) bool {
	file, end := block.Code.Origin(len(block.Code.Value))
	for line := range strings.Lines(file.Value[end:min(end+errorReach, len(file.Value))]) {
		if name, _, found := strings.Cut(strings.TrimSpace(line), ": "); found && slices.Contains(exceptions, name) {
			return true
		}
	}
	return false
}

// speaksOfError reports whether the prose near a block names one of some exceptions.
func speaksOfError(block *notebook.Block, exceptions ...string) bool {
	file, start := block.Code.Origin(0)
	around := file.Value[max(start-errorReach, 0):min(start+len(block.Code.Value)+errorReach, len(file.Value))]
	return slices.ContainsFunc(exceptions, func(name string) bool { return strings.Contains(around, "`"+name+"`") })
}
