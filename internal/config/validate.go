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

// lineError is a wrong key or value.
type lineError struct {
	line    int
	message string
}

func (e *lineError) Error() string { return fmt.Sprintf("line %d: %s", e.line, e.message) }

func errorAt(node *yaml.Node, format string, args ...any) error {
	return &lineError{node.Line, fmt.Sprintf(format, args...)}
}

// check holds the YAML under a key against its schema, in the user's terms: yaml.v3 would speak of Go's.
func (s *schema) check(node *yaml.Node, key string) (err error) {
	switch {
	// An alias was checked where it was defined, and following it could take exponential time.
	case node.Tag == "!!null" || node.Kind == yaml.AliasNode || s.kind == nil:
	case s.Items != nil && node.Kind != yaml.SequenceNode:
		return errorAt(node, "`%s` takes a list, such as [%s]", key, cmp.Or(node.Value, "a, b"))
	case s.Items != nil:
		for _, item := range node.Content {
			err = cmp.Or(err, s.Items.check(item, key))
		}
	case s.Additional == nil:
		return s.checkScalar(node, key)
	case node.Kind != yaml.MappingNode && key == "":
		return errorAt(node, "the settings must be `key: value` pairs")
	case node.Kind != yaml.MappingNode:
		return errorAt(node, "`%s` takes `key: value` pairs", key)
	default:
		for pair := range slices.Chunk(node.Content, 2) {
			err = cmp.Or(err, s.checkPair(pair[0], pair[1], key))
		}
	}
	return err
}

func (s *schema) checkPair(name, value *yaml.Node, section string) error {
	switch key := strings.TrimPrefix(section+"."+name.Value, "."); {
	case name.Tag == "!!merge":
		return nil
	case s.values != nil:
		return cmp.Or(s.Names.checkScalar(name, section), s.values.check(value, key))
	case s.Properties[name.Value] != nil:
		return s.Properties[name.Value].check(value, key)
	default:
		known := slices.Sorted(slices.Values(s.keys))
		advice := cmp.Or(diag.DidYouMean(name.Value, slices.Values(known)), "; the keys here are "+strings.Join(known, ", "))
		return errorAt(name, "unknown key `%s`%s", key, advice)
	}
}

func (s *schema) checkScalar(node *yaml.Node, key string) error {
	if s.Enum != nil && !slices.Contains(s.Enum, node.Value) {
		advice := cmp.Or(diag.DidYouMean(node.Value, slices.Values(s.Enum)), "; the choices are "+strings.Join(s.Enum, ", "))
		return errorAt(node, "`%s` does not take `%s`%s", key, node.Value, advice)
	}
	if s.kind == durationType {
		if length, err := time.ParseDuration(node.Value); err != nil || length <= 0 {
			return errorAt(node, "`%s` takes a duration such as 30s or 5m, not `%s`", key, node.Value)
		}
	} else if node.Decode(reflect.New(s.kind).Interface()) != nil {
		return errorAt(node, "`%s` takes %s", key, scalars[s.kind.Kind()].takes)
	}
	return nil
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
