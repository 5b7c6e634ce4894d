package notebook

import (
	"strings"

	"github.com/tidwall/gjson"

	"nbcheck/internal/diag"
	"nbcheck/internal/lazy"
	"nbcheck/internal/source"
)

// This file undoes what jupytext does to keep a script valid Python: it comments out prose, magics
// and cells in other languages.

func (p *percentReader) markdownCell(span diag.Span) *source.Text {
	code := p.text.Value[:span.End]
	quote := len(code) - len(strings.TrimLeft(code[span.Start:], "rR"))
	if strings.HasPrefix(code[quote:], `"""`) || strings.HasPrefix(code[quote:], "'''") {
		return p.text.Slice(quote+3, quote+3+len(strings.TrimSuffix(code[quote+3:], code[quote:quote+3])))
	}
	return uncommented(p.text, span)
}

func (p *percentReader) codeCell(mark *source.Text, span diag.Span, metadata string) *source.Text {
	if language := gjson.Get(metadata, "language").Str; language != "" && !strings.EqualFold(language, string(p.Language)) {
		return withCellMagic(uncommented(p.text, span), mark, language, gjson.Get(metadata, "magic_args").Str)
	}
	if !isActive(metadata, "py") {
		return uncommented(p.text, span)
	}
	return withMagics(p.text, span, p.paired)
}

// withMagics returns a span of text with its commented magics restored.
func withMagics(text *source.Text, span diag.Span, paired bool) *source.Text {
	var b source.Builder
	b.Copy(text, span.Start, span.Start)
	copied := span.Start
	code := text.Value[:span.End]
	for at := span.Start; at < len(code); {
		start := at + indentOf(code[at:])
		at, _ = logicalLine(code, start)
		if !strings.HasPrefix(code[start:], "#") || !isCommentedMagic(code[start:at], paired) {
			continue
		}
		if start > span.Start && strings.HasPrefix(code[start+commentSign(code[start:]):], "%%") {
			continue // a cell magic is one only at the top
		}
		for {
			b.Copy(text, copied, start)
			copied = start + commentSign(code[start:])
			if !strings.HasSuffix(code[:at], "\\\n") || at == len(code) {
				break
			}
			start, at = at+indentOf(code[at:]), nextLine(code, at)
		}
	}
	b.Copy(text, copied, span.End)
	return b.Text()
}

var (
	commentedMagic   = lazy.Regexp(`^# ?(\w+\s*=\s*)?(%{1,2}[a-zA-Z]|![a-zA-Z.~$/{])`)
	commentedCommand = lazy.Regexp(`^# (! +[a-zA-Z.~$/{]|(cat|cd|cp|mv|rm|rmdir|mkdir|ls)(\s*$|\s[^=,]))`)
)

// isCommentedMagic reports whether a comment is a magic that jupytext commented out. Forms that
// prose also takes count only where jupytext wrote the file, since it escapes such prose.
func isCommentedMagic(comment string, paired bool) bool {
	if strings.Contains(comment, "noescape") {
		return false
	}
	return strings.ContainsAny(comment, "%!") && commentedMagic().MatchString(comment) || paired && commentedCommand().MatchString(comment)
}

func commentSign(line string) int {
	if strings.HasPrefix(line, "# ") {
		return 2
	}
	return len(line) - len(strings.TrimPrefix(line, "#"))
}

// uncommented returns a span of text without the comment sign that starts each line.
func uncommented(text *source.Text, span diag.Span) *source.Text {
	return copyLines(&source.Builder{}, text, span, commentSign).Text()
}
