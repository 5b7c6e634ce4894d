// Package settings reads a generator's config into plain values, without running any of it.
package settings

import (
	"maps"
	"slices"
	"strconv"
)

// Map is a mapping from a generator's config or a page's front matter. Its methods give the
// zero value for a key that is absent or holds another type.
type Map map[string]any

// AsMap returns a value if it is a mapping.
func AsMap(value any) Map {
	mapping, _ := value.(map[string]any)
	return mapping
}

// Section returns the mapping under a key.
func (m Map) Section(key string) Map { return AsMap(m[key]) }

// Text returns the string under a key.
func (m Map) Text(key string) string { return AsText(m[key]) }

// AsText returns a value if it is a string or a whole number.
func AsText(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case int:
		return strconv.Itoa(value)
	}
	return ""
}

// Flag returns the yes or no under a key.
func (m Map) Flag(key string, otherwise bool) bool {
	switch value := m[key].(type) {
	case bool:
		return value
	case string:
		if flag, err := strconv.ParseBool(value); err == nil {
			return flag
		}
	}
	return otherwise
}

// List returns the items under a key.
func (m Map) List(key string) []any { return AsList(m[key]) }

// AsList takes a single value for a list of one.
func AsList(value any) []any {
	switch value := value.(type) {
	case nil:
		return nil
	case []any:
		return value
	default:
		return []any{value}
	}
}

// Texts returns the strings under a key.
func (m Map) Texts(key string) []string {
	var texts []string
	for _, item := range m.List(key) {
		if text := AsText(item); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// Merged returns m with the keys of more. Mappings merge, and anything else is replaced.
func (m Map) Merged(more Map) Map {
	result := m.with(nil)
	for key, value := range more {
		if old, added := result.Section(key), AsMap(value); old != nil && added != nil {
			value = map[string]any(old.Merged(added))
		}
		result[key] = value
	}
	return result
}

// AllTexts returns the strings in a value, however deep. Aliases may repeat a part without end, so
// it stops at a limit.
func AllTexts(value any) []string {
	var texts []string
	pending := []any{value}
	for seen := 0; seen < len(pending) && seen < maxItems; seen++ {
		switch value := pending[seen].(type) {
		case string:
			texts = append(texts, value)
		case []any:
			pending = append(pending, value...)
		case map[string]any:
			pending = slices.AppendSeq(pending, maps.Values(value))
		}
	}
	return texts
}

// with returns a copy of m in which the keys of more are replaced.
func (m Map) with(more Map) Map {
	result := make(Map, len(m)+len(more))
	maps.Copy(result, m)
	maps.Copy(result, more)
	return result
}
