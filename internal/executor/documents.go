package executor

import (
	"path/filepath"
	"slices"

	"nbcheck/internal/autodoc"
	"nbcheck/internal/diag"
	"nbcheck/internal/disk"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/project"
	"nbcheck/internal/run"
)

// Documents reads the command's documents, and returns those of this shard.
func (e *Executor) Documents(command string) ([]*notebook.Document, error) {
	files, err := e.Sources(project.FindOptions{})
	if err != nil {
		return nil, err
	}
	return e.Share(command, e.Read(files))
}

// Sources lists the notebooks and pages in the scope.
func (e *Executor) Sources(options project.FindOptions) ([]project.File, error) {
	options.Doctests = true
	files, passedOver, err := e.Files(options)
	if e.Options.ShardIndex <= 1 { // so that merged shards say it once
		e.verdict.Merge(passedOver)
	}
	return files, err
}

// Read returns the documents among the files.
func (e *Executor) Read(files []project.File) []*notebook.Document {
	docs, others := e.Scope.Documents(files)
	autodoc.Bring(e.Scope, docs)
	others.Unchecked = notebook.WithoutBrought(others.Unchecked, docs)
	if e.Options.ShardIndex <= 1 {
		e.verdict.Merge(others)
	}
	return docs
}

// Share returns the documents that fall to this shard, and takes them into the account. command is
// what all shards of a run must have in common.
func (e *Executor) Share(command string, all []*notebook.Document) ([]*notebook.Document, error) {
	mine, shard, err := e.split(all)
	if err != nil {
		return nil, err
	}
	if shard != nil {
		shard.Command, shard.MinBlocks, shard.Folder = command, e.minBlocks(), disk.Rel(e.Root, e.Folder)
	}
	e.shard = shard
	if err := e.prepareNotebooks(all, mine); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(all, HasWork) && e.WalksFolders() {
		e.verdict.Add(diag.Findingf(diag.NothingChecked, e.Location(), "",
			"found no code to run in %s; check the path, .gitignore and `exclude`", diag.Count(len(all), "file")))
	}
	for _, doc := range mine {
		e.verdict.Merge(project.Account(doc))
		if !HasWork(doc) && !doc.Format.Fenced && len(doc.Problems.Unchecked) == 0 {
			e.verdict.Leave(diag.UncheckedAt(diag.FileStart(doc.Path), "notebook", "it has no code"))
		}
	}
	return mine, nil
}

// HasWork is true of a document that has code, a snapshot of its own, or a fault to report.
func HasWork(doc *notebook.Document) bool {
	return len(doc.Blocks) > 0 || doc.Format.Rendered || len(doc.Problems.Findings) > 0
}

// split returns the documents that fall to this machine. The shard is nil in a run that has none.
func (e *Executor) split(docs []*notebook.Document) ([]*notebook.Document, *outcome.Shard, error) {
	o := &e.Options
	err := run.CheckRequired(e.Config, docs, o.Required)
	if err != nil || o.ShardCount == 0 {
		return docs, nil, err
	}
	durations, err := run.LoadDurations(e.Root, filepath.Join(e.Root, run.DurationsFile))
	if err != nil {
		return nil, nil, err
	}
	mine, plan := run.Shard(docs, durations, o.ShardIndex, o.ShardCount)
	return mine, &outcome.Shard{Index: o.ShardIndex, Count: o.ShardCount, Plan: plan, Selection: o.Selection.String()}, nil
}
