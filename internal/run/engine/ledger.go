package engine

// A page may have blocks in several languages, whose engines all run at once. The ledger is what they
// share: it makes them take turns in the page's order, and holds each result as it comes.

import (
	"sync"
	"sync/atomic"

	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
)

// Uses tells which names a block binds, and which it needs from other blocks.
type Uses func(*notebook.Block) (binds, reads []string)

// AnyName is among the names that a block binds if it has others that only running it would show.
const AnyName = "*"

// Ledger gives each block of one document exactly one result.
type Ledger struct {
	run   *outcome.Run
	rules Rules
	uses  Uses
	kept  atomic.Int64 // bytes of output

	namespaces []int        // by block
	names      func() names // found once something fails

	mu        sync.Mutex
	turn      *sync.Cond
	index     map[*notebook.Block]int
	lost      map[*notebook.Block]*notebook.Block // to the block that ended the process with its names
	unordered map[*notebook.Block]bool
	owner     []*Job // by block; nil for one that no engine runs
	lacking   bool   // some block's names are missing, so later ones need a look
	pending   int    // every block before this one has its result
}

// NewLedger starts the accounts of a document.
func NewLedger(doc *notebook.Document, rules Rules, uses Uses) *Ledger {
	l := &Ledger{
		run:       &outcome.Run{Document: doc, Versions: outcome.Versions{}, Results: make([]*outcome.Result, len(doc.Blocks))},
		rules:     rules,
		uses:      uses,
		index:     make(map[*notebook.Block]int, len(doc.Blocks)),
		lost:      map[*notebook.Block]*notebook.Block{},
		unordered: map[*notebook.Block]bool{},
		owner:     make([]*Job, len(doc.Blocks)),
	}
	l.namespaces, l.names = l.findNamespaces(), sync.OnceValue(l.findNames)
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
	if job.stopped != nil {
		rest = *job.stopped
	}
	l.settle(job, rest)
}

// Run returns the document's results. Call it once every job is released.
func (l *Ledger) Run() *outcome.Run { return l.run }

// Close ends the judging, once the run is complete and masked. No status changes after it.
func (l *Ledger) Close() { l.rules.excuseChanged(l.run) }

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
	for i := l.pending; i < l.index[block] && !l.unordered[block]; i++ {
		if l.run.Results[i] == nil && l.owner[i] != job && !l.unordered[l.run.Document.Blocks[i]] {
			return true
		}
	}
	return false
}
