// Package data checks that a page's JSON, YAML and TOML fences parse.
//
// Docs show such files in part, and annotate them. What is only left out or remarked on is first
// blanked, in place so that offsets hold, and a parser then judges the rest. A fence that still has
// a placeholder or a template's tag is counted as unchecked if the parser refuses it.
package data

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
	"gopkg.in/yaml.v3"

	"nbcheck/internal/diag"
	"nbcheck/internal/lazy"
	"nbcheck/internal/notebook"
	"nbcheck/internal/source"
)

// maxSize is far above any example, and keeps the parsers' time and depth small.
const maxSize = 256 << 10

// fault is why a text does not parse, and where.
type fault struct {
	offset  int
	message string
}

var parsers = map[notebook.Language]func(text string) *fault{
	notebook.JSON: parseJSON,
	notebook.YAML: parseYAML,
	notebook.TOML: parseTOML,
}

// Check reports the data fences that do not parse.
func Check(doc *notebook.Document) (verdict diag.Verdict) {
	for _, block := range doc.Listings {
		if !block.IsChecked() || slices.Contains(block.Markers.Ignore, diag.InvalidData) {
			continue
		}
		text := block.Code.Value
		if len(text) > maxSize {
			verdict.Unchecked = append(verdict.Unchecked, diag.UncheckedAt(block.Location(), "block", "it has more than 256 KiB of data"))
			continue
		}
		found := parsers[block.Language](text)
		if reason := excuse(text, found); reason != "" {
			verdict.Unchecked = append(verdict.Unchecked, diag.UncheckedAt(block.Location(), "block", reason))
			continue
		}
		verdict.Checked.Blocks++
		if found != nil {
			at := min(found.offset, len(strings.TrimRight(text, " \t\n")))
			verdict.Findings = append(verdict.Findings, diag.Findingf(diag.InvalidData, block.Code.Locate(at, at+1), "",
				"this is not valid %s: %s", strings.ToUpper(string(block.Language)), found.message))
		}
	}
	return verdict
}

var (
	stringOrComment = lazy.Regexp(`"(?:[^"\\\n]|\\.)*"|(?m:(?:^|\s)(?:#|//).*)`)
	dotsLine        = lazy.Regexp(`(?m)^[ \t]*[\[(]?(?:\.\.+|…)[\])]?[ \t]*,?[ \t]*(?:#.*)?$`)
)

// excuse says why a fault is no mistake, if it is none.
func excuse(text string, found *fault) string {
	if found == nil {
		return ""
	}
	bare := stringOrComment().ReplaceAllString(text, `""`)
	switch {
	case templateTag().MatchString(bare):
		return "it holds template syntax"
	case placeholder().MatchString(bare):
		return "it has a placeholder"
	case dots().MatchString(dotsLine().ReplaceAllString(bare, "")):
		return "it leaves data out"
	case isBlank(text[min(found.offset, len(text)):]) && unfinished().MatchString(text):
		return "its last line is unfinished"
	case otherText().MatchString(text):
		return "it shows a diff, a command or a request"
	}
	return ""
}

var (
	templateTag = lazy.Regexp(`\{\{|\{%|<%|\$\{|--8<--`)
	placeholder = lazy.Regexp(`<[\pL.][^<>\n]*>`)
	dots        = lazy.Regexp(`\.\.\.|…|[\s\[{,]\.\.[\s\]},]`)
	unfinished  = lazy.Regexp(`([{\[,:]|\.\.\.|…)\s*$`)
	otherText   = lazy.Regexp(`(?m)^\+[ \t]|\A\s*(\$ |(GET|POST|PUT|PATCH|DELETE|curl) |HTTP/)`)
)

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

func spaces(text string) string { return strings.Repeat(" ", len(text)) }

var (
	jsonToken  = lazy.Regexp(`"(?:[^"\\\n]|\\.)*"|(?://|#).*|(?s:/\*.*?\*/)|\.\.+|…|-?Infinity|NaN|\S`)
	jsonMember = lazy.Regexp(`^\s*"(?:[^"\\\n]|\\.)*"\s*:`)
)

// plainJSON blanks comments, dots that stand for items, and commas that then separate nothing.
func plainJSON(text string) string {
	plain := []byte(text)
	previous, kept := "", "" // the last token, and the last one that was not blanked
	comma := -1              // where one is to stand if an item follows
	for _, at := range jsonToken().FindAllStringIndex(text, -1) {
		token := text[at[0]:at[1]]
		if strings.HasPrefix(token, "//") || strings.HasPrefix(token, "/*") || token[0] == '#' {
			copy(plain[at[0]:], spaces(token))
			continue
		}
		isDots := strings.HasPrefix(token, "..") || token == "…"
		separates := isDots && kept != ":" || token == "," && previous != ","
		previous = token
		if separates {
			copy(plain[at[0]:], spaces(token))
			if kept != "" && kept != "[" && kept != "{" {
				comma = at[0]
			}
			continue
		}
		if isDots || token == "NaN" || token == "Infinity" || token == "-Infinity" { // Python writes those three
			copy(plain[at[0]:], "0"+spaces(token[1:]))
		}
		if comma >= 0 && token != "}" && token != "]" {
			plain[comma] = ','
		}
		kept, comma = token, -1
	}
	return string(plain)
}

// parseJSON also takes several values in a row, and an object's members without its braces.
func parseJSON(text string) *fault {
	text = plainJSON(text)
	if jsonMember().MatchString(text) {
		return decodeJSON("{", text, "}")
	}
	found := decodeJSON("", text, "")
	if found != nil && strings.HasPrefix(text[min(found.offset, len(text)):], ",") {
		return decodeJSON("[", text, "]")
	}
	return found
}

func decodeJSON(opening, text, closing string) *fault {
	for start, whole := 0, opening+text+closing; !isBlank(whole[start:]); {
		decoder := json.NewDecoder(strings.NewReader(whole[start:]))
		err := decoder.Decode(new(json.RawMessage))
		if syntax, found := errors.AsType[*json.SyntaxError](err); found {
			return &fault{max(start+int(syntax.Offset)-len(opening)-1, 0), syntax.Error()}
		}
		if err != nil {
			return &fault{len(text), "it ends before a bracket or a string is closed"}
		}
		start += int(decoder.InputOffset())
	}
	return nil
}

var yamlError = lazy.Regexp(`^yaml: (?:line (\d+): )?(.*)`)

// parseYAML reads only syntax: examples repeat a key to show its alternatives.
func parseYAML(text string) *fault {
	text = dotsLine().ReplaceAllStringFunc(text, spaces)
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		err := decoder.Decode(new(yaml.Node))
		if errors.Is(err, io.EOF) || err != nil && strings.Contains(err.Error(), "unknown anchor") {
			return nil
		}
		if err != nil {
			parts := yamlError().FindStringSubmatch("yaml: " + strings.TrimPrefix(err.Error(), "yaml: "))
			line, _ := strconv.Atoi(parts[1])
			return &fault{source.File("", text).LineStart(line), parts[2]}
		}
	}
}

// parseTOML reads only syntax too.
func parseTOML(text string) *fault {
	var parser unstable.Parser
	parser.Reset([]byte(dotsLine().ReplaceAllStringFunc(text, spaces)))
	for parser.NextExpression() {
	}
	if err, found := errors.AsType[*unstable.ParserError](parser.Error()); found {
		return &fault{cap(parser.Data()) - cap(err.Highlight), err.Message}
	}
	return nil
}
