package settings

import (
	"encoding/json"
	"io/fs"
	"strings"
	"testing"
)

func TestExportedSettings(t *testing.T) {
	for _, c := range []struct{ name, code, want string }{
		{"CommonJS", `module.exports = {url: 'a', "b": ["c", true]};`, `{"b":["c",true],"url":"a"}`},
		{"in brackets", "function f() {}\n/** @type {C} */\n(module.exports = {a: 'b'});", `{"a":"b"}`},
		{"another object's key", "const author = {url: 'me'}\nexport default {title: 'a'}", `{"title":"a"}`},
		{"comments", "export default {/* url: 'a', */ b: 'http://c' // d: 'e'\n}", `{"b":"http://c"}`},
		{"a regular expression", `export default {a: /['}]/, b: 'c'}`, `{"a":"['}]","b":"c"}`},
		{"a template", "export default {a: `x${{b: '}'}.b}y${z}`, c: `d`}", `{"a":{},"c":"d"}`},
		{"TypeScript", "import type {C} from 'c'\nconst c: Partial<C> = {a: ['b'] as const} satisfies C\nexport default c;", `{"a":["b"]}`},
		{"a wrapper", `export default withMermaid(defineConfig({a: 'b'}))`, `{"a":"b"}`},
		{"a function", "export default async function make(): Promise<C> { const a = 'b'\n return {a} }", `{"a":"b"}`},
		{"an arrow", `module.exports = async () => ({a: 'b'})`, `{"a":"b"}`},
		{"a named function", "async function make() { return {a: 'b'} }\nmodule.exports = make", `{"a":"b"}`},
		{"spreads", `export const a = {b: 'c'}; const d = ['e']; export default {...a, f: [...d, a.b].filter(Boolean)}`, `{"b":"c","f":["e","c"]}`},
		{"an unknown spread", `export default {...a, [b]: 'c'}`, `{"...":{}}`},
		{"a choice", `export default {a: b ? 'c' : 'd', e: f || 'g', h: 'i' + j}`, `{"a":{},"e":{},"h":{}}`},
		{"a later assignment", `const c = {a: 'b'}; c.a = 'd'; export default c`, `{"a":"d"}`},
		{"a call", `export default {a: [use({b: 'c'})]}`, `{"a":[{"Name":"use","Argument":{"b":"c"}}]}`},
		{"imports", "import a from './b.json'\nimport {e as h, i} from './d'\nexport default {a, ...h, i, j: require('./b')}", `{"a":["c"],"f":"g","i":{},"j":["c"]}`},
		{"a circle of imports", "import a from './config.js'\nexport default {b: 'c'}", `{"b":"c"}`},
		{"cut short", `export default {a: 'b', c: [`, `{"a":"b","c":[]}`},
		{"no export", `const a = {b: 'c'}`, `null`},
		{"endless brackets", "export default " + strings.Repeat("(", 100_000), `null`},
	} {
		read := func(file string) (string, error) {
			code, found := map[string]string{"config.ts": c.code, "b.json": `["c"]`, "d/index.ts": "import '../config'\nexport const e = {f: 'g'}"}[file]
			if !found {
				return "", fs.ErrNotExist
			}
			return code, nil
		}
		if got, _ := json.Marshal(Exported("config.ts", read)); string(got) != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}
