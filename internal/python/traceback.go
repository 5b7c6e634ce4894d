package python

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// SplitTraceback parts the output that a page shows into what was printed, the traceback down to
// its last frame, and the exception's own lines. Of chained exceptions, the last counts. Without a
// traceback, all was printed.
func SplitTraceback(output string) (printed, frames, exception string) {
	at, header, start, inFrames := 0, len(output), len(output), false
	for line := range strings.Lines(output) {
		first, _ := utf8.DecodeRuneInString(line)
		if strings.HasPrefix(line, "Traceback (") { // pages shorten the rest
			inFrames, header, start = true, min(header, at), len(output)
		} else if inFrames && (first == '_' || unicode.IsLetter(first) || unicode.IsDigit(first)) {
			inFrames, start = false, at
		}
		at += len(line)
	}
	return output[:header], output[header:start], output[start:]
}
