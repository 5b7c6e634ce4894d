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
	ok = Pieces(strings.ReplaceAll(literals, "\n\f", "\n"), func(piece Piece) { out.WriteString(piece.Value) }) // the parser's spelling of "\r\n"
	return out.String(), ok
}

// Piece is a stretch of a string literal that has no backslash, or else one escape.
type Piece struct {
	Offset int
	Value  string
	Quotes string // of its literal
	Raw    bool
}

// Pieces hands over the value of adjacent string literals. It reports whether that is exact: bytes
// are no text, and an escape by one of Unicode's names, which are not at hand, stays as it is.
func Pieces(literals string, take func(Piece)) (exact bool) {
	exact = true
	for rest := literals; ; {
		start := strings.IndexAny(rest, `"'#`)
		if start < 0 {
			return exact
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
			return false
		}
		raw := strings.ContainsAny(prefix, "rR")
		for rest = rest[start+len(quote):]; !strings.HasPrefix(rest, quote); {
			piece := Piece{Offset: len(literals) - len(rest), Quotes: quote, Raw: raw}
			if rest[0] == '\\' {
				exact = exact && (raw || rest[1] != 'N')
				piece.Value, rest = decodeEscape(rest, raw)
			} else {
				end := 1 + strings.IndexAny(rest[1:], `\`+quote[:1])
				piece.Value, rest = rest[:end], rest[end:]
			}
			take(piece)
		}
		rest = rest[len(quote):]
	}
}

// decodeEscape returns the value of the escape at the start of a text, and the rest.
func decodeEscape(text string, raw bool) (value, rest string) {
	octal := text[1:min(4, len(text))]
	octal = octal[:len(octal)-len(strings.TrimLeft(octal, "01234567"))]
	switch {
	case raw:
	case text[1] == '\n':
		return "", text[2:]
	case octal != "":
		code, _ := strconv.ParseInt(octal, 8, 32)
		return string(rune(code)), text[1+len(octal):]
	default:
		if char, _, rest, err := strconv.UnquoteChar(text, text[1]); err == nil {
			return string(char), rest
		}
	}
	return text[:2], text[2:]
}
