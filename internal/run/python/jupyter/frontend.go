package jupyter

import (
	"context"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/plainjson"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/run/process"
)

// frontend plays Jupyter's part towards one kernel. Where front ends differ, it follows nbclient.
type frontend struct {
	job     *engine.Job
	kernel  *kernel
	setup   string // runs unseen before the first cell of Python
	cells   []*cell
	widgets widgets
}

// cell is what one block has shown so far.
type cell struct {
	result    *outcome.Result
	outputs   *engine.Collector
	displays  map[string][]*outcome.Output // by display id
	count     int64                        // the kernel's number for it
	clearNext bool                         // clear_output(wait=True) is pending
}

func (f *frontend) newCell(block *notebook.Block) *cell {
	return &cell{result: &outcome.Result{Block: block}, outputs: f.job.Collect(block), displays: map[string][]*outcome.Output{}}
}

func (c *cell) clear() {
	c.outputs.Clear()
	clear(c.displays)
	c.clearNext = false
}

// run executes a block, and then its epilogue.
func (f *frontend) run(ctx context.Context, block *notebook.Block) (*outcome.Result, error) {
	c := f.newCell(block)
	result := c.result
	f.cells = append(f.cells, c)
	if len(f.cells) == 1 && f.setup != "" && block.Language == notebook.Python {
		if err := f.runUnseen(ctx, result, f.setup, "`python.setup` of the config"); err != nil || result.Error != nil {
			return result, err
		}
	}
	if prologue := f.job.Doc.Prologues[block.Language]; len(f.cells) == 1 && prologue != "" {
		if err := f.runUnseen(ctx, result, prologue, "what its docs build runs first"); err != nil || result.Error != nil {
			return result, err
		}
	}
	code := block.Code.Value
	if block.GoesOn && !block.Markers.Raises { // IRkernel is built on knitr's evaluate, but has it stop
		code = "invisible(lapply(Filter(Negate(evaluate::is.source), evaluate::evaluate(" + plainjson.Quote(code) + ", globalenv())), evaluate::replay))"
	}
	r := executeRequest(code, block.Inline && f.kernel.python != nil) // IRkernel hides a silent error
	if f.kernel.python != nil {
		r.Metadata["nbcheck_block"] = f.job.Index(block)
		// A script that names no kernel is an editor's, and VS Code and Spyder give it its file name.
		if doc := f.job.Doc; len(f.cells) == 1 && doc.Format.Script && doc.Kernel == "" {
			r.Metadata["nbcheck_names"] = object{"__file__": f.job.Workspace.Inside(doc.Path)}
		}
	}
	err := f.execute(ctx, c, r)
	if result.Error != nil && result.Error.Fatal {
		f.addUnsent(c)
	}
	if block.Inline {
		c.clear() // its value is part of the prose
	}
	result.Outputs = c.outputs.Outputs()
	if mime := unsavable(result.Outputs); mime != "" && result.Error == nil {
		result.Error = &outcome.Error{
			Text:  "the cell's `" + mime + "` output is not text, so nbclient refuses it and a notebook that holds it is invalid; only a type that ends in +json may hold JSON",
			Fatal: true,
		}
	}

	goesOn := !result.Ended && (result.Error == nil || mayRaise(block))
	if err != nil || !goesOn || block.Epilogue == nil {
		return result, err
	}
	return result, f.runUnseen(ctx, result, block.Epilogue.Value, "the cell's nbmake metadata")
}

// runUnseen runs code that is not in the cell. Its outputs are dropped, and its error is the cell's.
func (f *frontend) runUnseen(ctx context.Context, result *outcome.Result, code, origin string) error {
	block := result.Block
	unseen := f.newCell(block)
	err := f.execute(ctx, unseen, executeRequest(code, f.kernel.python != nil)) // IRkernel hides a silent error
	unseen.clear()
	result.Findings, result.Ended = append(result.Findings, unseen.result.Findings...), unseen.result.Ended
	if failure := unseen.result.Error; failure != nil {
		failure.Text += " (in " + origin + ")"
		failure.At, failure.Fatal = block.Location(), true // the cell's `raises` is not about this code
		result.Error = failure
	}
	return err
}

// addUnsent adds what a kernel had printed and not yet sent when it was lost. Python's streams echo
// such text, and write a NUL once it is on its way.
func (f *frontend) addUnsent(c *cell) {
	stdout, stderr := f.kernel.Tails()
	for _, stream := range [][2]string{{outcome.Stdout, stdout}, {outcome.Stderr, stderr}} {
		name, text := stream[0], stream[1]
		c.outputs.Add(outcome.Output{Type: outcome.Stream, Name: name, Text: text[strings.LastIndexByte(text, 0)+1:]})
	}
}

func mayRaise(block *notebook.Block) bool { return block.Markers.Raises || block.Markers.MayRaise }

func executeRequest(code string, silent bool) request {
	return newRequest("execute_request", object{
		"code": code, "silent": silent, "store_history": !silent,
		"user_expressions": object{}, "allow_stdin": false, "stop_on_error": false,
	})
}

// execute sends code, and takes in messages until the kernel is done with it.
func (f *frontend) execute(ctx context.Context, c *cell, r request) error {
	for _, update := range f.widgets.updates() {
		if err := f.kernel.tell(ctx, update); err != nil {
			return err
		}
	}
	f.kernel.Tails() // what the kernel has logged so far is not this cell's
	if err := f.kernel.send(r); err != nil {
		return err
	}
	python, result := f.kernel.python, c.result
	// Over sockets, the reply and the idle status that ends the outputs come in either order.
	judged, replied, idle := python == nil, f.kernel.sockets == nil, f.kernel.sockets == nil
	return f.kernel.Watch(ctx, result, f.job.Timeout(result.Block), func(raw process.Message) bool {
		switch m := parseMessage(raw.JSON); {
		case raw.Dropped > 0:
			f.dropped(c, raw.Dropped)
		case m.kind == "" && python != nil:
			fields := python.Absorb(result, raw)
			judged = judged || fields != nil
			judgeExit(result, gjson.GetBytes(fields, "exited").Bool())
		case m.kind == "input_request": // from a kernel that ignores allow_stdin
			result.Error = &outcome.Error{Text: "the cell asks for input, which nobody can type", Fatal: true}
			result.Ended = true
			return true
		case m.parent != r.Header.ID: // from a thread that an earlier cell started
		case m.idle():
			idle = true
		case m.kind == "execute_input":
			c.count = m.content.Get("execution_count").Int()
		case m.kind == "execute_reply":
			replied = true
			c.noteError(m, m.content.Get("status").Str != "ok" && python == nil)
		default:
			c.noteError(m, m.kind == "error" && python == nil)
			f.show(c, m)
		}
		return judged && replied && idle
	})
}

// judgeExit makes sys.exit(0) an early stop, unless the cell is allowed to raise it and go on.
func judgeExit(result *outcome.Result, exited bool) {
	if exited && (result.Error == nil || !mayRaise(result.Block)) {
		result.Ended = true
		if result.Error != nil && result.Error.Type == "SystemExit" {
			result.Error = nil
		}
	}
}

// show applies a message from the IOPub channel.
func (f *frontend) show(c *cell, m message) {
	id := strings.Clone(m.displayID()) // it is kept, and the message is not
	if id != "" {
		update := m.output()
		for _, each := range f.cells {
			for _, output := range each.displays[id] {
				each.outputs.Update(output, update)
			}
		}
	}
	switch m.kind {
	case "comm_open", "comm_msg":
		f.widgets.receive(m)
	case "clear_output":
		if wait := m.content.Get("wait").Bool(); f.widgets.clear(m.parent, wait) {
			return
		} else if wait {
			c.clearNext = true
		} else {
			c.clear()
		}
	case "stream", "display_data", "execute_result", "error":
		if f.widgets.capture(m) {
			return
		}
		if c.clearNext {
			c.clear()
		}
		if stored := c.outputs.Add(m.output()); stored != nil && id != "" {
			c.displays[id] = append(c.displays[id], stored)
		}
	}
}

func (f *frontend) dropped(c *cell, size int) {
	f.job.Note("an output of %s was cut: it has %d bytes", engine.Place(c.result.Block), size)
	c.outputs.Add(outcome.Output{
		Type: outcome.Stream, Name: outcome.Stdout, Text: fmt.Sprintf("\n[nbcheck cut an output of %d bytes]\n", size),
	})
}

// finish records what later cells have changed: updated displays, and the state of widgets.
func (f *frontend) finish() {
	for _, c := range f.cells {
		if len(c.displays) > 0 {
			c.result.Outputs = c.outputs.Outputs()
		}
	}
	if state := f.widgets.state(); state != nil {
		f.job.SetWidgets(state)
	}
	if f.widgets.cut > 0 {
		f.job.Note("the state of its widgets was cut: %d bytes were dropped", f.widgets.cut)
	}
}
