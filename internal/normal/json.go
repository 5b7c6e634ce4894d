package normal

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"nbcheck/internal/compare"
	"nbcheck/internal/plainjson"
)

// JSON normalises a JSON value: sorted keys, a member a line, and one spelling for each string and
// float. What is not JSON is normalised as a text file.
func (n *Normaliser) JSON(source string) string {
	source = strings.TrimPrefix(source, "\ufeff")
	if !json.Valid([]byte(source)) {
		return n.File(source)
	}
	n.ids.detectLibraries(source)
	text := n.dropLines(n.replace(ExtractImages(n.ids.canonicalJSON(source, true), n.objects)))
	text = n.withoutMarkupIDs(text)
	if n.ids.bokeh || n.ids.vega {
		text = n.ids.inMarkup(text)
	}
	return n.builtIn(text)
}

// withoutMarkupIDs renumbers the ids in those strings of JSON that hold HTML, as a widget's may.
func (n *Normaliser) withoutMarkupIDs(source string) string {
	if !strings.Contains(source, "</") {
		return source
	}
	return MapStrings(source, func(text string) string {
		if !strings.Contains(text, "</") {
			return text
		}
		if root, err := parseHTML(text, false); err == nil {
			n.tidy(root)
		}
		return n.ids.inMarkup(text)
	})
}

// canonicalJSON rewrites valid JSON, on one line unless it is to be spread.
func (d *ids) canonicalJSON(source string, spread bool) string {
	w := jsonWriter{ids: d, spread: spread}
	w.Grow(len(source))
	w.value(gjson.Parse(source), 0)
	return w.String()
}

type jsonWriter struct {
	strings.Builder
	ids    *ids
	spread bool
}

// maxJSONDepth bounds the work, as each level is scanned once more. What lies deeper is kept as written.
const maxJSONDepth = 64

func (w *jsonWriter) value(value gjson.Result, depth int) {
	switch {
	case value.Type == gjson.String && plainjson.NeedsNoEscape(value.Str) && len(value.Raw) == len(value.Str)+2:
		w.WriteString(value.Raw)
	case value.Type == gjson.String:
		w.WriteString(plainjson.Quote(value.Str))
	case value.Type == gjson.Number && strings.ContainsAny(value.Raw, ".eE") && !math.IsInf(value.Num, 0) && !compare.ExceedsFloat(value.Raw, value.Num):
		w.WriteString(formatFloat(value.Num))
	case depth > maxJSONDepth:
		w.WriteString(strings.Join(strings.Fields(value.Raw), " "))
	case value.IsArray():
		w.array(value, depth)
	case value.IsObject():
		w.object(value, depth)
	default:
		w.WriteString(strings.TrimSpace(value.Raw))
	}
}

func (w *jsonWriter) array(array gjson.Result, depth int) {
	w.WriteByte('[')
	count, nested := 0, false
	array.ForEach(func(_, item gjson.Result) bool {
		count++
		if count > 1 {
			w.WriteByte(',')
		}
		nested = nested || item.Type == gjson.JSON
		if nested {
			w.newLine(depth + 1)
		} else if count > 1 && w.spread {
			w.WriteByte(' ')
		}
		w.value(item, depth+1)
		return true
	})
	if nested {
		w.newLine(depth)
	}
	w.WriteByte(']')
}

type member struct {
	key   string
	order string // the key; but ids come last, in their own order, since sorted they would shuffle from run to run
	value gjson.Result
}

func (w *jsonWriter) object(object gjson.Result, depth int) {
	members := make([]member, 0, 4)
	object.ForEach(func(key, value gjson.Result) bool {
		order := key.Str
		if isIDKey(order) {
			order = "\xff" // above all of UTF-8
		}
		members = append(members, member{key.Str, order, value})
		return true
	})
	slices.SortStableFunc(members, func(a, b member) int { return cmp.Compare(a.order, b.order) })
	w.ids.orderModels(members)
	unpackFloats(members)
	w.WriteByte('{')
	for i, m := range members {
		if i > 0 {
			w.WriteByte(',')
		}
		w.newLine(depth + 1)
		w.WriteString(plainjson.Quote(m.key) + ":")
		if w.spread {
			w.WriteByte(' ')
		}
		w.value(m.value, depth+1)
	}
	if len(members) > 0 {
		w.newLine(depth)
	}
	w.WriteByte('}')
}

// unpackFloats spells out plotly's base64 arrays of float64, so that the tolerance reaches them.
func unpackFloats(members []member) {
	if len(members) < 2 || members[0].key != "bdata" || members[1].key != "dtype" || members[1].value.Str != "f8" {
		return
	}
	packed, err := base64.StdEncoding.DecodeString(members[0].value.Str)
	if err != nil || len(packed) == 0 || len(packed)%8 != 0 {
		return
	}
	var floats []string
	for bits := range slices.Chunk(packed, 8) {
		number := math.Float64frombits(binary.LittleEndian.Uint64(bits))
		if text := formatFloat(number); math.IsNaN(number) || math.IsInf(number, 0) {
			floats = append(floats, plainjson.Quote(text))
		} else {
			floats = append(floats, text)
		}
	}
	members[0].value = gjson.Parse("[" + strings.Join(floats, ",") + "]")
}

func (w *jsonWriter) newLine(depth int) {
	if w.spread {
		w.WriteByte('\n')
		for range depth {
			w.WriteString("  ")
		}
	}
}

// formatFloat spells a float as Python does, so that it never reads as an integer.
func formatFloat(number float64) string {
	if size := math.Abs(number); number != 0 && !(1e-4 <= size && size < 1e16) {
		return strconv.FormatFloat(number, 'e', -1, 64)
	}
	text := strconv.FormatFloat(number, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}

// MapStrings rewrites each string in JSON, keys too, and leaves the rest as it is.
func MapStrings(source string, rewrite func(string) string) string {
	var out strings.Builder
	for at, copied := 0, 0; ; {
		next := strings.IndexByte(source[at:], '"')
		if next < 0 {
			return out.String() + source[copied:]
		}
		start := at + next
		at = start + quotedLength(source[start:])
		text := gjson.Parse(source[start:at]).Str
		if rewritten := rewrite(text); rewritten != text {
			out.WriteString(source[copied:start])
			out.WriteString(plainjson.Quote(rewritten))
			copied = at
		}
	}
}

// quotedLength measures the string literal at the start of text. An unclosed one ends with its line.
func quotedLength(text string) int {
	for at := 1; at < len(text); at++ {
		switch {
		case text[at] == '\\':
			at++
		case text[at] == text[0]:
			return at + 1
		case text[at] == '\n' && text[0] != '`':
			return at
		}
	}
	return len(text)
}
