package gocode

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/version"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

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

// IsNewer reports whether there is a module, and it is for a Go that package stdlib does not know.
func (m *Module) IsNewer() bool {
	return m != nil && version.Compare(version.Lang(m.goVersion), stdlib.Version()) > 0
}

// Requires reports whether a package belongs to a module that this one requires.
func (m *Module) Requires(importPath string) bool {
	return slices.ContainsFunc(m.requires, func(required string) bool { return strings.HasPrefix(importPath+"/", required+"/") })
}

// ImportableDir returns the page's folder within the module, or else the nearest above it that can
// be part of an import path.
func (m *Module) ImportableDir() string {
	dir := m.pageDir
	for dir != "." && module.CheckImportPath(dir) != nil {
		dir = path.Dir(dir)
	}
	return dir
}

// packageNamed returns the import path of the package that a module's own page means by name
// without importing it: one of the module's, or one that it requires.
func (m *Module) packageNamed(name string) string {
	if m == nil {
		return ""
	}
	for _, dir := range []string{m.pageDir, ".", path.Join(m.pageDir, name), name, "pkg/" + name, "internal/" + name} {
		if importPath := path.Join(m.Path, dir); m.library(importPath).name == name {
			return importPath
		}
	}
	for _, required := range m.requires {
		if stdlib.Name(required) == name {
			return required
		}
	}
	return ""
}

// packageWith returns the import path of the package that a page is about, if it exports a name.
func (m *Module) packageWith(name string) string {
	if m == nil {
		return ""
	}
	for _, dir := range []string{m.pageDir, "."} {
		if importPath := path.Join(m.Path, dir); slices.Contains(m.library(importPath).members, name) {
			return importPath
		}
	}
	return ""
}

// library is one of a module's packages, other than a main one.
type library struct {
	name    string
	members []string // what it exports on any system, in order
}

// libraries holds a func() library for each folder, since many pages ask about the same few.
var libraries sync.Map

// library returns the package at an import path, or the zero value if the module has none there.
func (m *Module) library(importPath string) library {
	if m == nil {
		return library{}
	}
	rel, ok := strings.CutPrefix(importPath+"/", m.Path+"/")
	if !ok || !filepath.IsLocal("./"+rel) {
		return library{}
	}
	dir := filepath.Join(m.Dir, rel)
	read, _ := libraries.LoadOrStore(dir, sync.OnceValue(func() library { return readLibrary(dir) }))
	return read.(func() library)()
}

func readLibrary(dir string) (lib library) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			return library{} // what it exports is in doubt
		}
		if file.Name.Name == "main" {
			continue
		}
		lib.name = file.Name.Name
		for _, decl := range file.Decls {
			for _, name := range declaredBy(decl) {
				if name.IsExported() {
					lib.members = append(lib.members, name.Name)
				}
			}
		}
	}
	slices.Sort(lib.members)
	return lib
}

// declaredBy returns the names that a declaration adds to its package.
func declaredBy(decl ast.Decl) (names []*ast.Ident) {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		if decl.Recv == nil {
			names = append(names, decl.Name)
		}
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				names = append(names, spec.Name)
			case *ast.ValueSpec:
				names = append(names, spec.Names...)
			}
		}
	}
	return names
}
