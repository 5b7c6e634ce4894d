// Package pyvalue reads the literal values of a Python file of settings, such as Sphinx's conf.py,
// without running it. Whatever only running it could tell is Unknown, so that a caller can tell
// "the project does not use this" from "nobody can say".
package pyvalue

import (
	"slices"
	"strconv"
)

// Kind says what a value is.
type Kind uint8

// The kinds.
const (
	Unset   Kind = iota // the file leaves the setting at its default
	Unknown             // computed; as an item, it stands for any number of items
	None
	Bool
	Number
	String
	List // also a tuple or a set
	Dict
)

// Value is what a name holds once the file has run.
type Value struct {
	Kind Kind
	// Text is a string's content. Of any other value, even an unknown one, it is the expression as
	// written, if one expression gave the value.
	Text   string
	Offset int     // of that expression in the file
	Items  []Value // a list's items, or a dict's keys
	Values []Value // a dict's values
	Maybe  bool    // an item that is there only under some condition
}

// Str returns a string's content. It is fallback if the setting is unset or None.
func (v Value) Str(fallback string) (text string, known bool) {
	if v.Kind == String {
		return v.Text, true
	}
	return fallback, v.Kind == Unset || v.Kind == None
}

// Truth returns what `if` makes of a value. It is fallback if the setting is unset or unknown.
func (v Value) Truth(fallback bool) (truth, known bool) {
	switch v.Kind {
	case None, Bool:
		return v.Text == "True", true
	case String:
		return v.Text != "", true
	case Number:
		if number, err := strconv.ParseFloat(v.Text, 64); err == nil {
			return number != 0, true
		}
	case List, Dict:
		if len(v.Items) == 0 || slices.ContainsFunc(v.Items, Value.certain) {
			return len(v.Items) > 0, true
		}
	}
	return fallback, v.Kind == Unset
}

func (v Value) certain() bool { return v.Kind != Unknown && !v.Maybe }

// Strings returns the strings that a list, or a dict's keys, may hold; a string counts as a list of
// one. They are complete if the value can hold no other.
func (v Value) Strings() (texts []string, complete bool) {
	if v.Kind == String {
		return []string{v.Text}, true
	}
	for _, item := range v.Items {
		if item.Kind == String {
			texts = append(texts, item.Text)
		}
	}
	return texts, v.Kind != Unknown && len(texts) == len(v.Items)
}

// Get returns a dict's value for a key.
func (v Value) Get(key string) Value {
	if v.Kind == Unknown {
		return Value{Kind: Unknown}
	}
	for i, value := range slices.Backward(v.Values) {
		switch item := v.Items[i]; {
		case item.Kind == Unknown, item.Maybe && item.Text == key:
			return Value{Kind: Unknown}
		case item.Kind == String && item.Text == key:
			return value
		}
	}
	return Value{}
}

// maxSize bounds a string or a list, which a few lines of `a += a` would otherwise make huge.
const maxSize = 1 << 20

// plus returns a + b. A dict takes the entries of another.
func plus(a, b Value) Value {
	switch {
	case a.Kind == String && b.Kind == String && len(a.Text)+len(b.Text) <= maxSize:
		return Value{Kind: String, Text: a.Text + b.Text, Offset: a.Offset}
	case a.Kind == Unknown && b.Kind == List:
		a = Value{Kind: List, Items: []Value{a}, Offset: a.Offset}
	}
	if a.Kind != List && a.Kind != Dict || len(a.Items)+len(b.Items) > maxSize>>10 {
		return Value{Kind: Unknown, Offset: a.Offset}
	}
	sum := Value{Kind: a.Kind, Offset: a.Offset, Items: slices.Clone(a.Items), Values: slices.Clone(a.Values)}
	sum.extend(b)
	return sum
}

func (v *Value) extend(more Value) {
	if more.Kind != v.Kind {
		more = Value{Items: []Value{{Kind: Unknown}}, Values: []Value{{Kind: Unknown}}}
	}
	v.Items = append(v.Items, more.Items...)
	if v.Kind == Dict {
		v.Values = append(v.Values, more.Values...)
	}
}

// perhaps returns a list or a dict, none of whose items is certain.
func perhaps(v Value) Value {
	v.Items = slices.Clone(v.Items)
	for i := range v.Items {
		v.Items[i].Maybe = true
	}
	return v
}
