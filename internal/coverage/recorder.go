package coverage

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"nbcheck/internal/diag"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/run/python/host"
	"nbcheck/internal/sandbox"
)

//go:embed py/nbcheck_measure.py
var measureSource string

// measureFolder is where, in a workspace's exchange folder, Python processes leave their measurements.
const measureFolder = "pycover"

// Recorder gathers measurements from the engines. It is safe for concurrent use.
type Recorder struct {
	source *Source
	branch bool

	mu      sync.Mutex
	pending map[*notebook.Document]*recording
}

// settings is `_settings` of py/nbcheck_measure.py.
type settings struct {
	Root     string            `json:"root"`
	Packages map[string]string `json:"packages"`
	Branch   bool              `json:"branch"`
	RCFile   string            `json:"rcfile"`
	Inside   string            `json:"inside,omitempty"` // the root, as a workspace shows it
	Folder   string            `json:"folder,omitempty"`
}

// NewRecorder returns a Recorder. The project's own settings can turn branches on too.
func NewRecorder(source *Source, branch bool) *Recorder {
	return &Recorder{source: source, branch: branch, pending: map[*notebook.Document]*recording{}}
}

func (r *Recorder) update(doc *notebook.Document, change func(*recording)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.pending[doc] == nil {
		r.pending[doc] = &recording{Document: Document{Python: map[string][][2]int{}}, statements: map[int]map[int]bool{}}
	}
	change(r.pending[doc])
}

func (r *Recorder) settings() settings {
	return settings{Root: r.source.root, Packages: r.source.packages, Branch: r.branch, RCFile: r.source.rcfile}
}

// prepare lets a workspace's Python processes measure themselves.
func (r *Recorder) prepare(workspace *sandbox.Workspace) (settings, error) {
	outside, inside := workspace.Exchange()
	s := r.settings()
	s.Inside, s.Folder = workspace.Inside(s.Root), filepath.Join(inside, measureFolder)
	exchange, err := os.OpenRoot(outside)
	if err != nil {
		return s, err
	}
	defer exchange.Close()
	if err := exchange.Mkdir(measureFolder, 0o777); errors.Is(err, fs.ErrExist) {
		return s, nil
	}
	return s, exchange.WriteFile(filepath.Join(measureFolder, "sitecustomize.py"), []byte(measureSource), 0o644)
}

// Hook is the part that runs in each Python engine.
func (r *Recorder) Hook() *host.Hook {
	return &host.Hook{
		Source: measureSource,
		Limit:  2 * time.Minute,
		Config: r.settings(),
		Never:  slices.Collect(maps.Keys(r.source.packages)),
		Start: func(job *engine.Job) any {
			s, err := r.prepare(job.Workspace)
			r.update(job.Doc, func(rec *recording) { rec.err = cmp.Or(rec.err, err) })
			return s
		},
		Done: func(job *engine.Job, fault json.RawMessage) {
			r.update(job.Doc, func(rec *recording) { rec.died = rec.died || json.Unmarshal(fault, &rec.Fault) != nil })
		},
	}
}

// Engines is the part for the scheduler and the other engines.
func (r *Recorder) Engines() *engine.Coverage {
	return &engine.Coverage{
		ShellEnv: func(job *engine.Job) ([]string, error) {
			s, err := r.prepare(job.Workspace)
			encoded, _ := json.Marshal(s)
			paths := slices.Insert(filepath.SplitList(os.Getenv("PYTHONPATH")), 0, s.Folder)
			return []string{"NBCHECK_COVERAGE=" + string(encoded), "PYTHONPATH=" + strings.Join(paths, string(filepath.ListSeparator))}, err
		},
		GoProfile: func(job *engine.Job, dir, modulePath, profile string) {
			r.update(job.Doc, func(rec *recording) { rec.Go = &GoProfile{r.source.project.Rel(dir), modulePath, profile} })
		},
		Collect: r.collect,
	}
}

func (r *Recorder) collect(doc *notebook.Document, workspace *sandbox.Workspace) error {
	files, err := engine.TakeFiles(workspace, measureFolder, func(name string) bool { return path.Ext(name) == ".json" })
	r.update(doc, func(rec *recording) {
		err = cmp.Or(rec.err, err)
		for _, content := range files {
			rec.absorb(content)
		}
	})
	return err
}

// Finish returns all that was measured of a document that has ended, and what could not be.
func (r *Recorder) Finish(run *outcome.Run) (*Document, []diag.Unchecked) {
	var rec *recording
	r.update(run.Document, func(found *recording) {
		rec = found
		delete(r.pending, run.Document)
	})
	rec.Path = r.source.project.Rel(run.Document.Path)
	for i, result := range run.Results {
		blocks := blocksOf(result)
		rec.Blocks.add(blocks)
		if lines, compiled := rec.statements[i]; compiled {
			rec.addLines(result.Block, lines)
		} else if blocks.Run == 0 && result.Block.Language.Checker() == notebook.PythonChecker {
			rec.addLines(result.Block, statementLines(result.Block))
		}
	}
	return &rec.Document, rec.unchecked(run.Document.Path, r.source.project.Root)
}
