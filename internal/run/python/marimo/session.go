package marimo

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/process"
	"nbcheck/internal/run/python/host"
)

const (
	loadLimit = 2 * time.Minute // for marimo to compile the cells
	maxRuns   = 1000            // of one cell, which each change of some state runs again
)

// session is one process's run of a notebook.
type session struct {
	process *host.Process
	graph   *graph
	setup   string // `python.setup`
}

// opening is the first request to py/nbcheck_marimo.py. Each later one lets the next cell run.
type opening struct {
	File    string            `json:"file"`
	Header  string            `json:"header"`  // what a .py file has outside its cells
	Options map[string]string `json:"options"` // a page's front matter
	Setup   string            `json:"setup"`
	Cells   []cell            `json:"cells"`
}

type cell struct {
	ID       string `json:"id"`
	Block    int    `json:"block"`
	Code     string `json:"code"`
	Disabled bool   `json:"disabled"`
}

type reply struct {
	Next *int // the block that marimo will run next

	// To the opening.
	Unfit   string
	Setup   *fault // what `python.setup` raised
	Parents map[int][]int
	Faults  map[int]fault

	// About a cell that ran.
	Halted      bool // marimo will not run its dependants
	Interrupted bool // nor any other cell
	Tests       struct{ Failed, Unrun []string }
}

// fault is why marimo refuses a cell.
type fault struct {
	Type, Text string
	Line       int
}

// run reports whether cells are left that another process should run.
func (s *session) run(ctx context.Context) (again bool, err error) {
	answer, err := s.open(ctx)
	if err != nil {
		return false, err
	}
	g := s.graph
	if answer.Setup != nil {
		g.failToStart(*answer.Setup)
		return false, nil
	}
	g.learn(answer.Parents, answer.Faults)
	runs, settled := map[int]int{}, g.settled()
	for answer.Next != nil {
		index := *answer.Next
		if index < 0 || index >= len(g.cells) {
			return false, fmt.Errorf("marimo named block %d, which does not exist", index)
		}
		var result *outcome.Result
		runs[index]++
		if runs[index] > maxRuns {
			result = &outcome.Result{Block: g.cells[index].block, Ended: true, Error: &outcome.Error{Fatal: true,
				Text: fmt.Sprintf("it ran %d times, as cells keep setting each other's `mo.state`; break that loop", maxRuns)}}
		} else if result, answer, err = s.step(ctx, g.cells[index].block); err != nil {
			return false, err
		}
		ended := result.Ended || answer.Interrupted
		g.record(index, result, ended || answer.Halted, settled[index])
		if ended {
			return len(g.waiting()) > 0, nil
		}
	}
	return false, nil
}

func (s *session) open(ctx context.Context) (answer reply, err error) {
	doc := s.graph.job.Doc
	request := opening{File: filepath.Base(doc.Path), Options: map[string]string{}, Setup: s.setup, Cells: s.graph.load()}
	if doc.ModuleCode != nil {
		request.Header = doc.ModuleCode.Value
	} else if doc.Page != nil {
		for key, value := range doc.Page.FrontMatter {
			if text, ok := value.(string); ok {
				request.Options[key] = text
			}
		}
	}
	if err := s.process.Send(request); err != nil {
		return answer, err
	}
	answered := s.process.Await(ctx, loadLimit, func(message process.Message) bool {
		fields := s.process.Absorb(&outcome.Result{Block: s.graph.job.Blocks[0]}, message)
		return fields != nil && json.Unmarshal(fields, &answer) == nil
	})
	switch {
	case ctx.Err() != nil:
		return answer, ctx.Err()
	case !answered:
		return answer, host.Lacks("marimo", "marimo could not load the notebook (%s); try `marimo export html` on it", s.process.WhyGone())
	case answer.Unfit != "":
		return answer, host.Lacks("marimo", "%s; update marimo or nbcheck", answer.Unfit)
	}
	return answer, nil
}

// step lets marimo run the cell that it has announced.
func (s *session) step(ctx context.Context, block *notebook.Block) (*outcome.Result, reply, error) {
	var answer reply
	began := time.Now()
	result, fields, err := s.process.Run(ctx, block, struct{}{})
	if err == nil && fields != nil {
		err = json.Unmarshal(fields, &answer)
	}
	if err != nil {
		return nil, answer, err
	}
	result.Duration = time.Since(began)
	if raised := result.Error; raised != nil {
		raised.Text, raised.Detail = unmangle(raised.Text), unmangle(raised.Detail)
		if failed := answer.Tests.Failed; len(failed) > 0 && !raised.Fatal {
			raised.Text = failedTests(failed) + ": " + raised.Text
		}
	} else if unrun := answer.Tests.Unrun; len(unrun) > 0 {
		result.Status, result.Missing = outcome.Unverified, "pytest"
		result.Reason = fmt.Sprintf("it ran, but `%s` needs pytest; install that", unrun[0])
	}
	return result, answer, nil
}

func failedTests(names []string) string {
	const named = 10
	others := names[1:]
	if len(others) == 0 {
		return names[0] + " failed"
	}
	if len(others) > named {
		others = append(others[:named:named], fmt.Sprintf("%d more", len(others)-named))
	}
	return fmt.Sprintf("%s failed (as did %s)", names[0], strings.Join(others, ", "))
}
