package project

import (
	"path"
	"path/filepath"
	"runtime/debug"
	"slices"

	"nbcheck/internal/diag"
	"nbcheck/internal/disk"
	"nbcheck/internal/notebook"
	"nbcheck/internal/parallel"
	"nbcheck/internal/site"
)

// Scope is the part of a project that one command covers.
type Scope struct {
	*Project
	Folder       string   // the working folder
	Paths        []string // as the user gave them; none means the whole project
	ForceExclude bool
	Jobs         int

	// Loaded sees each document as soon as it is read.
	Loaded func(*notebook.Document)
}

// Absolute resolves a path that the user gave.
func (s *Scope) Absolute(path string) string { return disk.Resolve(s.Folder, path) }

// Shown returns an absolute path as it is printed.
func (s *Scope) Shown(path string) string { return disk.Rel(s.Folder, path) }

// Names reports whether an absolute path is one of the Paths.
func (s *Scope) Names(path string) bool {
	return slices.ContainsFunc(s.Paths, func(given string) bool { return s.Absolute(given) == path })
}

// IsWhole reports whether the scope is the project, and not only part of it.
func (s *Scope) IsWhole() bool { return len(s.Paths) == 0 || s.Names(s.Root) }

// Covers reports whether an absolute path is in the scope.
func (s *Scope) Covers(path string) bool {
	return s.IsWhole() || slices.ContainsFunc(s.Paths, func(given string) bool { return disk.Holds(s.Absolute(given), path) })
}

// WalksFolders is false where every path is a file, as in a hook.
func (s *Scope) WalksFolders() bool {
	return len(s.Paths) == 0 || slices.ContainsFunc(s.Paths, func(path string) bool {
		_, err := s.Folders.List(s.Absolute(path))
		return err == nil
	})
}

// Location is where a finding about the whole project goes.
func (p *Project) Location() diag.Location {
	if p.Config.Path != "" {
		return diag.FileStart(p.Config.Path)
	}
	return diag.FileStart(p.Root)
}

// Files lists the files in the scope, and says what it passed over.
func (s *Scope) Files(options FindOptions) ([]File, diag.Verdict, error) {
	options.ForceExclude = s.ForceExclude
	return s.find(s.Paths, options)
}

// Each reads the files in parallel and hands each document to visit, with its index. A panic costs
// one file and not the run: it is a finding in the verdict, which also counts what was not visited.
func (s *Scope) Each(files []File, visit func(int, *notebook.Document)) diag.Verdict {
	var verdict diag.Collector
	read := func(i int) {
		defer func() {
			if cause := recover(); cause != nil {
				finding := diag.Findingf(diag.Unreadable, diag.FileStart(files[i].Path), "", "nbcheck failed on this file, which is a fault in nbcheck: %v", cause)
				finding.Detail = string(debug.Stack())
				verdict.Add(finding)
			}
		}()
		doc := s.Load(files[i])
		if !files[i].Explicit && s.isExecutedCopy(doc) {
			verdict.Leave(diag.UncheckedAt(diag.FileStart(doc.Path), "notebook", "it is a copy that --executed wrote"))
			return
		}
		if reason := s.whyConverted(doc); reason != "" {
			verdict.Leave(diag.UncheckedAt(diag.FileStart(doc.Path), "document", reason))
		}
		s.pair(doc, files)
		s.Loaded(doc)
		visit(i, doc)
	}
	parallel.EachWith(s.Jobs, len(files), read)
	return verdict.Verdict()
}

// isExecutedCopy reports whether a notebook was made from another document that is still there. One
// that has been saved under another name is somebody's own work.
func (p *Project) isExecutedCopy(doc *notebook.Document) bool {
	source := notebook.ExecutedFrom(string(doc.Metadata()))
	name := site.Stem(path.Base(source)) + ".ipynb"
	return source != "" && name == filepath.Base(doc.Path) && source != p.Rel(doc.Path) && disk.IsFile(p.Abs(source))
}

// Documents reads the files and returns the notebooks and pages among them, in the same order. The
// verdict is about the other files.
func (s *Scope) Documents(files []File) ([]*notebook.Document, diag.Verdict) {
	docs := make([]*notebook.Document, len(files))
	var others diag.Collector
	others.Merge(s.Each(files, func(i int, doc *notebook.Document) {
		if doc.Docstrings != nil && (files[i].Explicit || s.RunsDocstrings(doc.Path)) {
			doc.Blocks = doc.Docstrings
		}
		if doc.Twin != "" {
			return
		}
		if IsDocument(doc) {
			docs[i] = doc
		} else {
			others.Merge(files[i].PassedOver())
			others.Merge(diag.Verdict{Unchecked: doc.UnrunDocstrings()})
		}
	}))
	return slices.DeleteFunc(docs, func(doc *notebook.Document) bool { return doc == nil }), others.Verdict()
}

// IsDocument is false of a file that is read only for its links into the published site.
func IsDocument(doc *notebook.Document) bool {
	return doc.Format.IsDocument() || len(doc.Blocks) > 0 || len(doc.Problems.Findings) > 0
}

// Account counts a document, with what reading it found.
func Account(doc *notebook.Document) (verdict diag.Verdict) {
	verdict.Merge(doc.Problems)
	verdict.Checked.Files++
	return verdict
}
