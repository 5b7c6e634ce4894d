package compare

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// This file compares outputs up to noise in their floats. It walks both texts at once, so that a large
// output is never split into tokens, and it takes care not to see a float in a version, a date or an id.

// Tolerance says how far two floats may be apart and still count as the same.
type Tolerance struct {
	Relative, Absolute float64
	Padding            bool // a table's padding is free, even where no float has moved
}

func (t Tolerance) isExact() bool { return t.Relative == 0 && t.Absolute == 0 }

func (t Tolerance) isDefault() bool { return t.Relative <= LastDigits && t.Absolute == 0 }

// LastDigits is the relative error that another order of operations leaves in a float64.
const LastDigits = 1e-12

func (t Tolerance) allows(a, b float64) bool {
	return math.Abs(a-b) <= max(t.Absolute, t.Relative*max(math.Abs(a), math.Abs(b)))
}

// Text reports whether two texts are the same but for floats within the tolerance. Once a float has
// moved, the padding and the trailing zeros that a table's layout derives from it are free too.
func Text(want, got string, tolerance Tolerance) bool {
	if want == got {
		return true
	}
	moved, rewritten, relaid := false, false, false
	for i, j := 0, 0; i < len(want) || j < len(got); {
		if a, b := floatAt(want, i), floatAt(got, j); a != "" && b != "" {
			switch relate(a, b, tolerance) {
			case apart:
				return false
			case near:
				moved = true
			case respelt:
				rewritten = true
			}
			i, j = i+len(a), j+len(b)
		} else if i < len(want) && j < len(got) && want[i] == got[j] && runeAt(want, i) == runeAt(got, j) {
			size := len(runeAt(want, i))
			i, j = i+size, j+size
		} else if size := strokeAt(want, i); size > 0 {
			i, relaid = i+size, true
		} else if size := strokeAt(got, j); size > 0 {
			j, relaid = j+size, true
		} else if isPadding(want, i) {
			i, relaid = i+1, true
		} else if isPadding(got, j) {
			j, relaid = j+1, true
		} else {
			return false
		}
	}
	return moved || !rewritten && (!relaid || tolerance.Padding)
}

// relation is how two floats stand to each other as written.
type relation int

const (
	identical relation = iota
	near
	respelt // one value with more or fewer trailing zeros
	apart
)

func relate(a, b string, tolerance Tolerance) relation {
	if a == b {
		return identical
	}
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	switch {
	case errX != nil || errY != nil || tolerance.isExact() || !tolerance.allows(x, y):
		return apart
	case tolerance.isDefault() && (isDataChange(x, y) || ExceedsFloat(a, x) || ExceedsFloat(b, y)):
		return apart
	case x != y || math.Signbit(x) != math.Signbit(y) || min(len(a), len(b)) > float64Digits:
		return near
	case max(decimals(a), decimals(b)) <= 2 && tolerance.isDefault():
		return apart // 1.10 and 1.1 are two versions
	}
	return respelt
}

const float64Digits = 16

// isDataChange knows the large numbers whose last digits are data: an id that pandas has made a
// float, the cents of a sum, the milliseconds of a timestamp. Noise in those is a few steps of a float64 at most.
func isDataChange(x, y float64) bool {
	const smallestUnit, fewSteps, exactIntegers = 1e-4, 1e-14, 1 << 53
	if math.Abs(x-y) < smallestUnit || math.Abs(x) >= exactIntegers {
		return false
	}
	return x == math.Trunc(x) && y == math.Trunc(y) || !Tolerance{Relative: fewSteps}.allows(x, y)
}

// ExceedsFloat reports whether a number has digits that its value as a float64 lacks, as a Decimal may.
// A float64 that is merely printed at length, as by numpy.savetxt, has none.
func ExceedsFloat(number string, value float64) bool {
	const longestRepr = 17
	if len(number) <= longestRepr {
		return false
	}
	digits := significant(number)
	return len(digits) > longestRepr && digits != significant(strconv.FormatFloat(value, 'e', len(digits)-1, 64))
}

func significant(number string) string {
	mantissa, _, _ := strings.Cut(strings.ToLower(number), "e")
	return strings.Trim(strings.Replace(mantissa, ".", "", 1), "+-0")
}

func decimals(number string) int { return len(number) - 1 - strings.IndexByte(number, '.') }

// floatAt returns the float that starts at an offset. An integer, or part of a name, a version, a
// date or a time of day, is none.
func floatAt(text string, at int) string {
	end := at
	if end < len(text) && (text[end] == '-' || text[end] == '+') {
		end++
	}
	if end >= len(text) || !isDigit(text[end]) || end == at && continuesData(text[:at]) {
		return ""
	}
	end = skipDigits(text, end)
	isFloat := false
	if end < len(text) && text[end] == '.' {
		fraction := skipDigits(text, end+1)
		// NumPy writes a whole float as `1.`, but a sentence can end so too.
		isFloat = fraction > end+1 || fraction < len(text) && strings.IndexByte(" ,])e", text[fraction]) >= 0 && inArray(text[:at])
		end = fraction
	}
	if end+1 < len(text) && text[end]|0x20 == 'e' {
		if signed := text[end+1] == '-' || text[end+1] == '+'; signed && skipDigits(text, end+2) > end+2 {
			end, isFloat = skipDigits(text, end+2), isFloat || end+6 > skipDigits(text, end+2) && !startsWord(text[skipDigits(text, end+2):])
		} else if isFloat && isDigit(text[end+1]) {
			end = skipDigits(text, end+1)
		}
	}
	if !isFloat || end+1 < len(text) && text[end] == '.' && isDigit(text[end+1]) {
		return ""
	}
	return text[at:end]
}

// continuesData reports whether digits after this text belong to something that is no quantity.
func continuesData(before string) bool {
	n := len(before)
	if n == 0 {
		return false
	}
	if last := before[n-1]; isWord(last) || last == '.' || n > 1 && (last == ':' && isDigit(before[n-2]) || last == '-' && isWord(before[n-2])) {
		return true
	}
	const label = "version"
	before = strings.TrimRight(before[max(n-len(label)-6, 0):], ` :="'_`)
	return len(before) >= len(label) && strings.EqualFold(before[len(before)-len(label):], label)
}

// inArray reports whether a bracket opens shortly before the end of the text.
func inArray(before string) bool {
	const reach = 400
	before = before[max(len(before)-reach, 0):]
	return strings.LastIndexByte(before, '[') > strings.LastIndexByte(before, ']')
}

// strokeAt returns the size of the character at an offset if it is one more stroke of a rule.
func strokeAt(text string, at int) int {
	char := runeAt(text, at)
	if strings.Contains("-=_─━═╌", char) && strings.HasSuffix(text[:at], char) && !startsWord(text[at+len(char):]) {
		return len(char)
	}
	return 0
}

// isPadding reports whether there is a space at an offset that does not part two words, or the line
// break at which a long list wraps.
func isPadding(text string, at int) bool {
	return strings.HasPrefix(text[at:], "\n ") || at < len(text) && text[at] == ' ' && (at == 0 || !isWord(text[at-1]) || !startsWord(text[at+1:]))
}

func runeAt(text string, at int) string {
	_, size := utf8.DecodeRuneInString(text[at:])
	return text[at : at+size]
}

func skipDigits(text string, at int) int {
	for at < len(text) && isDigit(text[at]) {
		at++
	}
	return at
}

func startsWord(text string) bool { return text != "" && isWord(text[0]) }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWord(c byte) bool { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' }
