package site

import (
	"slices"
	"strings"

	"nbcheck/internal/lazy"
)

// script is JavaScript without its comments.
type script string

var (
	stringOrComment = lazy.Regexp("'(?:[^'\\\\\n]|\\\\.)*'|\"(?:[^\"\\\\\n]|\\\\.)*\"|`[^`]*`|//.*|(?s:/\\*.*?\\*/)")
	stringOrBrace   = lazy.Regexp("'[^'\n]*'|\"[^\"\n]*\"|`[^`]*`|[^'\"`{}]+|.")
	identifier      = lazy.Regexp(`^\w+`)
	stringLiteral   = lazy.Regexp("['\"`]([^'\"`$]*)['\"`]")
)

func newScript(code string) script {
	return script(stringOrComment().ReplaceAllStringFunc(code, func(token string) string {
		if token[0] == '/' {
			return " "
		}
		return token
	}))
}

// after returns what follows each place where a key is given a value.
func (s script) after(key string) []script {
	var rests []script
	for rest := string(s); ; {
		before, after, found := strings.Cut(rest, key)
		if !found || key == "" {
			return rests
		}
		rest, before = after, strings.TrimRight(before, `"'`)
		starts := before == "" || strings.ContainsAny(before[len(before)-1:], " \t\r\n,{")
		if value := strings.TrimLeft(after, "\"' \t\r\n"); starts && (strings.HasPrefix(value, ":") || strings.HasPrefix(value, "=")) {
			rests = append(rests, script(strings.TrimSpace(value[1:])))
		}
	}
}

// texts returns the string, or the list of strings, that s starts with.
func (s script) texts() []string {
	code, limit := string(s), 1
	if strings.HasPrefix(code, "[") {
		code, limit = string(s.block()), -1
	} else if at := stringLiteral().FindStringIndex(code); at == nil || at[0] > 0 {
		return nil
	}
	var texts []string
	for _, match := range stringLiteral().FindAllStringSubmatch(code, limit) {
		texts = append(texts, match[1])
	}
	return texts
}

// values returns the first value that is written out for a key.
func (s script) values(key string) []string {
	for _, rest := range s.after(key) {
		if texts := rest.texts(); len(texts) > 0 {
			return texts
		}
	}
	return nil
}

// valuesIn is values, for a key that may be given one of the whole program's constants.
func (s script) valuesIn(program script, key string) []string {
	for _, rest := range s.after(key) {
		if name := identifier().FindString(string(rest)); name != "" {
			return program.values(name)
		}
	}
	return s.values(key)
}

// computes reports whether a key is given anything but a string or undefined.
func (s script) computes(key string) bool {
	return slices.ContainsFunc(s.after(key), func(rest script) bool {
		return len(rest.texts()) == 0 && !strings.HasPrefix(string(rest), "undefined")
	})
}

// ownKeys returns an object without what the objects and functions within it hold.
func (s script) ownKeys() script {
	var kept strings.Builder
	depth := 0
	for _, token := range stringOrBrace().FindAllString(string(s), -1) {
		if token == "}" {
			depth--
		}
		if depth <= 1 {
			kept.WriteString(token)
		}
		if token == "{" {
			depth++
		}
	}
	return script(kept.String())
}

func (s script) text(key, otherwise string) string { return append(s.values(key), otherwise)[0] }

// block returns s up to the bracket that closes its first one.
func (s script) block() script {
	depth := 0
	for i, c := range []byte(s) {
		switch c {
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth <= 0 {
				return s[:i+1]
			}
		}
	}
	return s
}

// section returns the object that a key is given, and whether the key is anything but false.
func (s script) section(key string) (script, bool) {
	for _, rest := range s.after(key) {
		if strings.HasPrefix(string(rest), "false") {
			return "", false
		} else if strings.HasPrefix(string(rest), "{") {
			return rest.block(), true
		}
	}
	return "", true
}
