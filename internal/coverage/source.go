package coverage

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/project"
)

// Source is what nbcheck takes for the project's Python code where coverage.py's settings name none:
// its packages, or in a project with none, its modules.
type Source struct {
	project   *project.Project
	root      string            // without symbolic links, as coverage.py spells paths
	packages  map[string]string // the folder or file of each top-level name, as site-packages spells it
	files     []string
	notebooks []string // .py files that are documents
	tools     []string // settings such as conf.py, which run before a doctest and are not what it tests
	anyPython bool
	rcfile    string // COVERAGE_RCFILE, from the root
}

// What holds no code of the product's own.
var (
	sideFolders = []string{"test", "tests", "testing", "doc", "docs", "example", "examples", "benchmarks", "scripts"}
	toolFiles   = []string{"setup.py", "conftest.py", "noxfile.py", "conf.py", "tasks.py", "manage.py"}
)

// FindSource walks the whole project, whichever of its documents run.
func FindSource(p *project.Project) (*Source, error) {
	found, err := p.Find(nil, project.FindOptions{})
	if err != nil {
		return nil, err
	}
	s := &Source{project: p, packages: map[string]string{}, files: []string{}, notebooks: []string{}, tools: []string{}}
	if s.root, err = filepath.EvalSymlinks(p.Root); err != nil {
		return nil, err
	}
	if rcfile := os.Getenv("COVERAGE_RCFILE"); rcfile != "" {
		if rcfile, err = filepath.Abs(rcfile); err != nil {
			return nil, err
		}
		s.rcfile = p.Rel(rcfile)
	}
	var modules []string
	isPackage := map[string]bool{}
	for _, file := range found {
		name := p.Rel(file.Path)
		switch {
		case path.Ext(name) != ".py":
		case path.Base(name) == "__init__.py":
			isPackage[path.Dir(name)], modules = true, append(modules, name)
		case !p.Load(file).Format.IsDocument():
			modules = append(modules, name)
		default:
			s.notebooks = append(s.notebooks, name)
		}
	}
	s.anyPython = len(modules) > 0

	var loose []string
	for _, module := range modules {
		if slices.Contains(toolFiles, path.Base(module)) {
			s.tools = append(s.tools, module)
		}
		top := topPackage(module, isPackage)
		if onTheSide(module, top) {
			continue
		}
		switch base := path.Base(module); {
		case top != "":
			s.packages[importPath(top)], s.files = top, append(s.files, module)
		case slices.Contains(toolFiles, base) || strings.HasPrefix(base, "test_"):
		case strings.HasPrefix(module, "src/"):
			s.packages[importPath(module)], s.files = module, append(s.files, module)
		default:
			loose = append(loose, module)
		}
	}
	if len(s.files) == 0 {
		for _, module := range loose {
			s.packages[importPath(module)], s.files = module, append(s.files, module)
		}
	}
	return s, nil
}

// topPackage returns the outermost package folder above a module, or "".
func topPackage(module string, isPackage map[string]bool) (top string) {
	for folder := path.Dir(module); folder != "."; folder = path.Dir(folder) {
		if isPackage[folder] {
			top = folder
		}
	}
	return top
}

// onTheSide is true of tests, docs and examples. Within a package, only its tests are.
func onTheSide(module, top string) bool {
	within := strings.Split(path.Dir(module), "/")
	above := within
	if top != "" {
		above = strings.Split(top, "/")
	}
	return slices.Contains(within, "tests") || slices.ContainsFunc(above, func(name string) bool { return slices.Contains(sideFolders, name) })
}

// importPath keeps the namespace packages between a src folder and a package.
func importPath(top string) string {
	if _, within, found := strings.Cut("/"+top, "/src/"); found {
		return within
	}
	return path.Base(top)
}
