package host

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"nbcheck/internal/disk"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/sandbox"
)

//go:embed nbcheck_inspect.py
var inspectSource string

// startLimit is how long an interpreter, a script or a preloaded import may take to be ready.
const startLimit = 2 * time.Minute

// Interpreter is a Python that has answered from inside the sandbox.
type Interpreter struct {
	Path    string
	Origin  string // how it was found
	Version string
	Prefix  string

	widened    bool     // it reads more than its location suggested
	stdlib     []string // sorted
	standard   string   // the folder of those modules
	searchPath []string // sys.path, without the document's folder

	distributions func() []distribution
	owners        func() map[[2]string][]distribution
}

// Interpreter returns the project's Python, or an Unavailable.
func (h *Host) Interpreter(ctx context.Context) (*Interpreter, error) {
	h.asked.Store(true)
	python, err := h.inspectOnce(ctx, "", h.pick)
	if err == nil && h.Say != nil {
		h.announce.Do(func() { h.Say("Python %s at %s, from %s", python.Version, h.Shown(python.Path), python.Origin) })
	}
	return python, err
}

// Other returns the Python that something else names, such as a kernelspec.
func (h *Host) Other(ctx context.Context, name, origin string) (*Interpreter, error) {
	return h.inspectOnce(ctx, name, func() (choice, error) { return named(name, h.Config.Root, origin, h.Config.Root) })
}

// Programs names the interpreter that would run a job. It starts none, unless one must be built.
func (h *Host) Programs(ctx context.Context, job *engine.Job) []string {
	if h.InlineDeps || job.Doc.Settings.Python != "" {
		python, err := h.InterpreterFor(ctx, job.Doc)
		if err != nil {
			return nil
		}
		return []string{python.Path}
	}
	picked, _ := h.pick() // without one, its path is empty
	return []string{picked.path}
}

// Shown returns a path from the project's root if it lies within.
func (h *Host) Shown(path string) string {
	if disk.Holds(h.Config.Root, filepath.Clean(path)) {
		return disk.Rel(h.Config.Root, filepath.Clean(path))
	}
	return path
}

func (h *Host) inspectOnce(ctx context.Context, key string, pick func() (choice, error)) (*Interpreter, error) {
	return h.interpreters.Get(key, func(string) (*Interpreter, error) {
		picked, err := pick()
		if err != nil {
			return nil, err
		}
		return h.inspect(ctx, picked)
	})
}

// guess opens to the sandbox what an interpreter's location suggests. That is enough to start it.
func (h *Host) guess(picked choice) *Interpreter {
	h.Box.AllowRead(slices.Concat(Installation(picked.path), pythonPath(), userLibraries())...)
	return &Interpreter{Path: picked.path, Origin: picked.origin}
}

// inspect asks an interpreter for its paths and opens them to the sandbox. The project may have
// supplied it, so it runs confined, seeing only what its own location suggests.
func (h *Host) inspect(ctx context.Context, picked choice) (*Interpreter, error) {
	python := h.guess(picked)
	workspace, err := h.Box.Workspace(sandbox.WorkspaceOptions{Name: "python"})
	if err != nil {
		return nil, err
	}
	defer workspace.Close() // at once, so that the first document can reuse it

	printed, err := python.ask(ctx, workspace, h.Config.Root, inspectSource)
	answer := url.Values{}
	for pair := range strings.SplitSeq(printed, "\x00") {
		name, value, _ := strings.Cut(pair, "=")
		answer.Add(name, value)
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil || !answer.Has("prefix"):
		return nil, Lacks("python", "%s, from %s, does not work as Python (it %v); repair it or pass --python",
			h.Shown(python.Path), python.Origin, cmp.Or(err, errors.New("gave no answer")))
	case answer.Get("supported") != "True":
		return nil, Lacks("python", "%s is Python %s, and nbcheck needs 3.9 or later; pass --python",
			h.Shown(python.Path), answer.Get("version"))
	}
	if answer.Get("uncompiled") == "True" && h.Say != nil {
		h.Say("%s has no compiled bytecode, and the sandbox keeps none, so imports are slow; install with `uv sync --compile-bytecode`, or run compileall",
			h.Shown(python.Path))
	}
	python.widened = h.Box.AllowRead(slices.Concat(answer["prefix"], answer["path"])...)
	for _, entry := range answer["path"] {
		python.searchPath = append(python.searchPath, workspace.Outside(entry))
	}
	python.standard = workspace.Outside(answer.Get("standard"))
	python.distributions = sync.OnceValue(func() []distribution { return findDistributions(python.searchPath) })
	python.owners = sync.OnceValue(func() map[[2]string][]distribution { return findOwners(python.distributions()) })
	python.Version, python.Prefix, python.stdlib = answer.Get("version"), workspace.Outside(answer.Get("prefix")), strings.Fields(answer.Get("stdlib"))
	return python, nil
}

// Importable reports whether code that runs in dir could import a module. Only the packages above
// a dotted name are executed.
func (p *Interpreter) Importable(ctx context.Context, workspace *sandbox.Workspace, dir, module string) (bool, error) {
	const question = `import sys, importlib.util as u; print(); print(u.find_spec(sys.argv[1]) is not None)`
	printed, err := p.ask(ctx, workspace, dir, question, module)
	return err == nil && printed == "True", ctx.Err()
}

// ask runs a short program, and returns the last line that it printed.
func (p *Interpreter) ask(ctx context.Context, workspace *sandbox.Workspace, dir, program string, args ...string) (string, error) {
	printed, err := workspace.Run(ctx, startLimit, sandbox.Command{Path: p.Path, Args: append([]string{"-c", program}, args...), Dir: dir, Env: p.Env()})
	printed = strings.TrimSpace(printed)
	return printed[strings.LastIndexByte(printed, '\n')+1:], err
}

// Env is the environment of the interpreter's processes, beyond the sandbox's own. As after
// activation, a cell's `!python` and `!pip` are this environment's.
func (p *Interpreter) Env() []string {
	bin := filepath.Dir(p.Path)
	env := []string{"PATH=" + bin + string(filepath.ListSeparator) + os.Getenv("PATH")}
	if _, err := os.Stat(filepath.Join(bin, "..", "pyvenv.cfg")); err == nil {
		env = append(env, "VIRTUAL_ENV="+filepath.Dir(bin))
	}
	if paths := pythonPath(); len(paths) > 0 {
		env = append(env, "PYTHONPATH="+strings.Join(paths, string(filepath.ListSeparator)))
	}
	if len(userLibraries()) > 0 && os.Getenv("PYTHONNOUSERSITE") == "" {
		env = append(env, "PYTHONUSERBASE="+userBase())
	}
	return env
}

// OpenToShell returns the variables under which a shell finds the project's Python, if it has one.
func (h *Host) OpenToShell(ctx context.Context, _ []*engine.Job) []string {
	python, err := h.Interpreter(ctx)
	if err != nil {
		return nil
	}
	// A Python that PATH already finds must not bring the rest of its folder to the front.
	if onPath, _ := exec.LookPath(filepath.Base(python.Path)); onPath == python.Path {
		return append(python.Env(), "PATH="+os.Getenv("PATH"))
	}
	return python.Env()
}

// Installation guesses the folders that a program needs in order to start: the prefix above each
// link on the way to it, and the installation that a virtual environment was made from.
func Installation(program string) []string {
	const maxLinks = 40
	var folders []string
	for range maxLinks {
		prefix := filepath.Dir(program)
		if filepath.Base(prefix) == "bin" {
			prefix = filepath.Dir(prefix)
		}
		folders = append(folders, prefix)
		settings, _ := os.ReadFile(filepath.Join(prefix, "pyvenv.cfg"))
		for line := range strings.Lines(string(settings)) {
			if key, home, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "home" {
				folders = append(folders, filepath.Dir(strings.TrimSpace(home)))
			}
		}
		target, err := os.Readlink(program)
		if err != nil {
			break
		}
		program = disk.Resolve(filepath.Dir(program), target)
	}
	return folders
}

// pythonPath is PYTHONPATH made absolute, since documents run in their own folders.
func pythonPath() []string {
	var paths []string
	for _, path := range filepath.SplitList(os.Getenv("PYTHONPATH")) {
		if path, err := filepath.Abs(path); err == nil {
			paths = append(paths, path)
		}
	}
	return paths
}

// userLibraries holds what `pip install --user` installed, which a private home would hide.
func userLibraries() []string {
	folders, _ := filepath.Glob(filepath.Join(userBase(), "lib", "python*"))
	return folders
}

func userBase() string {
	home, _ := os.UserHomeDir()
	return cmp.Or(os.Getenv("PYTHONUSERBASE"), filepath.Join(home, ".local"))
}
