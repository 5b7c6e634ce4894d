package shell

import (
	"cmp"
	"context"

	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/run/process"
)

func (s *session) runBlock(ctx context.Context, block *notebook.Block) (*outcome.Result, error) {
	if namespace := s.job.Namespace(block); namespace != s.namespace {
		if err := s.reset(namespace); err != nil {
			return nil, err
		}
	}
	result := &outcome.Result{Block: block}
	_, sign := opening(block.Code.Value)
	switch t := readTranscript(block); {
	case len(t.exchanges) > 0 && (sign != "" || block.Language.IsTranscript()):
		return result, s.runTranscript(ctx, t, result)
	case block.Language.IsTranscript() && !block.Markers.Run:
		result.Status, result.Reason = outcome.Skipped, "it shows output, but no `$ ` prompt"
		return result, nil
	}
	return result, s.runScript(ctx, result)
}

func (s *session) runScript(ctx context.Context, result *outcome.Result) (err error) {
	block := result.Block
	out := s.job.Collect(block)
	result.Error, err = s.run(ctx, block.Code, block.GoesOn, out.Stream(outcome.Stdout), out.Stream(outcome.Stderr), process.Allow(s.job.Timeout(block)))
	result.Outputs = s.outputs(out)
	return err
}

func (s *session) outputs(out *engine.Collector) []outcome.Output {
	outputs := out.Outputs()
	for i := range outputs {
		outputs[i].Text = s.plain(outputs[i].Text)
	}
	return outputs
}

func (s *session) runTranscript(ctx context.Context, t transcript, result *outcome.Result) error {
	block, markers := result.Block, result.Block.Markers
	result.Compared = !markers.IgnoreOutput && t.showsOutput()
	allowed := process.Allow(s.job.Timeout(block))
	for i, e := range t.exchanges {
		out := s.job.Collect(block)
		failure, err := s.run(ctx, e.command, block.GoesOn, out.Stream(outcome.Stdout), nil, allowed)
		if err != nil {
			return err
		}
		outputs := s.outputs(out)
		result.Outputs = append(result.Outputs, outputs...)
		printed := outcome.Printed(outputs, outcome.Stdout)
		counts := failure != nil && (markers.Raises || !t.showsFailure(i, printed))
		if block.GoesOn {
			counts = i == len(t.exchanges)-1
		}
		if failure != nil && (failure.Fatal || counts) {
			result.Error = cmp.Or(result.Error, failure)
			if failure.Fatal || !markers.Raises && !markers.MayRaise {
				result.Error, result.Mismatches = failure, nil
				return nil
			}
		}
		if result.Compared {
			result.Mismatches = append(result.Mismatches, t.compare(e, printed)...)
		}
	}
	return nil
}
