package names

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
)

// module is an importable part of the project. With neither a file nor a folder, it is compiled.
type module struct {
	file   string // its source: name.py, or a package's __init__.py
	folder string // a package's
}

// child returns the module of a name in a folder, as Python's import system would choose it.
func (s *sources) child(folder, name string) (module, bool) {
	held := s.list(folder)[name] &^ (isManifest | hasNotebook)
	if held == 0 {
		return module{}, false
	}
	path := filepath.Join(folder, name)
	switch {
	case held&isFolder != 0 && s.list(path)["__init__"]&hasSource != 0:
		return module{file: filepath.Join(path, "__init__.py"), folder: path}, true
	case held&hasSource != 0:
		return module{file: path + ".py"}, true
	case held&hasExtension != 0:
		return module{}, true
	}
	return module{folder: path}, true
}

// searchPath returns the folders in which code in a folder finds the project's modules.
func (s *sources) searchPath(folder string) []string {
	return s.searchPaths.Get(folder, s.findSearchPath)
}

func (s *sources) findSearchPath(folder string) []string {
	path := []string{folder}
	for ; folder != s.root && s.holds(folder); folder = filepath.Dir(folder) {
		if listing := s.list(folder); listing["pyproject"]&isManifest != 0 || listing["setup"]&hasSource != 0 {
			path = append(path, s.layoutRoots(folder)...)
		}
	}
	return append(path, s.roots()...)
}

func (s *sources) holds(path string) bool {
	relative, err := filepath.Rel(s.root, path)
	return err == nil && filepath.IsLocal(relative)
}

// top finds a top-level module. A folder with no __init__.py is passed over: anything installed
// under its name comes first, or may add to it.
func (s *sources) top(searchPath []string, name string) (module, bool) {
	for _, folder := range searchPath {
		if found, _ := s.child(folder, name); found.file != "" {
			return found, true
		}
	}
	return module{}, false
}

// locate finds the source of a module, absolute or relative, that code in a folder imports.
func (s *sources) locate(folder, dotted string) string {
	parts := strings.Split(strings.TrimLeft(dotted, "."), ".")
	var current module
	if dots := len(dotted) - len(strings.TrimLeft(dotted, ".")); dots > 0 {
		current.folder = filepath.Join(folder, strings.Repeat("../", dots-1))
		current.file = filepath.Join(current.folder, "__init__.py")
	} else if top, found := s.top(s.searchPath(folder), parts[0]); found {
		current, parts = top, parts[1:]
	} else if len(parts) > 1 {
		current.folder = folder
	}
	for _, part := range parts {
		if current.folder == "" {
			return ""
		}
		if part != "" {
			current, _ = s.child(current.folder, part)
		}
	}
	return current.file
}

// script finds the file that %run is given, which may lack its extension.
func (s *sources) script(folder, argument string) string {
	path := filepath.FromSlash(argument)
	if !filepath.IsAbs(path) {
		path = filepath.Join(folder, path)
	}
	if !s.holds(path) && filepath.Dir(path) != folder {
		return ""
	}
	for _, suffix := range []string{"", ".py", ".ipynb"} {
		if info, err := os.Stat(path + suffix); err == nil && info.Mode().IsRegular() {
			return path + suffix
		}
	}
	return ""
}

// offering is the names that a file has, or gives to the code that includes it.
type offering struct {
	names map[string]bool
	open  bool // there may be more
}

// included returns what a star import or a %run in a folder binds. seen holds the files that have
// been entered, which may include each other.
func (s *sources) included(folder string, e event, seen map[string]bool) offering {
	if e.kind == runFile {
		return s.namespace(s.script(folder, e.detail), seen)
	}
	path := s.locate(folder, e.detail)
	if e.kind == runModule && filepath.Base(path) == "__init__.py" {
		path = filepath.Join(filepath.Dir(path), "__main__.py")
	}
	if e.kind == runModule || path == "" {
		return s.namespace(path, seen)
	}
	exports := s.file(path).exports
	if exports != nil && !exports[""] {
		return offering{names: exports}
	}
	all := s.namespace(path, seen)
	given := offering{names: map[string]bool{}, open: all.open || exports != nil && all.names["__getattr__"]}
	maps.Copy(given.names, exports)
	for name := range all.names {
		if exports != nil || !strings.HasPrefix(name, "_") {
			given.names[name] = true
		}
	}
	if filepath.Base(path) == "__init__.py" {
		// Importing a submodule binds it in its package.
		for name := range s.list(filepath.Dir(path)) {
			given.names[name] = true
		}
	}
	return given
}

// namespace returns every name that a file binds, with what it includes.
func (s *sources) namespace(path string, seen map[string]bool) offering {
	if path == "" {
		return offering{open: true}
	}
	file := s.file(path)
	all := offering{names: file.names, open: file.open}
	if len(file.includes) == 0 || seen[path] {
		return all
	}
	seen[path] = true
	all.names = maps.Clone(file.names)
	for _, e := range file.includes {
		more := s.included(filepath.Dir(path), e, seen)
		maps.Copy(all.names, more.names)
		all.open = all.open || more.open
	}
	return all
}

// attributes returns what `from module import` can find in a file, besides submodules.
func (s *sources) attributes(path string) offering {
	return s.namespaces.Get(path, func(path string) offering {
		all := s.namespace(path, map[string]bool{})
		all.open = all.open || all.names["__getattr__"]
		return all
	})
}
