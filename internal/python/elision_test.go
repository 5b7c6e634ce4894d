package python

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestElisionIsNoFault(t *testing.T) {
	for want, sources := range map[string][]string{
		cutOut: {"return a", "yield 1", "    break", "a = 1\ncontinue"},
		leavesOut: {
			"def f():\n    # work\n", "try:\n    # work\nexcept E:\n    pass", "with a as b:", "class A:\n\t# fields\nb = 1",
			"f(a=1, ...)", "a = { . . . }", "for a in b:\n    . . .", "{'a': 1, ...}", "def f(a, ...): pass", "f(.., lazy=True)", "f(…)", "{\n 'a': 1\n ...\n 'b': 2,\n}",
			"... 'a': b ...", "a: B ...", "(a\n ...\n .b())", "import a\n# ...\n    def f(self): pass", "from a import ...", "a = [\n ...\n # ours\n 'b',\n]", "a = 1\n.\n.\nb = 2", "...\n    # then\n    a = 1",
		},
		unfinished:  {"a = f(", "a = [\n  1,\n", "a = 1 +", "@route('/')", "try:\n    a()", "a = [\n  ...,\n  # more\n  f(1)\n  # and so on\n"},
		continues:   {".where(a)\n.all()", "import a\n\n.where(a)", "import a\n# the rest\n.where(a)", "except E as e:\n    log(e)", "elif a:\n    b()\nelse:\n    c()"},
		forNotebook: {"!pip install a\nimport a", "%matplotlib inline", "%%time\nf()"},
		placeholder: {"key = <your key>", "def from_*(a):\n    pass", "key = <<your key>>", "def f():\n    <<your code>>", "a = ?", "<Lamp object at 0x10>", "def f():\n    {write your code}", "f()\n${imports}", "from a.[kind] import b", "f(a.{kind})", "a =  # your key\nf(a)", "f(\n a=  # your key\n)"},
		signature:   {"def f(a: int) -> str\ndef g()", "Lamp.light(colour: str, *, dim=False) -> None", "range(stop[, step])", "class A(b: int = (lambda: f(g()))())", "def f(a):\ndef g(b):\n", "class A(B):\nclass C(B):\n    a = 1", "lamps.Lamp(colour=None,\n  **kwargs):\n"},
		notCode:     {"ValueError: no such lamp here", "Traceback (most recent call last):", "pip install lamps", "[ 0.25  0.75]", "[[1 2 3 4]]", "if a: # [!code --]\nif b: # [!code ++]\n    c()", "curl --get lamp.test", "lamp-server lamps/a.yml", "https://example.com/lamp.py#L1", "import a\nImportError: no module a", "import a\n>>> a.b\n1", "/usr/bin/lamp", "f(\n -a=1,\n +a=2,\n)", "\f\ff()\n\f\flook at the result ...", "f()\n$ python a.py", "print(a)\n>> 3", "url()\n/a/b", "f()\n# prints\n  wick  oil\n  1  2", "| a | f(b) |\n|--|--|", "Error\n├── Dim(Error)"},
		eitherOr:    {"a = {\n 'b': 1\n # or\n 'b': 2\n}", "a = 1\n  (or)\na = 2"},
		lesson:      {"class = 3  # SyntaxError", "2a = 1  # invalid"},
		items:       {"a: int, b: str", "a='b', c='d'", "'a': 1,\n'b': 2,", "# one\n'a': [1]\n\n# or\n'a': 2"},
	} {
		for _, src := range sources {
			if _, reason, fault := ParseExcerpt(src, TopLevelAwait); reason != want {
				t.Errorf("%q: got %q and %v, want %q", src, reason, fault, want)
			}
		}
	}
}

// Each source has ‸ where its fault starts.
func TestElisionHidesNoFault(t *testing.T) {
	for _, marked := range []string{
		"a = {\n 'b': 1\n ‸'c': 2,\n}", "a = {\n ...,\n 'b': 1\n ‸'c': 2,\n}", "f(a ‸b, ...)", "f(a, ...)\ng(a ‸b)",
		"def f():\n    # work\ng('a'\n  ‸b=1)", "return f(a ‸b)", "f(a ‸b,\n", "!ls\nf(1 ‸2)", "f(a,  # and so on...\n  b  # more...\n  ‸c)",
		"print‸(f(a)", "if a:\n‸b()", "‸// ...\na = 1", "‸print 'a'", "def f(a, ‸a): pass", "def f(a)‸\n    return a", "for a in b‸\n    c()",
		"class A(B)‸\n    # fields\n    a = 1", "class A:\n‸def f(self): pass", "[1 ‸2]", "# or\nf(a ‸b)",
	} {
		at := strings.Index(marked, "‸")
		_, reason, fault := ParseExcerpt(strings.Replace(marked, "‸", "", 1), TopLevelAwait)
		if fault == nil || fault.Start != at {
			t.Errorf("%q: got %q and %+v", marked, reason, fault)
		}
	}
}

func TestExcerptsOfGeneratedPrograms(t *testing.T) {
	for i, src := range generated(func(r *rand.Rand) string { return mutate(r, derive(r, "program")) }) {
		src = src[:i%(len(src)+1)] + []string{"", "...", "\n# ...\n"}[i%3]
		if _, reason, fault := ParseExcerpt(src, TopLevelAwait); (reason == "") == (fault == nil) {
			t.Errorf("%q: got %q and %v, want just one of them", src, reason, fault)
		}
	}
}
