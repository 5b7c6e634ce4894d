package settings

import (
	"path"
	"strings"
)

// Exported returns the settings that a JavaScript or TypeScript file exports, through any wrapper
// such as withMermaid. Imports by a relative path are followed. It is nil if they are computed.
func Exported(file string, read func(file string) (string, error)) Map {
	value := modules{read, map[string]Map{}}.load(file)[exported]
	for {
		call, wrapped := value.(Call)
		if !wrapped {
			return AsMap(value)
		}
		value = call.Argument
	}
}

// modules evaluates each file once.
type modules struct {
	read   func(file string) (string, error)
	loaded map[string]Map
}

// maxModules bounds how much of a project a config can pull in.
const maxModules = 100

var moduleEndings = []string{"", ".ts", ".js", ".mts", ".mjs", ".cjs", ".json", "/index.ts", "/index.js"}

func noImports(string) Map { return nil }

// load returns a module's names; nil if it is not there, or imports itself.
func (m modules) load(name string) Map {
	if names, seen := m.loaded[name]; seen || len(m.loaded) >= maxModules {
		return names
	}
	m.loaded[name] = nil
	for _, stem := range []string{name, strings.TrimSuffix(name, ".js")} { // TypeScript calls a.ts a.js
		for _, ending := range moduleEndings {
			if code, err := m.read(stem + ending); err == nil {
				m.loaded[name] = m.evaluate(stem+ending, code)
				return m.loaded[name]
			}
		}
	}
	return nil
}

func (m modules) evaluate(file, code string) Map {
	top := scope{imports: func(specifier string) Map {
		if !strings.HasPrefix(specifier, ".") {
			return nil
		}
		return m.load(path.Join(path.Dir(file), specifier))
	}}
	if path.Ext(file) == ".json" {
		return Map{exported: top.value(Lex(code))}
	}
	return top.run(Lex(code))
}
