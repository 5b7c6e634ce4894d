package page

// Blocks are read from a module's source, but what doctest runs is the docstrings of the imported
// module, which decorators may have changed, made or hidden. This file pairs the two.

import (
	"context"
	"slices"
	"strings"

	"nbcheck/internal/lazy"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/source"
)

// runDocstrings runs each of a module's docstrings in a copy of the module's globals.
func (s *session) runDocstrings(ctx context.Context) error {
	for i, block := range s.job.Blocks {
		if !s.job.Begin(block) {
			continue
		}
		result, err := s.runDocstring(ctx, block, i == len(s.job.Blocks)-1)
		if err != nil {
			return err
		}
		s.finish(ctx, result)
	}
	for len(s.unwritten) > 0 {
		docstring := s.unwritten[0]
		code, where := madeAtRunTime(s.job.Doc.File, docstring.Text), "in the docstring that `"+docstring.Name+"` is given at run time"
		block := &notebook.Block{Code: code, Start: code, Language: notebook.PyCon, Docstring: &notebook.Docstring{}}
		s.pairs[block], s.unwritten = docstring, s.unwritten[1:]
		result, err := s.runDocstring(ctx, block, true)
		if err != nil {
			return err
		}
		for i := range result.Mismatches {
			result.Mismatches[i].Advice = "it is " + where
		}
		if result.Error != nil {
			result.Error.Text += " (" + where + ")"
		}
		s.also(ctx, result)
		s.job.Count(result)
		if result.Status == outcome.Unverified {
			s.job.Note("%s (%s)", result.Reason, where)
		}
	}
	return nil
}

func (s *session) runDocstring(ctx context.Context, block *notebook.Block, last bool) (*outcome.Result, error) {
	if result, err := s.start(ctx, block); result != nil || err != nil {
		return result, err
	}
	if s.pairs == nil {
		s.pairs, s.unwritten = pair(s.job.Doc.Blocks, s.opened.Docstrings)
	}
	docstring := s.pairs[block]
	switch {
	case docstring == nil && block.Docstring.Copied:
		return skipped(block, "doctest finds no example in the docstring that it copies"), nil
	case docstring == nil:
		return skipped(block, "doctest would not find it: it is no docstring of the imported module"), nil
	case docstring.Skip:
		return skipped(block, "it is listed in `__doctest_skip__`"), nil
	}
	if result, err := s.require(ctx, block, docstring.Requires); result != nil || err != nil {
		return result, err
	}
	if result, err := s.setUp(ctx, block, docstring.Name, last && len(s.unwritten) == 0); result != nil || err != nil {
		return result, err
	}
	actual := block
	if examplesOf(block.Code.Value) != examplesOf(docstring.Text) || innerTab().MatchString(block.Code.Value) {
		filled := *block
		filled.Code, actual = madeAtRunTime(block.Start, docstring.Text), &filled
	}
	in := space{docstringSpace, docstring.Name, 1}
	if result, err := s.enter(ctx, block, in); result != nil || err != nil {
		return result, err
	}
	result, err := s.run(ctx, actual, request{Space: in})
	if err != nil {
		return nil, err
	}
	result.Block = block
	if result.Ended {
		return result, nil
	}
	return result, s.tearDown(ctx, block)
}

// doctestComplaint matches what doctest says of a docstring that it cannot parse.
var doctestComplaint = lazy.Regexp(`^line \d+ of the (?:docstring|doctest) for (\S+) `)

// malformedIn returns the block for which a module could not be opened, if it was for one.
func (s *session) malformedIn(result *outcome.Result) *notebook.Block {
	if result == nil || result.Error == nil {
		return nil
	}
	complaint := doctestComplaint().FindStringSubmatch(result.Error.Text)
	for _, block := range s.job.Blocks {
		if complaint != nil && block.Docstring != nil && s.testName(space{Kind: docstringSpace, Name: block.Docstring.Name}) == complaint[1] {
			return block
		}
	}
	return nil
}

// innerTab finds a tab within code or output, for which doctest has spaces.
var innerTab = lazy.Regexp(`[^\s.>] *\t`)

// madeAtRunTime returns text that is in no file, all of which is reported at the start of another.
func madeAtRunTime(at *source.Text, text string) *source.Text {
	var b source.Builder
	b.Replace(at, 0, text)
	return b.Text()
}

// pair gives each block its docstring, and returns those of the module that have examples but no block.
func pair(blocks []*notebook.Block, docstrings []*found) (pairs map[*notebook.Block]*found, unwritten []*found) {
	pairs, unwritten = map[*notebook.Block]*found{}, slices.Clone(docstrings)
	examples := map[*found]string{}
	for _, f := range docstrings {
		examples[f] = examplesOf(f.Text)
	}
	// A name may be written twice, in two branches or as an overload; and a docstring may be assigned.
	for _, needs := range []struct{ name, examples bool }{{true, true}, {false, true}, {true, false}} {
		for _, block := range blocks {
			if pairs[block] != nil {
				continue
			}
			written := examplesOf(block.Code.Value)
			i := slices.IndexFunc(unwritten, func(f *found) bool {
				return (!needs.name || f.Name == block.Docstring.Name) && (!needs.examples || examples[f] == written)
			})
			if i >= 0 {
				pairs[block] = unwritten[i]
				unwritten = slices.Delete(unwritten, i, i+1)
			}
		}
	}
	return pairs, slices.DeleteFunc(unwritten, func(f *found) bool { return f.Elsewhere || examples[f] == "" })
}

// examplesOf returns a text's code and outputs, white space aside.
func examplesOf(text string) string {
	var words []string
	for _, e := range splitExamples(text, true) {
		words = append(words, strings.Fields(">>> "+e.code+e.want)...)
	}
	return strings.Join(words, " ")
}
