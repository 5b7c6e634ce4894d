package pytest

import (
	"fmt"
	"path/filepath"
	"testing"

	"nbcheck/internal/testenv"
)

func TestEachKindOfFileIsRead(t *testing.T) {
	const ini = "]\r\n; a remark\r\naddopts = --doctest-glob='*.md'\r\n\t--cov tea -n 2 -ra\r\ndoctest_optionflags: NUMBER\r\n[other]\r\naddopts = -x"
	const toml = "]\naddopts = ['--doctest-glob', '*.md', '--cov=tea', '-ra']\ndoctest_optionflags = 'NUMBER'\n"
	for _, files := range []map[string]string{
		{"pytest.ini": "\ufeff[pytest" + ini},
		{"tox.ini": "[pytest" + ini, "pyproject.toml": "[project]"},
		{"setup.cfg": "[tool:pytest" + ini, "docs/tox.ini": "[tox]"},
		{"pyproject.toml": "[tool.pytest.ini_options" + toml},
		{"pyproject.toml": "[tool.pytest" + toml},
		{"pytest.toml": "[pytest" + toml, "pytest.ini": ""},
	} {
		root := testenv.Tree(t, files)
		page := filepath.Join(root, "docs", "a.md")
		c := (&Configs{Root: root}).For(page)
		if options := c.Options(); c.Root != root || !c.CollectsText(page, nil) || fmt.Sprint(c.Flags(true)) != "[NUMBER]" || len(options) > 3 || options[len(options)-1] != "-ra" {
			t.Errorf("%q: got %+v, with the options %q", files, c, options)
		}
	}
}

func TestWhichModulesAreCollected(t *testing.T) {
	root := testenv.Tree(t, map[string]string{"pytest.ini": `[pytest]
addopts = --doctest-modules --ignore=src/old --ignore-glob */gen_*.py
testpaths = src lib*
norecursedirs = .* 'tea[\/]vendor'`})
	configs := &Configs{Root: root}
	for name, want := range map[string]bool{
		"src/tea/a.py": true, "lib2/a.py": true, "src/older/a.py": true, "src/vendor/a.py": true,
		"tools/a.py": false, "src/old/a.py": false, "src/tea/gen_a.py": false, "src/tea/vendor/a.py": false, "src/.cache/a.py": false, "src/tea/__main__.py": false,
	} {
		if path := filepath.Join(root, name); configs.For(path).CollectsModule(path) != want {
			t.Errorf("%s: want %t", name, want)
		}
	}
}
