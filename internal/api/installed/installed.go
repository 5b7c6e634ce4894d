// Package installed answers questions about the packages of the project's Python, by importing them
// in one confined process. None of a document's code runs there.
//
// A question carries the whole path to its object, so a process that an import has crashed or hung
// can be replaced, at the cost of only that package.
package installed

import (
	"context"
	"embed"
	"encoding/json"
	"sync"
	"time"

	"nbcheck/internal/library"
	"nbcheck/internal/run/process"
	"nbcheck/internal/run/python/host"
	"nbcheck/internal/sandbox"
)

//go:embed nbcheck_library.py
var files embed.FS

var script = &host.Script{Module: "nbcheck_library", Files: files}

// answerLimit is how long the imports behind one question may take.
const answerLimit = time.Minute

// Packages is what an interpreter has installed. It is safe for concurrent use.
type Packages struct {
	ctx       context.Context
	host      *host.Host
	workspace *sandbox.Workspace
	source    *library.Project
	folders   []string

	mu      sync.Mutex
	child   *process.Child  // nil after a crash
	crashed map[string]bool // top-level packages
	answers sync.Map        // from a path to its library.Answer
}

// Open starts the project's Python, on whose path the project's own packages come last.
func Open(ctx context.Context, python *host.Host, source *library.Project) (*Packages, error) {
	if _, err := python.Interpreter(ctx); err != nil { // which opens its folders to the sandbox
		return nil, err
	}
	workspace, err := python.Box.Workspace(sandbox.WorkspaceOptions{Name: "installed"})
	if err != nil {
		return nil, err
	}
	p := &Packages{ctx: ctx, host: python, workspace: workspace, source: source, folders: source.SearchPath(python.Config.Root), crashed: map[string]bool{}}
	if err := p.start(); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

func (p *Packages) start() (err error) {
	p.child, err = p.host.Serve(p.ctx, script, p.workspace, p.folders)
	return err
}

// Close ends the process.
func (p *Packages) Close() {
	if p.child != nil {
		p.child.Close()
	}
	p.workspace.Close()
}

// reply is any answer of the script's.
type reply struct {
	Missing bool
	Doubt   string

	library.Info
	Classes []library.Info // whose code may give an instance attributes

	Signatures    []library.Signature
	Wrapped       bool     // by decorators that pass keywords on, but may change the rest
	Intercepted   []string // the keywords that they may take themselves
	CallDoubt     string
	MakesInstance bool

	Names []string
}

func (p *Packages) ask(question string, path []string) reply {
	p.mu.Lock()
	defer p.mu.Unlock()
	crashed := reply{Doubt: "importing it ends Python, or takes over a minute"}
	if p.crashed[path[0]] || p.child == nil && p.start() != nil {
		return crashed
	}
	var message struct{ Reply *reply }
	if p.child.Send(map[string]any{"question": question, "path": path}) == nil && p.child.Await(p.ctx, answerLimit, func(received process.Message) bool {
		return json.Unmarshal(received.JSON, &message) == nil && message.Reply != nil
	}) {
		return *message.Reply
	}
	p.child.Close()
	p.child, p.crashed[path[0]] = nil, true
	return crashed
}
