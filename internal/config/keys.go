package config

import (
	"encoding"
	"reflect"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"nbcheck/internal/diag"
)

// key is one key of the config file, as its struct field describes it.
type key struct {
	name    string
	doc     string
	choices []string
	kind    reflect.Type
}

var durationType = reflect.TypeFor[time.Duration]()

// keysOf lists the keys of a struct, with those of its inline parts.
func keysOf(section reflect.Type) []key {
	var keys []key
	for field := range section.Fields() {
		name, option, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		switch {
		case option == "inline":
			keys = append(keys, keysOf(field.Type)...)
		case name != "-" && field.IsExported():
			k := key{name: name, doc: field.Tag.Get("doc"), kind: field.Type}
			if choices := field.Tag.Get("enum"); choices != "" {
				k.choices = strings.Split(choices, ",")
			}
			keys = append(keys, k)
		}
	}
	return keys
}

// choicesOf lists the values that a string of the given type may take under a key; nil is any.
func choicesOf(kind reflect.Type, under key) []string {
	switch kind {
	case reflect.TypeFor[diag.Rule]():
		return diag.RuleNames()
	case reflect.TypeFor[diag.Severity]():
		return []string{string(diag.Error), string(diag.Warning), string(diag.Off)}
	}
	return under.choices
}

// readsItself reports whether a type has a YAML or text form of its own.
func readsItself(kind reflect.Type) bool {
	pointer := reflect.PointerTo(kind)
	return pointer.Implements(reflect.TypeFor[yaml.Unmarshaler]()) || pointer.Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}
