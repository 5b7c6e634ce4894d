package notebook

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"nbcheck/internal/disk"
	"nbcheck/internal/lazy"
	"nbcheck/internal/plainjson"
)

// Parameters become a cell of their own, as under papermill. So the static checks, the engine,
// baselines and executed notebooks all see them, with no case of their own.

// The tags that papermill reads.
const (
	parametersTag = "parameters"
	injectedTag   = "injected-parameters"
)

// valueSyntax is how a language writes values. Lists, mappings and pairs are formats.
type valueSyntax struct {
	null, yes, no, infinity, nan string
	list, mapping, pair          string
	escapes                      *strings.Replacer // beyond JSON's, in a string
	asKnitr                      bool              // !r and !expr tag code, and YAML is 1.1, with integers of their own
}

var valueSyntaxes = map[Language]valueSyntax{
	Python: {"None", "True", "False", "float('inf')", "float('nan')", "[%s]", "{%s}", "%s: %s", nil, false},
	R:      {"NULL", "TRUE", "FALSE", "Inf", "NaN", "list(%s)", "list(%s)", "%s = %s", nil, false},
	Julia:  {"nothing", "true", "false", "Inf", "NaN", "[%s]", "Dict(%s)", "%s => %s", strings.NewReplacer("$", `\$`), false},
}

// injectParameters puts the assignments in place of an earlier injected cell, else after the cell
// that is tagged `parameters`, and else before the first.
func (r *reader) injectParameters() {
	if len(r.Settings.Parameters) == 0 || len(r.Blocks) == 0 {
		return
	}
	tagged := func(tag string) int {
		return slices.IndexFunc(r.Blocks, func(b *Block) bool { return b.IPython && slices.Contains(tagsOf(b.metadata), tag) })
	}
	first := slices.IndexFunc(r.Blocks, func(b *Block) bool { return r.EngineOf(b) == JupyterEngine })
	if first < 0 || valueSyntaxes[r.Blocks[first].Language].null == "" {
		r.countUnchecked(r.Blocks[0].Location(), "parameter list", "only notebooks on a Python, R or Julia kernel take parameters")
		return
	}

	beside, from, to := first, first, first
	earlier, defaults := tagged(injectedTag), tagged(parametersTag)
	switch {
	case earlier >= 0:
		beside, from, to = earlier, earlier, earlier+1
	case defaults >= 0:
		beside, from, to = defaults, defaults+1, defaults+1
	default:
		r.Problems.Notes = append(r.Problems.Notes, disk.Rel(r.options.Root, r.Path)+
			": no cell is tagged `parameters`, so they are assigned before the first, and any cell can overwrite them")
	}
	if defaults >= 0 {
		r.noteUnknownParameters(r.Blocks[defaults])
	}
	neighbour := r.Blocks[beside]
	syntax := valueSyntaxes[neighbour.Language]
	code := "# Parameters\n"
	for _, parameter := range r.Settings.Parameters {
		code += parameter.Name + " = " + syntax.write(parameter.Value) + "\n"
	}
	injected := newBlock(Block{
		Code: written(neighbour.Start, code), Start: neighbour.Start, Language: neighbour.Language, Cell: neighbour.Cell, ID: injectedTag, IPython: true,
		Injected: true, metadata: `{"tags": ["` + injectedTag + `"]}`,
	})
	r.Blocks = slices.Replace(r.Blocks, from, to, injected)
}

var parameterWord = lazy.Regexp(`[\pL\pN_.]+`)

// noteUnknownParameters warns as papermill does, since a misspelt name leaves the default in force.
func (r *reader) noteUnknownParameters(defaults *Block) {
	words := parameterWord().FindAllString(defaults.Code.Value, -1)
	for _, parameter := range r.Settings.Parameters {
		if !slices.Contains(words, parameter.Name) {
			r.Problems.Notes = append(r.Problems.Notes, disk.Rel(r.options.Root, r.Path)+": its `parameters` cell has no `"+parameter.Name+"`")
		}
	}
}

func (s valueSyntax) write(node *yaml.Node) string {
	var items []string
	switch node.Kind {
	case yaml.AliasNode:
		return s.write(node.Alias)
	case yaml.SequenceNode:
		for _, item := range node.Content {
			items = append(items, s.write(item))
		}
		return fmt.Sprintf(s.list, strings.Join(items, ", "))
	case yaml.MappingNode:
		for pair := range slices.Chunk(node.Content, 2) {
			items = append(items, fmt.Sprintf(s.pair, s.quote(pair[0].Value), s.write(pair[1])))
		}
		return fmt.Sprintf(s.mapping, strings.Join(items, ", "))
	}
	switch node.ShortTag() {
	case "!r", "!expr":
		if s.asKnitr {
			return node.Value
		}
	case "!!str":
		if truth := map[string]string{"yes": s.yes, "on": s.yes, "no": s.no, "off": s.no}[strings.ToLower(node.Value)]; s.asKnitr && node.Style == 0 && truth != "" {
			return truth
		}
	case "!!null":
		return s.null
	case "!!bool":
		return map[bool]string{true: s.yes, false: s.no}[strings.EqualFold(node.Value, "true")]
	case "!!int":
		if number, isDecimal := new(big.Int).SetString(strings.ReplaceAll(node.Value, "_", ""), 10); isDecimal {
			if s.asKnitr && number.BitLen() < 32 {
				return number.String() + "L"
			}
			return number.String() // without leading zeros, which Python refuses
		}
		return node.Value
	case "!!float":
		return s.writeFloat(node)
	}
	return s.quote(node.Value)
}

func (s valueSyntax) writeFloat(node *yaml.Node) string {
	number, err := strconv.ParseFloat(strings.ReplaceAll(node.Value, "_", ""), 64)
	if err != nil {
		_ = node.Decode(&number) // YAML's own .inf and .nan
	}
	switch text := strconv.FormatFloat(number, 'g', -1, 64); {
	case math.IsNaN(number):
		return s.nan
	case math.IsInf(number, 1):
		return s.infinity
	case math.IsInf(number, -1):
		return "-" + s.infinity
	case strings.ContainsAny(text, ".e"):
		return text
	default:
		return text + ".0"
	}
}

func (s valueSyntax) quote(text string) string {
	if s.escapes == nil {
		return plainjson.Quote(text)
	}
	return s.escapes.Replace(plainjson.Quote(text))
}
