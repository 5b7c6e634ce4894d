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

// Pattern is the source of a regular expression.
type Pattern string

// Call is the result of a function that the program imports, such as starlight.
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
			texts = append(texts, Map{key: scope{imports: noImports}.value(s[i : i+1])}.Texts(key)...)
		}
		texts = append(texts, t.inner.TextsOf(key)...)
	}
	return texts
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

// scope is what a statement of a module can see.
type scope struct {
	names   Map // the values of constants, and the results of functions
	imports func(specifier string) Map
}

// exported is the name under which a scope keeps what its block exports by default, or returns.
const exported = "default"

// run follows a block's statements, and returns the names that it leaves.
func (sc scope) run(block Script) Map {
	sc.names = sc.names.with(nil)
	names := sc.names
	names[exported] = Computed{}
	for _, statement := range block.split(";") {
		for statement.startsWith("async") || statement.startsWith("export") && !statement.startsWith("export", "default") {
			statement = statement[1:]
		}
		if len(statement) == 1 && statement[0].text == "(" { // a type's comment needs the brackets
			statement = statement[0].inner
		}
		switch equals := statement.index("="); {
		case statement.startsWith("return"):
			names[exported] = sc.value(statement[1:])
			return names
		case statement.startsWith("import") && statement.index("from") > 0:
			sc.bindImports(statement)
		case statement.startsWith("export", "default"):
			names[exported] = sc.value(statement[2:])
		case statement.startsWith("module", ".", "exports", "="):
			names[exported] = sc.value(statement[equals+1:])
		case statement.startsWith("function") && len(statement) > 1:
			names[statement[1].text] = sc.value(statement)
		case equals > 1 && slices.Contains([]string{"const", "let", "var"}, statement[0].text):
			names[statement[1].text] = sc.value(statement[equals+1:])
		case equals == 1:
			names[statement[0].text] = Computed{}
		case equals == 3 && statement[1].text == "." && names.Section(statement[0].text) != nil:
			changed := Map{statement[2].text: sc.value(statement[equals+1:])}
			names[statement[0].text] = map[string]any(names.Section(statement[0].text).with(changed))
		}
	}
	return names
}

// bindImports follows `import a, {b, c as d} from "./e"`.
func (sc scope) bindImports(statement Script) {
	from := statement.index("from")
	if from+1 == len(statement) {
		return
	}
	module := sc.imports(unquoted(statement[from+1].text))
	bind := func(name, original string) {
		if value, found := module[original]; found {
			sc.names[name] = value
		}
	}
	for _, part := range statement[1:from].split(",") {
		if part[0].text != "{" {
			bind(part[0].text, exported)
		}
		for _, item := range part[0].inner.split(",") {
			bind(item[len(item)-1].text, item[0].text)
		}
	}
}

func (sc scope) value(s Script) any {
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
		return sc.run(last.inner)[exported]
	case arrow > 0:
		return sc.value(s[arrow+1:])
	case len(s) == 1:
		return sc.literal(last)
	case slices.ContainsFunc(s, func(t token) bool { return js.IsOperator(t.kind) }):
	case last.text == "(":
		return sc.call(rest, last.inner.split(","))
	case isMember:
		if member, found := AsMap(sc.value(s[:len(s)-2]))[last.text]; found {
			return member
		}
	}
	return Computed{}
}

func (sc scope) call(function Script, arguments []Script) any {
	call := Call{Name: function[len(function)-1].text}
	if len(arguments) > 0 {
		call.Argument = sc.value(arguments[0])
	}
	switch result, declared := sc.names[call.Name]; {
	case call.Name == "filter" && len(function) > 2: // as in [a, b && c].filter(Boolean)
		return sc.value(function[:len(function)-2])
	case function.startsWith("require", ".", "resolve"):
		return call.Argument
	case call.Name == "require" && sc.imports(AsText(call.Argument)) != nil:
		return sc.imports(AsText(call.Argument))[exported]
	case call.Name == "defineConfig":
		return call.Argument
	case declared && len(function) == 1 && len(arguments) == 0:
		return result
	}
	return call
}

func (sc scope) literal(t token) any {
	switch t.kind {
	case js.StringToken, js.TemplateToken:
		return unquoted(t.text)
	case js.RegExpToken:
		return Pattern(t.text[1:strings.LastIndexByte(t.text, '/')])
	case js.TrueToken, js.FalseToken:
		return t.kind == js.TrueToken
	case js.OpenParenToken:
		return sc.value(t.inner)
	case js.OpenBracketToken:
		return sc.list(t.inner)
	case js.OpenBraceToken:
		return sc.object(t.inner)
	}
	if value, declared := sc.names[t.text]; declared || t.text == "undefined" || t.text == "null" {
		return value
	}
	return Computed{}
}

func (sc scope) list(inner Script) any {
	items := []any{}
	for _, item := range inner.split(",") {
		if item.startsWith("...") {
			items = append(items, AsList(sc.value(item[1:]))...)
		} else {
			items = append(items, sc.value(item))
		}
		if len(items) > maxItems {
			return Computed{}
		}
	}
	return items
}

func (sc scope) object(inner Script) map[string]any {
	object := map[string]any{}
	for _, entry := range inner.split(",") {
		switch key := unquoted(entry[0].text); {
		case key == "..." || key == "[":
			spread := AsMap(sc.value(entry[1:]))
			if spread == nil {
				spread = Map{moreKeys: Computed{}}
			}
			maps.Copy(object, spread)
		case len(entry) == 1:
			object[key] = sc.value(entry)
		case entry[1].text == ":":
			object[key] = sc.value(entry[2:])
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
