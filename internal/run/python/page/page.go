// Package page runs the Python of Markdown pages in plain Python, with nothing installed. The
// interpreter only executes and records: transcripts and `#>` comments are read and judged here.
package page

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/run/expect"
	"nbcheck/internal/run/python/host"
)

//go:embed py/*.py
var files embed.FS

// Engine runs the python and pycon fences of Markdown pages.
type Engine struct {
	host   *host.Host
	script *host.Script
}

// New returns the engine.
func New(python *host.Host) *Engine {
	e := &Engine{host: python}
	e.script = &host.Script{Module: "nbcheck_page", Files: files, Leading: e.leadingCode, Light: true}
	return e
}

// Prepare starts to warm the project's Python.
func (e *Engine) Prepare(ctx context.Context, jobs []*engine.Job) {
	e.host.Prepare(ctx, e.script, jobs)
}

// Run runs a page's blocks in one process, or after a crash in another.
func (e *Engine) Run(ctx context.Context, job *engine.Job) error {
	p := &page{Engine: e, job: job, claims: newClaims(job)}
	defer p.close(ctx)
	for _, block := range job.Blocks {
		if !job.Begin(block) {
			continue
		}
		result, err := p.run(ctx, block, job.Index(block))
		if err != nil {
			return host.Settle(job, err)
		}
		job.Finish(result)
		if result.Ended && !p.badPreamble {
			p.close(ctx)
			job.Resume(block)
		}
	}
	p.claims.noteUnjudged()
	return nil
}

// Installed returns what the project's Python has.
func (e *Engine) Installed(ctx context.Context, job *engine.Job) outcome.Versions {
	return e.host.Installed(ctx, job)
}

// Programs names the interpreter.
func (e *Engine) Programs(ctx context.Context, job *engine.Job) []string {
	return e.host.Programs(ctx, job)
}

// Close does nothing: the warm processes are the host's.
func (e *Engine) Close() {}

func (e *Engine) leadingCode(job *engine.Job) []string {
	code := []string{e.host.Config.Python.Setup, e.host.Config.Python.Preamble}
	for _, block := range job.Blocks {
		if block.Language == notebook.Python {
			code = append(code, block.Code.Value)
			continue
		}
		for _, example := range readTranscript(block.Code.Value, 0) {
			code = append(code, example.code)
		}
	}
	return code
}

// page is one job in progress.
type page struct {
	*Engine
	job    *engine.Job
	claims *claims

	process     *host.Process // nil before the first block, and after a crash
	namespace   int           // the one that the process is in
	badPreamble bool
}

func (p *page) close(ctx context.Context) {
	if p.process != nil {
		p.process.Close(ctx)
		p.process = nil
	}
}

func (p *page) run(ctx context.Context, block *notebook.Block, index int) (*outcome.Result, error) {
	if failed, err := p.enterNamespace(ctx, block); failed != nil || err != nil {
		return failed, err
	}
	r := request{Block: &index, Tolerant: block.Markers.Raises || block.Markers.MayRaise}
	// The name shows in warnings. It holds no line number, which would move with every edit above.
	file := fmt.Sprintf("%s[%d]", filepath.Base(p.job.Doc.Path), index+1)

	var examples []example
	if block.Language == notebook.PyCon {
		examples = readTranscript(block.Code.Value, expect.FlagsNamed(p.host.Config.Python.DoctestFlags))
		if held := unrunnable(block, examples); held != nil {
			return held, nil
		}
		r.Pieces = transcriptPieces(file, examples)
	} else {
		r.Pieces = []piece{{Code: block.Code.Value, File: file, Shown: p.claims.add(block, index)}}
	}
	r.Record = examples != nil || p.claims.waiting()

	result, reports, err := p.send(ctx, block, r)
	if err != nil || result.Error != nil && result.Error.Fatal {
		return result, err
	}
	switch fixture := lackedFixture(result); {
	case fixture != "":
		p.claims.drop(index)
		result.Status, result.Reason = outcome.Unverified, fmt.Sprintf("it needs the pytest fixture `%s`; bind that name in `python.preamble`", fixture)
	case block.Markers.IgnoreOutput:
		judgeExceptions(result, examples, reports)
	case slices.ContainsFunc(reports, func(r report) bool { return r.Cut }):
		if claimed := p.claims.drop(index); result.Error == nil && (claimed || examples != nil) {
			result.Status, result.Reason = outcome.Unverified, "it printed too much to compare with the page; mark it `ignore-output`"
		}
	default:
		judgeTranscript(result, examples, reports)
		p.claims.judge(result, index, reports)
	}
	return result, nil
}

// lackedFixture returns the fixture for want of which a block raised, if there is one.
func lackedFixture(result *outcome.Result) string {
	for _, name := range result.Block.Markers.Fixtures {
		if result.Error != nil && result.Error.Type == "NameError" && strings.HasPrefix(result.Error.Text, "name '"+name+"' ") {
			return name
		}
	}
	return ""
}

// enterNamespace starts the process and the namespace that a block belongs in, if they are new.
// It returns a result only if the preamble failed.
func (p *page) enterNamespace(ctx context.Context, block *notebook.Block) (failed *outcome.Result, err error) {
	if p.process == nil {
		if p.process, err = p.host.Start(ctx, p.script, p.job); err != nil {
			return nil, err
		}
		p.process.OutlivesTimeout = true
	} else if p.namespace == p.job.Namespace(block) {
		return nil, nil
	}
	p.namespace = p.job.Namespace(block)
	result, _, err := p.send(ctx, block, request{
		Page: filepath.Base(p.job.Doc.Path), Fresh: true,
		Pieces: []piece{{Code: p.host.Config.Python.Setup, File: "python.setup"}, {Code: p.host.Config.Python.Preamble, File: "python.preamble"}},
	})
	if err != nil || result.Error == nil {
		return nil, err
	}
	key := "python.preamble"
	if strings.Contains(result.Error.Detail, "python.setup") {
		key = "python.setup"
	}
	result.Error.Text += " (in `" + key + "` of the config)"
	result.Error.Fatal, result.Ended, p.badPreamble = true, true, true
	return result, nil
}

func (p *page) send(ctx context.Context, block *notebook.Block, r request) (*outcome.Result, []report, error) {
	result, fields, err := p.process.Run(ctx, block, r)
	var reply struct{ Pieces []report }
	if err == nil && fields != nil {
		err = json.Unmarshal(fields, &reply)
	}
	return result, reply.Pieces, err
}
