package notebook

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"nbcheck/internal/diag"
	"nbcheck/internal/source"
)

// jsonText returns what a valid string, or a list of them, says, with separator between the items.
// Prose is given without the bytes of the images that were pasted into it.
func jsonText(file *source.Text, span diag.Span, separator string, isProse bool) *source.Text {
	size := span.End - span.Start
	if isProse {
		size = min(size, minPastedImage)
	}
	var value strings.Builder
	value.Grow(size)
	eachJSONPart(file.Value, span, separator, isProse, func(_ int, part string, _ bool) { value.WriteString(part) })
	return source.Deferred(value.String(), func(b *source.Builder) {
		b.Copy(file, span.Start, span.Start)
		eachJSONPart(file.Value, span, separator, isProse, func(at int, part string, verbatim bool) {
			if verbatim {
				b.Copy(file, at, at+len(part))
			} else {
				b.Replace(file, at, part)
			}
		})
	})
}

const minPastedImage = 16 << 10

// pastedImage finds the data of the first data: URL in a text. It is empty if there is none.
func pastedImage(text string) diag.Span {
	const base64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/="
	_, data, _ := strings.Cut(text, ";base64,")
	return diag.Span{Start: len(text) - len(data), End: len(text) - len(strings.TrimLeft(data, base64))}
}

func eachJSONPart(text string, span diag.Span, separator string, isProse bool, emit func(at int, part string, verbatim bool)) {
	for at, first := span.Start, true; at < span.End; at++ {
		if text[at] != '"' {
			continue
		}
		if !first && separator != "" {
			emit(at, separator, false)
		}
		for at, first = at+1, false; text[at] != '"'; {
			if text[at] == '\\' {
				char, size := decodeEscape(text[at:])
				emit(at, char, false)
				at += size
				continue
			}
			end := endOfPlainRun(text, at)
			for isProse && end-at > minPastedImage {
				image := pastedImage(text[at:end])
				emit(at, text[at:at+image.Start], true)
				at += image.End
			}
			emit(at, text[at:end], true)
			at = end
		}
	}
}

// decodeEscape reads the valid escape that starts text.
func decodeEscape(text string) (char string, size int) {
	if i := strings.IndexByte(`n"\/bfrt`, text[1]); i >= 0 {
		return "\n\"\\/\b\f\r\t"[i : i+1], 2
	}
	first := hexRune(text[2:6])
	if utf16.IsSurrogate(first) && strings.HasPrefix(text[6:], `\u`) {
		if pair := utf16.DecodeRune(first, hexRune(text[8:12])); pair != utf8.RuneError {
			return string(pair), 12
		}
	}
	return string(first), 6
}

func hexRune(digits string) rune {
	value, _ := strconv.ParseUint(digits, 16, 16) // the scanner has seen that they are hex digits
	return rune(value)
}
