package settings

import (
	"errors"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"gopkg.in/yaml.v3"

	"nbcheck/internal/diag"
	"nbcheck/internal/lazy"
	"nbcheck/internal/source"
)

// Extensions are the endings of the files that Parse reads.
var Extensions = []string{".toml", ".yaml", ".yml", ".json"}

// File is a file of settings.
type File struct {
	Values Map
	Text   *source.Text
	Root   *yaml.Node // for the positions of what it names; nil for TOML
}

// Fault is why a file's settings cannot be read.
type Fault struct {
	At    diag.Location
	Cause string
}

var yamlErrorLine = lazy.Regexp(`^yaml: (?:line (\d+): )?`)

// Parse reads TOML, or else YAML, which JSON is too.
func Parse(text *source.Text) (File, *Fault) {
	file := File{Text: text}
	if filepath.Ext(text.Path()) == ".toml" {
		err := toml.Unmarshal([]byte(text.Value), (*map[string]any)(&file.Values))
		if err == nil {
			return file, nil
		}
		line := 1
		if fault, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ = fault.Position()
		}
		return file, &Fault{text.LocateLine(line), strings.TrimPrefix(err.Error(), "toml: ")}
	}
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text.Value), &document); err != nil {
		line, cause := 1, err.Error()
		if match := yamlErrorLine().FindStringSubmatch(cause); match != nil {
			line, _ = strconv.Atoi(match[1])
			cause = cause[len(match[0]):]
		}
		return file, &Fault{text.LocateLine(line), cause}
	}
	if len(document.Content) == 0 {
		return file, nil
	}
	file.Root = document.Content[0]
	file.Values = AsMap(yamlReader{}.value(file.Root))
	if file.Values == nil {
		return file, &Fault{file.Locate(file.Root), "it must be `key: value` pairs"}
	}
	return file, nil
}

// Span is where a scalar's value stands in the file.
func (f File) Span(node *yaml.Node) diag.Span {
	if node == nil {
		return diag.Span{}
	}
	start := f.Text.LineStart(node.Line)
	for range node.Column - 1 {
		_, size := utf8.DecodeRuneInString(f.Text.Value[start:])
		start += size
	}
	if node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		start++
	}
	return diag.Span{Start: min(start, len(f.Text.Value)), End: min(start+len(node.Value), len(f.Text.Value))}
}

// Locate returns the place of a node.
func (f File) Locate(node *yaml.Node) diag.Location {
	span := f.Span(node)
	return f.Text.Locate(span.Start, span.End)
}

// Child returns the value of a key in a mapping, or in a list of mappings; nil if there is none.
func Child(node *yaml.Node, key string) *yaml.Node {
	if node == nil {
		return nil
	}
	var found *yaml.Node
	for i, item := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 && item.Value == key {
			found = node.Content[i+1]
		} else if node.Kind == yaml.SequenceNode && found == nil {
			found = Child(item, key)
		}
	}
	return found
}
