package notebook

import (
	"encoding/json"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"nbcheck/internal/diag"
	"nbcheck/internal/python"
	"nbcheck/internal/source"
)

// cellOptions is the options at the top of a MyST or Quarto cell.
type cellOptions struct {
	lines []string // as YAML
	where *source.Text
}

// cutMySTOptions takes `:name: value` lines, or YAML between `---` lines, off the top of a block.
func cutMySTOptions(block *Block) cellOptions {
	code := block.Code.Value
	var options cellOptions
	end, fenced := 0, strings.HasPrefix(code, "---")
	for at, line := range lines(code, whole(code)) {
		if !fenced && !strings.HasPrefix(strings.TrimLeft(line, " "), ":") {
			break
		}
		end = at + len(line)
		if fenced && at > 0 && strings.HasPrefix(line, "---") {
			break
		}
		if !fenced {
			line = strings.TrimLeft(line, " ")[1:]
		}
		options.lines = append(options.lines, line)
	}
	options.where, block.options = block.Code.Slice(0, end), options.lines
	block.Code = block.Code.Slice(end, len(code))
	return options
}

// readQuartoOptions reads the `#|` comments at the top of a cell. nbdev has them below a cell magic,
// and Quarto above one, which works because it takes them off. Only knitr minds a blank line above them.
func (r *reader) readQuartoOptions(block *Block) {
	code, end := block.Code, 0
	if strings.HasPrefix(code.Value, "%%") {
		end = nextLine(code.Value, 0)
	} else if block.Language != R {
		end = len(code.Value) - len(strings.TrimLeft(code.Value, "\n"))
	}
	options := cellOptions{where: code}
	for at, line := range lines(code.Value, diag.Span{Start: end, End: len(code.Value)}) {
		comment, isComment := strings.CutPrefix(line, "#")
		option, found := strings.CutPrefix(comment[indentOf(comment):], "|")
		if !isComment || !found {
			break
		}
		options.lines, end = append(options.lines, strings.TrimPrefix(option, " ")), at+len(line)
	}
	if len(options.lines) == 0 {
		return
	}
	r.readOptions(block, options)
	if rest := trimmed(code.Value, diag.Span{Start: end, End: len(code.Value)}); strings.HasPrefix(code.Value[rest.Start:], "%%") {
		block.Code = code.Slice(rest.Start, len(code.Value))
		block.Code.Cell = code.Cell
	}
}

// readOptions decodes only the options that it needs, since a caption need not be valid YAML.
func (r *reader) readOptions(block *Block, options cellOptions) {
	for i, line := range options.lines {
		switch name, value, _ := strings.Cut(line, ":"); name {
		case "disabled":
			block.disable(r.Format == MarimoMarkdown && strings.TrimSpace(value) == "true")
		case "tags":
			rest := options.lines[i+1:]
			if end := slices.IndexFunc(rest, func(next string) bool { return next != "" && python.IsWordByte(next[0]) }); end >= 0 {
				rest = rest[:end]
			}
			r.readOptionTags(block, value+strings.Join(rest, ""), options.where)
		default:
			if key, _, isAssigned := strings.Cut(name, "="); isAssigned && indentOf(key) == 0 {
				r.readChunkOptions(&block.Markers, line, block.Start)
			} else {
				value, _, _ = strings.Cut(value, "#")
				r.readCellOption(&block.Markers, name, strings.TrimSpace(value), block.Start)
			}
		}
	}
}

func (r *reader) readOptionTags(block *Block, value string, where *source.Text) {
	if plain := strings.TrimSpace(value); plain != "" && plain[0] != '[' && plain[0] != '-' {
		value = "[" + plain + "]"
	}
	var tags []string
	if err := yaml.Unmarshal([]byte(value), &tags); err != nil {
		r.badMarker(where, "tags", "the cell's tags cannot be read; write them as a list, such as `[raises-exception]`")
	}
	encoded, _ := json.Marshal(tags) // any strings can be
	block.metadata = `{"tags": ` + string(encoded) + `}`
	for _, tag := range tags {
		r.readTag(&block.Markers, tag, where)
	}
}
