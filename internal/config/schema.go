package config

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
)

// Schema returns the JSON Schema of nbcheck.yaml.
func Schema() ([]byte, error) {
	schema := schemaOf(reflect.TypeFor[Config](), key{doc: "Settings for nbcheck."})
	schema["$schema"], schema["title"] = "http://json-schema.org/draft-07/schema#", FileName
	data, err := json.MarshalIndent(schema, "", "  ")
	return append(data, '\n'), err
}

func schemaOf(kind reflect.Type, under key) map[string]any {
	if kind.Kind() == reflect.Pointer {
		kind = kind.Elem()
	}
	schema := map[string]any{}
	if under.doc != "" {
		schema["description"] = under.doc
	}
	inner := key{choices: under.choices}
	switch {
	case readsItself(kind):
	case kind == durationType:
		schema["type"], schema["pattern"] = "string", `^([0-9.]+(ns|us|ms|s|m|h))+$`
	case kind.Kind() == reflect.Struct:
		properties := map[string]any{}
		for _, k := range keysOf(kind) {
			properties[k.name] = schemaOf(k.kind, k)
		}
		schema["type"], schema["properties"], schema["additionalProperties"] = []string{"object", "null"}, properties, false
	case kind.Kind() == reflect.Map:
		schema["type"], schema["additionalProperties"] = "object", schemaOf(kind.Elem(), inner)
		schema["propertyNames"] = schemaOf(kind.Key(), key{})
	case kind.Kind() == reflect.Slice:
		schema["type"], schema["items"] = "array", schemaOf(kind.Elem(), inner)
	case choicesOf(kind, under) != nil:
		schema["enum"] = choicesOf(kind, under)
	default:
		schema["type"] = scalarType(kind)
	}
	return schema
}

func scalarType(kind reflect.Type) string {
	switch kind.Kind() {
	case reflect.Bool:
		return "boolean"
	case reflect.String:
		return "string"
	case reflect.Float32, reflect.Float64:
		return "number"
	default:
		return "integer"
	}
}

// Reference returns the manual's list of every key.
func Reference() string {
	var list strings.Builder
	writeKeys(&list, "", reflect.TypeFor[Config]())
	return list.String()
}

func writeKeys(list *strings.Builder, prefix string, kind reflect.Type) {
	switch {
	case readsItself(kind):
	case kind.Kind() == reflect.Slice:
		writeKeys(list, prefix+"[]", kind.Elem())
	case kind.Kind() == reflect.Map:
		writeKeys(list, prefix+".NAME", kind.Elem())
	case kind.Kind() == reflect.Struct:
		for _, k := range keysOf(kind) {
			name := strings.TrimPrefix(prefix+"."+k.name, ".")
			indent := strings.Repeat("  ", min(len(prefix), 1))
			fmt.Fprintf(list, "%s- `%s` (%s): %s\n", indent, name, valueName(k), strings.NewReplacer("*", `\*`, "<", `\<`).Replace(k.doc))
			writeKeys(list, name, k.kind)
		}
	}
}

func valueName(k key) string {
	kind := k.kind
	if kind.Kind() == reflect.Pointer {
		kind = kind.Elem()
	}
	switch {
	case k.choices != nil:
		return "`" + strings.Join(k.choices, "`, `") + "`"
	case kind == durationType:
		return "duration"
	case kind == reflect.TypeFor[Parameters](), kind.Kind() == reflect.Map, kind.Kind() == reflect.Struct:
		return "mapping"
	case kind.Kind() == reflect.Slice:
		return "list"
	default:
		return scalarType(kind)
	}
}
