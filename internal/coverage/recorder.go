package coverage

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"nbcheck/internal/diag"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/run/pyhost"
	"nbcheck/internal/sandbox"
)

//go:embed py/nbcheck_measure.py
var measureSource string

// measureFolder is where, in a room's exchange folder, Python processes leave their measurements.
const measureFolder = "pycover"

// Recorder gathers measurements from the engines. It is safe for concurrent use.
type Recorder struct {
	source *Source
	branch bool

	mu      sync.Mutex
	pending map[*notebook.Document]*recording
}

// recording is what has come in for a document that is still running.
type recording struct {
	Document
	statements map[int]map[int]bool // by block and line: whether it ran
	stale      []string
	unmeasured []string // why, for each subprocess
	died       bool
	err        error
}

// settings is `_settings` of py/nbcheck_measure.py.
type settings struct {
	Root     string            `json:"root"`
	Packages map[string]string `json:"packages"`
	Branch   bool              `json:"branch"`
	RCFile   string            `json:"rcfile"`
	Inside   string            `json:"inside,omitempty"` // the root, as a room shows it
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

// prepare lets a room's Python processes measure themselves.
func (r *Recorder) prepare(room *sandbox.Room) (settings, error) {
	outside, inside := room.Exchange()
	s := r.settings()
	s.Inside, s.Folder = room.Inside(s.Root), filepath.Join(inside, measureFolder)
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
func (r *Recorder) Hook() *pyhost.Hook {
	return &pyhost.Hook{
		Source: measureSource,
		Config: r.settings(),
		Never:  slices.Collect(maps.Keys(r.source.packages)),
		Start: func(job *engine.Job) any {
			s, err := r.prepare(job.Room)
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
			s, err := r.prepare(job.Room)
			encoded, _ := json.Marshal(s)
			paths := slices.Insert(filepath.SplitList(os.Getenv("PYTHONPATH")), 0, s.Folder)
			return []string{"NBCHECK_COVERAGE=" + string(encoded), "PYTHONPATH=" + strings.Join(paths, string(filepath.ListSeparator))}, err
		},
		GoProfile: func(job *engine.Job, dir, modulePath, profile string) error {
			r.update(job.Doc, func(rec *recording) { rec.Go = &GoProfile{r.source.project.Rel(dir), modulePath, profile} })
			return nil
		},
		Collect: r.collect,
	}
}

func (r *Recorder) collect(doc *notebook.Document, room *sandbox.Room) error {
	files, err := takeFiles(room, measureFolder, func(name string) bool { return path.Ext(name) == ".json" })
	r.update(doc, func(rec *recording) {
		err = cmp.Or(rec.err, err)
		for _, content := range files {
			rec.absorb(content)
		}
	})
	return err
}

// absorb adds what one process measured.
func (rec *recording) absorb(content []byte) {
	var process struct {
		Files      map[string][][2]int
		Branch     bool
		Stale      []string
		Unmeasured string
		Statements []struct {
			Block, Line int
			Ran         bool
		}
	}
	if err := json.Unmarshal(content, &process); err != nil {
		rec.Fault = fmt.Sprintf("the measurements are damaged: %v", err)
		return
	}
	rec.Branch, rec.stale = rec.Branch || process.Branch, append(rec.stale, process.Stale...)
	if process.Unmeasured != "" {
		rec.unmeasured = append(rec.unmeasured, process.Unmeasured)
	}
	for file, arcs := range process.Files {
		arcs = append(arcs, rec.Python[file]...)
		slices.SortFunc(arcs, func(a, b [2]int) int { return slices.Compare(a[:], b[:]) })
		if filepath.IsLocal(file) && len(arcs) > 0 {
			rec.Python[file] = slices.Compact(arcs)
		}
	}
	for _, s := range process.Statements {
		if rec.statements[s.Block] == nil {
			rec.statements[s.Block] = map[int]bool{}
		}
		rec.statements[s.Block][s.Line] = rec.statements[s.Block][s.Line] || s.Ran
	}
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
		} else if blocks.Run == 0 && isPython(result.Block) {
			rec.addLines(result.Block, statementLines(result.Block))
		}
	}

	var unchecked []diag.Unchecked
	if rec.died {
		unchecked = append(unchecked, diag.Unchecked{
			What: "document", Reason: "its process ended before its lines were saved", Count: 1, Path: run.Document.Path, Strict: true,
		})
	}
	if rec.Fault == "" {
		for _, reason := range rec.unmeasured {
			unchecked = append(unchecked, diag.Unchecked{What: "Python program", Reason: reason, Count: 1, Path: run.Document.Path})
		}
	}
	slices.Sort(rec.stale)
	for _, file := range slices.Compact(rec.stale) {
		unchecked = append(unchecked, diag.Unchecked{
			What: "run", Reason: "the installed copy differs from the project's; install it again",
			Count: 1, Path: filepath.Join(r.source.project.Root, file), Strict: true,
		})
	}
	return &rec.Document, unchecked
}
