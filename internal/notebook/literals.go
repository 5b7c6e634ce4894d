package notebook

import (
	"iter"
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/markdown/scan"
	"nbcheck/internal/python"
)

// This file tells code from its strings and comments. That is all the syntax that reading needs:
// a cell is parsed once, by the check, and one that does not parse leaves its neighbours whole.

// maxFieldDepth is CPython's limit on f-strings within f-strings.
const maxFieldDepth = 150

// A literal is a string or a comment.
type literal struct {
	diag.Span
	comment bool
}

// mayStartLiteral marks the bytes that any language's row has as its literals.
var mayStartLiteral = [256]bool{'/': true, '-': true, '#': true, '"': true, '\'': true, '`': true}

// literals yields the strings and the line comments of code, in order.
func literals(code string, language Language) iter.Seq[literal] {
	starts := language.row().literals
	return func(yield func(literal) bool) {
		for at := 0; ; {
			for at < len(code) && (!mayStartLiteral[code[at]] || strings.IndexByte(starts, code[at]) < 0) {
				at++
			}
			if at >= len(code) {
				return
			}
			found, ok := literalAt(code, at, language)
			if ok && !yield(found) {
				return
			}
			at = found.End
		}
	}
}

// literalAt reads the literal that may start at an offset. Its End is past that in any case.
func literalAt(code string, start int, language Language) (found literal, ok bool) {
	found.Span = diag.Span{Start: start, End: start + 1}
	switch c := code[start]; {
	case c == '#' || (c == '/' || c == '-') && start+1 < len(code) && code[start+1] == c:
		found.comment, found.End = true, scan.LineEnd(code, start)
	case c == '`':
		found.End = start + 2 + strings.IndexByte(code[start+1:], '`')
	case (c == '"' || c == '\'') && language == Python:
		found.End, _ = skipPythonString(code, start, 0)
	case c == '"' || c == '\'':
		found.End, _ = skipQuoted(code, start+1, code[start:start+1], false, 0)
	default:
		return found, false
	}
	return found, true
}

// comments yields the line comments of code, each with its sign.
func comments(code string, language Language) iter.Seq[diag.Span] {
	return func(yield func(diag.Span) bool) {
		for found := range literals(code, language) {
			if found.comment && !yield(found.Span) {
				return
			}
		}
	}
}

// CodeLines yields a block's lines, less those that are blank or only a comment. A line within a
// string is neither.
func (b *Block) CodeLines() iter.Seq[string] {
	return func(yield func(string) bool) {
		code, found := b.Code.Value, slices.Collect(literals(b.Code.Value, b.Language))
		for at, line := range lines(code, whole(code)) {
			for len(found) > 0 && found[0].End <= at {
				found = found[1:]
			}
			inString := len(found) > 0 && found[0].Start < at
			isComment := len(found) > 0 && found[0].comment && found[0].Start == at+indentOf(line)
			if (inString || !isComment && !isBlank(line)) && !yield(line) {
				return
			}
		}
	}
}

// CommentedLines yields each of a block's comments after the span of the line that it ends. A
// backslash or a string carries that line over several of the file's.
func (b *Block) CommentedLines() iter.Seq2[diag.Span, string] {
	return func(yield func(diag.Span, string) bool) {
		code, start, passed := b.Code.Value, 0, 0
		for found := range literals(code, b.Language) {
			for at := passed; at < found.Start; at++ {
				if code[at] == '\n' && (at == passed || code[at-1] != '\\') {
					start = at + 1
				}
			}
			passed = found.End
			if found.comment && !yield(diag.Span{Start: start, End: found.End}, code[found.Start:found.End]) {
				return
			}
		}
	}
}

// stringPrefix returns the letters, such as rf, of the Python string whose quote is at an offset.
func stringPrefix(code string, quote int) string {
	start := quote
	for ; start > 0 && python.IsWordByte(code[start-1]); start-- {
		if c := code[start-1] | 0x20; quote-start == 2 || c != 'r' && c != 'f' && c != 'b' && c != 't' && c != 'u' {
			return "" // a keyword, as in `if"a"in b`
		}
	}
	return code[start:quote]
}

func openingQuote(code string, at int) string {
	if at+2 < len(code) && code[at+1] == code[at] && code[at+2] == code[at] {
		return code[at : at+3]
	}
	return code[at : at+1]
}

// skipPythonString returns the end of the string whose quote is at an offset.
func skipPythonString(code string, at, depth int) (end int, closed bool) {
	quote := openingQuote(code, at)
	prefix := stringPrefix(code, at)
	formatted := prefix != "" && depth < maxFieldDepth && strings.ContainsAny(prefix, "fFtT")
	if len(quote) == 3 && !formatted {
		return skipLongString(code, at+len(quote), quote)
	}
	return skipQuoted(code, at+len(quote), quote, formatted, depth)
}

// skipLongString is the fast way through prose, which is most of a marimo notebook.
func skipLongString(code string, at int, quote string) (end int, closed bool) {
	for {
		next := strings.Index(code[at:], quote)
		if next < 0 {
			return len(code), false
		}
		if escapes := next - len(strings.TrimRight(code[at:at+next], `\`)); escapes%2 == 0 {
			return at + next + len(quote), true
		}
		at += next + 1
	}
}

// endsPlainText marks the bytes that can matter within a string.
var endsPlainText = [256]bool{'\n': true, '\\': true, '"': true, '\'': true, '{': true}

func skipQuoted(code string, at int, quote string, formatted bool, depth int) (end int, closed bool) {
	for ; at < len(code); at++ {
		if !endsPlainText[code[at]] {
			continue
		}
		switch rest := code[at:]; {
		case rest[0] == quote[0] && (len(quote) == 1 || strings.HasPrefix(rest, quote)):
			return at + len(quote), true
		case rest[0] == '\n' && len(quote) == 1:
			return at, false
		case rest[0] == '\\' && !strings.HasPrefix(rest, `\{`), formatted && strings.HasPrefix(rest, "{{"):
			at++
		case rest[0] == '{' && formatted:
			at = skipField(code, at+1, quote, depth+1) - 1
		}
	}
	return len(code), false
}

// skipField returns the end of an f-string's replacement field, which may hold any quotes.
func skipField(code string, at int, quote string, depth int) int {
	for open := 0; at < len(code); at++ {
		switch code[at] {
		case '"', '\'':
			at, _ = skipPythonString(code, at, depth)
			at--
		case '#':
			at = scan.LineEnd(code, at)
		case '(', '[', '{':
			open++
		case ')', ']':
			open--
		case '}':
			open--
			if open < 0 {
				return at + 1
			}
		case ':':
			if open == 0 {
				return skipFormatSpec(code, at, quote, depth)
			}
		}
	}
	return len(code)
}

func skipFormatSpec(code string, at int, quote string, depth int) int {
	for ; at < len(code) && !strings.HasPrefix(code[at:], quote); at++ {
		switch {
		case code[at] == '}':
			return at + 1
		case code[at] == '{' && depth < maxFieldDepth:
			at = skipField(code, at+1, quote, depth+1) - 1
		}
	}
	return at
}

// endsPlainCode marks the bytes that can matter to where a logical line ends.
var endsPlainCode = [256]bool{
	'\n': true, '\\': true, '"': true, '\'': true, '#': true,
	'(': true, '[': true, '{': true, ')': true, ']': true, '}': true,
}

// logicalLine returns where the Python line after the one at an offset starts, and whether every
// string and bracket in between was closed.
func logicalLine(code string, at int) (end int, closed bool) {
	open, closed := 0, true
	for ; at < len(code); at++ {
		if !endsPlainCode[code[at]] {
			continue
		}
		switch code[at] {
		case '\n':
			if open <= 0 {
				return at + 1, closed
			}
		case '\\':
			at++
		case '"', '\'':
			end, ok := skipPythonString(code, at, 0)
			at, closed = end-1, closed && ok
		case '#':
			at = scan.LineEnd(code, at) - 1
		case '(', '[', '{':
			open++
		default:
			open--
		}
	}
	return len(code), closed && open <= 0
}

// findOutside returns the offset of the first sign in Python code that is outside brackets,
// strings and comments, or -1.
func findOutside(code string, sign byte) int {
	for at, open := 0, 0; at < len(code); at++ {
		switch c := code[at]; {
		case c == sign && open == 0:
			return at
		case c == '(' || c == '[' || c == '{':
			open++
		case c == ')' || c == ']' || c == '}':
			open--
		case c == '"' || c == '\'' || c == '#':
			found, _ := literalAt(code, at, Python)
			at = found.End - 1
		}
	}
	return -1
}

// cutName splits text after the name that it starts with, if any.
func cutName(text string) (name, rest string) {
	end := python.WordEnd(text, 0)
	return text[:end], text[end:]
}

// cutWords returns what follows some names and signs at the start of code, however they are spaced.
func cutWords(code string, words ...string) (rest string, found bool) {
	for _, word := range words {
		code, found = strings.CutPrefix(code, word)
		if !found || code != "" && python.IsWordByte(code[0]) && python.IsWordByte(word[0]) {
			return "", false
		}
		code = code[indentOf(code):]
	}
	return code, true
}

func startsWith(code string, words ...string) bool {
	_, found := cutWords(code, words...)
	return found
}
