package config

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"

	"nbcheck/internal/lazy"
)

// Launch is the settings of a document that only the config can give it.
type Launch struct {
	Parameters Parameters `yaml:"parameters" doc:"Values by name, which are assigned after a notebook's cell that is tagged parameters, as papermill does."`
	Python     string     `yaml:"python" doc:"The interpreter for these documents, or its environment's folder."`
}

// Parameters is assignments in order, so that of two to one name the later wins.
type Parameters []Parameter

// Parameter is one value, which is kept as YAML so that a mapping keeps its order.
type Parameter struct {
	Name  string
	Value *yaml.Node
}

var (
	parameterName = lazy.Regexp(`^[\pL_][\pL\pN_.]*$`)
	// What Python's int() and float() take, as papermill asks them.
	parameterTypes = []struct {
		tag     string
		pattern func() *regexp.Regexp
	}{
		{"!!null", lazy.Regexp(`^None$`)},
		{"!!bool", lazy.Regexp(`^(?:True|False)$`)},
		{"!!int", lazy.Regexp(`^[+-]?\d+(?:_\d+)*$`)},
		{"!!float", lazy.Regexp(`(?i)^[+-]?(?:(?:\d+(?:_\d+)*\.?\d*|\.\d+)(?:e[+-]?\d+)?|inf|infinity|nan)$`)},
	}
)

// ParseParameter reads NAME=VALUE as `papermill -p NAME VALUE` does: True, False, None, a number,
// or else a string.
func ParseParameter(text string) (Parameter, error) {
	name, value, found := strings.Cut(text, "=")
	if !found || !parameterName().MatchString(name) {
		return Parameter{}, fmt.Errorf("it takes NAME=VALUE, such as epochs=2")
	}
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
	for _, kind := range parameterTypes {
		if kind.pattern().MatchString(value) {
			node.Tag = kind.tag
			break
		}
	}
	return Parameter{name, node}, nil
}

// UnmarshalYAML reads a mapping from names to values.
func (p *Parameters) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.MappingNode {
		return errorAt(node, "`parameters` takes `name: value` pairs")
	}
	// Decoding refuses an alias that holds itself, or that expands without bound.
	if err := node.Decode(new(any)); err != nil {
		return err
	}
	for i := 0; i < len(node.Content); i += 2 {
		name := node.Content[i]
		if !parameterName().MatchString(name.Value) {
			return errorAt(name, "`%s` cannot be the name of a parameter", name.Value)
		}
		*p = append(*p, Parameter{name.Value, node.Content[i+1]})
	}
	return nil
}

// MarshalJSON gives a parameter's value without its place in a file, for digests.
func (p Parameter) MarshalJSON() ([]byte, error) {
	value, err := yaml.Marshal(p.Value)
	if err != nil {
		return nil, err
	}
	return json.Marshal([]string{p.Name, string(value)})
}
