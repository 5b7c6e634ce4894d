package run

// This file finds out whether this machine has what blocks require. That is asked while documents are
// planned, one at a time.

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/config"
	"nbcheck/internal/diag"
	"nbcheck/internal/disk"
	"nbcheck/internal/lazy"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/command"
	"nbcheck/internal/run/python/host"
	"nbcheck/internal/sandbox"
)

// enginesNeed is what an engine can lack without any document asking for it.
var enginesNeed = strings.Fields("python ipykernel marimo pytest kernel dependencies uv go go-module cgo server bash sh sandbox template build")

// RequiresOf lists what a block and its document require.
func RequiresOf(doc *notebook.Document, block *notebook.Block) []string {
	return slices.Concat(doc.Settings.Requires, block.Markers.Requires)
}

// SameRequirement is true of equal names, and of `torch` and `module:torch`.
func SameRequirement(a, b string) bool {
	return a == b || b != "" && strings.HasSuffix(a, ":"+b) || a != "" && strings.HasSuffix(b, ":"+a)
}

// doctestplusNeeds matches the text in which a module or a page lists its requirements for doctestplus.
var (
	doctestplusNeeds = lazy.Regexp(`__doctest_requires__[^}]*|doctest-requires.*`)
	packageName      = lazy.Regexp(`[\w.-]+`)
)

// CheckRequired refuses a --require that names nothing, since that gate could never fail.
func CheckRequired(cfg *config.Config, docs []*notebook.Document, required []string) error {
	if len(required) == 0 {
		return nil
	}
	known := slices.AppendSeq(slices.Clone(enginesNeed), maps.Keys(cfg.Requires))
	for _, doc := range docs {
		known = append(known, doc.Kernel)
		for _, line := range doctestplusNeeds().FindAllString(doc.File.Value, -1) {
			known = append(known, packageName().FindAllString(line, -1)...)
		}
		for _, block := range doc.Blocks {
			known = append(append(known, RequiresOf(doc, block)...), string(block.Language))
			known = append(known, command.ProgramNames(doc.Runners[block.Language].Command)...)
		}
	}
	for _, name := range required {
		if !slices.ContainsFunc(known, func(other string) bool { return SameRequirement(name, other) }) {
			return fmt.Errorf("--require: no document requires `%s`, and %s does not declare it%s", name, config.FileName, diag.DidYouMean(name, slices.Values(known)))
		}
	}
	return nil
}

// question is one requirement as seen from one folder and one Python, on which the answer depends.
type question struct {
	name, dir string
	python    *host.Interpreter // nil if there is none
}

func (r *Runner) pythonOf(ctx context.Context, doc *notebook.Document) *host.Interpreter {
	python, _ := r.python.InterpreterFor(ctx, doc) // a module is then missing, which says enough
	return python
}

// unmet returns the result of a block that lacks something, and nil for one that can run.
func (r *Runner) unmet(ctx context.Context, doc *notebook.Document, block *notebook.Block) *outcome.Result {
	for _, name := range RequiresOf(doc, block) {
		q := question{name, filepath.Dir(doc.Path), r.pythonOf(ctx, doc)}
		if declared, found := r.options.Shared.Config.Requires[name]; found && declared.Module == "" {
			q.dir = r.options.Shared.Config.Root
		}
		if reason := r.lack(ctx, q); reason != "" {
			return &outcome.Result{Block: block, Status: outcome.Unverified, Missing: name, Reason: reason}
		}
	}
	return nil
}

// lack says why a requirement is not met, or returns "". Each question is asked once.
func (r *Runner) lack(ctx context.Context, q question) string {
	if _, asked := r.lacking[q]; !asked {
		r.lacking[q] = r.answer(ctx, q)
	}
	return r.lacking[q]
}

// addresses lists the services that a block which runs may reach.
func (r *Runner) addresses(doc *notebook.Document, block *notebook.Block) []string {
	var addresses []string
	for _, name := range RequiresOf(doc, block) {
		if address := r.options.Shared.Config.Requires[name].Address; address != "" {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

func (r *Runner) answer(ctx context.Context, q question) string {
	if declared, found := r.options.Shared.Config.Requires[q.name]; found {
		reason := r.lacksAnyOf(ctx, q, declared)
		if reason == "" {
			return ""
		}
		return strings.TrimSuffix(fmt.Sprintf("it requires `%s`: %s; %s", q.name, reason, declared.Remedy), "; ")
	}

	kinds := map[string]func(string) string{
		"module":  func(module string) string { return r.lacksModule(ctx, q, module) },
		"program": q.lacksProgram,
		"env":     func(variable string) string { return r.lacksVariable(ctx, variable) },
		"file":    func(path string) string { return r.lacksFile(ctx, path, q.dir, r.options.Shared.Config.Root) },
	}
	if kind, name, _ := strings.Cut(q.name, ":"); kinds[kind] != nil && name != "" {
		return kinds[kind](name)
	}
	if _, set := os.LookupEnv(q.name); set || r.passes(q.name) {
		return kinds["env"](q.name)
	}
	if strings.ContainsRune(q.name, '/') || filepath.Ext(q.name) != "" && kinds["file"](q.name) == "" {
		return kinds["file"](q.name)
	}
	if kinds["program"](q.name) == "" || kinds["module"](q.name) == "" {
		return ""
	}
	return fmt.Sprintf("it requires `%s`, and there is no such Python module, program, variable or file%s",
		q.name, diag.DidYouMean(q.name, maps.Keys(r.options.Shared.Config.Requires)))
}

func (r *Runner) lacksAnyOf(ctx context.Context, q question, declared config.Requirement) string {
	for _, part := range []struct {
		given string
		check func() string
	}{
		{declared.File, func() string { return r.lacksFile(ctx, declared.File, r.options.Shared.Config.Root) }},
		{declared.Env, func() string { return r.lacksVariable(ctx, declared.Env) }},
		{declared.Program, func() string { return q.lacksProgram(declared.Program) }},
		{declared.Module, func() string { return r.lacksModule(ctx, q, declared.Module) }},
		{declared.Address, func() string { return r.lacksService(ctx, q.name, declared.Address) }},
		{declared.Probe, func() string { return r.probe(ctx, declared) }},
	} {
		if part.given != "" {
			if reason := part.check(); reason != "" {
				return reason
			}
		}
	}
	return ""
}

func (r *Runner) lacksFile(ctx context.Context, path string, folders ...string) string {
	for _, folder := range folders {
		whole := disk.Resolve(folder, path)
		if _, err := os.Stat(whole); err != nil {
			continue
		}
		// It may lie outside the project, or be a file that the sandbox hides.
		if !r.options.Policy.Disabled && r.runConfined(ctx, sandbox.WorkspaceOptions{}, "sh", "-c", `if [ -d "$0" ]; then ls "$0"; else head -c 1 "$0"; fi`, whole) != nil {
			return fmt.Sprintf("the input file %s cannot be read in the sandbox; add it to `sandbox.read`, and pass --trust-config", path)
		}
		return ""
	}
	if filepath.IsAbs(path) {
		return fmt.Sprintf("the input file %s does not exist", path)
	}
	return fmt.Sprintf("the input file %s is not in the project", path)
}

func (r *Runner) passes(variable string) bool {
	return slices.ContainsFunc(r.options.Policy.Env, func(pair string) bool {
		value, found := strings.CutPrefix(pair, variable+"=")
		return found && value != ""
	})
}

func (r *Runner) lacksVariable(ctx context.Context, name string) string {
	switch {
	case r.passes(name):
	case os.Getenv(name) == "":
		return fmt.Sprintf("the variable %s is not set", name)
	case !r.options.Policy.Disabled && r.runConfined(ctx, sandbox.WorkspaceOptions{}, "printenv", name) != nil:
		return fmt.Sprintf("the variable %s does not reach the sandbox; pass it with --env %[1]s", name)
	}
	return ""
}

func (q question) lacksProgram(name string) string {
	if _, err := exec.LookPath(name); err == nil {
		return ""
	}
	// Python code has its environment's programs on PATH.
	if q.python != nil {
		if _, err := exec.LookPath(filepath.Join(filepath.Dir(q.python.Path), name)); err == nil {
			return ""
		}
	}
	return fmt.Sprintf("the program %s is not on PATH", name)
}

func (r *Runner) lacksModule(ctx context.Context, q question, name string) string {
	if q.python == nil {
		return fmt.Sprintf("there is no Python to have the module %s; `nbcheck doctor` says why", name)
	}
	workspace, err := r.options.Shared.Box.Workspace(sandbox.WorkspaceOptions{})
	if err != nil {
		return err.Error()
	}
	defer func() { _ = workspace.Close() }() // the sandbox's Close removes what this leaves
	if found, err := q.python.Importable(ctx, workspace, q.dir, name); err != nil {
		return err.Error()
	} else if !found {
		return fmt.Sprintf("the Python module %s is not installed", name)
	}
	return ""
}
