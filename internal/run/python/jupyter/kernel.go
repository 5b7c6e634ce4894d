package jupyter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"nbcheck/internal/notebook"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/run/process"
	"nbcheck/internal/run/python/host"
	"nbcheck/internal/sandbox"
)

const (
	startLimit    = time.Minute     // as in nbclient
	shutdownLimit = 2 * time.Second // for a kernel to write what it has buffered
)

// kernel is a running kernel, and the way to talk to it.
type kernel struct {
	*process.Child
	python  *host.Process // of an ipykernel, which py/nbcheck_watch.py watches; else nil
	sockets *sockets      // nil for a forked kernel
}

func (k *kernel) send(r request) error {
	if k.sockets == nil {
		return k.python.Send(r)
	}
	return k.sockets.send(k.sockets.shell, r)
}

// tell sends a message that has no reply. Over sockets it waits until that is handled: ipykernel 7
// lets a widget's message overtake others, and their outputs can then go to the wrong request.
func (k *kernel) tell(ctx context.Context, r request) error {
	err := k.send(r)
	if err == nil && k.sockets != nil {
		k.Await(ctx, startLimit, func(raw process.Message) bool {
			m := parseMessage(raw.JSON)
			return m.parent == r.Header.ID && m.idle()
		})
	}
	return err
}

func (k *kernel) close(ctx context.Context) {
	if k.python != nil {
		k.python.Close(ctx)
	} else {
		if k.sockets.send(k.sockets.control, newRequest("shutdown_request", object{"restart": false})) == nil {
			select {
			case <-k.Exited():
			case <-time.After(shutdownLimit):
			case <-ctx.Done():
			}
		}
		k.Close()
	}
	if k.sockets != nil {
		k.sockets.close()
	}
}

// start starts the kernel that a document names.
func (e *Engine) start(ctx context.Context, job *engine.Job) (*kernel, error) {
	spec, err := e.locate(ctx, job)
	switch {
	case err != nil:
		return nil, err
	case !spec.isProjects():
		instead := ""
		if doc := job.Doc; doc.Kernel != "" && job.Blocks[0].Language == doc.Language && !strings.EqualFold(doc.Kernel, spec.name()) {
			instead = fmt.Sprintf(", since %q is not installed", doc.Kernel)
		}
		job.Note("ran on the kernel %q, from %s%s", spec.name(), e.host.Shown(spec.dir), instead)
		job.SetKernel(spec.name())
		return e.startSpec(ctx, job, spec)
	}
	python, err := e.host.InterpreterFor(ctx, job.Doc)
	if err != nil {
		return nil, err
	}
	if spec == nil && !isDefault(job.Doc.Kernel) {
		job.Note("the kernel %q is not installed, so it was replaced by the project's Python", job.Doc.Kernel)
	}
	if e.host.Cold || e.unfit.Load() {
		return e.startStock(ctx, job, host.Launch{Python: python})
	}
	started, err := e.host.Start(ctx, e.forked, job)
	if err == nil {
		started.Name = "the kernel"
		return &kernel{Child: started.Child, python: started}, nil
	}
	whyNot, ok := errors.AsType[*host.Unavailable](err)
	if !ok || whyNot.Cause == "" {
		return nil, err
	}
	k, err := e.startStock(ctx, job, host.Launch{Python: python})
	if err == nil && !e.unfit.Swap(true) {
		e.host.Say("Starting each kernel afresh, which is slower: %s", whyNot.Cause)
	}
	return k, err
}

// isDefault reports whether a kernel's name means "whichever Python runs Jupyter".
func isDefault(name string) bool {
	return slices.Contains([]string{"", "python", "python3"}, strings.ToLower(name))
}

// locate finds a document's kernel and opens it to the sandbox. Nil stands for the project's Python.
func (e *Engine) locate(ctx context.Context, job *engine.Job) (*kernelspec, error) {
	name, language := job.Doc.Kernel, job.Blocks[0].Language
	if language != job.Doc.Language && !job.Doc.Format.Fenced { // a cell of Databricks'
		return nil, host.Lacks(string(language), "%s", job.Blocks[0].Unverifiable)
	}
	if language != job.Doc.Language {
		name = "" // the document names the kernel of its main language only
	}
	if language == notebook.Python && (isDefault(name) || job.Doc.Settings.Python != "") {
		return nil, nil
	}
	var prefix string
	if python, err := e.host.InterpreterFor(ctx, job.Doc); err == nil { // other kernels need no Python
		prefix = python.Prefix
	}
	spec, err := findSpec(prefix, name, string(language))
	if spec == nil && err == nil && language == notebook.Julia {
		spec, err = findSpec(prefix, "", string(language)) // its kernels are named by version, which is seldom the author's
	}
	name = cmp.Or(name, string(language))
	switch {
	case err != nil:
		return nil, host.Lacks(name, "%v; install the kernel again", err)
	case spec == nil && language == notebook.Python:
		return nil, nil
	case spec == nil:
		return nil, host.Lacks(name, "the kernel %q is not installed; install it so that `jupyter kernelspec list` shows it", name)
	}
	if spec.path, err = spec.program(); err != nil {
		return nil, host.Lacks(name, "the kernel %q runs %s, which is not installed; install the kernel again", name, spec.Argv[0])
	}
	e.host.Box.AllowRead(append(host.Installation(spec.path), spec.dir)...)
	if strings.HasPrefix(filepath.Base(spec.path), "python") {
		spec.python, err = e.host.Other(ctx, spec.path, fmt.Sprintf("the kernel %q", name))
	}
	return spec, err
}

// startStock starts ipykernel as Jupyter does.
func (e *Engine) startStock(ctx context.Context, job *engine.Job, launch host.Launch) (*kernel, error) {
	s, err := newSockets(job, false)
	if err != nil {
		return nil, err
	}
	launch.Args = append(launch.Args, "-f", s.file)
	started, err := e.host.StartCold(ctx, e.stock, job, launch)
	if err != nil {
		s.close()
		return nil, err
	}
	return connected(ctx, job, &kernel{Child: started.Child, python: started, sockets: s}, "ipykernel")
}

func (e *Engine) startSpec(ctx context.Context, job *engine.Job, spec *kernelspec) (*kernel, error) {
	_, env := engine.UserLibraries(spec.path)
	env = slices.Concat(env, job.Variables(), spec.environment())
	if spec.python != nil {
		if args, ok := spec.ipykernelArgs(); ok {
			return e.startStock(ctx, job, host.Launch{Python: spec.python, Args: args, Env: env})
		}
		env = append(spec.python.Env(), env...)
	}
	s, err := newSockets(job, job.Workspace.HasLoopback())
	if err != nil {
		return nil, err
	}
	command := sandbox.Command{Path: spec.path, Args: spec.args(s.file), Dir: job.Dir(), Env: env}
	child, err := process.StartChild(job.Workspace.Start, command, false)
	if err != nil {
		s.close()
		return nil, host.Lacks(spec.name(), "the kernel %q could not start: %v", spec.name(), err)
	}
	return connected(ctx, job, &kernel{Child: child, sockets: s}, spec.name())
}

// connected returns k once it answers on its sockets, and otherwise ends it.
func connected(ctx context.Context, job *engine.Job, k *kernel, name string) (*kernel, error) {
	k.Name = "the kernel"
	starting, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	if k.sockets.connect(starting, k.Child) == nil && k.handshake(starting) {
		return k, nil
	}
	cause := k.WhyGone()
	err := host.Lacks(name, "the kernel %q could not start (%s); %s", name, cause, cmp.Or(job.Workspace.Explain(cause), "try it with --no-sandbox, and in Jupyter"))
	k.Close()
	k.sockets.close()
	return nil, cmp.Or(ctx.Err(), err)
}

// handshake asks for the kernel's info until the status that goes with it arrives. Only then has the
// subscription to its outputs taken hold; those published earlier are lost.
func (k *kernel) handshake(ctx context.Context) bool {
	replied, heard := false, false
	until := func(done *bool) func(process.Message) bool {
		return func(raw process.Message) bool {
			m := parseMessage(raw.JSON)
			replied, heard = replied || m.kind == "kernel_info_reply", heard || m.kind == "status"
			return *done
		}
	}
	for wait := 20 * time.Millisecond; !heard; wait = min(2*wait, time.Second) {
		replied = false
		if k.send(newRequest("kernel_info_request", object{})) != nil || !k.Await(ctx, startLimit, until(&replied)) {
			return false
		}
		if !heard {
			k.Await(ctx, wait, until(&heard))
		}
	}
	return true
}
