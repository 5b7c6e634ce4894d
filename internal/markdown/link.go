package markdown

import (
	"html"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/markdown/scan"
)

const maxParentheses = 32 // in a target; cmark's limit, which keeps "[a](" repeated linear

// closeBracket makes a link of the brackets that end at i, if a target or a known label follows.
func (s *scanner) closeBracket(i int) int {
	if len(s.openers) == 0 {
		return i + 1
	}
	open := s.openers[len(s.openers)-1]
	s.openers = s.openers[:len(s.openers)-1]
	if !open.image && open.at < s.linkStart && !s.syntax.python {
		return i + 1
	}
	target, end := s.inlineTarget(i + 1)
	if end > 0 {
		s.addLink(s.span(target.Start, target.End), open.image)
	} else {
		end = s.reference(open, i)
		if end < 0 {
			end = LabelEnd(s.Value, i+1)
			if end < 0 {
				return i + 1
			}
			s.noteUndefined(open, i, end)
			if !s.syntax.autorefs || open.image {
				return i + 1
			}
			s.Referenced = append(s.Referenced, s.labelOf(open, i, end))
		}
	}
	if !open.image {
		s.linkStart = open.at
		s.replace(open.at, open.at+1, "")
		s.replace(i, end, "")
	} else if s.syntax.altInSlug {
		s.replace(open.at-1, open.at+1, "")
		s.replace(i, end, "")
	} else {
		s.replace(open.at-1, end, "")
	}
	s.elementEnd = end
	return end
}

// inlineTarget reads (target "title") at i. It returns the target and the end, or -1.
func (s *scanner) inlineTarget(i int) (diag.Span, int) {
	if scan.ByteAt(s.Value, i) != '(' {
		return diag.Span{}, -1
	}
	if s.syntax.python {
		return pythonTarget(s.Value, scan.SkipSpace(s.Value, i+1))
	}
	target, end := destination(s.Value, scan.SkipSpace(s.Value, i+1))
	if end < 0 {
		return target, -1
	}
	if next := scan.SkipSpace(s.Value, end); next > end {
		end = scan.SkipSpace(s.Value, max(next, titleEnd(s.Value, next)))
	}
	if scan.ByteAt(s.Value, end) != ')' {
		return target, -1
	}
	return target, end + 1
}

// destination reads a CommonMark link destination at i. It returns the target and the end, or -1.
func destination(text string, i int) (diag.Span, int) {
	angled := scan.ByteAt(text, i) == '<'
	depth, end := 0, i
	for ; end < len(text); end++ {
		switch c := text[end]; {
		case c == '{' && templateEnd(text, end) > 0:
			end = templateEnd(text, end) - 1
		case c == '\\' && scan.IsPunctuation(scan.ByteAt(text, end+1)):
			end++
		case angled && c == '>':
			return diag.Span{Start: i + 1, End: end}, end + 1
		case angled && (c == '\n' || c == '<' && end > i), depth > maxParentheses:
			return diag.Span{}, -1
		case angled:
		case c == '(':
			depth++
		case c == ')' && depth > 0:
			depth--
		case depth == 0 && (c == ')' || scan.IsSpace(c)):
			return diag.Span{Start: i, End: end}, end
		case scan.IsSpace(c):
			return diag.Span{}, -1
		}
	}
	if angled || depth > 0 {
		return diag.Span{}, -1
	}
	return diag.Span{Start: i, End: end}, end
}

// templateEnd returns the end of the {{ value }} or {% tag %} at i, or -1. It may hold spaces, as
// it is filled in before the Markdown is read.
func templateEnd(text string, i int) int {
	const maxTemplate = 300
	closer := "}}"
	if scan.ByteAt(text, i+1) == '%' {
		closer = "%}"
	} else if scan.ByteAt(text, i+1) != '{' {
		return -1
	}
	if end := scan.IndexFrom(text[:min(len(text), i+maxTemplate)], i+2, closer); end > 0 {
		return end + len(closer)
	}
	return -1
}

// titleEnd returns the end of the title at i, or -1.
func titleEnd(text string, i int) int {
	opener := scan.ByteAt(text, i)
	closer := opener
	if opener == '(' {
		closer = ')'
	} else if opener != '"' && opener != '\'' {
		return -1
	}
	for i++; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case closer:
			return i + 1
		case opener:
			return -1
		}
	}
	return -1
}

// pythonTarget reads up to the parenthesis that ends a link. Python-Markdown allows spaces in a
// target, and takes the first quote mark for the start of a title if its like ends the link.
func pythonTarget(text string, i int) (diag.Span, int) {
	if scan.ByteAt(text, i) == '<' {
		if target, end := destination(text, i); end > 0 {
			end = scan.SkipSpace(text, end)
			end = scan.SkipSpace(text, max(end, titleEnd(text, end)))
			if scan.ByteAt(text, end) == ')' {
				return scan.TrimSpan(text, target.Start, target.End), end + 1
			}
		}
	}
	depth, quote := 0, -1
	for end := i; end < len(text) && depth <= maxParentheses; end++ {
		switch text[end] {
		case '\\':
			end++
		case '"', '\'':
			if quote < 0 {
				quote = end
			} else if next := scan.SkipSpace(text, end+1); scan.ByteAt(text, next) == ')' {
				return scan.TrimSpan(text, i, i+strings.IndexByte(text[i:], text[end])), next + 1
			}
		case '(':
			depth++
		case ')':
			if depth == 0 {
				return scan.TrimSpan(text, i, end), end + 1
			}
			depth--
		}
	}
	return diag.Span{}, -1
}

func (r *Reader) addLink(target diag.Span, image bool) {
	written := r.Text.Value[target.Start:target.End]
	r.keepLink(Link{Span: target, Written: written, Target: r.syntax.unescape(written), Image: image})
}

// keepLink leaves a target that holds a shortcode as it was written. Hugo's ref is listed already.
func (r *Reader) keepLink(link Link) {
	if strings.IndexByte(r.Working[link.Span.Start:link.Span.End], scan.Masked) >= 0 {
		if name := shortcodeName(link.Written); name == "ref" || name == "relref" {
			return
		}
		link.Target = link.Written
	}
	r.Links = append(r.Links, link)
}

// unescape resolves backslashes and entities. Unlike a browser's text, "&copy=1" is no entity.
func (s syntax) unescape(text string) string {
	if !strings.Contains(text, `\`) && !strings.Contains(text, "&") {
		return text
	}
	var b strings.Builder
	for i := 0; i < len(text); i++ {
		if end := entityEnd(text, i); end > 0 {
			b.WriteString(html.UnescapeString(text[i:end]))
			i = end - 1
			continue
		}
		if text[i] == '\\' && s.escapes(scan.ByteAt(text, i+1)) {
			i++
		}
		b.WriteByte(text[i])
	}
	return b.String()
}

func entityEnd(text string, i int) int {
	if text[i] == '&' {
		if end := scan.NameEnd(text, i+1, "#"); scan.ByteAt(text, end) == ';' {
			return end + 1
		}
	}
	return -1
}
