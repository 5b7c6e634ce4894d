package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// ranks reads the table of packages in docs/architecture.md, and returns the row of each.
func ranks(t *testing.T) map[string]int {
	page, err := os.ReadFile("../../docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "## Packages")
	section, _, _ = strings.Cut(section, "\n## ")
	rows := map[string]int{}
	for row, cell := range regexp.MustCompile("(?m)^\\| (`[^|]*)").FindAllStringSubmatch(section, -1) {
		for name := range strings.SplitSeq(cell[1], ",") {
			rows[strings.Trim(name, "` ")] = row
		}
	}
	return rows
}

func TestImportsPointDown(t *testing.T) {
	listing, err := exec.Command("go", "list", "-f", `{{.Name}} {{.ImportPath}} {{join .Imports " "}}`, "nbcheck/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	rows, unseen := ranks(t), ranks(t)
	short := strings.NewReplacer("nbcheck/internal/", "", "nbcheck/", "").Replace
	for line := range strings.Lines(string(listing)) {
		fields := strings.Fields(line)
		name, path := fields[0], short(fields[1])
		if name == "main" && path != "cmd/nbcheck" {
			t.Errorf("%s is a second main package, which pre-commit's `go install ./...` would build too", path)
		}
		if _, listed := rows[path]; !listed {
			t.Errorf("%s has no place in the table of docs/architecture.md", path)
		}
		delete(unseen, path)
		for _, imported := range fields[2:] {
			if strings.HasPrefix(imported, "nbcheck/") && rows[short(imported)] <= rows[path] {
				t.Errorf("%s must not import %s, which is not below it in docs/architecture.md", path, short(imported))
			}
		}
	}
	for path := range unseen {
		t.Errorf("docs/architecture.md lists %s, which is no package", path)
	}
}

// The static checks are `check`, `policy`, and the rows from that of `links` down.
func TestFilesGitAndFormatsHaveOneOwner(t *testing.T) {
	listing, err := exec.Command("go", "list", "-f", `{{range .GoFiles}}{{$.ImportPath}} {{$.Dir}}/{{.}}{{"\n"}}{{end}}`, "nbcheck/internal/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	readsFiles := regexp.MustCompile(`\b(?:os\.(?:ReadFile|ReadDir|Open|OpenRoot|DirFS|Stat|Lstat|Readlink)|filepath\.(?:Walk|WalkDir|Glob|EvalSymlinks))\(`)
	namesFormat := regexp.MustCompile(`\bnotebook\.(?:Jupyter|Markdown|RST|HTML|Percent|Light|Databricks|Gallery|Marimo|MarimoMarkdown|Module|PlainText)\b`)
	rows := ranks(t)
	for line := range strings.Lines(string(listing)) {
		importPath, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		path := strings.TrimPrefix(importPath, "nbcheck/internal/")
		code, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		isStatic := rows[path] >= rows["links"] && path != "disk" || path == "check" || strings.HasPrefix(path, "policy")
		if call := readsFiles.Find(code); call != nil && isStatic {
			t.Errorf("%s calls %s), which is for package disk to do", file, call)
		}
		if name := namesFormat.Find(code); name != nil {
			t.Errorf("%s names the format %s; ask the format for a trait", file, name)
		}
		if path != "git" && strings.Contains(string(code), `"git"`) {
			t.Errorf("%s names the program git, which is for package git to run", file)
		}
	}
}
