package page

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/config"
	"nbcheck/internal/lazy"
	"nbcheck/internal/names"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/run/expect"
	"nbcheck/internal/run/python/requirement"
)

// runInOrder runs blocks from top to bottom. Where pytest has it, the page is one doctest.
func (s *session) runInOrder(ctx context.Context, blocks []*notebook.Block) error {
	for _, block := range blocks {
		if !s.job.Begin(block) {
			continue
		}
		result, err := s.runOnPage(ctx, block)
		if err != nil {
			return err
		}
		s.finish(ctx, result)
	}
	return s.tearDown(ctx, s.job.Blocks[len(s.job.Blocks)-1])
}

// runOnPage runs a block in the page's own namespace.
func (s *session) runOnPage(ctx context.Context, block *notebook.Block) (*outcome.Result, error) {
	in := space{mainSpace, block.Session, s.job.Namespace(block)}
	if result, err := s.start(ctx, block); result != nil || err != nil {
		return result, err
	}
	if result, err := s.setUp(ctx, block, filepath.Base(s.job.Doc.Path), true); result != nil || err != nil {
		return s.halt(result), err
	}
	if result, err := s.enter(ctx, block, in, s.preamble()); result != nil || err != nil {
		return result, err
	}
	return s.run(ctx, block, request{Space: in})
}

// run runs a block in the space that a request names, and compares what it printed with the page.
func (s *session) run(ctx context.Context, block *notebook.Block, r request) (*outcome.Result, error) {
	output, held, err := s.conditions(ctx, block)
	if held != nil || err != nil {
		return held, err
	}
	index := s.job.Index(block)
	r.Do, r.Tolerant = "run", block.Markers.Raises || block.Markers.MayRaise
	// The name shows in warnings. It holds no line number, which would move with every edit above.
	file := fmt.Sprintf("%s[%d]", filepath.Base(s.job.Doc.Path), index+1)
	if index >= 0 {
		r.Block = &index
	}

	var examples []example
	rules := s.rulesFor(block)
	switch {
	case block.Language.IsTranscript():
		examples = readTranscript(block.Code.Value, rules)
	case block.Test != nil && (output != nil || rules.strict && !s.job.Doc.EveryPrompt):
		examples = testCode(block, output, rules)
	default:
		r.Pieces = []piece{{Code: block.Code.Value, File: file, Shown: s.claims.add(block, index)}}
	}
	if r.Pieces == nil {
		if held := unrunnable(block, examples, rules); held != nil {
			return held, nil
		}
		r.Pieces = examplePieces(examples, func(e example) string {
			if !e.strict {
				return fmt.Sprintf("%s[%d]", file, e.number+1)
			}
			return fmt.Sprintf("<doctest %s[%d]%s%d>", s.testName(r.Space), e.number, blockMark, index+1)
		})
	}
	r.Record = examples != nil || s.claims.waiting()

	result, answer, err := s.send(ctx, block, r)
	if err != nil || result.Status != "" || result.Error != nil && result.Error.Fatal {
		if result.Status == outcome.Skipped && s.job.Doc.EveryPrompt {
			s.halt(result) // for pytest, the page is one test
		}
		return result, err
	}
	for _, piece := range answer.Pieces {
		for i, w := range piece.Writes {
			if strings.Contains(w.Text, blockMark) {
				piece.Writes[i].Text = markedBlock().ReplaceAllString(w.Text, ">")
			}
		}
	}
	switch lack := s.excusedName(result); {
	case lack != "":
		s.claims.drop(index)
		result.Status, result.Reason = outcome.Unverified, lack
	case block.Markers.IgnoreOutput:
		judgeExceptions(result, examples, answer.Pieces)
	case slices.ContainsFunc(answer.Pieces, func(r report) bool { return r.Cut }):
		if claimed := s.claims.drop(index); result.Error == nil && (claimed || examples != nil) {
			result.Status, result.Reason = outcome.Unverified, "it printed too much to compare with the page; mark it `ignore-output`"
		}
	default:
		judgeExamples(result, examples, answer.Pieces, func(e *example, want, got string) bool { return s.checkerAgrees(ctx, result, e, want, got) })
		s.claims.judge(result, index, answer.Pieces)
	}
	return result, nil
}

// An output may show the name of an example's code, so that is the one that doctest would give it. But
// doctest's names repeat, so each also holds its block's number, which is taken out of what is printed.
const blockMark = "@block"

var markedBlock = lazy.Regexp(blockMark + `\d+>`)

func (s *session) testName(in space) string {
	switch in.Kind {
	case groupSpace:
		return in.Name
	case docstringSpace:
		return strings.TrimSuffix(s.module+"."+in.Name, ".")
	}
	return filepath.Base(s.job.Doc.Path)
}

// checkerAgrees asks the checker of the project's runner about output that doctest's own rules refuse.
func (s *session) checkerAgrees(ctx context.Context, result *outcome.Result, e *example, want, got string) bool {
	if s.opened.Registered == nil || result.Ended {
		return false
	}
	asked, answer, _ := s.send(ctx, result.Block, request{Do: "check", Want: want, Got: got, Options: e.options})
	result.Ended = asked.Ended
	return answer.Agrees
}

// rulesFor returns how a block's examples are read and compared.
func (s *session) rulesFor(block *notebook.Block) rules {
	doc := s.job.Doc
	flags := s.host.Config.Python.DoctestFlags
	bySphinx, byPytest := block.Test != nil && followsSphinx(s.job), doc.EveryPrompt || doc.Docstrings != nil
	if bySphinx {
		flags = slices.Concat(flags, s.opened.Sphinx.Flags)
	} else if doc.Pytest != nil {
		flags = slices.Concat(flags, doc.Pytest.Flags(byPytest))
	}
	r := rules{
		registered: s.opened.Registered, strict: bySphinx || byPytest, built: block.IsBuilt(),
		online: slices.Contains(slices.Concat(doc.Settings.Markers, block.Markers.Labels), config.NetworkMarker),
	}
	for _, name := range flags {
		if expect.IsOption(name) || slices.Contains(r.registered, name) {
			r.options = append(r.options, "+"+name)
		}
	}
	if block.Test != nil {
		r.options = append(r.options, block.Test.Flags...)
	}
	return r
}

// excusedName explains a NameError for a name that nbcheck did not supply, and another runner may.
func (s *session) excusedName(result *outcome.Result) string {
	name, isNameError := result.Error.UndefinedName()
	if !isNameError {
		return ""
	}
	block, doc := result.Block, s.job.Doc
	if slices.Contains(block.Markers.Fixtures, name) {
		return fmt.Sprintf("it needs the pytest fixture `%s`; bind that name in `python.preamble`", name)
	}
	// Where no runner is configured, nothing says that a page's bare transcripts stand on their own.
	if block.Test == nil || doc.EveryPrompt || doc.Sphinx.Uses("sphinx.ext.doctest") {
		return ""
	}
	for _, above := range doc.Blocks[:s.job.Index(block)] {
		if binds, _, _ := names.Uses(above); above.Markers.NoRun && slices.Contains(binds, name) {
			return fmt.Sprintf("it reads `%s` from %s, which is only shown; put `%s` above the page's title", name, engine.Place(above), doc.MarkerComment("run"))
		}
	}
	return ""
}

// conditions applies what a test's directive makes it depend on. It returns the output that the test
// is to print, or the result of one that is not to run.
func (s *session) conditions(ctx context.Context, block *notebook.Block) (output *notebook.TestOutput, held *outcome.Result, err error) {
	test := block.Test
	if test == nil {
		return nil, nil, nil
	}
	if test.PyVersion != "" && !requirement.Allows(test.PyVersion, s.Installed(ctx, s.job)["Python"]) {
		return nil, skipped(block, "it is for Python "+test.PyVersion), nil
	}
	skip, held, err := s.holds(ctx, block, test.SkipIf)
	if skip {
		held = skipped(block, "its condition `"+test.SkipIf+"` holds")
	}
	if held == nil && err == nil {
		held, err = s.require(ctx, block, test.Modules)
	}
	for i := 0; i < len(test.Outputs) && held == nil && err == nil; i++ {
		skip, held, err = s.holds(ctx, block, test.Outputs[i].SkipIf)
		if !skip {
			output = &test.Outputs[i]
		}
	}
	return output, held, err
}

// holds evaluates a condition as Sphinx does, in a namespace that has only the global set-up.
func (s *session) holds(ctx context.Context, block *notebook.Block, condition string) (bool, *outcome.Result, error) {
	if condition == "" {
		return false, nil, nil
	}
	failed, answer, err := s.prepare(ctx, block, request{
		Do: "run", Space: space{Kind: groupSpace, Name: "?"}, Record: true,
		Pieces: []piece{
			{Code: s.opened.Sphinx.Setup, File: globalSetup},
			{Code: "print(bool(" + condition + "\n))", File: "condition"},
			{Code: s.opened.Sphinx.Cleanup, File: globalCleanup},
		},
	}, "the condition `"+condition+"`")
	return failed == nil && err == nil && strings.HasSuffix(printed(answer.Pieces[1].Writes, outcome.Stdout), "True\n"), failed, err
}

// require skips a block, as doctestplus does, if it lacks a requirement: a module or a distribution.
func (s *session) require(ctx context.Context, block *notebook.Block, requirements []string) (*outcome.Result, error) {
	for _, text := range requirements {
		needed := requirement.Parse(text)
		lack := needed.Unmet(s.Installed(ctx, s.job))
		if lack != "" && needed.Specifiers == "" {
			found, failed, err := s.holds(ctx, block, fmt.Sprintf("__import__('importlib.util').util.find_spec(%q)", strings.TrimSpace(text)))
			if err != nil || failed != nil && failed.Ended {
				return failed, err
			}
			if found {
				continue
			}
		}
		if lack != "" {
			result := skipped(block, "it requires `"+strings.TrimSpace(text)+"`, and "+lack)
			result.Missing = strings.TrimSpace(text[:strings.IndexAny(text+";", "<>=!~[;")])
			return result, nil
		}
	}
	return nil, nil
}
