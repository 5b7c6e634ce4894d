package config

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"nbcheck/internal/diag"
)

// The settings' types are read into one tree of schemas. A config is checked against that tree, and
// the JSON Schema and the manual's list of keys are printed from it, so the three cannot disagree.

// schema is what one key takes, in JSON Schema's terms.
type schema struct {
	Dialect     string             `json:"$schema,omitempty"`
	Additional  any                `json:"additionalProperties,omitempty"` // false, or values
	Description string             `json:"description,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	Pattern     string             `json:"pattern,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	Names       *schema            `json:"propertyNames,omitempty"`
	Title       string             `json:"title,omitempty"`
	Type        any                `json:"type,omitempty"`

	kind   reflect.Type // nil if the type reads and checks itself
	word   string       // for the type, in the manual
	keys   []string     // of Properties, in the manual's order
	values *schema      // of a mapping whose names are the user's
}

var durationType = reflect.TypeFor[time.Duration]()

// schemaOf describes a type. The choices, if there are any, are for the strings in it.
func schemaOf(kind reflect.Type, choices []string) *schema {
	if kind.Kind() == reflect.Pointer {
		kind = kind.Elem()
	}
	s := &schema{kind: kind, word: "mapping"}
	switch {
	case reflect.PointerTo(kind).Implements(reflect.TypeFor[yaml.Unmarshaler]()):
		s.kind = nil
	case kind == durationType:
		s.word, s.Type, s.Pattern = "duration", "string", `^([0-9.]+(ns|us|ms|s|m|h))+$`
	case kind == reflect.TypeFor[diag.Rule]():
		s.Enum = diag.RuleNames()
	case kind == reflect.TypeFor[diag.Severity]():
		s.Enum = []string{string(diag.Error), string(diag.Warning), string(diag.Off)}
	case kind.Kind() == reflect.Struct:
		s.Type, s.Properties, s.Additional = []string{"object", "null"}, map[string]*schema{}, false
		s.addKeys(kind)
	case kind.Kind() == reflect.Map:
		s.Names, s.values = schemaOf(kind.Key(), nil), schemaOf(kind.Elem(), choices)
		s.Type, s.Additional = "object", s.values
	case kind.Kind() == reflect.Slice:
		s.word, s.Type, s.Items = "list", "array", schemaOf(kind.Elem(), choices)
	case choices != nil:
		s.Enum = choices
	default:
		s.word = scalars[kind.Kind()].word
		s.Type = s.word
	}
	if choices != nil {
		s.word = "`" + strings.Join(choices, "`, `") + "`"
	}
	return s
}

// scalars has JSON Schema's word for each plain type, and what an error says that it takes.
var scalars = map[reflect.Kind]struct{ word, takes string }{
	reflect.Bool:    {"boolean", "true or false"},
	reflect.String:  {"string", "a single value"},
	reflect.Float64: {"number", "a number"},
	reflect.Int:     {"integer", "a number"},
	reflect.Uint32:  {"integer", "a number"},
}

// addKeys adds the keys of a struct, with those of its inline parts.
func (s *schema) addKeys(section reflect.Type) {
	for field := range section.Fields() {
		switch name, option, _ := strings.Cut(field.Tag.Get("yaml"), ","); {
		case option == "inline":
			s.addKeys(field.Type)
		case name != "-":
			var choices []string
			if enum := field.Tag.Get("enum"); enum != "" {
				choices = strings.Split(enum, ",")
			}
			s.keys, s.Properties[name] = append(s.keys, name), schemaOf(field.Type, choices)
			s.Properties[name].Description = field.Tag.Get("doc")
		}
	}
}

// Schema returns the JSON Schema of nbcheck.yaml.
func Schema() ([]byte, error) {
	root := schemaOf(reflect.TypeFor[Config](), nil)
	root.Dialect, root.Title, root.Description = "http://json-schema.org/draft-07/schema#", FileName, "Settings for nbcheck."
	data, err := json.MarshalIndent(root, "", "  ")
	return append(data, '\n'), err
}

// Reference returns the manual's list of every key.
func Reference() string { return schemaOf(reflect.TypeFor[Config](), nil).reference("") }

func (s *schema) reference(prefix string) (list string) {
	switch {
	case s.Items != nil:
		return s.Items.reference(prefix + "[]")
	case s.values != nil:
		return s.values.reference(prefix + ".NAME")
	}
	indent := strings.Repeat("  ", min(len(prefix), 1))
	for _, key := range s.keys {
		name, value := strings.TrimPrefix(prefix+"."+key, "."), s.Properties[key]
		description := strings.NewReplacer("*", `\*`, "<", `\<`).Replace(value.Description)
		list += fmt.Sprintf("%s- `%s` (%s): %s\n", indent, name, value.word, description) + value.reference(name)
	}
	return list
}
