package markdown

import (
	"iter"
	"strings"
)

// maxAttributes bounds the search for the end of an attribute list.
const maxAttributes = 1000

// brace reads an MDX comment or expression, or an attribute list.
func (s *scanner) brace(i int) int {
	if s.syntax.mdx && strings.HasPrefix(s.text[i:], "{/*") {
		return s.comment(i, "{/*", "*/}")
	}
	end := s.attributeList(i)
	if end == i+1 && s.syntax.mdx {
		return max(end, s.syntax.valueEnd(s.text, i))
	}
	return end
}

// attributeList reads one that stands where the dialect allows it.
func (s *scanner) attributeList(i int) int {
	if !s.syntax.headingIDs && !s.syntax.attributes {
		return i + 1
	}
	end := attributesEnd(s.text, i)
	if end < 0 {
		return i + 1
	}
	list, before := s.text[i+1:end-1], byteAt(s.text, i-1)
	last := skipSpace(s.text, end) == len(s.text)
	switch {
	case s.kind == heading && last && s.endsHeading(before, list):
		if id := attributeID(list); id != "" {
			s.id = s.syntax.unescape(id)
		}
		s.replace(trimSpan(s.text, 0, i).End, len(s.text), "")
	case s.syntax.attributes && (s.followsElement(i) || last && s.endsBlock(i)):
		s.addAnchor(s.syntax.unescape(attributeID(list)), false)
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
	before := byteAt(s.text, i-1)
	return i == s.elementEnd || strings.IndexByte("*_~^=+:", before) >= 0 || before == ']' && !s.syntax.python
}

func (s *scanner) endsBlock(i int) bool {
	if s.kind == tableCell {
		return byteAt(s.text, i-1) == ' '
	}
	return strings.HasSuffix(strings.TrimRight(s.text[:i], " \t"), "\n")
}

// attributesEnd returns the end of the {list} at i, which stays on one line, or -1.
func attributesEnd(text string, i int) int {
	var quote byte
	for end := i + 1; end < min(len(text), i+maxAttributes) && text[end] != '\n'; end++ {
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
			if isBlank(text[i+1 : end]) {
				return -1
			}
			return end + 1
		}
	}
	return -1
}

// attribute is one item of an attribute list. "#a" has the key "id", and ".a" the key ".".
type attribute struct{ key, value string }

func parseAttributes(list string) iter.Seq[attribute] {
	return func(yield func(attribute) bool) {
		for i := skipSpace(list, 0); i < len(list); i = skipSpace(list, i) {
			start := i
			for ; i < len(list) && !isSpace(list[i]); i++ {
				if list[i] == '=' && (byteAt(list, i+1) == '"' || byteAt(list, i+1) == '\'') {
					i = max(i, indexFrom(list, i+2, list[i+1:i+2]))
				}
			}
			if !yield(parseAttribute(list[start:i])) {
				return
			}
		}
	}
}

func parseAttribute(word string) attribute {
	switch word[0] {
	case '#':
		return attribute{"id", word[1:]}
	case '.':
		return attribute{".", word[1:]}
	}
	key, value, _ := strings.Cut(word, "=")
	return attribute{key, strings.Trim(value, `"'`)}
}

// attributeID returns the id that a list gives, which is its last.
func attributeID(list string) string {
	id := ""
	for item := range parseAttributes(strings.TrimPrefix(list, ":")) {
		if item.key == "id" {
			id = item.value
		}
	}
	return id
}
