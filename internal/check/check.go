// Package check runs the static checks, which execute none of the documents' code. Each document is
// dropped once every check has seen it, so that memory does not grow with the project.
package check

import (
	"slices"
	"sync/atomic"

	"nbcheck/internal/api/installed"
	"nbcheck/internal/diag"
	"nbcheck/internal/names"
	"nbcheck/internal/notebook"
	"nbcheck/internal/policy"
	"nbcheck/internal/policy/accepted"
	"nbcheck/internal/project"
	"nbcheck/internal/source"
)

// Command is what one run of the checks works on.
type Command struct {
	*project.Scope
	Policy *policy.Policy

	installed                *installed.Packages // nil unless they are asked
	hasPrograms, hasExcerpts atomic.Bool         // among the pages that were checked
}

// check is one entry of the list in checks.go. It starts only if one of its rules is on.
type check struct {
	rules      []diag.Rule
	readsTwins bool // it is about the file, and so wants each of a paired notebook's
	readsText  bool // it wants source and config files too
	start      func(*Command) pass
}

// pass is a check at work. Either function may be nil.
type pass struct {
	add    func(doc *notebook.Document, aliases []string) diag.Verdict // called concurrently; it must not keep doc
	finish func() diag.Verdict

	readsTwins bool
}

// Run returns the findings that count, each with its severity.
func (c *Command) Run() (diag.Verdict, error) {
	files, verdict, err := c.inspect()
	if err != nil {
		return verdict, err
	}
	if verdict.Checked.Files == 0 && c.WalksFolders() {
		verdict.Findings = append(verdict.Findings, diag.Findingf(diag.NothingChecked, c.Location(), "",
			"found no notebook and no page; check the path, .gitignore and `exclude`"))
	}
	c.Policy.Apply(&verdict)
	verdict.Findings = append(verdict.Findings, c.stale(files)...)
	return verdict, nil
}

// inspect returns the files that it read, and all that the checks have to say of them.
func (c *Command) inspect() ([]project.File, diag.Verdict, error) {
	c.Config.Globals = slices.Concat(c.Config.Globals, boundBy(c.Config.Python.Setup))
	var passes []pass
	var options project.FindOptions
	for _, each := range checks {
		if c.Policy.Wants(each.rules...) {
			started := each.start(c)
			started.readsTwins = each.readsTwins
			passes = append(passes, started)
			options.Text = options.Text || each.readsText
		}
	}
	files, passedOver, err := c.Files(options)
	if err != nil {
		return nil, passedOver, err
	}

	var all diag.Collector
	all.Merge(passedOver)
	unvisited := c.Each(files, func(i int, doc *notebook.Document) {
		defer doc.Release()
		if project.IsDocument(doc) || doc.HasDocstringExamples() {
			if reason := c.WhyNotDocs(files[i]); reason != "" {
				all.Leave(diag.Unchecked{What: "file", Reason: reason, Count: 1, Path: doc.Path})
				return
			}
		}
		verdict := files[i].PassedOver()
		if project.IsDocument(doc) && doc.Twin == "" {
			verdict = project.Account(doc)
		}
		for _, p := range passes {
			if p.add != nil && (doc.Twin == "" || p.readsTwins) {
				verdict.Merge(p.add(doc, files[i].Aliases))
			}
		}
		all.Merge(verdict)
	})
	all.Merge(unvisited)
	for _, p := range passes {
		if p.finish != nil {
			all.Merge(p.finish())
		}
	}
	return files, c.spareOldVersions(all.Verdict()), nil
}

// spareOldVersions counts the faults of names and data in docs for an earlier release, whose library and formats were others.
func (c *Command) spareOldVersions(verdict diag.Verdict) diag.Verdict {
	verdict.Findings = slices.DeleteFunc(verdict.Findings, func(f diag.Finding) bool {
		info, _ := f.Rule.Info()
		spared := (info.Group == "names" && f.Rule != diag.SyntaxError || f.Rule == diag.InvalidData) && c.IsOldVersion(f.Path) && !c.NamesOldVersion(f.Path)
		if spared {
			verdict.Unchecked = append(verdict.Unchecked, diag.UncheckedAt(f.Location, "fault", "in the docs of an earlier release"))
		}
		return spared
	})
	return verdict
}

// boundBy returns the names that set-up code gives every document.
func boundBy(setup string) []string {
	if setup == "" {
		return nil
	}
	binds, _, _ := names.Uses(&notebook.Block{Code: source.File("python.setup", setup), Language: notebook.Python})
	return binds
}

// stale returns the accepted findings that this run would have met, and did not.
func (c *Command) stale(files []project.File) []diag.Finding {
	whole := c.IsWhole()
	return c.Policy.Stale(func(key accepted.Key) bool {
		// One file's links and translations can depend on files that a partial run has not seen.
		info, _ := key.Rule.Info()
		local := info.Group == "names" || info.Group == "reading"
		path := c.Abs(key.Path)
		return whole || local && slices.ContainsFunc(files, func(f project.File) bool { return f.Path == path })
	})
}
