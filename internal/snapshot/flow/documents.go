package flow

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"nbcheck/internal/disk"
	"nbcheck/internal/notebook"
	"nbcheck/internal/project"
)

// documents is what a snapshot command works on.
type documents struct {
	files []project.File
	all   []*notebook.Document
	docs  []*notebook.Document // of this shard, and with something to snapshot
}

func (s *command) findDocuments(command string) (*documents, error) {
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
	return &documents{files, all, slices.DeleteFunc(slices.Clone(mine), func(doc *notebook.Document) bool { return !hasOutputs(doc) })}, err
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

// isAllSkipped is true of a sound document of which no flags would run anything.
func (s *command) isAllSkipped(doc *notebook.Document) bool {
	return len(doc.Blocks) > 0 && len(doc.Problems.Findings) == 0 && !slices.ContainsFunc(doc.Blocks, func(block *notebook.Block) bool {
		left := s.Options.Selection.Exclusion(doc, block)
		return left == nil || left.Deselected
	})
}
