package settings

// This file reads a config that is a JavaScript or TypeScript program. No parser at hand knows
// TypeScript, so a lexer's tokens are grouped by their brackets, and only the forms in which people
// write settings get a value: literals, constants, spreads, and what a function plainly returns.

import (
	"maps"
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2/js"
)

// Computed is a value that only running the program would tell.
type Computed struct{}

// Call is the result of a function that the program imports, such as defineConfig or starlight.
type Call struct {
	Name     string
	Argument any // the first
}

// moreKeys is set in a mapping that may have keys besides its own.
const moreKeys = "..."

// Limits on brackets within brackets, and on a list that spreads others.
const (
	maxNesting = 200
	maxItems   = 10_000
)

// Mentions reports whether any name or string holds one of the words.
func (s Script) Mentions(words ...string) bool {
	return slices.ContainsFunc(s, func(t token) bool {
		return t.inner.Mentions(words...) || slices.ContainsFunc(words, func(word string) bool { return strings.Contains(t.text, word) })
	})
}

// TextsOf returns the strings that a key is given anywhere in the program.
func (s Script) TextsOf(key string) []string {
	var texts []string
	for i, t := range s {
		if i >= 2 && s[i-1].text == ":" && unquoted(s[i-2].text) == key {
			texts = append(texts, Map{key: scope{}.value(s[i : i+1])}.Texts(key)...)
		}
		texts = append(texts, t.inner.TextsOf(key)...)
	}
	return texts
}

// Exported returns the settings that the program exports, through wrappers such as defineConfig.
func (s Script) Exported() Map {
	value := scope{}.result(s)
	for {
		call, wrapped := value.(Call)
		if !wrapped {
			return AsMap(value)
		}
		value = call.Argument
	}
}

// Computes reports whether only running the program would tell a key's value.
func (m Map) Computes(key string) bool {
	switch m[key].(type) {
	case Computed, Call:
		return true
	}
	return m[key] == nil && m.HasMoreKeys()
}

// HasMoreKeys reports whether the program may give a mapping keys that are not written out.
func (m Map) HasMoreKeys() bool { return m[moreKeys] != nil }

// scope holds the values of constants, and the results of functions.
type scope map[string]any

// result follows a block's statements, and returns what it exports or returns.
func (outer scope) result(block Script) any {
	names := maps.Clone(outer)
	var result any = Computed{}
	for _, statement := range block.split(";") {
		for statement.startsWith("async") || statement.startsWith("export") && !statement.startsWith("export", "default") {
			statement = statement[1:]
		}
		switch equals := statement.index("="); {
		case statement.startsWith("return"):
			return names.value(statement[1:])
		case statement.startsWith("export", "default"):
			result = names.value(statement[2:])
		case statement.startsWith("module", ".", "exports", "="):
			result = names.value(statement[equals+1:])
		case statement.startsWith("function") && len(statement) > 1:
			names[statement[1].text] = names.value(statement)
		case statement.startsWith("const") && equals > 1, statement.startsWith("let") && equals > 1, statement.startsWith("var") && equals > 1:
			names[statement[1].text] = names.value(statement[equals+1:])
		case equals == 1:
			names[statement[0].text] = Computed{}
		case equals == 3 && statement[1].text == "." && AsMap(names[statement[0].text]) != nil:
			AsMap(names[statement[0].text])[statement[2].text] = names.value(statement[equals+1:])
		}
	}
	return result
}

func (names scope) value(s Script) any {
	for _, word := range []string{"as", "satisfies"} {
		if at := s.index(word); at > 0 {
			s = s[:at]
		}
	}
	if len(s) > 1 && (s.startsWith("async") || s.startsWith("await")) {
		s = s[1:]
	}
	if len(s) == 0 || len(s) > maxNesting {
		return Computed{}
	}
	rest, last := s[:len(s)-1], s[len(s)-1]
	isMember := len(s) > 2 && s[len(s)-2].text == "."
	switch arrow := s.index("=>"); {
	case s.index("?") >= 0:
	case last.text == "{" && (s.startsWith("function") || arrow > 0 && arrow == len(s)-2):
		return names.result(last.inner)
	case arrow > 0:
		return names.value(s[arrow+1:])
	case len(s) == 1:
		return names.literal(last)
	case slices.ContainsFunc(s, func(t token) bool { return js.IsOperator(t.kind) }):
	case last.text == "(":
		return names.call(rest, last.inner.split(","))
	case isMember:
		if member, found := AsMap(names.value(s[:len(s)-2]))[last.text]; found {
			return member
		}
	}
	return Computed{}
}

func (names scope) call(function Script, arguments []Script) any {
	call := Call{Name: function[len(function)-1].text}
	if len(arguments) > 0 {
		call.Argument = names.value(arguments[0])
	}
	switch result, declared := names[call.Name]; {
	case call.Name == "filter" && len(function) > 2: // as in [a, b && c].filter(Boolean)
		return names.value(function[:len(function)-2])
	case function.startsWith("require", ".", "resolve"):
		return call.Argument
	case declared && len(function) == 1 && len(arguments) == 0:
		return result
	}
	return call
}

func (names scope) literal(t token) any {
	switch t.kind {
	case js.StringToken, js.TemplateToken:
		return unquoted(t.text)
	case js.TrueToken, js.FalseToken:
		return t.kind == js.TrueToken
	case js.OpenParenToken:
		return names.value(t.inner)
	case js.OpenBracketToken:
		return names.list(t.inner)
	case js.OpenBraceToken:
		return names.object(t.inner)
	}
	if value, declared := names[t.text]; declared || t.text == "undefined" || t.text == "null" {
		return value
	}
	return Computed{}
}

func (names scope) list(inner Script) any {
	items := []any{}
	for _, item := range inner.split(",") {
		if item.startsWith("...") {
			items = append(items, AsList(names.value(item[1:]))...)
		} else {
			items = append(items, names.value(item))
		}
		if len(items) > maxItems {
			return Computed{}
		}
	}
	return items
}

func (names scope) object(inner Script) map[string]any {
	object := map[string]any{}
	for _, entry := range inner.split(",") {
		switch key := unquoted(entry[0].text); {
		case key == "..." || key == "[":
			spread := AsMap(names.value(entry[1:]))
			if spread == nil {
				spread = Map{moreKeys: Computed{}}
			}
			maps.Copy(object, spread)
		case len(entry) == 1:
			object[key] = names.value(entry)
		case entry[1].text == ":":
			object[key] = names.value(entry[2:])
		}
	}
	return object
}

// unquoted returns a string's text, or a name as it is. Paths and locales hold no escapes.
func unquoted(text string) string {
	if len(text) >= 2 && strings.ContainsAny(text[:1], "'\"`") {
		return text[1 : len(text)-1]
	}
	return text
}
