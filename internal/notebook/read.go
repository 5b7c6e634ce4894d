package notebook

import (
	"cmp"
	"strings"

	"nbcheck/internal/config"
	"nbcheck/internal/diag"
	"nbcheck/internal/docsbuild"
	"nbcheck/internal/markdown"
	"nbcheck/internal/pytest"
	"nbcheck/internal/source"
)

// Options is what a project says about one file. The zero value reads it with the defaults.
type Options struct {
	Settings       config.Document          // the document's own settings add to these
	Markers        map[string]config.Marker // the declared ones
	Languages      map[string][]string      // as in config.Reading
	Format         *Format                  // if the file's extension does not tell it
	Dialect        *markdown.Dialect        // of a page's site; for a script, of the site whose gallery takes it
	Pytest         *pytest.Config           // for a file that has prompts
	Excluded       bool                     // conf.py keeps the page out of Sphinx's build
	EveryPrompt    bool                     // the project runs every transcript in the page, as doctest does in a text file
	Root           string                   // the project's folder, which no include may leave
	MustBeNotebook bool                     // an ordinary .py file is a finding
	Runners        Runners
	Paired         bool // jupytext's config says that the file is a notebook, which may then have no header

	// Builds, if set, lists the settings of the docs builds around a notebook.
	Builds func(path string) []docsbuild.Source
	// SessionElsewhere, if set, reports whether another page has one of markdown-exec's sessions.
	SessionElsewhere func(path, session string) bool
	// ProseOnly, if set, tells the pages whose fences are not code, even where they are included: changelogs.
	ProseOnly func(path string) bool
}

// maxCells bounds memory, since a tiny cell takes far more of it than of its file.
const maxCells = 200_000

// reader builds one Document.
type reader struct {
	*Document
	options Options
	buildState
}

// Read reads the content of the file at the absolute path. It never fails: what is wrong with the
// file is in the document's Problems.
func Read(path, content string, options Options) *Document {
	r := newReader(path, content, options)
	if format := cmp.Or(options.Format, FormatOf(path)); format.HasReader() {
		format.read(r)
	}
	r.injectParameters()
	r.applySettings()
	r.applyBuild()
	if r.Format == Module {
		r.Docstrings, r.Blocks = r.Blocks, nil
	}
	return r.Document
}

// Unreadable returns the document for a file whose content could not be had, and why.
func Unreadable(path, cause string, options Options) *Document {
	r := newReader(path, "", options)
	r.refuse(diag.FileStart(path), "%s", cause)
	return r.Document
}

func newReader(path, content string, options Options) *reader {
	doc := &Document{Path: path, Format: cmp.Or(options.Format, FormatOf(path)), File: source.File(path, content), Settings: options.Settings, Runners: options.Runners}
	doc.Pytest, doc.EveryPrompt = options.Pytest, options.EveryPrompt
	if !doc.Format.IsDocument() {
		doc.Format = PlainText // until its content shows otherwise
	}
	return &reader{Document: doc, options: options}
}

func (r *reader) report(rule diag.Rule, at diag.Location, subject, format string, args ...any) {
	r.Problems.Findings = append(r.Problems.Findings, diag.Findingf(rule, at, subject, format, args...))
}

// refuse reports the file as unreadable, and forgets what was read of it.
func (r *reader) refuse(at diag.Location, format string, args ...any) {
	r.Listings = nil
	r.Blocks, r.Prose, r.Page, r.RST, r.ModuleCode, r.Problems = nil, nil, nil, nil, nil, diag.Verdict{}
	r.report(diag.Unreadable, at, "", format, args...)
}

func (r *reader) refuseCellCount() {
	r.refuse(diag.FileStart(r.Path), "the file has more than %d cells or fences, which is nbcheck's limit; split it", maxCells)
}

func (r *reader) countUnchecked(at diag.Location, what, reason string) {
	r.Problems.Unchecked = append(r.Problems.Unchecked, diag.UncheckedAt(at, what, reason))
}

// add appends a block, unless it is empty, with the markers in its comments.
func (r *reader) add(block *Block) bool {
	if isBlank(block.Code.Value) {
		return false
	}
	r.readCodeComments(block)
	block.Unverifiable, block.UncheckedNames = cmp.Or(block.Unverifiable, r.unverifiable), cmp.Or(block.UncheckedNames, r.unseen)
	r.Blocks = append(r.Blocks, block)
	return true
}

// addCell adds a code cell of a notebook that is no page.
func (r *reader) addCell(block *Block) {
	if r.databricks && !r.readDatabricksCell(block) {
		return
	}
	r.readQuartoOptions(block)
	for _, skip := range r.Build.SkippedCode {
		if strings.Contains(block.Code.Value, skip.Word) {
			block.Markers.NoRun, block.Markers.SkipReason = true, skip.Reason
		}
	}
	r.add(block)
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
