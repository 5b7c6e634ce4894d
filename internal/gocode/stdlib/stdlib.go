// Package stdlib describes Go's standard library where there is no toolchain to ask. It holds the
// exported types of each package, without code, and unpacks only those that are asked for.
package stdlib

//go:generate go run generate.go

import (
	"archive/zip"
	_ "embed"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"
	"sync"

	"nbcheck/internal/disk"

	"golang.org/x/tools/go/gcexportdata"
)

//go:embed api.zip
var packed string

var archive = sync.OnceValue(func() *zip.Reader {
	reader, err := zip.NewReader(strings.NewReader(packed), int64(len(packed)))
	if err != nil {
		panic("api.zip is damaged: " + err.Error())
	}
	return reader
})

// Version is the release that is described, such as "go1.26".
func Version() string { return archive().Comment }

// Importer gives go/types the standard library. It is not safe for concurrent use.
type Importer map[string]*types.Package

// Import returns the package at an import path.
func (loaded Importer) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	if pkg := loaded[path]; pkg != nil && pkg.Complete() {
		return pkg, nil
	}
	file, err := archive().Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return gcexportdata.Read(file, token.NewFileSet(), loaded, path)
}

var members disk.Memo[[]string] // by import path

// Members returns a package's exported names in order, or nil if they are not known.
func Members(path string) []string {
	return members.Get(path, func(path string) []string {
		pkg, err := Importer{}.Import(path)
		if err != nil || !Has(path) {
			return nil
		}
		return slices.DeleteFunc(pkg.Scope().Names(), func(name string) bool { return !token.IsExported(name) })
	})
}

// Find returns the package that code most likely means by name, given the members that it uses.
func Find(name string, used []string) (path string, ok bool) {
	candidates := byName()[name]
	if len(candidates) == 0 {
		return "", false
	}
	for _, path := range candidates {
		if len(candidates) == 1 || !slices.ContainsFunc(used, func(member string) bool { return !slices.Contains(Members(path), member) }) {
			return path, true
		}
	}
	return candidates[0], true
}

// byName lists the packages of each name, the likeliest first.
var byName = sync.OnceValue(func() map[string][]string {
	paths := map[string][]string{"syscall": {"syscall"}, "unsafe": {"unsafe"}}
	for _, file := range archive().File {
		name := Name(file.Name)
		if slices.Contains([]string{"math/rand", "text/template", "text/scanner", "runtime/pprof"}, file.Name) {
			paths[name] = slices.Insert(paths[name], 0, file.Name)
		} else {
			paths[name] = append(paths[name], file.Name)
		}
	}
	return paths
})

// Name returns the name that a package at an import path has by convention: its last element,
// without a major version or a "go" affix. For the standard library that is exact.
func Name(importPath string) string {
	name := path.Base(importPath)
	if major, ok := strings.CutPrefix(name, "v"); ok && major != "" && strings.Trim(major, "0123456789") == "" && name != importPath {
		name = path.Base(path.Dir(importPath))
	}
	name = strings.TrimPrefix(strings.TrimPrefix(name, "go-"), "go.")
	if end := strings.IndexAny(name, ".-"); end > 0 {
		name = name[:end]
	}
	return name
}

// Has reports whether an import path is one of the standard library's.
func Has(importPath string) bool { return slices.Contains(byName()[Name(importPath)], importPath) }
