package pyvalue

import (
	"strconv"
	"strings"

	"nbcheck/internal/python"
)

// Literal returns the value of an expression that uses no names.
func Literal(m *python.Module, n *python.Node) Value { return (&reader{module: m}).evaluate(n) }

func (r *reader) evaluate(n *python.Node) Value {
	v := Value{Kind: Unknown, Text: r.module.Text(n), Offset: int(n.Start)}
	switch n.Kind {
	case python.Name:
		if held, set := r.values[v.Text]; set {
			return held
		}
	case python.Constant:
		v.Kind = constantKind(v.Text)
	case python.String:
		if text, ok := decode(v.Text); ok {
			v.Kind, v.Text = String, text
		}
	case python.List, python.Tuple, python.Set:
		v.Kind = List
		for item := range n.Children() {
			if item.Kind == python.Starred {
				v.extend(r.evaluate(item.First))
			} else {
				v.Items = append(v.Items, r.evaluate(item))
			}
		}
	case python.Dict:
		v.Kind = Dict
		r.addEntries(&v, n.First)
	case python.Call:
		if r.module.Text(n.First) == "dict" {
			v.Kind = Dict
			r.addArguments(&v, n.First.Next)
		}
	case python.Operation:
		if r.isSum(n) {
			v = r.evaluate(n.First)
			for operand := n.First.Next; operand != nil; operand = operand.Next {
				v = plus(v, r.evaluate(operand))
			}
		}
	}
	if len(v.Items) > maxSize>>10 {
		return Value{Kind: Unknown, Offset: v.Offset}
	}
	return v
}

func constantKind(text string) Kind {
	switch text {
	case "None":
		return None
	case "True", "False":
		return Bool
	case "...":
		return Unknown
	}
	return Number
}

func (r *reader) addEntries(dict *Value, entry *python.Node) {
	for ; entry != nil; entry = entry.Next {
		if entry.Kind == python.DoubleStarred {
			dict.extend(r.evaluate(entry.First))
			continue
		}
		dict.Items = append(dict.Items, r.evaluate(entry))
		entry = entry.Next
		dict.Values = append(dict.Values, r.evaluate(entry))
	}
}

// addArguments adds what dict() or update() is given.
func (r *reader) addArguments(dict *Value, argument *python.Node) {
	for ; argument != nil; argument = argument.Next {
		switch argument.Kind {
		case python.Keyword:
			dict.Items = append(dict.Items, Value{Kind: String, Text: r.module.Text(argument.First)})
			dict.Values = append(dict.Values, r.evaluate(argument.Last()))
		case python.DoubleStarred:
			dict.extend(r.evaluate(argument.First))
		default:
			dict.extend(r.evaluate(argument))
		}
	}
}

func (r *reader) isSum(n *python.Node) bool {
	for operand := n.First; operand.Next != nil; operand = operand.Next {
		if r.operatorAfter(operand) != "+" {
			return false
		}
	}
	return n.First.Next != nil
}

// operatorAfter returns the sign between a node and the next, which the tree does not keep.
func (r *reader) operatorAfter(n *python.Node) string {
	var sign strings.Builder
	for line := range strings.Lines(r.module.Source[n.End:n.Next.Start]) {
		code, _, _ := strings.Cut(line, "#")
		sign.WriteString(strings.Trim(code, "() \t\f\n\\"))
	}
	return sign.String()
}

// decode returns the value of adjacent string literals, which the parser has accepted.
func decode(literals string) (text string, ok bool) {
	var out strings.Builder
	rest := strings.ReplaceAll(literals, "\n\f", "\n") // the parser's spelling of "\r\n"
	for {
		start := strings.IndexAny(rest, `"'#`)
		if start < 0 {
			return out.String(), true
		}
		if rest[start] == '#' {
			_, rest, _ = strings.Cut(rest[start:], "\n")
			continue
		}
		prefix, quote := rest[:start], rest[start:start+1]
		if strings.HasPrefix(rest[start:], quote+quote+quote) {
			quote = rest[start : start+3]
		}
		if strings.ContainsAny(prefix, "bB") {
			return "", false
		}
		raw := strings.ContainsAny(prefix, "rR")
		for rest = rest[start+len(quote):]; !strings.HasPrefix(rest, quote); {
			if strings.HasPrefix(rest, `\N`) && !raw {
				return "", false // Unicode's names are not at hand
			}
			rest = decodeNext(&out, rest, raw)
		}
		rest = rest[len(quote):]
	}
}

// decodeNext writes the byte or the escape that a literal's text starts with, and returns the rest.
func decodeNext(out *strings.Builder, text string, raw bool) string {
	if text[0] != '\\' {
		out.WriteByte(text[0])
		return text[1:]
	}
	octal := text[1:min(4, len(text))]
	octal = octal[:len(octal)-len(strings.TrimLeft(octal, "01234567"))]
	switch {
	case raw:
	case text[1] == '\n':
		return text[2:]
	case octal != "":
		code, _ := strconv.ParseInt(octal, 8, 32)
		out.WriteRune(rune(code))
		return text[1+len(octal):]
	default:
		if char, _, rest, err := strconv.UnquoteChar(text, text[1]); err == nil {
			out.WriteRune(char)
			return rest
		}
	}
	out.WriteString(text[:2])
	return text[2:]
}
