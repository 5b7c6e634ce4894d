package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"nbcheck/internal/diag"
	"nbcheck/internal/disk"
	"nbcheck/internal/notebook"
	"nbcheck/internal/project"
	"nbcheck/internal/snapshot/store"
)

// survey is the documents of a snapshot command.
type survey struct {
	all  []*notebook.Document
	docs []*notebook.Document // of this shard, and with something to snapshot
}

func (s *snapshots) survey(command string) (*survey, error) {
	files, err := s.find(project.FindOptions{})
	if err != nil {
		return nil, err
	}
	pages, err := s.builtPages(files)
	if err != nil {
		return nil, err
	}
	files = append(files, pages...)
	slices.SortFunc(files, func(a, b project.File) int { return strings.Compare(a.Path, b.Path) })
	all := s.load(files)
	for _, doc := range all {
		if !filepath.IsLocal(s.project.Rel(doc.Path)) {
			return nil, fmt.Errorf("%s is outside the project %s, so it can have no baseline there", doc.Path, s.config.Root)
		}
	}
	mine, err := s.share(command, all)
	return &survey{all, slices.DeleteFunc(slices.Clone(mine), func(doc *notebook.Document) bool { return !hasOutputs(doc) })}, err
}

func (s *snapshots) prefetch(docs []*notebook.Document, withRaw bool) {
	var names []string
	for _, doc := range docs {
		names = append(names, s.project.Rel(doc.Path))
	}
	s.store.Prefetch(s.ctx, names, withRaw)
}

func hasOutputs(doc *notebook.Document) bool {
	return len(doc.Blocks) > 0 || doc.Format == notebook.HTML && len(doc.Problems.Findings) == 0
}

// needsBaseline is false of a document of which this command runs nothing.
func (s *snapshots) needsBaseline(doc *notebook.Document) bool {
	return doc.Format == notebook.HTML || slices.ContainsFunc(doc.Blocks, func(block *notebook.Block) bool { return s.selection.Exclusion(doc, block) == nil })
}

// builtPages lists the .html files that the config or a PATH names. A folder names those in it only
// if it is a built site, or holds nothing else: among sources they are templates.
func (s *snapshots) builtPages(sources []project.File) ([]project.File, error) {
	var named []string
	for _, glob := range s.config.Snapshot.HTML {
		found, err := doublestar.Glob(os.DirFS(s.config.Root), strings.Trim(filepath.ToSlash(filepath.Clean(glob)), "/"))
		if err != nil {
			return nil, fmt.Errorf("`snapshot.html`: `%s`: %w", glob, err)
		}
		if len(found) == 0 && s.wholeProject() {
			s.leaveUnchecked("glob", "`snapshot.html` names `"+glob+"`, which matches nothing; build the site first", "", true)
		}
		for _, name := range slices.DeleteFunc(found, s.inputs.IsOwn) {
			named = append(named, s.project.Abs(name))
		}
	}
	for _, path := range s.paths {
		path = s.absolute(path)
		_, noIndex := os.Stat(filepath.Join(path, "index.html"))
		if noIndex == nil && path != s.config.Root || !slices.ContainsFunc(sources, func(file project.File) bool { return isWithin(path, file.Path) }) {
			named = append(named, path)
		}
	}
	if len(named) == 0 {
		return nil, nil
	}
	files, err := s.project.Find(named, project.FindOptions{HTML: true, ForceExclude: s.options.forceExclude})
	return slices.DeleteFunc(files, func(file project.File) bool {
		return notebook.KindOf(file.Path) != notebook.WebPage || !s.covers(file.Path) || s.inputs.IsOwn(s.project.Rel(file.Path))
	}), err
}

// covers reports whether a path is under the command's paths.
func (s *snapshots) covers(path string) bool {
	return s.wholeProject() || slices.ContainsFunc(s.paths, func(given string) bool { return isWithin(s.absolute(given), path) })
}

func isWithin(folder, path string) bool {
	_, inside := disk.Within(folder, path)
	return inside
}

// orphan is a baseline that guards nothing.
type orphan struct{ document, reason string }

// The reasons of documents that may well come back, whose baselines --update removes only under --prune.
const (
	notBuilt   = "has not been built"
	excluded   = "is excluded"
	allSkipped = "has all of its blocks marked not to run"
)

func (o orphan) mayReturn() bool {
	return o.reason == notBuilt || o.reason == excluded || o.reason == allSkipped
}

// isAllSkipped is true of a sound document of which no flags would run anything.
func (s *snapshots) isAllSkipped(doc *notebook.Document) bool {
	return len(doc.Blocks) > 0 && len(doc.Problems.Findings) == 0 && !slices.ContainsFunc(doc.Blocks, func(block *notebook.Block) bool {
		left := s.selection.Exclusion(doc, block)
		return left == nil || left.Deselected
	})
}

// isUnbuilt tells a page whose whole site is absent from one that its site no longer has.
func (s *snapshots) isUnbuilt(page string, found *survey) bool {
	if notebook.KindOf(page) != notebook.WebPage || !s.project.Ignored(page) {
		return false
	}
	site := filepath.Dir(page) // the outermost folder that git ignores, or one in it that a PATH or a glob names
	for s.project.Ignored(filepath.Dir(site)) {
		site = filepath.Dir(site)
	}
	named := slices.Clone(s.paths)
	for _, glob := range s.config.Snapshot.HTML {
		folder, _ := doublestar.SplitPattern(glob + "/")
		named = append(named, s.project.Abs(folder))
	}
	for _, folder := range named {
		if folder = s.absolute(folder); isWithin(folder, page) && isWithin(site, folder) {
			site = folder
		}
	}
	return !slices.ContainsFunc(found.all, func(doc *notebook.Document) bool { return doc.Format == notebook.HTML && isWithin(site, doc.Path) })
}

// orphans goes through the documents that have a baseline. Of several shards, only the first does.
func (s *snapshots) orphans(found *survey, recorded []string) []orphan {
	if s.shardIndex > 1 {
		return nil
	}
	present := map[string]*notebook.Document{}
	for _, doc := range found.all {
		present[s.project.Rel(doc.Path)] = doc
	}
	var orphans []orphan
	for _, name := range recorded {
		path := s.project.Abs(name)
		doc := present[name]
		switch _, err := os.Stat(path); {
		case !s.covers(path):
		case doc != nil && s.isAllSkipped(doc):
			orphans = append(orphans, orphan{name, allSkipped})
		case doc != nil && hasWork(doc):
		case errors.Is(err, fs.ErrNotExist) && s.isUnbuilt(path, found):
			orphans = append(orphans, orphan{name, notBuilt})
		case errors.Is(err, fs.ErrNotExist):
			orphans = append(orphans, orphan{name, "is gone"})
		case doc != nil || notebook.KindOf(name) == notebook.Script && !isDocument(s.project.Load(project.File{Path: path})):
			orphans = append(orphans, orphan{name, "has no code any more"})
		case s.project.Excluded(path):
			orphans = append(orphans, orphan{name, excluded})
		default:
			s.leaveUnchecked("baseline", "of a document that neither a PATH nor `snapshot.html` names", path, true)
		}
	}
	return orphans
}

func (s *snapshots) storedOrphans(found *survey) ([]orphan, error) {
	recorded, err := s.store.Documents(s.ctx)
	return s.orphans(found, recorded), err
}

func (s *snapshots) reportOrphans(found *survey) error {
	orphans, err := s.storedOrphans(found)
	for _, o := range orphans {
		advice := "restore it, or remove the baseline with `nbcheck snapshot --update`"
		if o.mayReturn() {
			advice = "bring it back, or remove the baseline with `nbcheck snapshot --update --prune`"
		}
		s.addFinding(diag.Findingf(diag.SnapshotOrphan, s.inStore(store.ManifestFile(o.document)), o.document,
			"%s has a baseline, and %s; %s", o.document, o.reason, advice))
		s.addRow(o.document, snapshotRow{State: "orphan", Reason: "the document " + o.reason})
	}
	return err
}

func (s *snapshots) inStore(file string) diag.Location {
	return diag.FileStart(s.project.Abs(s.store.Path(file)))
}

func (s *snapshots) leaveUnchecked(what, reason, path string, strict bool) {
	if path != "" || s.shardIndex <= 1 {
		s.add(diag.Verdict{Unchecked: []diag.Unchecked{{What: what, Reason: reason, Count: 1, Path: path, Strict: strict}}})
	}
}
