package host

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"nbcheck/internal/diag"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/run/process"
)

// exitLimit is how long a document's exit handlers may take.
const exitLimit = 5 * time.Second

// Process is an engine's script, running one document.
type Process struct {
	*process.Child
	host   *Host
	python *Interpreter
	job    *engine.Job
	last   *outcome.Result // takes what goes wrong in the background after the last block
}

// Run sends a request and waits for the script's reply(). The result holds what was printed
// meanwhile and what was raised; fields is the rest of the reply, or nil if none came.
func (p *Process) Run(ctx context.Context, block *notebook.Block, request any) (result *outcome.Result, fields json.RawMessage, err error) {
	result = &outcome.Result{Block: block}
	outputs := p.job.Collect(block)
	p.Route(outputs)
	if err = p.Send(request); err == nil {
		err = p.Watch(ctx, result, p.job.Timeout(block), func(message process.Message) bool {
			fields = p.Absorb(result, message)
			if fields == nil {
				p.display(outputs, block, message)
			}
			return fields != nil
		})
	}
	p.Route(nil)
	result.Outputs = outputs.Outputs()
	return result, fields, err
}

// display adds what the script passed to display(), after all that it has printed.
func (p *Process) display(outputs *engine.Collector, block *notebook.Block, message process.Message) {
	var sent struct{ Display map[string]json.RawMessage }
	if message.Dropped > 0 {
		p.job.Note("the output of %s was cut: a display of %d bytes was dropped", engine.Place(block), message.Dropped)
	} else if json.Unmarshal(message.JSON, &sent) == nil && sent.Display != nil {
		p.Route(outputs)
		outputs.Add(outcome.Output{Type: outcome.DisplayData, Data: sent.Display})
	}
}

// Absorb returns nil unless a message is from the script's reply(). If it is, it adds the error and
// the swallowed failures to the result, and returns the other fields.
func (p *Process) Absorb(result *outcome.Result, message process.Message) json.RawMessage {
	var reply struct {
		Reply     json.RawMessage
		Error     *exception
		Swallowed []struct {
			Kind  string
			Error exception
		}
	}
	if !gjson.GetBytes(message.JSON, "reply").Exists() || json.Unmarshal(message.JSON, &reply) != nil {
		return nil
	}
	if reply.Error != nil {
		result.Error = p.failure(reply.Error, result.Block)
	}
	for _, swallowed := range reply.Swallowed {
		p.warn(result, swallowed.Kind, p.failure(&swallowed.Error, nil))
	}
	p.last = result
	return reply.Reply
}

var backgroundPlaces = map[string]string{
	"thread":    "a thread",
	"task":      "an asyncio task or callback",
	"finalizer": "an object's finalizer",
	"widget":    "a widget's callback or output area",
}

func (p *Process) warn(result *outcome.Result, kind string, failure *outcome.Error) {
	at := failure.At
	if at.Path == "" {
		at = result.Block.Location()
	}
	finding := diag.Findingf(diag.ShellCommandFailed, at, "", "%s; if that is expected, add `|| true`", failure.Text)
	if kind != "command" {
		finding = diag.Findingf(diag.BackgroundError, at, failure.Type, "%s raised %s",
			backgroundPlaces[kind], failure.Line())
		finding.Detail = failure.Detail
	}
	repeats := func(other diag.Finding) bool { return other.Location == at && other.Message == finding.Message }
	if !slices.ContainsFunc(result.Findings, repeats) {
		result.Findings = append(result.Findings, finding)
	}
}

// Close lets the document's exit handlers and the hooks run, and then ends the process. Call it
// before the engine's Run returns.
func (p *Process) Close(ctx context.Context) {
	limit := exitLimit
	for _, hook := range p.host.Hooks {
		limit += hook.Limit
	}
	var answer struct {
		Hooks  []json.RawMessage
		Loaded []string // the files of modules
	}
	answered := p.last != nil && p.Send(map[string]bool{"finish": true}) == nil && p.Await(ctx, limit, func(message process.Message) bool {
		return json.Unmarshal(p.Absorb(p.last, message), &answer) == nil && answer.Loaded != nil
	})
	p.Child.Close()
	versions := p.versionsOf(answer.Loaded)
	versions["Python"] = p.python.Version
	if !answered {
		versions["packages"] = outcome.UnknownVersion
	}
	p.job.Used(versions)
	p.job.SetEnvironment(p.python.Prefix)
	answers := make([]json.RawMessage, len(p.host.Hooks))
	copy(answers, answer.Hooks)
	for i, hook := range p.host.Hooks {
		if hook.Done != nil {
			hook.Done(p.job, answers[i])
		}
	}
}
