package notebook

import (
	"strings"
	"unicode/utf8"
	"unsafe"

	fastutf8 "github.com/segmentio/asm/utf8"

	"nbcheck/internal/diag"
	"nbcheck/internal/source"
)

const lfsPointer = "version https://git-lfs.github.com/spec/"

// isText refuses a file that is not the UTF-8 text that its name promises.
func (r *reader) isText() bool {
	content, start := r.File.Value, diag.FileStart(r.Path)
	switch {
	case strings.HasPrefix(content, lfsPointer):
		r.refuse(start, "this is a Git LFS pointer, not the file itself; run `git lfs pull`")
	case isWide(content):
		r.refuse(start, "the file is encoded as UTF-16 or UTF-32; save it as UTF-8")
	case strings.IndexByte(content[:min(len(content), 8000)], 0) >= 0: // git's test for a binary file
		r.refuse(start, "the file holds NUL bytes, so it is binary, damaged or in another encoding; save it as UTF-8 text")
	case !fastutf8.Valid(unsafe.Slice(unsafe.StringData(content), len(content))): // ten times as fast on text that is not English
		at := firstInvalidByte(content)
		if !utf8.FullRuneInString(content[at:]) {
			r.refuse(r.place(at), "the file ends in the middle of a character, so it is truncated or not UTF-8; restore it, or save it as UTF-8")
			break
		}
		r.refuse(r.place(at), "byte 0x%02X is not valid UTF-8, so the file is in another encoding; save it as UTF-8", content[at])
	default:
		return true
	}
	return false
}

func isWide(content string) bool {
	return strings.HasPrefix(content, "\xFF\xFE") || strings.HasPrefix(strings.TrimPrefix(content, "\x00\x00"), "\xFE\xFF")
}

func firstInvalidByte(content string) int {
	for at, char := range content {
		if char == utf8.RuneError && !strings.HasPrefix(content[at:], string(utf8.RuneError)) {
			return at
		}
	}
	return len(content)
}

// place locates an offset in a damaged file, without the excerpt, which may be huge or binary.
func (r *reader) place(offset int) diag.Location {
	at := r.File.Locate(offset, offset)
	at.Excerpt, at.Caret = "", diag.Span{}
	return at
}

// findConflict returns the first of git's conflict regions that starts at or after from.
func findConflict(text string, from int) (region diag.Span, found bool) {
	start := findLine(text, from, "<<<<<<< ")
	middle := findLine(text, start, "=======")
	end := findLine(text, middle, ">>>>>>> ")
	return diag.Span{Start: start, End: end}, end < len(text)
}

func (r *reader) refuseConflict(text *source.Text, region diag.Span) {
	r.refuse(text.Locate(region.Start, region.Start+len("<<<<<<<")), "the file holds an unresolved merge conflict; resolve it and remove the conflict markers")
}

// refusedConflict refuses a file that has a conflict region anywhere.
func (r *reader) refusedConflict() bool {
	region, found := findConflict(r.File.Value, 0)
	if found {
		r.refuseConflict(r.File, region)
	}
	return found
}
