package gocode

import (
	"go/ast"
	"go/parser"
	"go/version"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"nbcheck/internal/disk"
	"nbcheck/internal/gocode/stdlib"
)

// maxFileSize bounds a go.mod, a go.work or a source file.
const maxFileSize = 32 << 20

// Module is the Go module that encloses a page.
type Module struct {
	Dir       string
	Path      string
	Workspace *Workspace // nil unless one uses it

	goVersion string
	requires  []string
	pageDir   string    // from Dir, with slashes
	peers     []*Module // those of its workspace
}

// FindModule returns the nearest module at or above dir. Between the modules of a workspace, it
// returns the first of them, which can import the others. Elsewhere it returns nil.
func FindModule(dir string) *Module {
	m := readModule(dir, dir)
	for root := dir; m == nil && root != filepath.Dir(root); root = filepath.Dir(root) {
		m = readModule(filepath.Dir(root), dir)
	}
	work := FindWorkspace(dir)
	if work == nil {
		return m
	}
	var used []*Module
	for _, root := range work.Uses() {
		if peer := readModule(root, root); peer != nil {
			used = append(used, peer)
		}
	}
	if m == nil && used != nil {
		m = used[0]
	}
	if m != nil && slices.Contains(work.Uses(), m.Dir) {
		m.Workspace, m.peers = work, used
	}
	return m
}

// readModule returns the module whose go.mod is in root, as a page in dir sees it, or nil.
func readModule(root, dir string) *Module {
	content, err := disk.ReadFile(filepath.Join(root, "go.mod"), maxFileSize)
	if err != nil {
		return nil
	}
	m := goMods.Get(content, parseGoMod)
	m.Dir, m.pageDir = root, disk.Rel(root, dir)
	return &m
}

// goMods is by a file's content, since every page of a workspace needs all of them.
var goMods disk.Memo[Module]

func parseGoMod(content string) Module {
	m := Module{Path: modfile.ModulePath([]byte(content))}
	// What is wrong with a go.mod is for the go command to say.
	if file, err := modfile.ParseLax("go.mod", []byte(content), nil); err == nil {
		if file.Go != nil {
			m.goVersion = "go" + file.Go.Version
		}
		for _, require := range file.Require {
			m.requires = append(m.requires, require.Mod.Path)
		}
	}
	return m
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
// without importing it: one of the module's or its workspace's, one that it requires, or one that
// the page's package imports.
func (m *Module) packageNamed(name string) string {
	if m == nil {
		return ""
	}
	own := func(dirs ...string) string {
		for _, dir := range dirs {
			if importPath := path.Join(m.Path, dir); m.library(importPath).name == name {
				return importPath
			}
		}
		return ""
	}
	if near := own(m.pageDir, ".", path.Join(m.pageDir, name), name, "pkg/"+name, "internal/"+name); near != "" {
		return near
	}
	for _, peer := range m.peers {
		if m.library(peer.Path).name == name {
			return peer.Path
		}
	}
	for _, known := range slices.Concat(m.requires, m.library(path.Join(m.Path, m.pageDir)).imports, m.library(m.Path).imports) {
		if stdlib.Name(known) == name && !stdlib.Has(known) {
			return known
		}
	}
	entries, _ := folders.List(m.Dir)
	var deeper []string
	for _, entry := range entries {
		if entry.IsDir() && entry.Name() != "vendor" {
			deeper = append(deeper, entry.Name()+"/"+name)
		}
	}
	return own(deeper...)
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

// importsForeign reports whether one of the module's packages imports another module's of a name, as an adapter does.
func (m *Module) importsForeign(importPath, name string) bool {
	return slices.ContainsFunc(m.library(importPath).imports, func(other string) bool {
		return stdlib.Name(other) == name && !stdlib.Has(other) && m.library(other).name == ""
	})
}

// foldersNamed counts the module's folders of a name. Its root has the name of its package.
func (m *Module) foldersNamed(name string) int {
	count := folderNames.Get(m.Dir, countFolders)[name]
	if m.library(m.Path).name == name {
		count++
	}
	return count
}

// countFolders counts, by name, the folders below a root that hold Go files and that others can import.
func countFolders(root string) map[string]int {
	counts := map[string]int{}
	for dirs := []string{root}; len(dirs) > 0; dirs = dirs[1:] {
		entries, _ := folders.List(dirs[0])
		holdsGo := false
		for _, entry := range entries {
			name := entry.Name()
			holdsGo = holdsGo || strings.HasSuffix(name, ".go")
			if entry.IsDir() && name[0] != '.' && !slices.Contains([]string{"cmd", "internal", "node_modules", "testdata", "vendor"}, name) {
				dirs = append(dirs, filepath.Join(dirs[0], name))
			}
		}
		if holdsGo && dirs[0] != root {
			counts[filepath.Base(dirs[0])]++
		}
	}
	return counts
}

// library is one of a module's packages, other than a main one.
type library struct {
	name    string
	members []string // what it exports on any system, in order
	imports []string
	dir     string
	files   []*ast.File // without their functions' bodies
}

// hasMethod reports whether one of the package's types or interfaces has a method. A value is often named as its package.
func (lib library) hasMethod(name string) bool {
	for _, file := range lib.files {
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.FuncDecl:
				if node.Recv != nil && node.Name.Name == name {
					return true
				}
			case *ast.InterfaceType:
				if slices.ContainsFunc(node.Methods.List, func(method *ast.Field) bool { return len(method.Names) > 0 && method.Names[0].Name == name }) {
					return true
				}
			}
		}
	}
	return false
}

// Many pages ask about the same few folders.
var (
	libraries   disk.Memo[library]
	folderNames disk.Memo[map[string]int]
	folders     disk.Folders
)

// library returns the package at an import path, or the zero value if the workspace has none there.
func (m *Module) library(importPath string) library {
	if m == nil {
		return library{}
	}
	dir, longest := "", 0
	for _, owner := range append([]*Module{m}, m.peers...) {
		if rel, ok := strings.CutPrefix(importPath+"/", owner.Path+"/"); ok && filepath.IsLocal("./"+rel) && len(owner.Path) > longest {
			dir, longest = filepath.Join(owner.Dir, rel), len(owner.Path)
		}
	}
	if dir == "" {
		return library{}
	}
	return libraries.Get(dir, readLibrary)
}

func readLibrary(dir string) (lib library) {
	entries, _ := folders.List(dir)
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			continue
		}
		content, _ := disk.ReadFile(filepath.Join(dir, name), maxFileSize) // an empty text does not parse
		file, err := parser.ParseFile(sourceFiles, filepath.Join(dir, name), content, parser.SkipObjectResolution)
		if err != nil {
			return library{} // what it exports is not known
		}
		if file.Name.Name == "main" {
			continue
		}
		lib.name, lib.dir, lib.files = file.Name.Name, dir, append(lib.files, file)
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			lib.imports = append(lib.imports, imported)
		}
		for _, decl := range file.Decls {
			if function, ok := decl.(*ast.FuncDecl); ok && function.Body != nil {
				function.Body.List = nil
			}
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
