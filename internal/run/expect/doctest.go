package expect

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"nbcheck/internal/diag"
	"nbcheck/internal/lazy"
)

// This file is doctest's rules for comparing output. A test holds them against CPython's own.

// Flags is a set of doctest's options.
type Flags uint16

// The options.
const (
	Skip Flags = 1 << iota
	Ellipsis
	NormalizeWhitespace
	ignoreExceptionDetail
	dontAcceptTrueFor1
	dontAcceptBlankLine

	// pytest's.
	number // floats agree to the precision that the page shows
	allowUnicode
	allowBytes

	// doctestplus's.
	floatCmp
	IgnoreOutput
	fix // what differs between platforms is free
	RemoteData
	IgnoreWarnings
	ShowWarnings
)

// BlankLine stands for an empty line of output.
const BlankLine = "<BLANKLINE>"

var flagByName = sync.OnceValue(func() map[string]Flags {
	return map[string]Flags{
		"SKIP": Skip, "ELLIPSIS": Ellipsis, "NORMALIZE_WHITESPACE": NormalizeWhitespace,
		"IGNORE_EXCEPTION_DETAIL": ignoreExceptionDetail, "DONT_ACCEPT_TRUE_FOR_1": dontAcceptTrueFor1,
		"DONT_ACCEPT_BLANKLINE": dontAcceptBlankLine, "NUMBER": number,
		"ALLOW_UNICODE": allowUnicode, "ALLOW_BYTES": allowBytes,
		"FLOAT_CMP": floatCmp, "IGNORE_OUTPUT": IgnoreOutput, "IGNORE_OUTPUT_3": IgnoreOutput, "FIX": fix,
		"REMOTE_DATA": RemoteData, "IGNORE_WARNINGS": IgnoreWarnings, "SHOW_WARNINGS": ShowWarnings,
		// These change only how doctest reports.
		"REPORT_UDIFF": 0, "REPORT_CDIFF": 0, "REPORT_NDIFF": 0, "REPORT_ONLY_FIRST_FAILURE": 0, "FAIL_FAST": 0,
	}
})

// IsOption reports whether nbcheck knows an option by that name.
func IsOption(name string) bool {
	_, known := flagByName()[name]
	return known
}

// FlagsOf applies options such as "+ELLIPSIS" in their order. Those that are only registered with
// the project's doctest do nothing here.
func FlagsOf(options, registered []string) (set Flags, fault string) {
	for _, option := range options {
		flag, known := flagByName()[option[1:]]
		known = known || slices.Contains(registered, option[1:])
		switch {
		case known && option[0] == '+':
			set |= flag
		case known && option[0] == '-':
			set &^= flag
		default:
			return set, fmt.Sprintf("unknown doctest option `%s`, where + or - and a name belong%s",
				option, diag.DidYouMean(strings.TrimLeft(option, "+-"), maps.Keys(flagByName())))
		}
	}
	return set, ""
}

// A directive runs to the end of its line, and has no quotes, so that one in a string is none.
var directive = lazy.Regexp(`(?m)#\s*doctest:[ \t]*([^\n'"]*)$`)

// Directives returns the options in an example's `# doctest:` comments. numpy's and scipy's comments
// for an output that is not always the same count as IGNORE_OUTPUT.
func Directives(code, want string) (options []string) {
	if strings.Contains(code, "# may vary") || strings.Contains(want, "#") && mayVary().MatchString(want) {
		options = []string{"+IGNORE_OUTPUT"}
	}
	if !strings.Contains(code, "doctest:") {
		return options
	}
	for _, match := range directive().FindAllStringSubmatch(code, -1) {
		listed, _, _ := strings.Cut(match[1], "#")
		options = append(options, strings.Fields(strings.ReplaceAll(listed, ",", " "))...)
	}
	return options
}

var mayVary = lazy.Regexp(`# may vary|# ?[Rr]andom`)

// SameOutput is doctest's comparison, except that white space at the end of a line is free: no
// reader can see it, and editors remove it.
func SameOutput(want, got string, f Flags) bool {
	return sameText(want, got, f) || sameText(escaped(want), escaped(got), f)
}

// escaped writes all but ASCII as Python's escapes, which doctest takes for the characters themselves.
func escaped(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r <= unicode.MaxASCII:
			out.WriteRune(r)
		case r <= unicode.MaxLatin1:
			fmt.Fprintf(&out, `\x%02x`, r)
		case r <= math.MaxUint16:
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			fmt.Fprintf(&out, `\U%08x`, r)
		}
	}
	return out.String()
}

func sameText(want, got string, f Flags) bool {
	want, got = TrimLines(want), TrimLines(got)
	if want == got || f&IgnoreOutput != 0 || f&dontAcceptTrueFor1 == 0 && (want == "1\n" && got == "True\n" || want == "0\n" && got == "False\n") {
		return true
	}
	if f&dontAcceptBlankLine == 0 {
		want = MapLines(want, func(line string) string {
			if line == BlankLine {
				return ""
			}
			return line
		})
	}
	want, got = withoutPrefixes(want, f), withoutPrefixes(got, f)
	if f&floatCmp != 0 && !sameText(want, got, f&^floatCmp) {
		want, got = closeFloats(want, got)
	}
	if f&number != 0 {
		got = roundLike(want, got)
	}
	if f&NormalizeWhitespace != 0 {
		want, got = strings.Join(strings.Fields(want), " "), strings.Join(strings.Fields(got), " ")
	}
	return want == got || f&Ellipsis != 0 && matchesEllipsis(want, got)
}

// matchesEllipsis lets each `...` stand for any text. Unlike in an `output` block, one on a line
// of its own stands for at least a line.
func matchesEllipsis(want, got string) bool {
	parts := strings.Split(want, "...")
	rest, ok := strings.CutPrefix(got, parts[0])
	if len(parts) == 1 || !ok {
		return want == got
	}
	rest, ok = strings.CutSuffix(rest, parts[len(parts)-1])
	if !ok {
		return false
	}
	for _, part := range parts[1 : len(parts)-1] {
		_, rest, ok = strings.Cut(rest, part)
		if !ok {
			return false
		}
	}
	return true
}

var float = lazy.Regexp(`[+-]?(?:(?:\d*\.(\d+)|\d+\.)(?:[eE]([+-]?\d+))?|\d+[eE]([+-]?\d+))`)

// roundLike gives got the page's spelling of each float that is within one unit of its last digit.
func roundLike(want, got string) string {
	shown := float().FindAllStringSubmatch(want, -1)
	if len(shown) != len(float().FindAllStringIndex(got, -1)) {
		return got
	}
	return float().ReplaceAllStringFunc(got, func(actual string) string {
		next := shown[0]
		shown = shown[1:]
		exponent, _ := strconv.Atoi(next[2] + next[3]) // 0 if there is none
		a, _ := strconv.ParseFloat(actual, 64)
		b, _ := strconv.ParseFloat(next[0], 64)
		if math.Abs(a-b) <= math.Pow10(exponent-len(next[1])) {
			return next[0]
		}
		return actual
	})
}

// SameException compares the last lines of two tracebacks.
func SameException(want, got string, f Flags) bool {
	return SameOutput(want, got, f) || f&ignoreExceptionDetail != 0 && ExceptionName(want) == ExceptionName(got)
}

// ExceptionName drops the module and the message from an exception's lines.
func ExceptionName(exception string) string {
	name := exception[:strings.IndexAny(exception+"\n", ":\n")]
	return strings.TrimSpace(name[strings.LastIndexByte(name, '.')+1:])
}

// MarkBlankLines writes output as a transcript must show it.
func MarkBlankLines(output string) string {
	return MapLines(TrimLines(output), func(line string) string { return cmp.Or(line, BlankLine) })
}

// TrimLines drops the white space at the end of each line.
func TrimLines(text string) string {
	return MapLines(text, func(line string) string { return strings.TrimRightFunc(line, unicode.IsSpace) })
}

// MapLines changes each line, and ends the last.
func MapLines(text string, change func(string) string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(change(strings.TrimSuffix(line, "\n")) + "\n")
	}
	return out.String()
}
