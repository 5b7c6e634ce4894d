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
	"fmt"
	"sync"
	"time"

	"nbcheck/internal/disk"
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
	child   *process.Child  // nil until it is needed, and after a crash
	failure error           // why it could not be started
	crashed map[string]bool // top-level packages
	memory  *memory
	answers disk.Memo[library.Answer] // by path
}

// Source returns the project's own modules.
func (p *Packages) Source() *library.Project { return p.source }

// Open finds the project's Python, on whose path the project's own packages will come last.
func Open(ctx context.Context, python *host.Host, source *library.Project) (*Packages, error) {
	interpreter, err := python.Interpreter(ctx)
	if err != nil {
		return nil, err
	}
	folders := source.SearchPath(python.Config.Root)
	code, _ := files.ReadFile("nbcheck_library.py") // it is embedded
	return &Packages{
		ctx: ctx, host: python, source: source, folders: folders, crashed: map[string]bool{},
		memory: recall(python.Box.Cache("installed"), folders, interpreter.Path, interpreter.Env(), python.Config.Sandbox, string(code)),
	}, nil
}

func (p *Packages) start() (err error) {
	if p.workspace == nil {
		if p.workspace, err = p.host.Box.Workspace(sandbox.WorkspaceOptions{Name: "installed"}); err != nil {
			return err
		}
	}
	p.child, err = p.host.Serve(p.ctx, script, p.workspace, p.folders)
	return err
}

// Close ends the process. Its error says that Python could not be asked, so everything was left unchecked.
func (p *Packages) Close() error {
	if p.child != nil {
		// A process that crashed took its list of files with it.
		if used, answered := p.exchange(request{Question: "files", Path: []string{"sys"}}); answered && len(p.crashed) == 0 {
			for i, path := range used.Names {
				used.Names[i] = p.workspace.Outside(path)
			}
			p.memory.keep(used.Names)
		}
		p.child.Close()
	}
	if p.workspace != nil {
		p.workspace.Close()
	}
	return p.failure
}

// request is a question for the script.
type request struct {
	Question string
	Path     []string
	After    []string // the modules to import first
}

// reply is any answer of the script's.
type reply struct {
	Missing   bool
	Unchecked string
	Failed    bool // an import raised, for a reason that may pass

	library.Info
	Classes []library.Info // whose code may give an instance attributes

	Signatures    []library.Signature
	Wrapped       bool     // by decorators that pass keywords on, but may change the rest
	Intercepted   []string // the keywords that they may take themselves
	CallUnchecked string
	MakesInstance bool

	Names []string
}

func (p *Packages) ask(question request) reply {
	p.mu.Lock()
	defer p.mu.Unlock()
	key := fmt.Sprint(question)
	if known, remembered := p.memory.Replies[key]; remembered {
		return known
	}
	crashed := reply{Unchecked: "importing it ends Python, or takes over a minute"}
	if p.child == nil && p.failure == nil && !p.crashed[question.Path[0]] {
		p.failure = p.start()
	}
	if p.failure != nil || p.crashed[question.Path[0]] {
		return crashed
	}
	answer, answered := p.exchange(question)
	if !answered {
		p.child.Close()
		p.child, p.crashed[question.Path[0]] = nil, true
		return crashed
	}
	if !answer.Failed {
		p.memory.Replies[key] = answer
	}
	return answer
}

func (p *Packages) exchange(question request) (_ reply, answered bool) {
	var message struct{ Reply *reply }
	if p.child.Send(question) != nil || !p.child.Await(p.ctx, answerLimit, func(received process.Message) bool {
		return json.Unmarshal(received.JSON, &message) == nil && message.Reply != nil
	}) {
		return reply{}, false
	}
	outside := func(info *library.Info) {
		if info.Path != "" {
			info.Path = p.workspace.Outside(info.Path)
		}
	}
	outside(&message.Reply.Info)
	for i := range message.Reply.Classes {
		outside(&message.Reply.Classes[i])
	}
	for i := range message.Reply.Signatures {
		outside(&message.Reply.Signatures[i].Info)
	}
	return *message.Reply, true
}
