package flow

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"nbcheck/internal/diag"
	"nbcheck/internal/disk"
	"nbcheck/internal/executor"
	"nbcheck/internal/notebook"
	"nbcheck/internal/project"
	"nbcheck/internal/snapshot/store"
)

// survey is the documents of a snapshot command.
type survey struct {
	files []project.File
	all   []*notebook.Document
	docs  []*notebook.Document // of this shard, and with something to snapshot
}

func (s *command) survey(command string) (*survey, error) {
	files, err := s.Sources(project.FindOptions{NamedHTML: true})
	if err != nil {
		return nil, err
	}
	pages, err := s.builtPages(files)
	if err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(append(files, pages...), func(file project.File) bool {
		return notebook.FormatOf(file.Path).Rendered && s.inputs.IsOwn(s.Rel(file.Path))
	})
	slices.SortFunc(files, func(a, b project.File) int { return strings.Compare(a.Path, b.Path) })
	files = slices.CompactFunc(files, func(a, b project.File) bool { return a.Path == b.Path })
	all := s.Read(slices.Clone(files))
	for _, doc := range all {
		if !filepath.IsLocal(s.Rel(doc.Path)) {
			return nil, fmt.Errorf("%s is outside the project %s, so it can have no baseline there", doc.Path, s.Root)
		}
	}
	mine, err := s.Share(command, all)
	return &survey{files, all, slices.DeleteFunc(slices.Clone(mine), func(doc *notebook.Document) bool { return !hasOutputs(doc) })}, err
}

func (s *command) prefetch(docs []*notebook.Document) {
	var names []string
	for _, doc := range docs {
		names = append(names, s.Rel(doc.Path))
	}
	s.store.Prefetch(s.Context, names)
}

func hasOutputs(doc *notebook.Document) bool {
	return len(doc.Blocks) > 0 || doc.Format.Rendered && len(doc.Problems.Findings) == 0
}

// needsBaseline is false of a document of which this command runs nothing.
func (s *command) needsBaseline(doc *notebook.Document) bool {
	return doc.Format.Rendered || slices.ContainsFunc(doc.Blocks, func(block *notebook.Block) bool { return s.Options.Selection.Exclusion(doc, block) == nil })
}

// builtPages lists the .html files that the config or a PATH names. A folder names those in it only
// if it is a built site, or holds nothing else: among sources they are templates.
func (s *command) builtPages(sources []project.File) ([]project.File, error) {
	var named []string
	for _, glob := range s.Config.Snapshot.HTML {
		found, _ := doublestar.Glob(os.DirFS(s.Root), strings.Trim(path.Clean(glob), "/")) // config has checked the pattern
		if len(found) == 0 && s.IsWhole() {
			s.leaveUnchecked("glob", "`snapshot.html` names `"+glob+"`, which matches nothing; build the site first", "", true)
		}
		for _, name := range slices.DeleteFunc(found, s.inputs.IsOwn) {
			named = append(named, s.Abs(name))
		}
	}
	for _, path := range s.Paths {
		path = s.Absolute(path)
		if disk.IsFile(filepath.Join(path, "index.html")) && path != s.Root || !slices.ContainsFunc(sources, func(file project.File) bool { return disk.Holds(path, file.Path) }) {
			named = append(named, path)
		}
	}
	if len(named) == 0 {
		return nil, nil
	}
	files, err := s.Find(named, project.FindOptions{HTML: true, ForceExclude: s.ForceExclude})
	return slices.DeleteFunc(files, func(file project.File) bool {
		return !notebook.FormatOf(file.Path).Rendered || !s.Covers(file.Path)
	}), err
}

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

// isAllSkipped is true of a sound document of which no flags would run anything.
func (s *command) isAllSkipped(doc *notebook.Document) bool {
	return len(doc.Blocks) > 0 && len(doc.Problems.Findings) == 0 && !slices.ContainsFunc(doc.Blocks, func(block *notebook.Block) bool {
		left := s.Options.Selection.Exclusion(doc, block)
		return left == nil || left.Deselected
	})
}

// isUnbuilt tells a page whose whole site is absent from one that its site no longer has.
func (s *command) isUnbuilt(page string, found *survey) bool {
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
func (s *command) orphans(found *survey, recorded []string) []orphan {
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

func (s *command) storedOrphans(found *survey) ([]orphan, error) {
	recorded, err := s.store.Documents(s.Context)
	if errors.Is(err, store.ErrUnlisted) {
		s.leaveUnlisted()
		return nil, nil
	}
	return s.orphans(found, recorded), err
}

func (s *command) reportOrphans(found *survey) error {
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
