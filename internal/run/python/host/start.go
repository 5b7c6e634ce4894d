package host

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"nbcheck/internal/config"
	"nbcheck/internal/notebook"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/run/process"
	"nbcheck/internal/sandbox"
)

//go:embed py/*.py
var runtimeFiles embed.FS

// Launch says how to start a script afresh.
type Launch struct {
	Python *Interpreter
	Args   []string // for the script's prepare()
	Env    []string
}

// setup is the standard input of py/nbcheck_boot.py.
type setup struct {
	Modules  map[string]string       `json:"modules"`
	Main     string                  `json:"main"`
	Args     []string                `json:"args"`
	Warnings []config.AllowedWarning `json:"warnings"` // nil unless they are errors
	Hooks    []any                   `json:"hooks"`    // the config of each
	Recorded bool                    `json:"recorded"`
	Never    []string                `json:"never"`
	Document *document               `json:"document"` // nil for a warm process
}

// document is what a process learns when it is given its job.
type document struct {
	Hooks      []any    `json:"hooks"`
	PassedOver []string `json:"passed_over"` // standard modules among its leading imports
}

// refusal is a process's first message when it cannot do what it was started for.
type refusal struct {
	Refused string
	Missing string // a module
	Done    int    // how many imports were preloaded safely
}

func (r *refusal) Error() string { return r.Refused }

// Start runs a script for a job: forked from a warm process, or afresh if that cannot be done.
func (h *Host) Start(ctx context.Context, script *Script, job *engine.Job) (*Process, error) {
	python, err := h.InterpreterFor(ctx, job.Doc)
	if err != nil {
		return nil, err
	}
	if h.startsCold(python, script) || !job.Workspace.Forkable() {
		return h.StartCold(ctx, script, job, Launch{Python: python})
	}
	started, whyNot := h.fork(ctx, python, script, job)
	if whyNot == nil || ctx.Err() != nil {
		return started, whyNot
	}
	started, err = h.StartCold(ctx, script, job, Launch{Python: python})
	if err == nil && h.Say != nil {
		h.unforked.Do(func() { h.Say("Starting Python afresh, which is slower, as it could not be forked: %v", whyNot) })
	}
	return started, err
}

// StartCold runs a script for a job in a fresh interpreter.
func (h *Host) StartCold(ctx context.Context, script *Script, job *engine.Job, launch Launch) (*Process, error) {
	command, err := h.command(script, launch, h.document(job, nil))
	if err != nil {
		return nil, err
	}
	command.Dir = job.Dir()
	h.prepareFonts(ctx, launch.Python, job)
	started, err := h.begin(ctx, launch.Python, job, job.Workspace.Start, command)
	refused, ok := errors.AsType[*refusal](err)
	if !ok {
		return started, err
	}
	python := h.Shown(launch.Python.Path)
	if name, _, _ := strings.Cut(refused.Missing, "."); name != "" {
		if strings.EqualFold(name, "IPython") || name == "zmq" {
			name = "ipykernel" // which brings them
		}
		return nil, Lacks(name, "%s lacks %s; run `%[1]s -m pip install %[2]s`, or pass --python", python, name)
	}
	return nil, &Unavailable{Missing: "python", Cause: refused.Refused,
		Reason: fmt.Sprintf("%s could not start (%s); repair it or pass --python", python, refused)}
}

// Serve starts a script that runs no document, but answers requests in a workspace.
func (h *Host) Serve(ctx context.Context, script *Script, workspace *sandbox.Workspace, args []string) (*process.Child, error) {
	python, err := h.Interpreter(ctx)
	if err != nil {
		return nil, err
	}
	command, err := h.command(script, Launch{Python: python, Args: args}, &document{PassedOver: []string{}, Hooks: []any{}})
	if err != nil {
		return nil, err
	}
	child, err := startReady(ctx, workspace.Start, command)
	if err != nil {
		return nil, fmt.Errorf("%s could not start: %w", h.Shown(python.Path), err)
	}
	return child, nil
}

// prepareFonts saves documents that may plot from building matplotlib's font cache, each for itself.
func (h *Host) prepareFonts(ctx context.Context, python *Interpreter, jobs ...*engine.Job) {
	if slices.ContainsFunc(jobs, mayPlot) {
		h.Box.PrepareFonts(ctx, sandbox.Command{Path: python.Path, Env: python.Env()})
	}
}

func mayPlot(job *engine.Job) bool {
	return slices.ContainsFunc(job.Blocks, func(block *notebook.Block) bool {
		code := block.Code.Value
		return strings.Contains(code, "plot") || strings.Contains(code, "seaborn") || strings.Contains(code, "pylab")
	})
}

// begin starts a script's process for a job.
func (h *Host) begin(ctx context.Context, python *Interpreter, job *engine.Job, start process.Starter, command sandbox.Command) (*Process, error) {
	command.Env = append(job.Variables(), command.Env...)
	child, err := startReady(ctx, start, command)
	if err != nil {
		return nil, err
	}
	child.Tails() // what start-up printed belongs to no block
	return &Process{Child: child, host: h, python: python, job: job}, nil
}

// startReady starts a process, and waits for it to say that it is ready. If it is not, the error is a refusal.
func startReady(ctx context.Context, start process.Starter, command sandbox.Command) (*process.Child, error) {
	child, err := process.StartChild(start, command, true)
	if err != nil {
		return nil, err
	}
	var answer struct {
		refusal
		Ready bool
	}
	answered := child.Await(ctx, startLimit, func(message process.Message) bool {
		return json.Unmarshal(message.JSON, &answer) == nil && (answer.Ready || answer.Refused != "")
	})
	if !answered {
		answer.Refused = child.WhyGone()
	}
	if ctx.Err() != nil || !answer.Ready {
		child.Close()
		return nil, cmp.Or[error](ctx.Err(), &answer.refusal)
	}
	return child, nil
}

func (h *Host) document(job *engine.Job, passedOver []string) *document {
	d := &document{PassedOver: append([]string{}, passedOver...), Hooks: make([]any, len(h.Hooks))}
	for i, hook := range h.Hooks {
		if hook.Start != nil {
			d.Hooks[i] = hook.Start(job)
		}
	}
	return d
}

func (h *Host) command(script *Script, launch Launch, document *document) (sandbox.Command, error) {
	s := setup{
		Modules: map[string]string{"nbcheck_forkserver": sandbox.ForkServerSource},
		Main:    script.Module, Args: append(append([]string{}, script.Args...), launch.Args...), Document: document, Hooks: []any{},
		Recorded: h.Box.Records(),
		Never:    []string{"ipywidgets"}, // it binds itself to one kernel at import
	}
	if settings := h.Config.Python; settings.WarningsAreErrors {
		s.Warnings = append([]config.AllowedWarning{}, settings.AllowedWarnings...)
	}
	for i, hook := range h.Hooks {
		s.Modules[fmt.Sprint("nbcheck_hook", i)] = hook.Source
		s.Hooks, s.Never = append(s.Hooks, hook.Config), append(s.Never, hook.Never...)
	}
	if err := errors.Join(addModules(s.Modules, runtimeFiles), addModules(s.Modules, script.Files)); err != nil {
		return sandbox.Command{}, err
	}
	input, err := json.Marshal(s)
	return sandbox.Command{
		Path:  launch.Python.Path,
		Args:  []string{"-c", s.Modules["nbcheck_boot"]},
		Env:   append(launch.Python.Env(), launch.Env...),
		Stdin: bytes.NewReader(input),
	}, err
}

func addModules(modules map[string]string, files fs.FS) error {
	return fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".py") {
			return err
		}
		source, err := fs.ReadFile(files, path)
		modules[strings.TrimSuffix(entry.Name(), ".py")] = string(source)
		return err
	})
}
