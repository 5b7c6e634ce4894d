package page

// A suite is the documents that one run of pytest or Sphinx would take in one process. Their warm
// process does what that runner does once: it loads conftest.py or conf.py, and imports the package.
// Each document is then a fork, so none sees what another did. Any process can also do it all itself.

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/disk"
	"nbcheck/internal/notebook"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/run/python/host"
)

const (
	maxWarmSuites   = 6
	minImporters    = 3 // documents that must import a module for it to be preloaded
	maxConftestSize = 4 << 20
)

// suite is the settings of py/nbcheck_suite.py.
type suite struct {
	Root string   `json:"root"` // the working folder
	Path []string `json:"path"` // put first on sys.path
	Conf string   `json:"conf"` // Sphinx's

	Pytest    bool     `json:"pytest"`   // use the real one, if it is installed
	Fixtures  bool     `json:"fixtures"` // the examples cannot be judged without it
	Named     bool     `json:"named"`    // pytest would pass over the document, had it not been named
	Plus      bool     `json:"plus"`
	Options   []string `json:"options"`
	Config    string   `json:"config"`
	Conftests []string `json:"conftests"`
	TestPaths []string `json:"testpaths"`
}

// suiteOf returns nil for a page that only nbcheck runs. inside turns a path into the one that the process sees.
func (e *Engine) suiteOf(job *engine.Job, inside func(string) string) *suite {
	doc := job.Doc
	if followsSphinx(job) {
		return &suite{Root: inside(filepath.Dir(doc.Sphinx.Conf)), Conf: inside(doc.Sphinx.Conf)}
	}
	if doc.Pytest == nil || doc.Docstrings == nil && !doc.EveryPrompt {
		return nil
	}
	config := doc.Pytest
	s := &suite{Root: inside(config.Root), Named: config.Ignores(doc.Path), Plus: config.Plus(), Options: config.Options(), Config: inside(config.File)}
	for _, folder := range config.Words("pythonpath") {
		s.Path = append(s.Path, filepath.Join(s.Root, folder))
	}
	for _, path := range config.TestPaths() {
		s.TestPaths = append(s.TestPaths, inside(path))
	}
	// First, or a plug-in of pytest might import an installed copy of the package.
	if folder, name := moduleOf(doc); doc.Docstrings != nil && packageOf(folder, name) != "" {
		s.Path = append(s.Path, inside(folder))
	}
	s.Fixtures = config.Words("usefixtures") != nil || strings.Contains(doc.File.Value, "getfixture(") || strings.Contains(doc.File.Value, "autouse=")
	conftests := config.Conftests(doc.Path)
	for _, conftest := range conftests {
		s.Fixtures = s.Fixtures || e.servesDoctests.Get(conftest, func(path string) bool {
			content, _ := disk.ReadFile(path, maxConftestSize)
			return strings.Contains(content, "autouse") || strings.Contains(content, "doctest")
		})
	}
	if conftests != nil {
		s.Conftests = []string{inside(conftests[0])} // the others are loaded as their folders are collected
	}
	s.Pytest = s.Fixtures || s.Plus || conftests != nil || config.Deselects() || strings.Contains(doc.File.Value, "pytest.importorskip(")
	return s
}

// moduleOf returns the name by which a file is imported, and the folder from which it is. As for pytest,
// that is above its outermost package, unless a folder further up is known to hold packages.
func moduleOf(doc *notebook.Document) (folder, name string) {
	folder = filepath.Dir(doc.Path)
	for disk.IsFile(filepath.Join(folder, "__init__.py")) && folder != filepath.Dir(folder) {
		folder = filepath.Dir(folder)
	}
	for _, known := range append(doc.Pytest.Words("pythonpath"), "src") {
		known = filepath.Join(doc.Pytest.Root, known)
		if disk.Holds(known, folder) {
			folder = known
			break
		}
	}
	name = strings.TrimSuffix(strings.TrimSuffix(disk.Rel(folder, doc.Path), filepath.Ext(doc.Path)), "/__init__")
	return folder, strings.ReplaceAll(name, "/", ".")
}

// packageOf returns the outermost package of a module, or "" if it is in none.
func packageOf(folder, module string) string {
	outermost, _, _ := strings.Cut(module, ".")
	if !disk.IsFile(filepath.Join(folder, outermost, "__init__.py")) {
		return ""
	}
	return outermost
}

func (s *session) opening() *opening {
	doc, inside := s.job.Doc, s.job.Workspace.Inside
	open := &opening{Path: inside(doc.Path), Suite: s.suite}
	open.Stay = slices.ContainsFunc(s.job.Blocks, func(block *notebook.Block) bool { return block.Test == nil && !block.Language.IsTranscript() })
	if s.suite != nil && s.suite.Conf == "" {
		open.Filters = doc.Pytest.WarningFilters()
	} else if s.suite != nil {
		open.Documented = documentedIn(doc)
	}
	if doc.Docstrings != nil {
		folder, name := moduleOf(doc)
		open.Folder, open.Module = inside(folder), name
		for _, block := range doc.Blocks {
			open.Written = append(open.Written, block.Docstring.Name)
			open.Loose = open.Loose || strings.HasSuffix(block.Docstring.Name, notebook.LooseString)
		}
	}
	return open
}

func documentedIn(doc *notebook.Document) []string {
	names := map[string]bool{}
	for _, ref := range doc.APIReferences() {
		if !ref.Imported || ref.Of != "" {
			continue
		}
		if ref.Module != "" {
			names[ref.Module+"."+ref.Target] = true
		}
		if ref.Module == "" || strings.Contains(ref.Target, ".") {
			names[ref.Target] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// warmUp is what a suite's warm process does.
type warmUp struct {
	Suite   *suite   `json:"suite"`
	Modules []string `json:"modules"`
	Files   []string `json:"files"`

	jobs []*engine.Job
}

// warmSuites gives the largest suites warm processes of their own, and returns the other jobs. Under
// coverage there are none, since the lines that run at import must be measured.
func (e *Engine) warmSuites(ctx context.Context, jobs []*engine.Job) (others []*engine.Job) {
	if e.host.Coverage != nil || e.host.Cold {
		return jobs
	}
	bySettings := map[string]*warmUp{}
	for _, job := range jobs {
		w := &warmUp{Suite: e.suiteOf(job, func(path string) string { return path })}
		if w.Suite == nil {
			continue
		}
		if job.Doc.Docstrings != nil {
			w.Modules = strings.Fields(packageOf(moduleOf(job.Doc)))
		}
		key, _ := json.Marshal(w)
		w = cmp.Or(bySettings[string(key)], w)
		w.jobs, w.Files, bySettings[string(key)] = append(w.jobs, job), append(w.Files, job.Doc.Path), w
	}
	largest := slices.SortedFunc(maps.Values(bySettings), func(a, b *warmUp) int {
		return cmp.Or(len(b.jobs)-len(a.jobs), cmp.Compare(a.Files[0], b.Files[0]))
	})
	for _, w := range largest[:min(len(largest), maxWarmSuites)] {
		if len(w.jobs) < 2 {
			break
		}
		w.Modules = append(w.Modules, commonImports(w.jobs)...)
		settings, _ := json.Marshal(w)
		script := &host.Script{Module: e.script.Module, Files: files, Args: []string{string(settings)}, RunsProject: true}
		for _, job := range w.jobs {
			e.scripts.Store(job, script)
		}
		e.host.Prepare(ctx, script, w.jobs)
	}
	return slices.DeleteFunc(slices.Clone(jobs), func(job *engine.Job) bool {
		_, warm := e.scripts.Load(job)
		return warm
	})
}

// scriptFor returns the script of a job's suite, if its warm process saw the project where the job does.
func (e *Engine) scriptFor(job *engine.Job) *host.Script {
	if script, warm := e.scripts.Load(job); warm && job.Workspace.Inside(job.Doc.Path) == job.Doc.Path {
		return script.(*host.Script)
	}
	return e.script
}

// commonImports returns the modules that several of the documents import, anywhere in their text.
// Each fork would otherwise repeat the imports that a library makes lazily.
func commonImports(jobs []*engine.Job) []string {
	importers := map[string]int{}
	for _, job := range jobs {
		for name := range importsIn(job.Doc.File.Value) {
			importers[name]++
		}
	}
	maps.DeleteFunc(importers, func(_ string, count int) bool { return count < minImporters })
	return slices.Sorted(maps.Keys(importers))
}

func importsIn(text string) map[string]bool {
	names := map[string]bool{}
	for line := range strings.Lines(text) {
		line = strings.TrimLeft(line, " \t>.")
		if !strings.HasPrefix(line, "import ") && !strings.HasPrefix(line, "from ") {
			continue
		}
		words := append(strings.Fields(line), "", "", "")
		if names[words[1]] || strings.HasPrefix(words[1], ".") || words[0] == "from" && words[2] != "import" {
			continue
		}
		names[words[1]] = true
		// After `import scipy as sp`, sp.sparse loads a subpackage.
		if words[2] == "as" {
			for _, after := range strings.Split(text, " "+words[3]+".")[1:] {
				names[words[1]+"."+after[:len(after)-len(strings.TrimLeft(after, "abcdefghijklmnopqrstuvwxyz_"))]] = true
			}
		}
	}
	return names
}
