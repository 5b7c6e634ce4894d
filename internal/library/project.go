package library

import (
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"nbcheck/internal/disk"
	"nbcheck/internal/python"
)

// Project finds and reads the project's own modules, each folder and file at most once. It is safe
// for concurrent use.
type Project struct {
	root         string
	roots        func() []string // the folders whose packages any document can import
	packages     func() map[string]Object
	folders      *disk.Folders
	listings     disk.Memo[listing]
	searchPaths  disk.Memo[[]string]
	withPackages disk.Memo[bool]
	homes        disk.Memo[string]
	modules      disk.Memo[*module]
	manifests    disk.Memo[string]
}

// NewProject returns the Project at a root.
func NewProject(root string, folders *disk.Folders) *Project {
	p := &Project{root: root, folders: folders}
	p.roots = sync.OnceValue(func() []string {
		roots := p.layoutRoots(root)
		for _, workspace := range []string{"packages", "libs"} {
			if p.list(root)[workspace]&isFolder != 0 {
				for _, member := range slices.Sorted(maps.Keys(p.list(filepath.Join(root, workspace)))) {
					roots = append(roots, p.layoutRoots(filepath.Join(root, workspace, member))...)
				}
			}
		}
		return roots
	})
	p.packages = sync.OnceValue(p.findPackages)
	return p
}

var sourceFolders = []string{"src", "python", "lib"}

// layoutRoots returns the places in which a distribution at a folder keeps its packages.
func (p *Project) layoutRoots(folder string) []string {
	roots := []string{folder}
	for _, name := range sourceFolders {
		if p.list(folder)[name]&isFolder != 0 && !p.isRenamedPackage(filepath.Join(folder, name)) {
			roots = append(roots, filepath.Join(folder, name))
		}
	}
	return roots
}

// isRenamedPackage reports whether a source folder is itself the package, which its build installs under another name.
func (p *Project) isRenamedPackage(folder string) bool {
	return p.IsPackage(folder) && !p.holdsPackage(folder)
}

// SearchPath returns the folders in which code in a folder finds the project's modules.
func (p *Project) SearchPath(folder string) []string {
	return p.searchPaths.Get(folder, func(folder string) []string {
		path := []string{folder}
		for ; p.isBelowRoot(folder); folder = filepath.Dir(folder) {
			if p.isDistribution(folder) {
				path = append(path, p.layoutRoots(folder)...)
			}
		}
		return append(path, p.roots()...)
	})
}

func (p *Project) isBelowRoot(folder string) bool {
	return disk.Holds(p.root, folder) && folder != p.root
}

// IsPackage reports whether a folder has an __init__.py.
func (p *Project) IsPackage(folder string) bool { return p.list(folder)["__init__"]&hasSource != 0 }

// Offers reports whether code in a folder may find one of the project's modules under a name. It is
// quicker than Locate.
func (p *Project) Offers(folder, name string) bool {
	return slices.ContainsFunc(p.SearchPath(folder), func(folder string) bool { return p.list(folder)[name]&(isFolder|hasSource) != 0 })
}

// HasPackages reports whether code in a folder can import any package of the project.
func (p *Project) HasPackages(folder string) bool {
	return slices.ContainsFunc(p.SearchPath(folder), p.holdsPackage)
}

// IsDistributed reports whether the manifest at the project's root names a lone module.
func (p *Project) IsDistributed(name string) bool {
	return slices.ContainsFunc([]string{"pyproject.toml", "setup.py"}, func(manifest string) bool {
		return strings.Contains(p.manifests.Get(filepath.Join(p.root, manifest), readManifest), `"`+name+`"`)
	})
}

// readManifest returns a manifest's text with only double quotes.
func readManifest(path string) string {
	text, _ := disk.ReadFile(path, python.MaxSize) // a project need not have one
	return strings.ReplaceAll(text, "'", `"`)
}

// Home returns the folder from which the modules in a folder are imported: the one that holds their
// outermost package or namespace.
func (p *Project) Home(folder string) string { return p.homes.Get(folder, p.findHome) }

func (p *Project) findHome(folder string) string {
	home := folder
	for ; folder != filepath.Dir(folder) && (p.IsPackage(folder) || p.isBelowRoot(folder) && !p.isDistribution(folder)); folder = filepath.Dir(folder) {
		isNamespace := folder == home && p.holdsOnlyPackages(folder) && !slices.Contains(sourceFolders, filepath.Base(folder))
		if p.IsPackage(folder) || isNamespace && p.isBelowRoot(folder) {
			home = filepath.Dir(folder)
		}
	}
	return home
}

func (p *Project) isDistribution(folder string) bool {
	return p.list(folder)["pyproject"]&isManifest != 0 || p.list(folder)["setup"]&hasSource != 0
}

// top passes over a folder with no __init__.py, since anything installed under its name comes first,
// unless it is a distribution's namespace: one that holds packages and no modules.
func (p *Project) top(searchPath []string, name string) *module {
	var namespace *module
	for _, folder := range searchPath {
		switch found := p.child(folder, name); {
		case found == nil:
		case found.path != "":
			return found
		case namespace == nil && found.folder != "" && p.holdsOnlyPackages(found.folder):
			namespace = found
		}
	}
	return namespace
}

func (p *Project) holdsOnlyPackages(folder string) bool {
	for _, held := range p.list(folder) {
		if held&hasSource != 0 {
			return false
		}
	}
	return p.holdsPackage(folder)
}

func (p *Project) holdsPackage(folder string) bool {
	return p.withPackages.Get(folder, func(folder string) bool {
		for name, held := range p.list(folder) {
			if held&isFolder != 0 && p.IsPackage(filepath.Join(folder, name)) {
				return true
			}
		}
		return false
	})
}

// child returns the module of a name in a folder, as Python's import system would choose it, or nil.
func (p *Project) child(folder, name string) *module {
	held := p.list(folder)[name] &^ (isManifest | hasNotebook)
	if held == 0 {
		return nil
	}
	return p.modules.Get(filepath.Join(folder, name), func(stem string) *module {
		switch {
		case held&isFolder != 0 && p.IsPackage(stem):
			return p.newModule(stem, filepath.Join(stem, "__init__.py"), stem)
		case held&hasSource != 0:
			return p.newModule(stem, stem+".py", "")
		case held&hasExtension != 0:
			return p.newModule(stem, "", "")
		}
		return p.newModule(stem, "", stem)
	})
}

// Locate returns the module, absolute or relative, that code in a folder imports, or nil.
func (p *Project) Locate(folder, dotted string) Object {
	found := p.locate(folder, dotted)
	if found == nil && !strings.HasPrefix(dotted, ".") && strings.Contains(dotted, ".") {
		found = p.locate(folder, "."+dotted) // in a plain folder beside the code
	}
	if found == nil {
		return nil
	}
	return found
}

func (p *Project) locate(folder, dotted string) *module {
	rest := strings.TrimLeft(dotted, ".")
	parts := strings.FieldsFunc(rest, func(c rune) bool { return c == '.' })
	var current *module
	if dots := len(dotted) - len(rest); dots > 0 {
		stem := filepath.Join(folder, strings.Repeat("../", dots-1))
		current = p.child(filepath.Dir(stem), filepath.Base(stem))
		if current == nil || current.folder == "" { // the folder's name need not be a module's
			current = p.newModule(stem, "", stem)
		}
	} else if len(parts) > 0 {
		current, parts = p.top(p.SearchPath(folder), parts[0]), parts[1:]
	}
	for _, part := range parts {
		if current == nil {
			break
		}
		current = current.child(part)
	}
	return current
}

// listing says what a folder holds under each name that could be imported.
type listing map[string]holding

type holding uint8

const (
	isFolder     holding = 1 << iota
	hasSource            // name.py
	hasStub              // name.pyi
	hasExtension         // a compiled module, its stub, or what it is built from
	isBuilt              // a compiled module, which Python prefers to source
	hasNotebook          // name.ipynb
	isManifest           // pyproject.toml
)

var extensionSuffixes = []string{".pyx", ".pyc", ".c", ".cc", ".cpp", ".rs", ".in", ".tp"}

func (p *Project) list(folder string) listing {
	return p.listings.Get(folder, func(folder string) listing {
		entries, _ := p.folders.List(folder) // one that cannot be read has no __init__.py, so it is no package
		names := make(listing, len(entries))
		for _, entry := range entries {
			switch name, suffix, dotted := strings.Cut(entry.Name(), "."); {
			case !dotted && (entry.IsDir() || entry.Type()&fs.ModeSymlink != 0):
				names[name] |= isFolder
			case suffix == "py":
				names[name] |= hasSource
			case suffix == "pyi":
				names[name] |= hasStub | hasExtension
			case suffix == "ipynb":
				names[name] |= hasNotebook
			case entry.Name() == "pyproject.toml":
				names[name] |= isManifest
			case filepath.Ext(entry.Name()) == ".so", filepath.Ext(entry.Name()) == ".pyd":
				names[name] |= isBuilt | hasExtension
			case slices.Contains(extensionSuffixes, filepath.Ext(entry.Name())):
				names[name] |= hasExtension
			}
		}
		return names
	})
}
