package expect

// This file is the options that pytest and doctestplus add to doctest's comparison.

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"nbcheck/internal/lazy"
)

var (
	unicodePrefix = lazy.Regexp(`\b[uU]([rR]?['"])`)
	bytesPrefix   = lazy.Regexp(`\b[bB]([rR]?['"])`)
	byteOrder     = lazy.Regexp(`(['"])[|<>]([biufcSaUV]\d+['"])`)
	integerWidth  = lazy.Regexp(`(['"][iu])[48](['"])|(\d)L`)
)

// withoutPrefixes drops what the options make free in literals and in numpy's names of types.
func withoutPrefixes(text string, f Flags) string {
	if f&(allowUnicode|fix) != 0 {
		text = unicodePrefix().ReplaceAllString(text, "$1")
	}
	if f&allowBytes != 0 {
		text = bytesPrefix().ReplaceAllString(text, "$1")
	}
	if f&fix != 0 {
		text = integerWidth().ReplaceAllString(byteOrder().ReplaceAllString(text, "$1$2"), "$1$2$3")
	}
	return text
}

// A float takes the white space before it, which pads it to its neighbours' width. The dots after
// one may be an ellipsis.
var paddedFloat = lazy.Regexp(`\s*[+-]?(?:\d+\.\.\.|\d+\.\d*(?:e[+-]?\d+)?|\.\.\.|\.\d+(?:e[+-]?\d+)?|\d+e[+-]?\d+|\bnan\b|\binf\b)`)

// The defaults of numpy.isclose, and so of FLOAT_CMP.
const floatRtol, floatAtol = 1e-5, 1e-8

func isClose(got, want float64) bool {
	return cmp.Compare(got, want) == 0 || !math.IsInf(want, 0) && math.Abs(got-want) <= floatAtol+floatRtol*math.Abs(want)
}

// closeFloats spells every float in one way, and each of got's like one of want's that is close to it.
func closeFloats(want, got string) (string, string) {
	respell := func(text string, choose func(float64) float64) string {
		return paddedFloat().ReplaceAllStringFunc(text, func(written string) string {
			value, err := strconv.ParseFloat(strings.TrimSpace(written), 64)
			if err != nil {
				return written
			}
			return "\x00" + strconv.FormatFloat(choose(value), 'e', -1, 64) + "\x00"
		})
	}
	var shown []float64
	want = respell(want, func(value float64) float64 {
		shown = append(shown, value)
		return value
	})
	next := 0
	return want, respell(got, func(value float64) float64 {
		// The search starts at the float that is due, and goes on past what an ellipsis stands for.
		for i := range shown {
			at := (next + i) % len(shown)
			if isClose(value, shown[at]) {
				next = at + 1
				return shown[at]
			}
		}
		return value
	})
}
