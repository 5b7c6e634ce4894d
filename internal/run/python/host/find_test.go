package host

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"nbcheck/internal/testenv"
)

func TestFind(t *testing.T) {
	tests := []struct {
		name, flag, configured string
		env, files             []string
		want                   string
	}{
		{name: "PATH", want: "path/python3"},
		{name: "conda before PATH", env: []string{"CONDA_PREFIX=@/conda"}, want: "conda/bin/python"},
		{name: "local before conda", env: []string{"CONDA_PREFIX=@/conda"}, files: []string{"project/.venv/bin/python"}, want: "project/.venv/bin/python"},
		{name: "active before local", env: []string{"VIRTUAL_ENV=@/active"}, files: []string{"project/venv/bin/python"}, want: "active/bin/python"},
		{name: "a deleted environment", env: []string{"VIRTUAL_ENV=@/gone"}, want: "path/python3"},
		{name: "config is from the root", configured: "../conda", env: []string{"VIRTUAL_ENV=@/active"}, want: "conda/bin/python"},
		{name: "the flag first", flag: "@/active/bin/python", configured: "../conda", want: "active/bin/python"},
		{name: "a name on PATH", flag: "python3", want: "path/python3"},
		{name: "home", configured: "~/conda", env: []string{"HOME=@"}, want: "conda/bin/python"},
		{name: "a wrong flag has no fallback", flag: "python9", want: "--python names python9, which is no Python interpreter"},
		{name: "none", env: []string{"PATH=@/gone"}, want: "no Python was found"},
		{name: "pyenv's latest patch", env: []string{"PATH=@/pyenv/shims:@/path", "PYENV_VERSION=3.12"}, want: "pyenv/versions/3.12.10/bin/python3"},
		{name: "pyenv's file", env: []string{"PATH=@/pyenv/shims:@/path"}, files: []string{".python-version"}, want: "pyenv/versions/3.12.9/bin/python3"},
		{name: "pyenv's system", env: []string{"PATH=@/pyenv/shims:@/path"}, want: "path/python3"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			files := map[string]string{}
			for _, name := range append(test.files, "path/python3", "conda/bin/python", "active/bin/python",
				"pyenv/shims/python3", "pyenv/versions/3.12.9/bin/python3", "pyenv/versions/3.12.10/bin/python3") {
				files[name] = "3.12.9\n"
			}
			top := testenv.Tree(t, files)
			for name := range files {
				if err := os.Chmod(filepath.Join(top, name), 0o755); err != nil {
					t.Fatal(err)
				}
			}
			for _, variable := range slices.Concat([]string{"PATH=@/path", "VIRTUAL_ENV=", "CONDA_PREFIX=", "PYENV_VERSION="}, test.env) {
				name, value, _ := strings.Cut(variable, "=")
				t.Setenv(name, strings.ReplaceAll(value, "@", top))
			}
			picked, err := find(strings.ReplaceAll(test.flag, "@", top), test.configured, filepath.Join(top, "project"))
			if err != nil && !strings.HasPrefix(err.Error(), test.want) || err == nil && picked.path != filepath.Join(top, test.want) {
				t.Errorf("got %v, %v; want %s", picked, err, test.want)
			}
		})
	}
}
