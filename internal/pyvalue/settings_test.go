package pyvalue

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func describe(v Value) string {
	var items []string
	for i, item := range v.Items {
		text := describe(item)
		if item.Maybe && item.Kind != Unknown {
			text = "maybe " + text
		}
		if v.Kind == Dict {
			text += ": " + describe(v.Values[i])
		}
		items = append(items, text)
	}
	switch v.Kind {
	case Unset:
		return "unset"
	case Unknown:
		return "?"
	case String:
		return fmt.Sprintf("%q", v.Text)
	case List:
		return "[" + strings.Join(items, ", ") + "]"
	case Dict:
		return "{" + strings.Join(items, ", ") + "}"
	}
	return v.Text
}

func read(t *testing.T, src string) Value {
	t.Helper()
	settings, err := Read(src)
	if err != nil {
		t.Fatalf("%q: %v", src, err)
	}
	return settings.Get("x")
}

func TestValues(t *testing.T) {
	for src, want := range map[string]string{
		"y = 1":                                `unset`,
		"x: int":                               `unset`,
		"x: int = 1":                           `1`,
		"y = x = None":                         `None`,
		"x = 1\nx = True":                      `True`,
		`x = "a\tb\'\x41\u00e9\0\101\d" r'\n'`: `"a\tb'Aé\x00A\\d\\n"`,
		"x = ('a' # it's\n '''b\\\nc'd''')":    `"abc'd"`,
		"x = '''a\r\nb'''\r\n":                 `"a\nb"`,
		`x = r"\""`:                            `"\\\""`,
		`x = ""`:                               `""`,
		`x = "\N{DASH}"`:                       `?`,
		`x = b"a"`:                             `?`,
		`x = f"{y}"`:                           `?`,
		"x = 'a%s' % 'b'":                      `?`,
		"y = 'a'\nx = (y) + 'b' # c":           `"ab"`,
		"y = ['a']\nx = (*y, f(), 'b')":        `["a", ?, "b"]`,
		"x = f() + ['a']":                      `[?, "a"]`,
		"x = ['a']\nx += ['b']\nx.append('c')\nx.extend(f())": `["a", "b", "c", ?]`,
		"x = ['a']\nif y:\n  x.append('b')":                   `["a", maybe "b"]`,
		"x = ['a']\nif y:\n  x = ['b']":                       `[maybe "a", maybe "b"]`,
		"x = ['a']\nx.remove(y)":                              `[maybe "a"]`,
		"x = ['a']\nx[0] = 'b'":                               `?`,
		"x = 'a'\nif y:\n  x += 'b'":                          `?`,
		"x = 'a'\ntry:\n  import x\nexcept E:\n  pass":        `?`,
		"x = 'a'\nfor x in y: pass":                           `?`,
		"x = 'a'\ndel x":                                      `?`,
		"x = 1\nx *= 2":                                       `?`,
		"x, y = 1, 2":                                         `?`,
		"x = 'a'\ndef f(x):\n  x = 'b'\ny = [x for x in z]":   `"a"`,
		"x = 'a'\ndef f():\n  global x\n  x = 'b'":            `?`,
		"x = []\ndef f():\n  x.append('a')":                   `[maybe "a"]`,
		"def x(app): pass":                                    `?`,
		"x = dict(a=1)\nx['b'] = 2\nx.update({'c': 3}, d=4)":  `{"a": 1, "b": 2, "c": 3, "d": 4}`,
		"x = {'a': 1, **y}":                                   `{"a": 1, ?: ?}`,
		"x = {'a': []}\nx['a'].append(1)":                     `?`,
		"from y import *":                                     `?`,
		"from y import *\nx.append('a')":                      `[?, "a"]`,
		"exec(y)":                                             `?`,
		"globals()['x'] = 1":                                  `?`,
		"x = ['a']\n" + strings.Repeat("x += x\n", 64):        `?`,
		"x = 'a'\n" + strings.Repeat("x += x\n", 64):          `?`,
	} {
		if got := describe(read(t, src)); got != want {
			t.Errorf("%q gives %.80s, not %s", src, got, want)
		}
	}
}

func TestKnownAndUnknown(t *testing.T) {
	if texts, complete := read(t, "x = ['a', f()]").Strings(); complete || !slices.Equal(texts, []string{"a"}) {
		t.Errorf("a list with a call: %q, %v", texts, complete)
	}
	if text, known := read(t, "").Str("index"); !known || text != "index" {
		t.Errorf("an unset string: %q, %v", text, known)
	}
	for src, want := range map[string][2]bool{"x = {}": {false, true}, "x = 0": {false, true}, "x = [f()]": {true, false}, "": {true, true}} {
		if truth, known := read(t, src).Truth(true); [2]bool{truth, known} != want {
			t.Errorf("%q: %v, %v", src, truth, known)
		}
	}
	dict := read(t, "x = {'a': 1, 'b': 2}\nif y:\n  x['b'] = 3")
	if got := describe(dict.Get("a")) + describe(dict.Get("b")) + describe(dict.Get("c")); got != "1?unset" {
		t.Errorf("a dict's values: %s", got)
	}
	if flags := read(t, "x = doctest.ELLIPSIS | 4"); flags.Text != "doctest.ELLIPSIS | 4" {
		t.Errorf("an unknown value is written %q", flags.Text)
	}
	if settings, err := Read("x = ("); err == nil || settings.Get("x").Kind != Unknown {
		t.Errorf("a file that does not parse: %v", err)
	}
}
