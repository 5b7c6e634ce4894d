package config

import (
	"cmp"
	"fmt"
	"maps"
	"net"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"gopkg.in/yaml.v3"

	"nbcheck/internal/diag"
)

// misfitError is a key or a value that the settings have no place for.
type misfitError struct {
	line    int
	message string
}

func (e *misfitError) Error() string { return fmt.Sprintf("line %d: %s", e.line, e.message) }

func misfit(node *yaml.Node, format string, args ...any) error {
	return &misfitError{node.Line, fmt.Sprintf(format, args...)}
}

// fit checks a YAML tree against a type, in the user's terms: yaml.v3 would speak of Go's.
func fit(node *yaml.Node, kind reflect.Type, under key) error {
	if kind.Kind() == reflect.Pointer {
		kind = kind.Elem()
	}
	// An alias was checked where it was defined, and following it could take exponential time.
	if node.Tag == "!!null" || node.Kind == yaml.AliasNode || readsItself(kind) {
		return nil
	}
	switch kind.Kind() {
	case reflect.Struct, reflect.Map:
		return fitMapping(node, kind, under)
	case reflect.Slice:
		if node.Kind != yaml.SequenceNode {
			return misfit(node, "`%s` takes a list, such as [%s]", under.name, cmp.Or(node.Value, "a, b"))
		}
		for _, item := range node.Content {
			if err := fit(item, kind.Elem(), under); err != nil {
				return err
			}
		}
		return nil
	default:
		return fitScalar(node, kind, under)
	}
}

func fitMapping(node *yaml.Node, kind reflect.Type, under key) error {
	if node.Kind != yaml.MappingNode {
		if under.name == "" {
			return misfit(node, "the settings must be `key: value` pairs")
		}
		return misfit(node, "`%s` takes `key: value` pairs", under.name)
	}
	for pair := range slices.Chunk(node.Content, 2) {
		name, value := pair[0], pair[1]
		if name.Tag == "!!merge" {
			continue
		}
		entry, err := entryOf(name, kind, under)
		if err != nil {
			return err
		}
		if err := fit(value, entry.kind, entry); err != nil {
			return err
		}
	}
	return nil
}

// entryOf returns the key that a name in a mapping stands for, named by its whole path.
func entryOf(name *yaml.Node, mapping reflect.Type, under key) (key, error) {
	path := strings.TrimPrefix(under.name+"."+name.Value, ".")
	if mapping.Kind() == reflect.Map {
		return key{name: path, kind: mapping.Elem(), choices: under.choices}, fitScalar(name, mapping.Key(), key{name: under.name})
	}
	keys := map[string]key{}
	for _, k := range keysOf(mapping) {
		keys[k.name] = k
	}
	entry, known := keys[name.Value]
	if !known {
		advice := cmp.Or(diag.DidYouMean(name.Value, maps.Keys(keys)), "; the keys here are "+strings.Join(slices.Sorted(maps.Keys(keys)), ", "))
		return key{}, misfit(name, "unknown key `%s`%s", path, advice)
	}
	entry.name = path
	return entry, nil
}

func fitScalar(node *yaml.Node, kind reflect.Type, under key) error {
	if choices := choicesOf(kind, under); choices != nil && !slices.Contains(choices, node.Value) {
		advice := cmp.Or(diag.DidYouMean(node.Value, slices.Values(choices)), "; the choices are "+strings.Join(choices, ", "))
		return misfit(node, "`%s` does not take `%s`%s", under.name, node.Value, advice)
	}
	if kind == durationType {
		if length, err := time.ParseDuration(node.Value); err != nil || length <= 0 {
			return misfit(node, "`%s` takes a duration such as 30s or 5m, not `%s`", under.name, node.Value)
		}
	} else if node.Decode(reflect.New(kind).Interface()) != nil {
		return misfit(node, "`%s` takes %s", under.name, describe(kind))
	}
	return nil
}

// describe names a type for the user.
func describe(kind reflect.Type) string {
	switch kind.Kind() {
	case reflect.Bool:
		return "true or false"
	case reflect.String:
		return "a single value"
	default:
		return "a number"
	}
}

// validate checks what the types cannot say.
func (c *Config) validate() error {
	globs := slices.Concat(c.Exclude, c.Reading.Notebooks, c.Site.Generated, c.Translations.Exempt, c.Snapshot.HTML)
	for _, exempt := range c.Translations.ExemptByLocale {
		globs = append(globs, exempt...)
	}
	for i, override := range c.Documents {
		if len(override.Paths) == 0 {
			return fmt.Errorf("entry %d of `documents` has no `paths`", i+1)
		}
		globs = slices.Concat(globs, override.Paths, override.Inputs, override.Outputs)
		for _, marker := range override.Markers {
			if declared := c.MarkerNames(); !slices.Contains(declared, marker) {
				return fmt.Errorf("the marker `%s` is not declared under `markers`%s", marker, diag.DidYouMean(marker, slices.Values(declared)))
			}
		}
	}
	for _, glob := range globs {
		if !doublestar.ValidatePattern(glob) {
			return fmt.Errorf("`%s` is not a valid glob", glob)
		}
	}
	for name, requirement := range c.Requires {
		if requirement == (Requirement{Remedy: requirement.Remedy}) {
			return fmt.Errorf("`requires.%s` names nothing to look for: give module, program, env, file, probe or address", name)
		}
		if _, port, _ := net.SplitHostPort(requirement.Address); port == "" && requirement.Address != "" {
			return fmt.Errorf("`requires.%s.address` takes host:port, not `%s`", name, requirement.Address)
		}
	}
	return c.validateSite()
}

// MarkerNames lists the markers that documents may carry.
func (c *Config) MarkerNames() []string {
	names := append(slices.Collect(maps.Keys(c.Markers)), NetworkMarker)
	slices.Sort(names)
	return slices.Compact(names)
}
