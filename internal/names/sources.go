package names

import (
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"nbcheck/internal/disk"
	"nbcheck/internal/notebook"
	"nbcheck/internal/python"
)

// sources reads the project's own Python, each folder and file at most once.
type sources struct {
	root        string
	roots       func() []string // the folders whose packages any document can import
	folders     *disk.Folders
	listings    disk.Memo[listing]
	searchPaths disk.Memo[[]string]
	files       disk.Memo[*sourceFile]
	namespaces  disk.Memo[offering]
}

func newSources(root string, folders *disk.Folders) *sources {
	s := &sources{root: root, folders: folders}
	s.roots = sync.OnceValue(func() []string {
		roots := s.layoutRoots(root)
		for _, workspace := range []string{"packages", "libs"} {
			if s.list(root)[workspace]&isFolder != 0 {
				for _, member := range slices.Sorted(maps.Keys(s.list(filepath.Join(root, workspace)))) {
					roots = append(roots, s.layoutRoots(filepath.Join(root, workspace, member))...)
				}
			}
		}
		return roots
	})
	return s
}

// layoutRoots returns the places in which a distribution at a folder keeps its packages.
func (s *sources) layoutRoots(folder string) []string {
	roots := []string{folder}
	for _, name := range []string{"src", "python", "lib"} {
		if s.list(folder)[name]&isFolder != 0 {
			roots = append(roots, filepath.Join(folder, name))
		}
	}
	return roots
}

// listing says what a folder holds under each name that could be imported.
type listing map[string]holding

type holding uint8

const (
	isFolder     holding = 1 << iota
	hasSource            // name.py
	hasExtension         // a compiled module, or what one is built from
	hasNotebook          // name.ipynb
	isManifest           // pyproject.toml
)

func (s *sources) list(folder string) listing {
	return s.listings.Get(folder, func(folder string) listing {
		entries, _ := s.folders.List(folder) // one that cannot be read has no __init__.py, so it is no package
		names := make(listing, len(entries))
		for _, entry := range entries {
			name, suffix, dotted := strings.Cut(entry.Name(), ".")
			switch extension := filepath.Ext(entry.Name()); {
			case !dotted && (entry.IsDir() || entry.Type()&fs.ModeSymlink != 0):
				names[name] |= isFolder
			case suffix == "py":
				names[name] |= hasSource
			case suffix == "ipynb":
				names[name] |= hasNotebook
			case entry.Name() == "pyproject.toml":
				names[name] |= isManifest
			case strings.Contains(extensionSuffixes, extension+" ") && dotted:
				names[name] |= hasExtension
			}
		}
		return names
	})
}

const extensionSuffixes = ".pyi .pyx .pyc .so .pyd .c .cpp .rs .in "

// sourceFile is what a module, script or notebook binds at its top level.
type sourceFile struct {
	names    map[string]bool
	exports  map[string]bool // of __all__; nil if it has none, and with "" if it is computed
	includes []event         // its own star imports and %runs
	open     bool            // it may bind other names, or cannot be read
}

func (s *sources) file(path string) *sourceFile {
	return s.files.Get(path, func(path string) *sourceFile {
		file := &sourceFile{names: map[string]bool{}}
		content, err := disk.ReadFile(path, maxSourceSize)
		if err != nil {
			file.open = true
			return file
		}
		summarizer := newWorkspace()
		defer summarizer.release()
		switch strings.ToLower(filepath.Ext(path)) {
		case ".ipynb":
			doc := notebook.Read(path, content, notebook.Options{})
			file.open = len(doc.Blocks) == 0
			for _, block := range doc.Blocks {
				if block.Language.Checker() == notebook.PythonChecker {
					file.add(summarizer.block(block))
				}
			}
		case ".ipy":
			file.add(summarizer.summarize(content, python.TopLevelAwait|python.IPython))
		default:
			file.add(summarizer.summarize(content, python.TopLevelAwait))
		}
		return file
	})
}

// maxSourceSize is the largest file that is read for its names.
const maxSourceSize = 256 << 20

func (f *sourceFile) add(code summary) {
	f.open = f.open || code.fault != nil
	for _, e := range code.events {
		switch e.kind {
		case bind, maybeBind:
			f.names[strings.Clone(e.name)] = true
		case unbind:
			if !e.is(deferred | conditional) {
				delete(f.names, e.name)
			}
		case read:
			f.open = f.open || e.name == "__path__"
		case export:
			f.export(strings.Clone(e.name))
		case maybeBindAny:
			f.open = true
		case starImport, runFile, runModule:
			f.includes = append(f.includes, event{kind: e.kind, detail: strings.Clone(e.detail)})
		}
	}
}

func (f *sourceFile) export(name string) {
	if f.exports == nil {
		f.exports = map[string]bool{}
	}
	f.exports[name] = true
}
