package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/sandbox"
)

// Job is the blocks of one document that one engine runs.
type Job struct {
	Doc       *notebook.Document
	Blocks    []*notebook.Block // in the document's order, without those that are skipped
	Reads     []string          // what Prepare wants its workspace to read, beyond what all can
	Workspace *sandbox.Workspace

	// For the cache, where an engine builds outside the job's workspace.
	Made       []string          // the folders that hold what it built
	Inputs     [][]sandbox.Input // what each build read; jobs that were built together share it
	Unrecorded error             // why that is not known

	ledger  *Ledger
	began   time.Time
	stopped *outcome.Result // what its other blocks come to, once no more can run
}

// Dir is the real folder in which the document's code runs.
func (j *Job) Dir() string { return cmp.Or(j.Doc.Build.Dir, filepath.Dir(j.Doc.Path)) }

// Variables returns what the document's build would tell its code.
func (j *Job) Variables() []string {
	build := &j.Doc.Build
	if build.RootVariable == "" {
		return slices.Clip(build.Variables)
	}
	return append(slices.Clip(build.Variables), build.RootVariable+"="+j.Workspace.Inside(build.Root))
}

// defaultTimeout is how long a block may run unless something says otherwise.
const defaultTimeout = 5 * time.Minute

// Timeout is how long a block may run.
func (j *Job) Timeout(block *notebook.Block) time.Duration {
	return cmp.Or(block.Markers.Timeout, j.Doc.Settings.Timeout, j.ledger.rules.Timeout, j.Doc.Build.DefaultTimeout, defaultTimeout)
}

const timedOut = "timed out after"

// TimedOut says that a block ran out of time.
func TimedOut(limit time.Duration) string {
	return fmt.Sprintf(timedOut+" %s; speed it up, or allow more with --timeout", limit)
}

// Namespace identifies the blocks that share their names with this one. It is never 0.
func (j *Job) Namespace(block *notebook.Block) int { return j.ledger.namespaces[j.ledger.index[block]] }

// Index is where a block stands among all of its document's, from 0. It is -1 for any other.
func (j *Job) Index(block *notebook.Block) int {
	if index, known := j.ledger.index[block]; known {
		return index
	}
	return -1
}

// OutOfOrder says that a block will not run at its place, so it waits for no other and none for it.
func (j *Job) OutOfOrder(block *notebook.Block) {
	j.ledger.mu.Lock()
	defer j.ledger.mu.Unlock()
	j.ledger.unordered[block] = true
	j.ledger.turn.Broadcast()
}

// Begin reports whether the block is to run. If not, the block has been given its status. It
// waits for the earlier blocks of other engines, so that a page runs from top to bottom.
func (j *Job) Begin(block *notebook.Block) bool {
	l := j.ledger
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.waitsForAnother(j, block) {
		l.turn.Wait()
	}
	if held := l.obstacle(j, block); held != nil {
		l.record(held)
		return false
	}
	j.began = time.Now()
	return true
}

// Finish judges and records what a block did. An engine sets Status only where it alone can
// know it: Unverified, or Blocked by marimo's own graph. The result is kept, so an engine may
// still update its Outputs until Run returns.
func (j *Job) Finish(result *outcome.Result) {
	if result.Duration == 0 && !j.began.IsZero() {
		result.Duration = time.Since(j.began)
	}
	j.began = time.Time{}
	if result.Status == "" {
		j.judge(result)
	}
	excuseInterpreted(result)
	unverifiable := excuseUnverifiable(result)
	if updates := j.ledger.rules.Updates; updates != nil && updates(j.Doc.Path) {
		mend(result)
	}

	l := j.ledger
	l.mu.Lock()
	defer l.mu.Unlock()
	if held := l.unnamedObstacle(result); held != nil {
		*result = *held
	}
	switch place := Place(result.Block); {
	case result.Ended && result.Status == outcome.Passed:
		j.stopped = &outcome.Result{Status: outcome.Blocked, Reason: place + " ended the program"}
	case (unverifiable || result.Missing == "sandbox") && (result.Ended || result.Block.IPython):
		j.stopped = &outcome.Result{Status: outcome.Unverified, Missing: result.Missing, Reason: place + " is unverified"}
	case result.Ended, result.Block.IPython && result.Error != nil && result.Status != outcome.Passed:
		j.stopped = &outcome.Result{Status: outcome.Blocked, Reason: place + " failed"}
	}
	l.record(result)
}

// RunEach runs the job's blocks in order, but for those that Begin holds back.
func (j *Job) RunEach(ctx context.Context, run func(context.Context, *notebook.Block) (*outcome.Result, error)) error {
	for _, block := range j.Blocks {
		if !j.Begin(block) {
			continue
		}
		result, err := run(ctx, block)
		if err != nil {
			return err
		}
		j.Finish(result)
	}
	return nil
}

// Also reports the failure of code that ran for the document but is none of its blocks.
func (j *Job) Also(result *outcome.Result) {
	if result.Status == "" {
		j.judge(result)
	}
	j.ledger.mu.Lock()
	defer j.ledger.mu.Unlock()
	j.ledger.run.Findings = append(j.ledger.run.Findings, result.Findings...)
}

// Count adds to the account a docstring that is made at run time.
func (j *Job) Count(result *outcome.Result) {
	j.ledger.mu.Lock()
	defer j.ledger.mu.Unlock()
	j.ledger.run.Unlisted = append(j.ledger.run.Unlisted, result.Status)
}

// Result returns what came of one of the document's blocks, or nil if nothing has yet.
func (j *Job) Result(block *notebook.Block) *outcome.Result {
	j.ledger.mu.Lock()
	defer j.ledger.mu.Unlock()
	return j.ledger.run.Results[j.ledger.index[block]]
}

// Resume lets the job go on, in a new process, after a block that ended the old one. What reads a
// name that was bound there is blocked.
func (j *Job) Resume(ended *notebook.Block) {
	l := j.ledger
	l.mu.Lock()
	defer l.mu.Unlock()
	j.stopped = nil
	for i, result := range l.run.Results {
		if result != nil && l.owner[i] == j && l.lost[result.Block] == nil {
			l.lost[result.Block], l.lacking = ended, true
		}
	}
}

// Unverified gives up on every block that has no result yet, for want of the named requirement.
func (j *Job) Unverified(missing, reason string) {
	j.ledger.settle(j, outcome.Result{Status: outcome.Unverified, Missing: missing, Reason: reason})
}

// Note tells the user something about how the document was run.
func (j *Job) Note(format string, args ...any) {
	note := fmt.Sprintf(format, args...)
	j.ledger.mu.Lock()
	defer j.ledger.mu.Unlock()
	if !slices.Contains(j.ledger.run.Notes, note) {
		j.ledger.run.Notes = append(j.ledger.run.Notes, note)
	}
}

// Used records the versions of what ran the document, or of what it loaded.
func (j *Job) Used(versions outcome.Versions) {
	j.ledger.mu.Lock()
	defer j.ledger.mu.Unlock()
	maps.Copy(j.ledger.run.Versions, versions)
}

// SetEnvironment records the prefix of the Python that ran the document.
func (j *Job) SetEnvironment(prefix string) {
	j.ledger.mu.Lock()
	defer j.ledger.mu.Unlock()
	j.ledger.run.Folders.Environment = prefix
}

// SetWidgets records the final state of the document's widgets.
func (j *Job) SetWidgets(state json.RawMessage) { j.ledger.run.Widgets = state }

// SetKernel records the name of the installed kernel that runs the document's main language.
func (j *Job) SetKernel(name string) {
	if j.Blocks[0].Language == j.Doc.Language {
		j.ledger.run.Kernel = name
	}
}

// Place names a block in a sentence.
func Place(block *notebook.Block) string {
	if block.Cell > 0 {
		return fmt.Sprintf("cell %d", block.Cell)
	}
	return fmt.Sprintf("the block at line %d", block.Location().Line)
}
