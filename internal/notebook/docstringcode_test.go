package notebook

import (
	"strings"
	"testing"
)

func TestShownCodeIsFoundInEachKindOfDocstring(t *testing.T) {
	for module, want := range map[string]int{
		"DOC\n":                               1,
		"\uFEFF#!/bin/python\r\n\r\nrDOC\r\n": 1,
		"def f():  # brews, (\n    DOC\n":     1,
		"x = 'a'\nclass C: uDOC\n":            1,
		"page = DOC\n":                        0,
		"def f():\n    write('a:', DOC)\n":    0,
	} {
		content := strings.Replace(module, "DOC", "\"\"\"Brews.\n\n```python\nbrew()\n```\n\"\"\"", 1)
		if got := len(Read("/p/tea.py", content, Options{}).DocstringCode); got != want || mayShowCode(content) != (want > 0) {
			t.Errorf("%q shows %d blocks, want %d", module, got, want)
		}
	}
}
