package normal

import (
	"encoding/json"
	"errors"
	"strings"
)

// script normalises JavaScript or JSON in a page: white space outside strings, and JSON literals.
func (n *Normaliser) script(source string) string {
	n.ids.declareInScript(source)
	var out strings.Builder
	notJSON := 0 // up to here, a literal has been tried and has failed
	for at := 0; at < len(source); {
		size := 1
		switch c := source[at]; {
		case c == '"' || c == '\'' || c == '`':
			size = quotedLength(source[at:])
			out.WriteString(source[at : at+size])
		case isSpace(c):
			size = len(source[at:]) - len(skipSpaces(source[at:]))
			if strings.Contains(source[at:at+size], "\n") {
				out.WriteByte('\n')
			} else {
				out.WriteByte(' ')
			}
		case at >= notJSON && startsJSON(source[at:]):
			literal, read := leadingJSON(source[at:])
			if literal == "" {
				notJSON = at + max(read, 1)
				continue
			}
			// A decoded `</script>` must not end the element.
			out.WriteString(strings.ReplaceAll(strings.ReplaceAll(n.ids.canonicalJSON(literal, true), "</", `<\/`), "<!--", `\u003c!--`))
			size = len(literal)
		default:
			out.WriteByte(c)
		}
		at += size
	}
	return n.rules.mask(n.ids.inMarkup(strings.Trim(out.String(), spaces)))
}

func startsJSON(text string) bool {
	if text[0] != '{' && text[0] != '[' {
		return false
	}
	rest := skipSpaces(text[1:])
	return rest != "" && (rest[0] == '"' || text[0] == '[' && (strings.IndexByte("{[-", rest[0]) >= 0 || isDigit(rest[0])))
}

// leadingJSON returns the JSON value that text starts with, or else how much was read in vain.
func leadingJSON(text string) (literal string, read int) {
	var value json.RawMessage
	err := json.NewDecoder(strings.NewReader(text)).Decode(&value)
	if err == nil {
		return text[:len(value)], 0
	}
	if syntax, found := errors.AsType[*json.SyntaxError](err); found {
		return "", int(syntax.Offset) - 1
	}
	return "", len(text)
}

// style normalises CSS: a rule a line, with no white space that means nothing.
func (n *Normaliser) style(source string) string {
	var out []byte
	last := func() byte {
		if len(out) == 0 {
			return '\n'
		}
		return out[len(out)-1]
	}
	for at := 0; at < len(source); at++ {
		switch c := source[at]; {
		case c == '"' || c == '\'':
			size := quotedLength(source[at:])
			out = append(out, source[at:at+size]...)
			at += size - 1
			if at+1 < len(source) && source[at+1] == '\n' && (size == 1 || source[at] != c) {
				out = append(out, '\n') // it ends the unclosed string
			}
		case isSpace(c):
			if strings.IndexByte(" \n{;:,", last()) < 0 {
				out = append(out, ' ')
			}
		case strings.IndexByte("{};,", c) >= 0:
			for last() == ' ' || c == '}' && last() == ';' {
				out = out[:len(out)-1]
			}
			out = append(out, c)
			if c == '}' {
				out = append(out, '\n')
			}
		default:
			out = append(out, c)
		}
	}
	return n.ids.inMarkup(strings.TrimRight(string(out), spaces+";"))
}

// spaces is HTML's white space, which a no-break space is not.
const spaces = " \t\n\f\r"

func isSpace(c byte) bool { return c <= ' ' && strings.IndexByte(spaces, c) >= 0 }

func skipSpaces(text string) string {
	for text != "" && isSpace(text[0]) {
		text = text[1:]
	}
	return text
}
