package markdown

import (
	"slices"
	"strings"

	"golang.org/x/net/html"

	"nbcheck/internal/diag"
)

// nameEnd returns the end of the letters, digits and other given bytes that start at i.
func nameEnd(text string, i int, others string) int {
	for i < len(text) && (isLetter(text[i]) || isDigit(text[i]) || strings.IndexByte(others, text[i]) >= 0) {
		i++
	}
	return i
}

// tagEnd returns the end of the tag at i, or -1 if the renderer takes its "<" for text.
func (s syntax) tagEnd(text string, i int) int {
	i++
	if byteAt(text, i) == '/' {
		i++
	}
	if !isLetter(byteAt(text, i)) {
		return -1
	}
	if s.python {
		length := strings.IndexAny(text[i:], "<>")
		if length < 0 || text[i+length] != '>' {
			return -1
		}
		return i + length + 1
	}
	for i = nameEnd(text, i, "-"); i > 0; {
		next := skipSpace(text, i)
		if strings.HasPrefix(text[next:], ">") || strings.HasPrefix(text[next:], "/>") {
			return indexFrom(text, next, ">") + 1
		}
		end := nameEnd(text, next, "_.:-")
		if next == i || end == next || isDigit(text[next]) {
			break
		}
		i = end
		if equals := skipSpace(text, end); byteAt(text, equals) == '=' {
			i = s.valueEnd(text, skipSpace(text, equals+1))
		}
	}
	return -1
}

// valueEnd returns the end of the attribute value at i, or -1.
func (s syntax) valueEnd(text string, i int) int {
	switch c := byteAt(text, i); {
	case c == '"' || c == '\'':
		if end := indexFrom(text, i+1, string(c)); end > 0 {
			return end + 1
		}
	case c == '{' && s.mdx:
		for depth := 0; i < len(text) && depth <= maxParentheses; i++ {
			if text[i] == '{' {
				depth++
			} else if text[i] == '}' {
				if depth--; depth == 0 {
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

// readTag takes the link and id from one tag in prose.
func (r *reader) readTag(tag string, start int) {
	// A tokenizer costs 4 KB, and most tags have only a class, a style or a title.
	for i := indexFrom(tag, 0, "="); i >= 0; i = indexFrom(tag, i+1, "=") {
		name := strings.TrimRight(tag[:i], " \t\n")
		if !slices.ContainsFunc([]string{" class", " style", " title", " color"}, func(plain string) bool { return strings.HasSuffix(name, plain) }) {
			r.readHTML(tag, start)
			return
		}
	}
}

// readHTML takes links, ids, comments and headings from raw HTML that stands at start.
func (r *reader) readHTML(text string, start int) {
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
			tag := tokens.Token()
			r.readAttributes(tag, raw, span.Start)
			if level := headingLevel(tag.Data); level > 0 && (r.syntax.htmlHeading || r.inTree) {
				open = &Heading{Span: span, Level: level, HTML: true}
				if r.inTree {
					open.ID, _ = attributeOf(tag, "id")
				}
				title.Reset()
			}
		case html.EndTagToken:
			if name, _ := tokens.TagName(); open != nil && headingLevel(string(name)) > 0 {
				open.Span.End, open.Text = span.End, title.String()
				r.Headings = append(r.Headings, *open)
				open = nil
			}
		}
	}
}

func headingLevel(tag string) int {
	if len(tag) == 2 && tag[0] == 'h' && tag[1] >= '1' && tag[1] <= '6' {
		return int(tag[1] - '0')
	}
	return 0
}

func (r *reader) readAttributes(tag html.Token, raw string, start int) {
	var linked []string // A browser takes the first of two attributes with one name.
	for _, attribute := range tag.Attr {
		key := attribute.Key
		image := key == "src" && tag.Data == "img" || key == "poster" && tag.Data == "video"
		switch {
		case r.syntax.mdx && strings.HasPrefix(attribute.Val, "{"): // An expression.
		case key == "id", key == "name" && tag.Data == "a":
			r.addAnchor(attribute.Val, !r.inTree || key == "name")
		case slices.Contains(linked, key):
		case image, key == "href" && tag.Data == "a", key == "src" && embeds(tag.Data):
			linked = append(linked, key)
			if value, ok := valueSpan(raw, key); ok {
				span := diag.Span{Start: start + value.Start, End: start + value.End}
				link := Link{Span: span, Written: r.Text.Value[span.Start:span.End], HTML: true, Image: image}
				link.Target = strings.TrimSpace(attribute.Val)
				r.keepLink(link)
			}
		}
	}
}

func attributeOf(tag html.Token, key string) (string, bool) {
	for _, attribute := range tag.Attr {
		if attribute.Key == key {
			return attribute.Val, true
		}
	}
	return "", false
}

func embeds(tag string) bool {
	return tag == "video" || tag == "audio" || tag == "source" || tag == "iframe" || tag == "embed"
}

// valueSpan finds an attribute's value in a tag as written, which the tokenizer does not tell.
func valueSpan(tag, key string) (diag.Span, bool) {
	for i := indexFrom(tag, 0, "="); i >= 0; i = indexFrom(tag, i, "=") {
		name := strings.TrimRight(tag[:i], " \t\n")
		name = name[strings.LastIndexAny(name, " \t\n\"'/=")+1:]
		start, closers := skipSpace(tag, i+1), " \t\n>"
		if c := byteAt(tag, start); c == '"' || c == '\'' {
			start, closers = start+1, string(c)
		}
		i = start + max(strings.IndexAny(tag[start:], closers), 0)
		if strings.EqualFold(name, key) {
			return trimSpan(tag, start, i), true
		}
	}
	return diag.Span{}, false
}
