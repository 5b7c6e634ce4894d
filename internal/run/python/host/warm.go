package host

// Starting Python and importing libraries takes longer than most documents do. So each script is
// prepared once, and documents are forks of that process, or of a fork that has made their first imports.

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"nbcheck/internal/run/engine"
	"nbcheck/internal/run/process"
	"nbcheck/internal/sandbox"
)

// maxBranches bounds the processes that one script keeps with preloaded imports.
const maxBranches = 6

// pool is one script's warm processes: a root that has prepared the script, and a tree of forks of
// it, each with a longer prefix of some documents' leading imports.
type pool struct {
	root     *warmProcess
	branches []*warmProcess
}

type poolKey struct {
	python *Interpreter
	script *Script
}

type warmProcess struct {
	imports []string
	parent  *warmProcess
	trusted bool // it runs only an engine's code, whose forks do without what that writes

	ready   chan struct{} // closed once the rest is set
	warm    *sandbox.Warm
	written []string
	err     error
}

// Prepare opens the jobs' Python to the workspaces that are made from now on, and begins to warm
// processes for jobs that will run a script. It does not wait for those.
func (h *Host) Prepare(ctx context.Context, script *Script, jobs []*engine.Job) {
	early := h.startEarly(script, jobs)
	byPython := map[*Interpreter][]*engine.Job{}
	for _, job := range jobs {
		if python, err := h.InterpreterFor(ctx, job.Doc); err == nil { // otherwise the job will be told
			byPython[python] = append(byPython[python], job)
		}
	}
	for python, theirs := range byPython {
		h.prepareFonts(ctx, python, theirs...)
		if python.widened {
			early = nil
		}
		if h.warms(script, theirs) {
			h.poolFor(python, script, theirs, early)
		}
	}
}

func (h *Host) warms(script *Script, jobs []*engine.Job) bool {
	return !h.Cold && (len(jobs) > 1 || !script.Light)
}

// startsCold reports whether a script's documents are to have fresh interpreters.
func (h *Host) startsCold(python *Interpreter, script *Script) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.Cold || script.Light && h.pools[poolKey{python, script}] == nil
}

// startEarly starts a root while the project's interpreter is first asked for its paths, since those
// are seldom news to the sandbox. It returns nil where a root must wait, as for the list of fonts.
func (h *Host) startEarly(script *Script, jobs []*engine.Job) *warmProcess {
	mustWait := func(job *engine.Job) bool { return job.Doc.Settings.Python != "" || mayPlot(job) }
	if len(jobs) == 0 || !h.warms(script, jobs) || h.InlineDeps || h.asked.Load() || slices.ContainsFunc(jobs, mustWait) {
		return nil
	}
	picked, err := h.pick()
	if err != nil {
		return nil
	}
	return h.newRoot(h.guess(picked), script)
}

func (h *Host) newRoot(python *Interpreter, script *Script) *warmProcess {
	return h.keepWarm(&warmProcess{trusted: !script.RunsProject}, func(root *warmProcess) (*process.Child, error) {
		command, err := h.command(script, Launch{Python: python}, nil)
		if err != nil {
			return nil, err
		}
		return h.startWarm(root, command, h.Box.StartWarm)
	})
}

// poolFor returns a script's pool, which the first call plans. root is nil unless one has been started.
func (h *Host) poolFor(python *Interpreter, script *Script, jobs []*engine.Job, root *warmProcess) *pool {
	h.mu.Lock()
	defer h.mu.Unlock()
	p := h.pools[poolKey{python, script}]
	if p == nil {
		if root == nil {
			root = h.newRoot(python, script)
		}
		p = &pool{root: root}
		h.pools[poolKey{python, script}] = p
		h.plan(p, python, script, jobs)
	}
	return p
}

// plan starts a branch for each list of imports that several jobs begin with.
func (h *Host) plan(p *pool, python *Interpreter, script *Script, jobs []*engine.Job) {
	if script.Leading == nil {
		return
	}
	lists := make([][]string, len(jobs))
	for i, job := range jobs {
		lists[i], _ = script.preloads(job, python)
	}
	for _, imports := range sharedPrefixes(lists, maxBranches) {
		start := func(branch *warmProcess) (*process.Child, error) { return h.startBranch(branch, python) }
		p.branches = append(p.branches, h.keepWarm(&warmProcess{imports: imports, parent: p.nearest(imports)}, start))
	}
}

// sharedPrefixes returns the prefixes that are worth a process, shortest first: those with which two
// or more lists start, where these lists part or end.
func sharedPrefixes(lists [][]string, limit int) [][]string {
	users := map[string]int{}
	for _, list := range lists {
		for n := range list {
			users[strings.Join(list[:n+1], " ")]++
		}
	}
	worth := maps.Clone(users)
	for prefix, count := range users {
		if shorter := prefix[:max(strings.LastIndexByte(prefix, ' '), 0)]; users[shorter] == count {
			delete(worth, shorter)
		}
		if count < 2 {
			delete(worth, prefix)
		}
	}
	keys := slices.SortedFunc(maps.Keys(worth), func(a, b string) int { return cmp.Or(users[b]-users[a], cmp.Compare(a, b)) })
	var prefixes [][]string
	for _, key := range slices.Sorted(slices.Values(keys[:min(len(keys), limit)])) {
		prefixes = append(prefixes, strings.Fields(key))
	}
	return prefixes
}

// nearest returns the process that is planned to have the longest prefix of imports.
func (p *pool) nearest(imports []string) *warmProcess {
	best := p.root
	for _, branch := range p.branches {
		if n := len(branch.imports); n > len(best.imports) && n <= len(imports) && slices.Equal(branch.imports, imports[:n]) {
			best = branch
		}
	}
	return best
}

// keepWarm starts a warm process in the background, and ends it when the host closes.
func (h *Host) keepWarm(w *warmProcess, start func(*warmProcess) (*process.Child, error)) *warmProcess {
	w.ready = make(chan struct{})
	h.warming.Go(func() {
		var child *process.Child
		child, w.err = start(w)
		close(w.ready)
		if w.err == nil {
			<-h.closing.Done()
			w.warm.Close()
			child.Close()
		}
	})
	return w
}

// startBranch preloads as many of a branch's imports as prove safe.
func (h *Host) startBranch(branch *warmProcess, python *Interpreter) (*process.Child, error) {
	parent := branch.parent
	<-parent.ready
	if parent.err != nil {
		return nil, parent.err
	}
	// If the parent stopped short, this branch asks for the refused import too, and is refused.
	for imports := branch.imports; ; {
		request, _ := json.Marshal(map[string]any{"preload": imports})
		child, err := h.startWarm(branch, sandbox.Command{Env: python.Env()}, func(command sandbox.Command) (*sandbox.Warm, error) {
			return parent.warm.Branch(command, request)
		})
		refused, ok := errors.AsType[*refusal](err)
		if !ok || refused.Done <= len(parent.imports) {
			return child, err
		}
		imports = imports[:refused.Done]
	}
}

func (h *Host) startWarm(w *warmProcess, command sandbox.Command, start func(sandbox.Command) (*sandbox.Warm, error)) (*process.Child, error) {
	command.Dir = h.Config.Root
	child, err := startReady(h.closing, func(command sandbox.Command) (_ *sandbox.Process, err error) {
		if w.warm, err = start(command); err != nil {
			return nil, err
		}
		return w.warm.Process, nil
	}, command)
	if err == nil {
		if err = w.checkWrites(); err != nil {
			child.Close()
			child = nil
		}
	}
	if err != nil && w.warm != nil {
		w.warm.Close()
	}
	return child, err
}

// checkWrites refuses a process that has made a file or a folder, since its forks would not find it.
func (w *warmProcess) checkWrites() error {
	w.written = w.warm.Written()
	for _, name := range w.written {
		if !w.trusted && (w.parent == nil || !slices.Contains(w.parent.written, name)) {
			return fmt.Errorf("preparing it wrote %q", name)
		}
	}
	return nil
}

// fork runs a script for a job in a fork of the warm process that has most of its leading imports.
func (h *Host) fork(ctx context.Context, python *Interpreter, script *Script, job *engine.Job) (*Process, error) {
	p := h.poolFor(python, script, nil, nil)
	var imports, passedOver []string
	if len(p.branches) > 0 {
		imports, passedOver = script.preloads(job, python)
	}
	request, err := json.Marshal(h.document(job, passedOver))
	if err != nil {
		return nil, err
	}
	for w := p.nearest(imports); w != nil && ctx.Err() == nil; w = w.parent {
		if err = w.wait(ctx); err != nil {
			continue
		}
		var started *Process
		fork := func(command sandbox.Command) (*sandbox.Process, error) {
			return w.warm.Fork(job.Workspace, command, request)
		}
		if started, err = h.begin(ctx, python, job, fork, sandbox.Command{Dir: job.Dir(), Env: python.Env()}); err == nil {
			return started, nil
		}
	}
	return nil, cmp.Or(ctx.Err(), err)
}

func (w *warmProcess) wait(ctx context.Context) error {
	select {
	case <-w.ready:
		return w.err
	case <-ctx.Done():
		return ctx.Err()
	}
}
