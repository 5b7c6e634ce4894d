package markdown

import (
	"strings"

	"golang.org/x/net/html"

	"nbcheck/internal/diag"
	"nbcheck/internal/markdown/scan"
)

// tagEnd returns the end of the tag at i, or -1 if the renderer takes its "<" for text.
func (s syntax) tagEnd(text string, i int) int {
	i++
	if scan.ByteAt(text, i) == '/' {
		i++
	}
	if !scan.IsLetter(scan.ByteAt(text, i)) {
		return -1
	}
	if s.python {
		length := strings.IndexAny(text[i:], "<>")
		if length < 0 || text[i+length] != '>' || (length-len(strings.TrimRight(text[i:i+length], `\`)))%2 == 1 { // or it is escaped
			return -1
		}
		return i + length + 1
	}
	for i = scan.NameEnd(text, i, "-"); i > 0; {
		next := scan.SkipSpace(text, i)
		if strings.HasPrefix(text[next:], ">") || strings.HasPrefix(text[next:], "/>") {
			return scan.IndexFrom(text, next, ">") + 1
		}
		end := scan.NameEnd(text, next, "_.:-")
		if next == i || end == next || scan.IsDigit(text[next]) {
			break
		}
		i = end
		if equals := scan.SkipSpace(text, end); scan.ByteAt(text, equals) == '=' {
			i = s.valueEnd(text, scan.SkipSpace(text, equals+1))
		}
	}
	return -1
}

// valueEnd returns the end of the attribute value at i, or -1.
func (s syntax) valueEnd(text string, i int) int {
	switch c := scan.ByteAt(text, i); {
	case c == '"' || c == '\'':
		if end := scan.IndexFrom(text, i+1, string(c)); end > 0 {
			return end + 1
		}
	case c == '{' && s.mdx:
		for depth := 0; i < len(text) && depth <= maxParentheses; i++ {
			switch text[i] {
			case '{':
				depth++
			case '}':
				depth--
				if depth == 0 {
					return i + 1
				}
			}
		}
	default:
		if length := strings.IndexAny(text[i:], " \t\n\"'=<>`"); length > 0 {
			return i + length
		}
	}
	return -1
}

// ReadHTML takes links, ids, comments and headings from raw HTML that stands at start.
func (r *Reader) ReadHTML(text string, start int) {
	if !mayHoldFacts(text) {
		return
	}
	tokens := html.NewTokenizer(strings.NewReader(text))
	var open *Heading
	var title strings.Builder
	for at := 0; ; {
		kind := tokens.Next()
		// The tokenizer edits its buffer in place, so only the length of Raw is used.
		raw := text[at : at+len(tokens.Raw())]
		span := diag.Span{Start: start + at, End: start + at + len(raw)}
		at += len(raw)
		switch kind {
		case html.ErrorToken:
			return
		case html.CommentToken:
			if len(raw) >= len("<!---->") && strings.HasPrefix(raw, "<!--") && strings.HasSuffix(raw, "-->") {
				r.addComment(span, len("<!--"), len("-->"))
			}
		case html.TextToken:
			if open != nil {
				title.Write(tokens.Text())
			}
		case html.StartTagToken, html.SelfClosingTagToken:
			r.readAttributes(raw, span.Start)
			if level := HeadingLevel(tagName(raw)); level > 0 && (r.syntax.htmlHeading || r.InTree) {
				open = &Heading{Span: span, Level: level, HTML: true}
				if r.InTree {
					open.ID, _ = AttributeOf(raw, "id")
				}
				title.Reset()
			}
		case html.EndTagToken:
			if name, _ := tokens.TagName(); open != nil && HeadingLevel(string(name)) > 0 {
				open.Span.End, open.Text = span.End, title.String()
				r.Headings = append(r.Headings, *open)
				open = nil
			}
		}
	}
}

// HeadingLevel returns the level of a tag such as h2, and 0 for any other.
func HeadingLevel(tag string) int {
	if len(tag) == 2 && tag[0] == 'h' && tag[1] >= '1' && tag[1] <= '6' {
		return int(tag[1] - '0')
	}
	return 0
}

// mayHoldFacts spares a tokenizer, which costs 4 KB, the HTML that is only layout.
func mayHoldFacts(text string) bool {
	for at := scan.IndexFrom(text, 0, "<"); at >= 0; at = scan.IndexFrom(text, at+1, "<") {
		if scan.ByteAt(text, at+1) == '!' || scan.ByteAt(text, at+1)|0x20 == 'h' && scan.IsDigit(scan.ByteAt(text, at+2)) {
			return true
		}
	}
	for at := scan.IndexFrom(text, 0, "="); at >= 0; at = scan.IndexFrom(text, at+1, "=") {
		before := strings.TrimRight(text[:at], " \t\n")
		for _, key := range [...]string{"href", "src", "srcset", "poster", "id", "name"} {
			if strings.EqualFold(before[max(len(before)-len(key), 0):], key) {
				return true
			}
		}
	}
	return false
}
