package page

// Sphinx runs a page group by group: a group's set-up blocks wherever they stand, then its tests,
// then its clean-up. So a block may run out of the page's order, and once for each of its groups.
// A page's other blocks are no tests, and must not disturb them. They run afterwards, in the page's
// own namespace, where each can read the names that the default group had at its place.

import (
	"cmp"
	"context"
	"slices"

	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
)

const (
	defaultGroup  = "default"
	everyGroup    = "*"
	globalSetup   = "doctest_global_setup"
	globalCleanup = "doctest_global_cleanup"
)

// followsSphinx reports whether a job has tests of a Sphinx project that pytest does not run.
func followsSphinx(job *engine.Job) bool {
	return job.Doc.Sphinx != nil && !job.Doc.EveryPrompt && slices.ContainsFunc(job.Blocks, isTest)
}

func isTest(block *notebook.Block) bool { return block.Test != nil }

type group struct {
	name   string
	blocks []*notebook.Block // in the order in which they run
}

func planGroups(tests []*notebook.Block) (groups []*group) {
	var everywhere []*notebook.Block
	byName := map[string]*group{}
	for _, block := range tests {
		if slices.Contains(block.Test.Groups, everyGroup) {
			everywhere = append(everywhere, block)
			continue
		}
		for _, name := range block.Test.Groups {
			if byName[name] == nil {
				byName[name] = &group{name: name}
				groups = append(groups, byName[name])
			}
			byName[name].blocks = append(byName[name].blocks, block)
		}
	}
	if groups == nil {
		groups = []*group{{name: defaultGroup}}
	}
	phases := map[notebook.TestKind]int{notebook.TestSetup: -1, notebook.TestCleanup: 1}
	for _, g := range groups {
		g.blocks = append(g.blocks, everywhere...)
		slices.SortStableFunc(g.blocks, func(a, b *notebook.Block) int { return phases[a.Test.Kind] - phases[b.Test.Kind] })
	}
	return groups
}

func (s *session) runGroups(ctx context.Context) error {
	tests := slices.DeleteFunc(slices.Clone(s.job.Blocks), func(block *notebook.Block) bool { return !isTest(block) })
	groups, runsLeft := planGroups(tests), map[*notebook.Block]int{}
	for _, g := range groups {
		for _, block := range g.blocks {
			runsLeft[block]++
			s.job.OutOfOrder(block)
		}
	}
	kept := map[*notebook.Block]*outcome.Result{} // the first run of a block that is to run again
	for _, g := range groups {
		var badSetup *outcome.Result
		for _, block := range g.blocks {
			runsLeft[block]--
			if s.job.Result(block) == nil && s.job.Begin(block) {
				result, err := s.runInGroup(ctx, g.name, block, badSetup)
				if err != nil {
					return err
				}
				kept[block] = cmp.Or(kept[block], result)
				if result.Error != nil || result.Mismatches != nil {
					s.finish(ctx, result)
				} else if runsLeft[block] == 0 {
					s.finish(ctx, kept[block])
				}
			}
			if result := s.job.Result(block); block.Test.Kind == notebook.TestSetup && result != nil && result.Status == outcome.Failed && result.Error != nil {
				badSetup = cmp.Or(badSetup, result)
			}
		}
		if err := s.leaveGroup(ctx, g); err != nil {
			return err
		}
	}
	return s.runInOrder(ctx, slices.DeleteFunc(slices.Clone(s.job.Blocks), isTest))
}

func (s *session) runInGroup(ctx context.Context, name string, block *notebook.Block, badSetup *outcome.Result) (*outcome.Result, error) {
	if badSetup != nil {
		return engine.HeldUp(block, "is set up by", badSetup), nil
	}
	if result, err := s.start(ctx, block); result != nil || err != nil {
		return result, err
	}
	in := cmp.Or(s.groups[name], space{groupSpace, name, -1})
	if block.Markers.Fresh {
		in.Number = s.job.Namespace(block)
	}
	s.groups[name] = in
	if result, err := s.enter(ctx, block, in, s.preamble(), piece{Code: s.opened.Sphinx.Setup, File: globalSetup}); result != nil || err != nil {
		return result, err
	}
	r := request{Space: in}
	if name == defaultGroup && block.Test.Kind != notebook.TestCleanup && slices.ContainsFunc(s.job.Blocks, func(b *notebook.Block) bool { return !isTest(b) }) {
		r.Lend = new(s.job.Index(block))
		if block.Test.Kind == notebook.TestSetup {
			r.Lend = new(-1)
		}
	}
	return s.run(ctx, block, r)
}

func (s *session) leaveGroup(ctx context.Context, g *group) error {
	in, ran := s.groups[g.name]
	if !ran || s.process == nil || s.rest != nil {
		return nil
	}
	result, err := s.runSetting(ctx, g.blocks[len(g.blocks)-1], in, piece{Code: s.opened.Sphinx.Cleanup, File: globalCleanup})
	s.also(ctx, result)
	return err
}

// testCode returns a block that is no transcript as one example. Without an output, it must print nothing.
func testCode(block *notebook.Block, output *notebook.TestOutput, r rules) []example {
	e := example{code: block.Code.Value, line: 1, output: &notebook.Expected{}, strict: r.strict}
	var own []string
	if output != nil {
		e.output, e.want, e.whole, own = output.Expected, output.Text.Value, output.Text.Value, output.Flags
	}
	if !e.configure(r, append(slices.Clip(own), "+DONT_ACCEPT_BLANKLINE")) {
		return nil
	}
	return []example{e}
}
