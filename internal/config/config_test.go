package config

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"nbcheck/internal/testenv"
)

func load(t *testing.T, content string) (*Config, error) {
	t.Helper()
	return Find(testenv.Tree(t, map[string]string{FileName: content}))
}

func TestErrorsNameTheKeyAndTheRemedy(t *testing.T) {
	for content, want := range map[string]string{
		"exclde: []":                      "line 1: unknown key `exclde`; did you mean `exclude`?",
		"site:\n  ulr: x":                 "line 2: unknown key `site.ulr`; did you mean `url`?",
		"documents:\n- zzzzzz: 1":         "the keys here are atol,",
		"globals: spark":                  "`globals` takes a list, such as [spark]",
		"rules: {unbound-nmae: off}":      "did you mean `unbound-name`?",
		"rules: {unbound-name: loud}":     "the choices are error, warning, off",
		"timeout: 30":                     "takes a duration such as 30s or 5m, not `30`",
		"shell: {run: perhaps}":           "`shell.run` takes true or false",
		"site: 3":                         "`site` takes `key: value` pairs",
		"- a":                             "the settings must be `key: value` pairs",
		"exclude: ['[']":                  "`[` is not a valid glob",
		"notebooks: ['nb/{a']":            "`nb/{a` is not a valid glob",
		"exclude: [a]\n---\nglobals: [b]": "line 2: the settings after this `---` would not be read",
		"documents: [{group: a}]":         "entry 1 of `documents` has no `paths`",
		"documents: [{paths: [a], markers: [slow]}]": "the marker `slow` is not declared",
		"requires: {db: {remedy: start it}}":         "`requires.db` names nothing to look for",
		"requires: {db: {address: localhost}}":       "takes host:port",
		"globals: [a]\nglobals: [b]":                 "already defined",
	} {
		if _, err := load(t, content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}

func TestEmptyYAMLDocumentsAreNoFault(t *testing.T) {
	for _, content := range []string{"", "# nothing yet\n", "---\n", "---\nglobals: [a]\n---\n", "globals: [a]\n...\n"} {
		if _, err := load(t, content); err != nil {
			t.Errorf("%q: %v", content, err)
		}
	}
}

func TestSettingsByPath(t *testing.T) {
	cfg, err := load(t, "\uFEFFglobals: [a]\r\nmarkers:\r\n  slow:\r\ndocuments:\r\n"+
		"- {paths: [./nb/], globals: [b], timeout: 1s}\r\n- {paths: ['**/*.ipynb'], timeout: 2s, markers: [slow]}\r\n")
	if err != nil {
		t.Fatal(err)
	}
	if got := cfg.For("nb/deep/x.ipynb"); !slices.Equal(got.Globals, []string{"a", "b"}) || got.Timeout != 2*time.Second {
		t.Errorf("matched by both: %+v", got)
	}
	if got := cfg.For("nbx/y.md"); !slices.Equal(got.Globals, []string{"a"}) || got.Timeout != 0 {
		t.Errorf("matched by neither: %+v", got)
	}
}

func TestRoot(t *testing.T) {
	top := testenv.Tree(t, map[string]string{
		"repo/.git/HEAD": "", "repo/docs/a.md": "", "repo/sub/nbcheck.yaml": "", "repo/sub/x/b.md": "", "loose/x/c.md": "", "home/p/d.md": "",
	})
	t.Setenv("HOME", filepath.Join(top, "home"))
	for _, c := range []struct{ from, paths, want string }{
		{"repo/docs", "", "repo"},
		{"repo/sub/x", "", "repo/sub"},
		{"repo", "sub/x/b.md", "repo/sub"},
		{"repo", "sub/x/b.md docs/a.md", "repo"},
		{"loose", "x/c.md", "loose"},
		{"loose", "../repo/docs", "repo"},
		{"repo", "../loose/x/c.md", "loose/x"},
		{"home", "p/d.md", "home/p"},
	} {
		if got := Root(filepath.Join(top, c.from), strings.Fields(c.paths)); got != filepath.Join(top, c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestEveryKeyIsDocumented(t *testing.T) {
	for line := range strings.Lines(Reference()) {
		if strings.HasSuffix(line, "): \n") || strings.Contains(line, " (): ") {
			t.Errorf("no doc tag, or no word for the type: %s", line)
		}
	}
	if Reference() == "" {
		t.Error("no keys were found")
	}
}
