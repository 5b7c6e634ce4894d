package expect

import (
	"cmp"
	"strings"

	"nbcheck/internal/compare"
	"nbcheck/internal/diag"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/source"
)

// Rewrite returns the edit that replaces the whole lines text.Value[start:end] on disk with the
// lines of replacement, each after prefix and with the file's own line ends. If start equals end,
// they are inserted there. It returns nil where that would break the page: the text is not one
// stretch of a file, or the replacement could close its fence.
func Rewrite(text *source.Text, start, end int, prefix, replacement string) *outcome.Edit {
	edit := onDisk(text, start, end)
	if edit == nil {
		return nil
	}
	before, old := edit.File.Value[:edit.Span.Start], edit.File.Value[edit.Span.Start:edit.Span.End]
	lineEnd := cmp.Or(endOf(before), "\n")
	var lines strings.Builder
	for line := range strings.Lines(compare.Terminal(replacement)) {
		line = strings.TrimRight(line, " \t\r\n")
		if bare := strings.TrimSpace(line); strings.HasPrefix(bare, "```") || strings.HasPrefix(bare, "~~~") {
			return nil
		}
		lines.WriteString(strings.TrimRight(prefix+line, " \t") + lineEnd)
	}
	edit.Text = lines.String()
	if old != "" && endOf(old) == "" {
		edit.Text = strings.TrimSuffix(edit.Text, lineEnd) // the file's last line has none
	}
	return edit
}

// RewriteIn is Rewrite for a block's own code. Within a docstring it writes what the string literal
// needs, and returns nil where the lines hold the closing quotes or the output could not stand there.
func RewriteIn(block *notebook.Block, start, end int, prefix, replacement string) *outcome.Edit {
	if docstring := block.Docstring; docstring != nil {
		file, last := block.Code.Origin(end - 1)
		if len(docstring.Quotes) < 3 || strings.Contains(replacement, docstring.Quotes) || !strings.ContainsAny(file.Value[last:min(last+1, len(file.Value))], "\r\n") {
			return nil
		}
		if !docstring.Raw {
			replacement = strings.ReplaceAll(replacement, `\`, `\\`)
		}
	}
	return Rewrite(block.Code, start, end, prefix, replacement)
}

// onDisk returns an edit that deletes the whole lines text.Value[start:end], or nil if they are not
// one stretch of a file.
func onDisk(text *source.Text, start, end int) *outcome.Edit {
	file, from := text.Origin(start)
	from = lineStart(file.Value, from)
	to := from
	if end > start {
		lastFile, last := text.Origin(end - 1)
		if lastFile != file || last < from {
			return nil
		}
		to = nextLine(file.Value, last)
	} else if start > 0 && text.Value[start-1] == '\n' {
		// The end of a text has no place of its own, so go by the line before it.
		_, last := text.Origin(start - 1)
		from = nextLine(file.Value, last)
		to = from
	}
	if file.Path() == "" {
		return nil
	}
	return &outcome.Edit{File: file, Span: diag.Span{Start: from, End: to}}
}

// Margin returns what the page puts before the line of code that holds an offset: the indentation
// and quote marks that a new line needs in order to start at the same place.
func Margin(code *source.Text, offset int) string {
	_, start := code.LineAt(offset)
	first := len(code.Value) - len(strings.TrimLeft(code.Value[start:], " \t"))
	file, at := code.Origin(first)
	before, indent := file.Value[lineStart(file.Value, at):at], code.Value[start:first]
	if margin, found := strings.CutSuffix(before, indent); found {
		return margin
	}
	// The site's generator expands tabs, and so will read spaces the same.
	return strings.TrimSuffix(strings.ReplaceAll(before, "\t", "    "), indent)
}

// A file's lines may end in "\n", "\r\n" or "\r".

func lineStart(file string, offset int) int {
	if strings.HasPrefix(file[max(offset-1, 0):], "\r\n") && offset > 0 {
		offset--
	}
	return strings.LastIndexAny(file[:offset], "\r\n") + 1
}

func nextLine(file string, offset int) int {
	length := strings.IndexAny(file[offset:], "\r\n")
	switch {
	case length < 0:
		return len(file)
	case strings.HasPrefix(file[offset+length:], "\r\n"):
		length++
	}
	return offset + length + 1
}

// endOf returns the line end that text ends in, if any.
func endOf(text string) string {
	for _, end := range []string{"\r\n", "\n", "\r"} {
		if strings.HasSuffix(text, end) {
			return end
		}
	}
	return ""
}
