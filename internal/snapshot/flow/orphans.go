package flow

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"nbcheck/internal/diag"
	"nbcheck/internal/disk"
	"nbcheck/internal/executor"
	"nbcheck/internal/notebook"
	"nbcheck/internal/project"
	"nbcheck/internal/snapshot/store"
)

// A baseline without a document must not pass in silence, and must not be lost to a stray `exclude` or
// an unbuilt site either. So each orphan has a reason, which decides whether --update removes it.

// orphan is a baseline that guards nothing.
type orphan struct{ document, reason string }

// The reasons of documents that may well come back, whose baselines --update removes only under --prune.
const (
	notBuilt   = "has not been built"
	excluded   = "is excluded"
	allSkipped = "has all of its blocks marked not to run"
)

// pairedCopy is no fault: the document's twin runs in its place.
const pairedCopy = "is a copy of its paired file"

func (o orphan) mayReturn() bool {
	return o.reason == notBuilt || o.reason == excluded || o.reason == allSkipped
}

// isUnbuilt tells a page whose whole site is absent from one that its site no longer has.
func (s *command) isUnbuilt(page string, found *documents) bool {
	if !notebook.FormatOf(page).Rendered || !s.Ignored(page) {
		return false
	}
	site := filepath.Dir(page) // the outermost folder that git ignores, or one in it that a PATH or a glob names
	for s.Ignored(filepath.Dir(site)) {
		site = filepath.Dir(site)
	}
	named := slices.Clone(s.Paths)
	for _, glob := range s.Config.Snapshot.HTML {
		folder, _ := doublestar.SplitPattern(glob + "/")
		named = append(named, s.Abs(folder))
	}
	for _, folder := range named {
		folder = s.Absolute(folder)
		if disk.Holds(folder, page) && disk.Holds(site, folder) {
			site = folder
		}
	}
	return !slices.ContainsFunc(found.all, func(doc *notebook.Document) bool { return doc.Format.Rendered && disk.Holds(site, doc.Path) })
}

// orphans goes through the documents that have a baseline. Of several shards, only the first does.
func (s *command) orphans(found *documents, recorded []string) []orphan {
	if s.Options.ShardIndex > 1 {
		return nil
	}
	present := map[string]*notebook.Document{}
	for _, doc := range found.all {
		present[s.Rel(doc.Path)] = doc
	}
	var orphans []orphan
	for _, name := range recorded {
		path := s.Abs(name)
		doc := present[name]
		switch _, err := os.Stat(path); {
		case !s.Covers(path):
		case doc != nil && s.isAllSkipped(doc) && s.isNewlySkipped(doc):
			s.leaveUnchecked("baseline", "of a document that its docs build does not run; give it `run: true`, or remove the baseline", path, false)
		case doc != nil && s.isAllSkipped(doc):
			orphans = append(orphans, orphan{name, allSkipped})
		case doc != nil && executor.HasWork(doc):
		case errors.Is(err, fs.ErrNotExist) && s.isUnbuilt(path, found):
			orphans = append(orphans, orphan{name, notBuilt})
		case errors.Is(err, fs.ErrNotExist):
			orphans = append(orphans, orphan{name, "is gone"})
		case doc == nil && notebook.FormatOf(name).Script && len(s.Load(project.File{Path: path}).Docstrings) > 0:
			s.leaveUnchecked("baseline", "of docstrings, which this command does not run; name the file, or set `docstrings: true`", path, true)
		case doc != nil || notebook.FormatOf(name).Script && isOnlyText(s.Load(project.File{Path: path})):
			orphans = append(orphans, orphan{name, "has no code any more"})
		case slices.ContainsFunc(found.files, func(file project.File) bool { return file.Path == path }):
			orphans = append(orphans, orphan{name, pairedCopy})
		case s.Excluded(path):
			orphans = append(orphans, orphan{name, excluded})
		default:
			s.leaveUnchecked("baseline", "of a document that neither a PATH nor `snapshot.html` names", path, true)
		}
	}
	return orphans
}

func (s *command) storedOrphans(found *documents) ([]orphan, error) {
	recorded, err := s.store.Documents(s.Context)
	if errors.Is(err, store.ErrUnlisted) {
		s.leaveUnlisted()
		return nil, nil
	}
	return s.orphans(found, recorded), err
}

func (s *command) reportOrphans(found *documents) error {
	orphans, err := s.storedOrphans(found)
	for _, o := range orphans {
		if o.reason == pairedCopy {
			s.leaveUnchecked("baseline", "its document "+o.reason+"; `nbcheck snapshot --update` removes it", s.Abs(o.document), false)
			continue
		}
		advice := "restore it, or remove the baseline with `nbcheck snapshot --update`"
		if o.mayReturn() {
			advice = "bring it back, or remove the baseline with `nbcheck snapshot --update --prune`"
		}
		s.verdict.Add(diag.Findingf(diag.SnapshotOrphan, s.inStore(store.ManifestFile(o.document)), o.document,
			"%s has a baseline, and %s; %s", o.document, o.reason, advice))
		s.addRow(o.document, Row{State: "orphan", Reason: "the document " + o.reason})
	}
	return err
}

// isOnlyText is false of a module whose docstrings this command does not run, as another may.
func isOnlyText(doc *notebook.Document) bool {
	return !project.IsDocument(doc) && doc.Docstrings == nil
}

func (s *command) removeOrphans(found *documents) error {
	recorded, err := s.store.Local()
	if err != nil {
		return err
	}
	for _, o := range s.orphans(found, recorded) {
		row := Row{State: "removed", Reason: "the document " + o.reason}
		// What does not read as a manifest may be a file of the user's, in a folder that the store shares.
		if _, err := s.store.Manifest(s.Context, o.document); (o.mayReturn() || err != nil) && !s.options.Prune {
			row.State, row.Reason = "kept", row.Reason+"; --prune removes its baseline"
		} else if err := s.store.Remove(o.document); err != nil {
			return err
		}
		s.addRow(o.document, row)
	}
	return nil
}
