package python

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// valid and invalid are confirmed against CPython by TestTables.
var valid = []string{
	"", "\n\n", "# only a comment", "x = 1 \\\n  + 2", "if a:\n\tb\n\tc\n", "a\r\nb\rc", "\fa", "if a:\n  b\n # odd comment\n  c",
	"1if a else 2", "0_0 + 1_000.e-1_0j + 0X_f + .5 + 1. + 00", "1 .real", "é = ﬁ = 变量 = 1", "a·b = 1",
	`f"{a!r:>{b}}" f'{a = }' f"{"same" + f"{'quotes'}"}"`, "f'{a # note\n}'", `f"{(lambda: 1)()} {a != b} {a:=5} \N{EN DASH}"`,
	`t"{a}" t'b'`, `rb'\u' b'\N'`, `r'\''`, "'a\\\nb'",
	"match = case = type = _ = 1", "match (a):\n  case [1, *_] | {'k': -1+2j} if b: pass\n  case C(x, y=z.w) as c: pass", "match[a]: int = 1",
	"match a:\n  case {'s': 1, b's': 2}: pass", "type A[T: int = str, *Ts = *a, **P = b] = T", "print >>a, b",
	"with (a as b, c as d,): pass", "with (a, b) as c: pass", "try: pass\nexcept A, B: pass", "try: pass\nexcept* A as e: pass",
	"@a[0] or b\nclass C[T](D, **k): pass", "def f(a, /, b=1, *c: *d, e, **g): return *a, b", "lambda *, a=1, b: 0",
	"a[*b, c:=1, ::]", "*a, b = c", "() = []", "for a.b in *c, d: pass", "del (a), [b.c, d[0]]", "(a): int", "(a.b): int",
	"await a", "async with a: pass", "[b async for b in a]", "def f(): return (await b for b in a)",
	"def f():\n  a: b\n  global b", "def f():\n  a = 1\n  class C:\n    nonlocal a", "class C:\n  def f(self):\n    nonlocal __class__",
	"'doc'\nfrom __future__ import annotations\nfrom __future__ import division", "from ... import (a, b,)",
	"while a:\n  try: pass\n  finally: continue",
}

// In each invalid source, « marks where the error is reported.
var invalid = map[string]string{
	"«print 'x'":                     "Missing parentheses in call to 'print'",
	"f(a=1, «2)":                     "positional argument follows keyword argument",
	"f(a=1, «a=2)":                   "keyword argument repeated",
	"f(«a for a in b, 1)":            "must be parenthesized",
	"x = «(1,\n2":                    "'(' was never closed",
	"x = (1«]":                       "does not match",
	"[1 «2]":                         "forgot a comma",
	"if a «= 1: pass":                "Maybe you meant '=='",
	"if a:\n«b":                      "expected an indented block",
	"a\n  «b":                        "unexpected indent",
	"if a:\n    b\n  «c":             "unindent does not match",
	"if a:\n\tb\n        «c":         "inconsistent use of tabs",
	"x = «'abc":                      "unterminated string",
	"x = «“a”":                       "invalid character '“'",
	"x =«\u00a01":                    "non-printable character U+00A0",
	"a«\x00":                         "null bytes",
	`'C:«\Users'`:                    "raw string",
	"«b'é'":                          "ASCII",
	"'a' «b'b'":                      "cannot mix bytes",
	"t'a' «'b'":                      "cannot mix t-string",
	"f'{«}'":                         "valid expression required",
	"f'{a!«x}'":                      "invalid conversion",
	"f'{«lambda: 1}'":                "lambda expressions are not allowed",
	"«012":                           "leading zeros",
	"«1__0":                          "invalid decimal literal",
	"«f() = 1":                       "cannot assign to function call",
	"«None = 1":                      "cannot assign to None",
	"«__debug__ = 1":                 "cannot assign to __debug__",
	"*a, «*b = c":                    "multiple starred",
	"(«a).b: int":                    "illegal target",
	"«return":                        "'return' outside function",
	"class C: «yield":                "'yield' outside function",
	"def f(): «await a":              "'await' outside async function",
	"for a in b: pass\nelse: «break": "'break' outside loop",
	"def f(a, «a): pass":             "duplicate argument",
	"def f(a=1, «b): pass":           "without a default follows",
	"def f(a):\n  global «a":         "parameter and global",
	"def f():\n  nonlocal «a":        "no binding for nonlocal",
	"def f():\n  from a import «*":   "only allowed at module level",
	"[(«a := 1) for a in b]":         "cannot rebind",
	"[a for a[(«b := 1)] in c]":      "cannot rebind",

	"a = 1\nglobal «a":                             "assigned to before global",
	"async def f():\n  yield\n  «return 1":         "async generator",
	"a\n«from __future__ import annotations":       "beginning of the file",
	"try: pass\n«except: pass\nexcept A: pass":     "must be last",
	"try: pass\nexcept «A, B as e: pass":           "must be parenthesized",
	"match a:\n  case «b: pass\n  case 1: pass":    "unreachable",
	"match a:\n  case [b] | «[c]: pass":            "bind different names",
	"match a:\n  case {1: b, «1.0: c}: pass":       "duplicate key",
	"match a:\n  case {'st': b, «r's' 't': c}: ()": "duplicate key",
}

func TestTables(t *testing.T) {
	t.Parallel()
	sources := slices.Clone(valid)
	for marked, message := range invalid {
		source := strings.Replace(marked, "«", "", 1)
		sources = append(sources, source)
		if _, err := Parse(source, TopLevelAwait); err == nil || !strings.Contains(err.Message, message) || err.Start != strings.Index(marked, "«") {
			t.Errorf("%q: got %#v, want %q", marked, err, message)
		}
	}
	if accepted := compareSyntax(t, sources); accepted != len(valid) {
		t.Errorf("%d sources are valid, want %d", accepted, len(valid))
	}
}

func TestModes(t *testing.T) {
	for mode, sources := range map[Mode][]string{
		TopLevelAwait: {"await a", "async for a in b: pass"},
		Fragment:      {"  a\n  b", "return a", "break", "yield a", "nonlocal a", "await a"},
		IPython: {
			"!ls 'a", "!!ls", "%time a(\\\n  b", "if a:\n  %cd ..\n  !ls", "a = %sx ls", "a, b = !ls", "a?", "a.b??", "?a", "*a*?", "%%time?",
			"%%bash\nfor a in; do", "# note\n%%bash\n$(", "%md\n# it's", "%sql\nSELECT * FROM a", "/f a b", ",f a b", ";f a b", "  a\n  b",
			">>> if a:\n...   b", "In [1]: if a:\n   ...:   b", "a = 1\nglobal a", "a\nfrom __future__ import annotations",
		},
	} {
		for _, source := range sources {
			if _, err := Parse(source, mode); err != nil {
				t.Errorf("%q in mode %d: %v", source, mode, err)
			}
			if _, err := Parse(source, 0); err == nil {
				t.Errorf("%q is accepted as a plain module", source)
			}
		}
	}
	for _, source := range []string{"if a: !ls", "f(%time a)", "a = b = %time c", "f()?", "a\n%%time\nb", "%time f(\n  a)", "%sql a\nSELECT b"} {
		if _, err := Parse(source, IPython); err == nil {
			t.Errorf("%q is accepted, but IPython rejects it", source)
		}
	}
}

func TestExamples(t *testing.T) {
	got := Examples("intro\n>>> if a:\n...   b\n1\n...2\n>>>\n")
	want := []Example{{6, "\f\f\f\fif a:\n\f\f\f\f  b\n", "1\n...2\n"}, {31, "\f\f\f\n", ""}}
	if !slices.Equal(got, want) {
		t.Errorf("got %#v", got)
	}
}

// nests are the ways in which code can be deep or long, as functions of the depth.
var nests = map[string]func(int) string{
	"parentheses": nest("", "(", "a", ")"),
	"calls":       nest("", "f(", "a", ")"),
	"f-strings":   nest("", "f'{", "a", "}'"),
	"formats":     func(n int) string { return "f'" + nest("", "{a:", "", "}")(n) + "'" },
	"lambdas":     nest("", "lambda: ", "a", ""),
	"defaults":    nest("", "lambda a=", "a", ": a"),
	"conditions":  nest("", "a if a else ", "a", ""),
	"attributes":  nest("a", "", "", ".a"),
	"chain":       nest("a", "", "", "()[0]"),
	"patterns":    func(n int) string { return "match a:\n  case " + nest("", "[", "a", "]")(n) + ": pass" },
	"blocks":      indents("if a:"),
	"loops":       indents("while a:"),
}

func nest(start, open, middle, close string) func(int) string {
	return func(n int) string { return start + strings.Repeat(open, n) + middle + strings.Repeat(close, n) }
}

func indents(header string) func(int) string {
	return func(n int) string {
		return indented(strings.Repeat(header+"»\n", min(n, 2*maxIndents)) + "pass")
	}
}

func TestNestingIsRefusedPastALimit(t *testing.T) {
	for name, make := range nests {
		if _, err := Parse(make(3), 0); err != nil {
			t.Errorf("%s, shallow: %v", name, err)
		}
		if _, err := Parse(make(100_000), 0); err == nil || !strings.Contains(err.Message, "too ") {
			t.Errorf("%s, deep: %v", name, err)
		}
	}
	if _, err := Parse(strings.Repeat("\n", MaxSize+1), 0); err == nil || !strings.Contains(err.Message, "limit") {
		t.Errorf("too large: %v", err)
	}
}

func TestLimitsAreThoseOfCPython(t *testing.T) {
	t.Parallel()
	var sources []string
	for name, limit := range map[string]int{"parentheses": maxBrackets, "blocks": maxIndents, "loops": maxBlocks, "formats": maxFieldNesting, "f-strings": maxStringNesting} {
		sources = append(sources, nests[name](limit-1), nests[name](limit), nests[name](limit+1))
	}
	compareSyntax(t, sources)
}

func TestLongRunsAreNotNesting(t *testing.T) {
	const n = 100_000
	for _, source := range []string{
		strings.Repeat("a + ", n) + "a", strings.Repeat("-", n) + "a", strings.Repeat("not ", n) + "a", strings.Repeat("a = ", n) + "a",
		"if a: pass\n" + strings.Repeat("elif a: pass\n", n), strings.Repeat("'a' ", n), strings.Repeat("match(a); ", n),
	} {
		if _, err := Parse(source, 0); err != nil {
			t.Errorf("%.20q: %v", source, err)
		}
	}
}

// FuzzParse requires an answer for any bytes, with positions inside them, and that a file's line
// ends make no difference.
func FuzzParse(f *testing.F) {
	random := rand.New(rand.NewPCG(*seed, 0))
	for _, source := range valid {
		f.Add(source, uint8(random.IntN(8)))
		f.Add("%time "+source+"?\n"+mutate(random, derive(random, "program")), uint8(IPython))
	}
	f.Fuzz(func(t *testing.T, source string, mode uint8) {
		module, err := Parse(source, Mode(mode))
		if !strings.Contains(source, "\r") && Mode(mode)&IPython == 0 {
			if _, other := Parse(strings.ReplaceAll(source, "\n", "\r"), Mode(mode)); (other == nil) != (err == nil) {
				t.Errorf("%v with line feeds, %v with carriage returns", err, other)
			}
		}
		if err != nil {
			if err.Start < 0 || err.Start > err.End || err.End > len(source) {
				t.Errorf("%#v is outside the source", err)
			}
			return
		}
		defer module.Release()
		for _, use := range module.Uses {
			if n := use.Node; n.Start >= n.End || int(n.End) > len(source) {
				t.Errorf("a use spans %d to %d", n.Start, n.End)
			}
		}
	})
}
