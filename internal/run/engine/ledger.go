package engine

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
)

// Uses tells which names a block binds, and which it needs from other blocks.
type Uses func(*notebook.Block) (binds, reads []string)

// Ledger gives each block of one document exactly one result.
type Ledger struct {
	run     *outcome.Run
	timeout time.Duration
	uses    Uses
	kept    atomic.Int64 // bytes of output

	mu      sync.Mutex
	turn    *sync.Cond
	index   map[*notebook.Block]int
	lost    map[*notebook.Block]*notebook.Block // to the block that ended the process with its names
	owner   []*Job                              // by block; nil for one that no engine runs
	lacking bool                                // some block's names are missing, so later ones need a look
	pending int                                 // every block before this one has its result
}

// NewLedger starts the accounts of a document.
func NewLedger(doc *notebook.Document, timeout time.Duration, uses Uses) *Ledger {
	l := &Ledger{
		run:     &outcome.Run{Document: doc, Results: make([]*outcome.Result, len(doc.Blocks))},
		timeout: timeout,
		uses:    uses,
		index:   make(map[*notebook.Block]int, len(doc.Blocks)),
		lost:    map[*notebook.Block]*notebook.Block{},
		owner:   make([]*Job, len(doc.Blocks)),
	}
	l.turn = sync.NewCond(&l.mu)
	for i, block := range doc.Blocks {
		l.index[block] = i
	}
	return l
}

// Exclude records the result of a block that no engine will see.
func (l *Ledger) Exclude(result *outcome.Result) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.record(result)
}

// Job hands blocks to one engine.
func (l *Ledger) Job(blocks []*notebook.Block) *Job {
	job := &Job{Doc: l.run.Document, Blocks: blocks, ledger: l}
	for _, block := range blocks {
		l.owner[l.index[block]] = job
	}
	return job
}

// Release ends a job whose engine has returned. What it left out can never count as a pass.
func (l *Ledger) Release(job *Job, reason string) {
	rest := outcome.Result{Status: outcome.Unverified, Reason: reason}
	if job.stopped != "" {
		rest = outcome.Result{Status: outcome.Blocked, Reason: job.stopped}
	}
	l.settle(job, rest)
}

// Run returns the document's results. Call it once every job is released.
func (l *Ledger) Run() *outcome.Run { return l.run }

func (l *Ledger) settle(job *Job, like outcome.Result) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, block := range job.Blocks {
		if l.run.Results[l.index[block]] == nil {
			result := like
			result.Block = block
			l.record(&result)
		}
	}
}

func (l *Ledger) record(result *outcome.Result) {
	l.run.Results[l.index[result.Block]] = result
	l.lacking = l.lacking || leavesNamesUnbound(result)
	for l.pending < len(l.run.Results) && l.run.Results[l.pending] != nil {
		l.pending++
	}
	l.turn.Broadcast()
}

func (l *Ledger) waitsForAnother(job *Job, block *notebook.Block) bool {
	for i := l.pending; i < l.index[block]; i++ {
		if l.run.Results[i] == nil && l.owner[i] != job {
			return true
		}
	}
	return false
}

// obstacle returns the result of a block that cannot run, or nil.
func (l *Ledger) obstacle(job *Job, block *notebook.Block) *outcome.Result {
	if job.stopped != "" {
		return &outcome.Result{Block: block, Status: outcome.Blocked, Reason: job.stopped}
	}
	if !l.lacking {
		return nil
	}
	name, cause := l.missingName(block)
	if cause == nil {
		return nil
	}
	if !leavesNamesUnbound(cause) {
		return &outcome.Result{Block: block, Status: outcome.Blocked,
			Reason: fmt.Sprintf("it reads `%s`, which was lost when %s ended the program", name, Place(l.lost[cause.Block]))}
	}
	held := &outcome.Result{Block: block, Status: cause.Status, Missing: cause.Missing, Deselected: cause.Deselected}
	if cause.Status == outcome.Failed {
		held.Status = outcome.Blocked
	}
	held.Reason = fmt.Sprintf("it reads `%s` from %s, which %s", name, Place(cause.Block), pastTense[cause.Status])
	return held
}

var pastTense = map[outcome.Status]string{
	outcome.Failed:     "failed",
	outcome.Blocked:    "was blocked",
	outcome.Skipped:    "was not selected",
	outcome.Unverified: "is unverified",
}

// missingName finds a name that the block reads and whose latest binder did not run to its end.
func (l *Ledger) missingName(block *notebook.Block) (string, *outcome.Result) {
	_, reads := l.uses(block)
	reads = slices.Clone(reads)
	binders := l.run.Results[:l.index[block]]
	if format := l.run.Document.Format; format == notebook.Marimo || format == notebook.MarimoMarkdown {
		binders = l.run.Results
	} else if block.Markers.Fresh {
		return "", nil
	}
	for _, earlier := range slices.Backward(binders) {
		if earlier == nil || (earlier.Block.Language == notebook.Go) != (block.Language == notebook.Go) {
			continue
		}
		binds, _ := l.uses(earlier.Block)
		for _, name := range binds {
			at := slices.Index(reads, name)
			switch {
			case at < 0:
			case leavesNamesUnbound(earlier), l.lost[earlier.Block] != nil:
				return name, earlier
			case earlier.Status == outcome.Passed:
				reads = slices.Delete(reads, at, at+1)
			}
		}
		if earlier.Block.Markers.Fresh {
			break
		}
	}
	return "", nil
}

// leavesNamesUnbound is false of a block that its author skips: code that needs such a block's
// names can never run, and must fail. It is false of a wrong output too, since the code did run.
func leavesNamesUnbound(result *outcome.Result) bool {
	switch result.Status {
	case outcome.Passed:
		return false
	case outcome.Skipped:
		return result.Deselected
	default:
		return len(result.Mismatches) == 0 || result.Error != nil
	}
}
