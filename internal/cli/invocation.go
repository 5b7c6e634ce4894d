package cli

import (
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"nbcheck/internal/accepted"
	"nbcheck/internal/config"
	"nbcheck/internal/diag"
	"nbcheck/internal/notebook"
	"nbcheck/internal/project"
	"nbcheck/internal/report"
	"nbcheck/internal/secret"
)

// invocation is one run of one command. A command calls open, adds what it finds, and returns finish.
type invocation struct {
	args           []string
	stdout, stderr io.Writer
	options        options
	ignoreAccepted bool

	folder  string   // the working folder
	paths   []string // as given; none means the whole project
	config  *config.Config
	project *project.Project
	filter  *filter

	mu     sync.Mutex
	report report.Report
	secret *secret.Set
}

// open checks the flags, and finds the project that holds the paths.
func (x *invocation) open(paths []string) error {
	err := x.options.validate()
	if err != nil {
		return err
	}
	if x.report.Summary.Strict, err = x.options.strict(); err != nil {
		return err
	}
	if x.folder, err = os.Getwd(); err != nil {
		return err
	}
	x.paths, x.report.Version = paths, version()

	root := config.Root(x.folder, paths)
	if x.options.configPath == "" {
		x.config, err = config.Find(root)
	} else {
		x.config, err = config.Load(x.absolute(x.options.configPath), root)
	}
	if err != nil {
		return err
	}
	if x.project, err = project.Open(x.config); err != nil {
		return err
	}
	known := &accepted.List{}
	if !x.ignoreAccepted {
		known, err = accepted.Load(filepath.Join(x.config.Root, accepted.FileName))
	}
	x.filter = newFilter(&x.options, x.project, known, x.report.Summary.Strict)
	return err
}

func (x *invocation) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(x.folder, path)
}

// shown returns a path as it is printed.
func (x *invocation) shown(path string) string { return report.Relative(x.folder, path) }

// find lists the files under the command's paths.
func (x *invocation) find(opts project.FindOptions) ([]project.File, error) {
	opts.ForceExclude = x.options.forceExclude
	return x.project.Find(x.paths, opts)
}

// wholeProject reports whether the command covers the project, and not only part of it.
func (x *invocation) wholeProject() bool {
	return len(x.paths) == 0 || slices.ContainsFunc(x.paths, func(path string) bool { return x.absolute(path) == x.config.Root })
}

// walksFolders is false where every PATH is a file, as in a hook.
func (x *invocation) walksFolders() bool {
	return len(x.paths) == 0 || slices.ContainsFunc(x.paths, func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && info.IsDir()
	})
}

// each reads the files in parallel and hands each document to visit, with its index.
func (x *invocation) each(files []project.File, visit func(int, *notebook.Document)) {
	indexes := make(chan int, len(files))
	for i := range files {
		indexes <- i
	}
	close(indexes)
	var workers errgroup.Group
	for range min(x.options.jobs, len(files)) {
		workers.Go(func() error {
			for i := range indexes {
				x.guard(files[i].Path, func() {
					doc := x.project.Load(files[i])
					x.filter.learn(doc)
					visit(i, doc)
				})
			}
			return nil
		})
	}
	_ = workers.Wait() // no worker returns an error
}

// guard makes a fault of nbcheck's own cost one file, and not the run.
func (x *invocation) guard(path string, work func()) {
	defer func() {
		if cause := recover(); cause != nil {
			finding := diag.Findingf(diag.Unreadable, diag.FileStart(path), "", "nbcheck failed on this file, which is a fault in nbcheck: %v", cause)
			finding.Detail = string(debug.Stack())
			x.addFinding(finding)
		}
	}()
	work()
}

// documents reads the notebooks and pages under the command's paths, in path order.
func (x *invocation) documents(opts project.FindOptions) ([]*notebook.Document, error) {
	files, err := x.find(opts)
	if err != nil {
		return nil, err
	}
	return x.load(files), nil
}

func (x *invocation) load(files []project.File) []*notebook.Document {
	docs := make([]*notebook.Document, len(files))
	x.each(files, func(i int, doc *notebook.Document) {
		if isDocument(doc) {
			docs[i] = doc
		}
	})
	return slices.DeleteFunc(docs, func(doc *notebook.Document) bool { return doc == nil })
}

// isDocument is false of a file that is read only for its links into the published site.
func isDocument(doc *notebook.Document) bool {
	return doc.Format != notebook.PlainText || len(doc.Problems.Findings) > 0
}

// admit counts a document in the report, with what reading it found.
func (x *invocation) admit(doc *notebook.Document) {
	x.add(doc.Problems)
	x.mu.Lock()
	defer x.mu.Unlock()
	x.report.Summary.Files++
}

// add puts a verdict in the report. It is safe for concurrent use.
func (x *invocation) add(verdict diag.Verdict) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.report.Findings = append(x.report.Findings, verdict.Findings...)
	x.report.Unchecked = append(x.report.Unchecked, verdict.Unchecked...)
}

func (x *invocation) addFinding(finding diag.Finding) {
	x.add(diag.Verdict{Findings: []diag.Finding{finding}})
}

// failGate reports that the run as a whole falls short. It sets the severity, since `merge` does
// not filter its findings again.
func (x *invocation) failGate(rule diag.Rule, format string, args ...any) {
	finding := diag.Findingf(rule, x.projectLocation(), "", format, args...)
	if finding.Severity = x.filter.severities[rule]; finding.Severity != diag.Off {
		x.addFinding(finding)
	}
}

// note adds a line to the summary.
func (x *invocation) note(text string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.report.Notes = append(x.report.Notes, text)
}

// projectLocation is where a finding about the whole project goes.
func (x *invocation) projectLocation() diag.Location {
	if x.config.Path != "" {
		return diag.FileStart(x.config.Path)
	}
	return diag.FileStart(x.config.Root)
}
