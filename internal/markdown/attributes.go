package markdown

import (
	"iter"
	"strings"

	"nbcheck/internal/markdown/scan"
)

// MaxAttributes bounds the search for the end of an attribute list.
const MaxAttributes = 1000

// brace reads an MDX comment or expression, or an attribute list.
func (s *scanner) brace(i int) int {
	if s.syntax.mdx && strings.HasPrefix(s.Value[i:], "{/*") {
		return s.comment(i, "{/*", "*/}")
	}
	end := s.attributeList(i)
	if end == i+1 && s.syntax.mdx {
		return max(end, s.syntax.valueEnd(s.Value, i))
	}
	return end
}

// attributeList reads one that stands where the dialect allows it.
func (s *scanner) attributeList(i int) int {
	if !s.syntax.headingIDs && !s.syntax.attributes {
		return i + 1
	}
	end := attributesEnd(s.Value, i)
	if end < 0 {
		return i + 1
	}
	list, before := s.Value[i+1:end-1], scan.ByteAt(s.Value, i-1)
	last := scan.SkipSpace(s.Value, end) == len(s.Value)
	switch {
	case s.Kind == InHeading && last && s.endsHeading(before, list):
		if id := attributeID(list); id != "" {
			s.ID = s.syntax.unescape(id)
		}
		s.replace(scan.TrimSpan(s.Value, 0, i).End, len(s.Value), "")
	case s.syntax.attributes && (s.followsElement(i) || last && s.endsBlock(i)):
		s.AddAnchor(s.syntax.unescape(attributeID(list)), false)
		s.replace(i, end, "")
	default:
		return i + 1
	}
	return end
}

func (s *scanner) endsHeading(before byte, list string) bool {
	switch {
	case s.syntax.python:
		return before == ' ' || before == '\t'
	case s.syntax.mdx || s.Dialect.Flavor == Docusaurus || s.Dialect.ExplicitIDs:
		return strings.HasPrefix(list, "#")
	}
	return strings.ContainsAny(list, "#.=") && list[0] != ':' || list == "-" && s.Dialect.Flavor != Hugo
}

// followsElement takes any closing mark of emphasis, an emoji or a span for the end of an element.
func (s *scanner) followsElement(i int) bool {
	before := scan.ByteAt(s.Value, i-1)
	return i == s.elementEnd || strings.IndexByte("*_~^=+:", before) >= 0 || before == ']' && !s.syntax.python
}

func (s *scanner) endsBlock(i int) bool {
	if s.Kind == InTableCell {
		return scan.ByteAt(s.Value, i-1) == ' '
	}
	return strings.HasSuffix(strings.TrimRight(s.Value[:i], " \t"), "\n")
}

// attributesEnd returns the end of the {list} at i, which stays on one line, or -1.
func attributesEnd(text string, i int) int {
	var quote byte
	for end := i + 1; end < min(len(text), i+MaxAttributes) && text[end] != '\n'; end++ {
		switch c := text[end]; {
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case (c == '"' || c == '\'') && text[end-1] == '=':
			quote = c
		case c == '{':
			return -1
		case c == '}':
			if scan.IsBlank(text[i+1 : end]) {
				return -1
			}
			return end + 1
		}
	}
	return -1
}

// ParseAttributes yields the keys and values of an attribute list. "#a" has the key "id", and ".a" the key ".".
func ParseAttributes(list string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for i := scan.SkipSpace(list, 0); i < len(list); i = scan.SkipSpace(list, i) {
			start := i
			for ; i < len(list) && !scan.IsSpace(list[i]); i++ {
				if list[i] == '=' && (scan.ByteAt(list, i+1) == '"' || scan.ByteAt(list, i+1) == '\'') {
					i = max(i, scan.IndexFrom(list, i+2, list[i+1:i+2]))
				}
			}
			if !yield(parseAttribute(list[start:i])) {
				return
			}
		}
	}
}

func parseAttribute(word string) (key, value string) {
	switch word[0] {
	case '#':
		return "id", word[1:]
	case '.':
		return ".", word[1:]
	}
	key, value, _ = strings.Cut(word, "=")
	return key, strings.Trim(value, `"'`)
}

// attributeID returns the id that a list gives, which is its last.
func attributeID(list string) string {
	id := ""
	for key, value := range ParseAttributes(strings.TrimPrefix(list, ":")) {
		if key == "id" {
			id = value
		}
	}
	return id
}
