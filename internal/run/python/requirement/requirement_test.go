package requirement

import (
	"os/exec"
	"strings"
	"testing"

	"nbcheck/internal/outcome"
	"nbcheck/internal/testenv"
)

func TestSpecifiersAreReadAsByPackaging(t *testing.T) {
	const script = `
from packaging.specifiers import Specifier
for have in "1 1.5 1.5.0 1.5.3 1.10 2.0a1 2.0rc2 2.0.dev3 2.0 2.0.post1 2.0+cpu 2.1 1!0.1".split():
    for want in "==1.5 ==1.* !=1.5.* !=2.0 ~=1.5 ~=1.5.1 >=1.9 >=2.0b1 <2.0 <2.0rc3 <=2.0 >1.5 >2.0 ==2.0+cpu".split():
        print(want, have, Specifier(want).contains(have, prereleases=True))`
	answers, err := exec.CommandContext(t.Context(), testenv.Python(t), "-c", script).Output()
	if err != nil || len(answers) == 0 {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(answers)) {
		if fields := strings.Fields(line); Allows(fields[0], fields[1]) != (fields[2] == "True") {
			t.Errorf("packaging says %s", line)
		}
	}
}

func TestUnmet(t *testing.T) {
	installed := outcome.Versions{"Python": "3.12.4", "tea-leaf": "2.1"}
	for text, want := range map[string]string{
		"Tea_Leaf[green] >=2, <3":               "",
		"tea.leaf (==1.5)":                      "tea-leaf is 2.1, not ==1.5",
		"tea-leaf @ https://example.com/a.whl":  "",
		"pot":                                   "pot is not installed",
		"pot; python_version < '3.12'":          "",
		"pot; python_version == '3.12'":         "pot is not installed",
		"pot; sys_platform == 'emscripten'":     "",
		"pot; sys_platform != 'emscripten'":     "pot is not installed",
		"pot; platform_machine == 'calculator'": "",
	} {
		if got := Parse(text).Unmet(installed); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestHeader(t *testing.T) {
	const code = "# /// script\n# requires-python = '>=3.9'\n#\n# dependencies = [\n#   'pot',\n# ]\n# ///\nimport pot\n"
	for _, saved := range []string{code, "\ufeff" + strings.ReplaceAll(code, "\n", "\r\n")} {
		if header, err := ParseHeader(HeaderText(saved)); err != nil || header.Python != ">=3.9" || len(header.Dependencies) != 1 {
			t.Errorf("%q: got %v, %v", saved, header, err)
		}
	}
}
