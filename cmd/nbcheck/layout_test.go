package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers is the order of docs/architecture.md: a package imports only those below it, and its own
// subpackages.
var layers = []string{
	"cli", "report", "check", "api", "snapshot", "coverage", "executor", "executed", "secret", "policy", "run", "cache", "normal", "object", "compare", "outcome", "sandbox", "references", "links", "bilingual", "outline", "names", "library", "gocode", "excerpt", "data",
	"project", "site", "notebook", "markdown", "rst", "pyvalue", "python", "include", "config", "source", "git", "disk", "slab", "lazy", "diag", "testenv",
}

// layer returns the rank of an internal package; cmd is above them all.
func layer(t *testing.T, path string) int {
	name, internal := strings.CutPrefix(path, "nbcheck/internal/")
	if !internal {
		return -1
	}
	name, _, _ = strings.Cut(name, "/")
	if !slices.Contains(layers, name) {
		t.Errorf("%s has no place in the layout", path)
	}
	return slices.Index(layers, name)
}

func TestImportsPointDown(t *testing.T) {
	listing, err := exec.Command("go", "list", "-f", `{{.Name}} {{.ImportPath}} {{join .Imports " "}}`, "nbcheck/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	edges := 0
	for line := range strings.Lines(string(listing)) {
		fields := strings.Fields(line)
		name, path := fields[0], fields[1]
		if name == "main" && path != "nbcheck/cmd/nbcheck" {
			t.Errorf("%s is a second main package, which pre-commit's `go install ./...` would build too", path)
		}
		for _, imported := range fields[2:] {
			if !strings.HasPrefix(imported, "nbcheck/") {
				continue
			}
			edges++
			if layer(t, imported) < layer(t, path) || strings.HasSuffix(imported, "/testenv") {
				t.Errorf("%s must not import %s", path, imported)
			}
		}
	}
	if edges == 0 {
		t.Error("no imports were seen")
	}
}
