package site

import (
	"maps"
	"strconv"
)

// settings is a mapping from a generator's config or a page's front matter. Its methods give the
// zero value for a key that is absent or holds another type.
type settings map[string]any

func asSettings(value any) settings {
	mapping, _ := value.(map[string]any)
	return mapping
}

func (s settings) section(key string) settings { return asSettings(s[key]) }
func (s settings) text(key string) string      { return asText(s[key]) }

func asText(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case int:
		return strconv.Itoa(value)
	}
	return ""
}

func (s settings) flag(key string, otherwise bool) bool {
	switch value := s[key].(type) {
	case bool:
		return value
	case string:
		if flag, err := strconv.ParseBool(value); err == nil {
			return flag
		}
	}
	return otherwise
}

// list takes a single value for a list of one.
func (s settings) list(key string) []any {
	switch value := s[key].(type) {
	case nil:
		return nil
	case []any:
		return value
	default:
		return []any{value}
	}
}

func (s settings) texts(key string) []string {
	var texts []string
	for _, item := range s.list(key) {
		if text := asText(item); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// merged returns s with the keys of more. Mappings merge, and anything else is replaced.
func (s settings) merged(more settings) settings {
	result := settings{}
	maps.Copy(result, s)
	for key, value := range more {
		if old, added := result.section(key), asSettings(value); old != nil && added != nil {
			value = map[string]any(old.merged(added))
		}
		result[key] = value
	}
	return result
}
