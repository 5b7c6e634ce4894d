package gocode

import (
	"go/parser"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"

	"nbcheck/internal/names/gocode/stdlib"
)

// Module is the Go module that encloses a page.
type Module struct {
	Dir  string
	Path string

	goVersion string
	requires  []string
	pageDir   string // from Dir, with slashes
}

// findModule returns the nearest module at or above dir, or nil.
func findModule(dir string) *Module {
	for root := dir; ; root = filepath.Dir(root) {
		if content, err := os.ReadFile(filepath.Join(root, "go.mod")); err == nil {
			rel, _ := filepath.Rel(root, dir)
			m := &Module{Dir: root, Path: modfile.ModulePath(content), pageDir: filepath.ToSlash(rel)}
			// What is wrong with a go.mod is for the go command to say.
			if file, err := modfile.ParseLax("go.mod", content, nil); err == nil {
				if file.Go != nil {
					m.goVersion = "go" + file.Go.Version
				}
				for _, require := range file.Require {
					m.requires = append(m.requires, require.Mod.Path)
				}
			}
			return m
		}
		if root == filepath.Dir(root) {
			return nil
		}
	}
}

// packageNamed returns the import path of the package that a module's own page means by name
// without importing it: one of the module's, or one that it requires.
func (m *Module) packageNamed(name string) string {
	if m == nil {
		return ""
	}
	for _, dir := range []string{m.pageDir, ".", path.Join(m.pageDir, name), name, "pkg/" + name, "internal/" + name} {
		if packageIn(filepath.Join(m.Dir, dir)) == name {
			return path.Join(m.Path, dir)
		}
	}
	for _, required := range m.requires {
		if stdlib.Name(required) == name {
			return required
		}
	}
	return ""
}

// packageIn returns the name of the library in a folder, if there is one.
func packageIn(dir string) string {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if name := entry.Name(); entry.Type().IsRegular() && strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
			file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(dir, name), nil, parser.PackageClauseOnly)
			if err == nil && file.Name.Name != "main" {
				return file.Name.Name
			}
		}
	}
	return ""
}
