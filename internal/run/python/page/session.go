package page

import (
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/run/python/host"
)

// session is one job in progress. A method that returns a result and an error returns neither if
// the block can go on.
type session struct {
	*Engine
	job    *engine.Job
	claims *claims
	suite  *suite

	process    *host.Process // nil before the first block, and after a crash
	opened     reply
	module     string // by which it is imported
	entered    map[space]bool
	groups     map[string]space // in which each last ran
	inFixtures bool

	pairs     map[*notebook.Block]*found // of a module, once it has been imported
	unwritten []*found

	// rest is what comes of every block from now on, once none can run.
	rest *outcome.Result
	// malformed is the failure of the docstring that kept pytest from collecting its module.
	malformed *outcome.Result
}

func (s *session) send(ctx context.Context, block *notebook.Block, r request) (result *outcome.Result, answer reply, err error) {
	result, fields, err := s.process.Run(ctx, block, r)
	if err == nil && fields != nil {
		err = json.Unmarshal(fields, &answer)
	}
	if raised := result.Error; raised != nil && s.suite != nil {
		switch raised.Type {
		case "Skipped", "XFailed", "SkipTest": // by pytest.skip, importorskip and their like
			result.Status, result.Reason, result.Error = outcome.Skipped, raised.Text, nil
		case "Unfit":
			result.Status, result.Missing, result.Reason, result.Error = outcome.Unverified, "pytest", raised.Text, nil
		}
	}
	return result, answer, err
}

// prepare sends a request that must succeed before a block can run. what names it in a failure.
func (s *session) prepare(ctx context.Context, block *notebook.Block, r request, what string) (*outcome.Result, reply, error) {
	result, answer, err := s.send(ctx, block, r)
	if err != nil || result.Error == nil && result.Status == "" {
		return nil, answer, err
	}
	if result.Error != nil {
		result.Error.Text += " (in " + what + ")"
		result.Error.Fatal = true
	}
	return result, answer, nil
}

// halt gives the later blocks their status, if a result says that none of them can run.
func (s *session) halt(result *outcome.Result) *outcome.Result {
	if result == nil {
		return nil
	}
	s.rest = &outcome.Result{Status: result.Status, Missing: result.Missing, Reason: result.Reason}
	if result.Error != nil {
		s.rest = &outcome.Result{Status: outcome.Blocked, Reason: engine.Place(result.Block) + " failed"}
	}
	return result
}

// start makes sure that a process has opened the document.
func (s *session) start(ctx context.Context, block *notebook.Block) (result *outcome.Result, err error) {
	if s.malformed != nil && s.malformed.Block == block {
		return s.malformed, nil
	}
	if doc := s.job.Doc; doc.EveryPrompt && doc.Pytest != nil && doc.Pytest.PlusHides(doc.Path) {
		return skipped(block, "doctestplus passes over a page that starts with `_`, or is in such a folder or `api` under `docs`"), nil
	}
	if s.rest != nil {
		return &outcome.Result{Block: block, Status: s.rest.Status, Missing: s.rest.Missing, Reason: s.rest.Reason}, nil
	}
	if s.process != nil {
		return nil, nil
	}
	if s.process, err = s.host.Start(ctx, s.scriptFor(s.job), s.job); err != nil {
		return nil, err
	}
	s.process.OutlivesTimeout, s.entered, s.groups = true, map[space]bool{}, map[string]space{}
	open := s.opening()
	s.module = open.Module
	what := "the set-up of " + filepath.Base(open.Path)
	if open.Module != "" {
		what = "the import of " + open.Module
	}
	result, s.opened, err = s.prepare(ctx, block, request{Do: "open", Open: open}, what)
	if result != nil && result.Error != nil && open.Module != "" && s.ignores(result.Error) {
		result = &outcome.Result{Block: block, Status: outcome.Unverified, Missing: "python", Reason: result.Error.Line()}
	}
	if culprit := s.malformedIn(result); culprit != nil {
		result.Block, result.Error.At = culprit, culprit.Location()
		s.malformed = s.halt(result)
		return s.start(ctx, block)
	}
	if result == nil && err == nil && s.suite != nil && s.job.Doc.Pytest != nil {
		result, err = s.require(ctx, block, s.job.Doc.Pytest.Requires(s.job.Doc.Path))
	}
	return s.halt(result), err
}

// ignores reports whether pytest's settings pass over a module that raises this when it is imported.
// They never pass over a conftest.py.
func (s *session) ignores(raised *outcome.Error) bool {
	isImportError := raised.Type == "ImportError" || slices.Contains(raised.Bases, "ImportError")
	return isImportError && !strings.Contains(raised.Detail, "conftest.py") && s.job.Doc.Pytest != nil && s.job.Doc.Pytest.Has("--doctest-ignore-import-errors")
}

// enter runs `python.setup` and any more code in a space, if that is new.
func (s *session) enter(ctx context.Context, block *notebook.Block, in space, more ...piece) (*outcome.Result, error) {
	if s.entered[in] {
		return nil, nil
	}
	s.entered[in] = true
	for _, setup := range append([]piece{{Code: s.host.Config.Python.Setup, File: "python.setup"}}, more...) {
		if result, err := s.runSetting(ctx, block, in, setup); result != nil || err != nil {
			return s.halt(result), err
		}
	}
	return nil, nil
}

func (s *session) preamble() piece {
	return piece{Code: s.host.Config.Python.Preamble, File: "python.preamble"}
}

// runSetting runs the code of the setting that a piece's File names.
func (s *session) runSetting(ctx context.Context, block *notebook.Block, in space, setting piece) (*outcome.Result, error) {
	if setting.Code == "" {
		return nil, nil
	}
	what := "`" + setting.File + "` of conf.py"
	if strings.HasPrefix(setting.File, "python.") {
		what = "`" + setting.File + "` of the config"
	}
	result, _, err := s.prepare(ctx, block, request{Do: "run", Space: in, Pieces: []piece{setting}}, what)
	return result, err
}

// setUp has pytest, if it is there, set up the fixtures of the doctest with a name.
func (s *session) setUp(ctx context.Context, block *notebook.Block, name string, last bool) (*outcome.Result, error) {
	if !s.opened.Fixtures || s.inFixtures {
		return nil, nil
	}
	result, _, err := s.prepare(ctx, block, request{Do: "setup", Name: name, Last: last}, "a fixture")
	s.inFixtures = result == nil && err == nil
	return result, err
}

// tearDown ends those fixtures. A failure there is the document's, and no block's.
func (s *session) tearDown(ctx context.Context, block *notebook.Block) error {
	if !s.inFixtures {
		return nil
	}
	s.inFixtures = false
	result, _, err := s.prepare(ctx, block, request{Do: "teardown"}, "the teardown of a fixture")
	s.also(ctx, result)
	return err
}

func skipped(block *notebook.Block, reason string) *outcome.Result {
	return &outcome.Result{Block: block, Status: outcome.Skipped, Reason: reason}
}

// also reports what came of code that is no block.
func (s *session) also(ctx context.Context, result *outcome.Result) {
	if result != nil {
		s.job.Also(result)
		if result.Ended {
			s.close(ctx)
		}
	}
}

// finish records a block's result. After a crash, the next block gets another process.
func (s *session) finish(ctx context.Context, result *outcome.Result) {
	ended, block := result.Ended, result.Block
	s.job.Finish(result)
	if ended {
		s.close(ctx)
		s.job.Resume(block)
	}
}

func (s *session) close(ctx context.Context) {
	if s.process != nil {
		s.process.Close(ctx)
		s.process, s.inFixtures = nil, false
	}
}
