package markdown

import (
	"iter"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"nbcheck/internal/diag"
	"nbcheck/internal/markdown/scan"
)

// This file reads one HTML tag. The HTML library does not tell where a value stands.

func tagName(tag string) string { return strings.ToLower(tag[1:scan.NameEnd(tag, 1, "-_.:")]) }

// tagAttributes yields each attribute's name, in lower case, and where its value is written.
func tagAttributes(tag string) iter.Seq2[string, diag.Span] {
	tag = strings.TrimSuffix(tag, ">")
	return func(yield func(string, diag.Span) bool) {
		for i := scan.SkipSpace(tag, scan.NameEnd(tag, 1, "-_.:")); i < len(tag); i = scan.SkipSpace(tag, i) {
			start := i
			for i++; i < len(tag) && !scan.IsSpace(tag[i]) && tag[i] != '=' && tag[i] != '/' && tag[start] != '/'; {
				i++
			}
			name, value := strings.ToLower(tag[start:i]), diag.Span{Start: i, End: i}
			if equals := scan.SkipSpace(tag, i); scan.ByteAt(tag, equals) == '=' {
				value, i = attributeValue(tag, scan.SkipSpace(tag, equals+1))
			}
			if !yield(name, value) {
				return
			}
		}
	}
}

func attributeValue(tag string, start int) (value diag.Span, end int) {
	if quote := scan.ByteAt(tag, start); quote == '"' || quote == '\'' {
		end = scan.IndexFrom(tag, start+1, tag[start:start+1])
		if end >= 0 {
			return scan.TrimSpan(tag, start+1, end), end + 1
		}
	}
	for end = start; end < len(tag) && !scan.IsSpace(tag[end]); {
		end++
	}
	return diag.Span{Start: start, End: end}, end
}

// AttributeOf returns the value of a tag's attribute, and whether it has that.
func AttributeOf(tag, wanted string) (string, bool) {
	for key, value := range tagAttributes(tag) {
		if key == wanted {
			return decodeValue(tag[value.Start:value.End]), true
		}
	}
	return "", false
}

// decodeValue leaves entities to the library, as "&copy=1" is one in text but not in a value.
func decodeValue(value string) string {
	if !strings.Contains(value, "&") {
		return value
	}
	tokens := html.NewTokenizer(strings.NewReader(`<a b="` + strings.ReplaceAll(value, `"`, "&quot;") + `">`))
	tokens.Next()
	_, decoded, _ := tokens.TagAttr()
	return string(decoded)
}

var embeddingTags = []string{"video", "audio", "source", "iframe", "embed"}

// readAttributes takes the links and ids from a tag that stands at start.
func (r *Reader) readAttributes(tag string, start int) {
	name := tagName(tag)
	var linked []string // A browser takes the first of two attributes with one name.
	link := func(span diag.Span, image bool) {
		target := decodeValue(tag[span.Start:span.End])
		span = diag.Span{Start: start + span.Start, End: start + span.End}
		r.keepLink(Link{Span: span, Written: r.Text.Value[span.Start:span.End], Target: target, HTML: true, Image: image})
	}
	for key, span := range tagAttributes(tag) {
		value := tag[span.Start:span.End]
		image := key == "src" && name == "img" || key == "poster" && name == "video"
		switch {
		case r.syntax.mdx && strings.HasPrefix(value, "{"): // An expression.
		case key == "id", key == "name" && (name == "a" || HeadingLevel(name) > 0 && r.Dialect.Flavor == GitHub):
			r.AddAnchor(decodeValue(value), !r.InTree || key == "name")
		case value == "" || slices.Contains(linked, key):
		case image, key == "href" && name == "a", key == "src" && slices.Contains(embeddingTags, name):
			linked = append(linked, key)
			link(span, image)
		case key == "srcset" && (name == "img" || name == "source") && !strings.ContainsAny(value, "{"+string(scan.Masked)):
			linked = append(linked, key)
			for candidate := range sourceSet(tag, span) {
				link(candidate, true)
			}
		}
	}
}

// sourceSet yields the URLs in "a.png, b.png 2x". A comma ends a URL only before white space.
func sourceSet(tag string, value diag.Span) iter.Seq[diag.Span] {
	tag = tag[:value.End]
	return func(yield func(diag.Span) bool) {
		for i := value.Start; i < len(tag); i = scan.SkipSpace(tag, i+1) {
			start := i
			for i < len(tag) && !scan.IsSpace(tag[i]) {
				i++
			}
			end := start + len(strings.TrimRight(tag[start:i], ","))
			if end > start && !yield(diag.Span{Start: start, End: end}) {
				return
			}
			for described := end == i; described && i < len(tag) && tag[i] != ','; { // by a width or a density
				i++
			}
		}
	}
}
