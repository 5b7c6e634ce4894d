package project

import (
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"nbcheck/internal/config"
	"nbcheck/internal/diag"
	"nbcheck/internal/disk"
	"nbcheck/internal/notebook"
	"nbcheck/internal/site"
)

// walker lists folders in parallel. Links to folders wait until the rest is done, so that a file
// is found under its own name whenever it has one in the project.
type walker struct {
	*Project
	options     FindOptions
	realFolders map[string]string

	busy  sync.WaitGroup
	spare chan struct{} // a token for each goroutine at work

	mutex sync.Mutex
	files []File
	links []folder

	passedOver diag.Collector
}

// folder is a folder to list, with what its parents pass down.
type folder struct {
	path, real string
	ignore     *ignoreFile
	excludes   bool     // the config's `exclude` holds here
	through    []string // the real paths of the folders whose links led here
}

func newWalker(p *Project, options FindOptions) *walker {
	return &walker{Project: p, options: options, realFolders: map[string]string{}, spare: make(chan struct{}, runtime.GOMAXPROCS(0)-1)}
}

// start walks a folder that the user named. Rules that would shut out all of it do not hold there.
func (w *walker) start(path, real string) {
	top := folder{path: path, real: real, ignore: inheritedIgnores(w.Root, path), excludes: !w.Excluded(path)}
	w.list(top, true)
}

func (w *walker) collect(files []File, links []folder) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.files, w.links = append(w.files, files...), append(w.links, links...)
}

// maxVisits bounds how often links lead the walk into one folder. Links between folders can
// otherwise give a number of paths that grows exponentially.
const maxVisits = 32

// finish waits for the walk, and then follows the links to folders that it met.
func (w *walker) finish() {
	visits := map[string]int{}
	for w.busy.Wait(); len(w.links) > 0; w.busy.Wait() {
		links := w.links
		w.links = nil
		slices.SortFunc(links, func(a, b folder) int { return strings.Compare(a.path, b.path) })
		for _, link := range links {
			visits[link.real]++
			if visits[link.real] <= maxVisits {
				w.descend(link)
			}
		}
	}
}

func (w *walker) descend(f folder) {
	select {
	case w.spare <- struct{}{}:
		w.busy.Go(func() {
			w.list(f, false)
			<-w.spare
		})
	default:
		w.list(f, false)
	}
}

func (w *walker) list(f folder, named bool) {
	entries, err := w.Folders.List(f.path)
	if err != nil {
		w.collect([]File{{Path: f.path, real: f.real, err: err}}, nil)
		return
	}
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name })
	}
	if !named && slices.ContainsFunc(generatedFolderMarks, has) {
		return
	}
	if !named && has(".git") && has(config.FileName) {
		w.passOver(f.path, "submodule", "it has its own "+config.FileName+", so it is another project")
		return
	}
	f.ignore = f.ignore.enter(f.path, has)
	var files []File
	var links []folder
	for _, entry := range entries {
		name, mode := entry.Name(), entry.Type()
		format := notebook.FormatOf(name)
		isCatalog := filepath.Ext(name) == ".po"
		if mode.IsRegular() && !format.Unread && !isCatalog && !w.wants(name) || isEditorLitter(name) {
			continue
		}
		file := File{Path: join(f.path, name), linked: len(f.through) > 0}
		file.real = file.Path
		if f.real != f.path {
			file.real = join(f.real, name)
		}
		// Generated folders come first, since they are mostly ignored too, which git would have to confirm.
		if mode.IsDir() && w.isGenerated(file.Path) || f.excludes && w.Excluded(file.Path) || f.ignore.ignores(file.Path, mode.IsDir()) {
			continue
		}
		if mode&fs.ModeSymlink != 0 {
			mode = file.resolve()
		}
		if mode.IsRegular() && format.Unread {
			w.passOver(file.Path, "file", "nbcheck does not read "+format.Name)
		}
		if mode.IsRegular() && isCatalog && !slices.ContainsFunc(w.Sites.All(), func(s *site.Site) bool { return s.Catalogs != nil }) {
			w.passOver(file.Path, "gettext catalogue", "no site here has the pages that it would translate")
		}
		below := folder{file.Path, file.real, f.ignore, f.excludes, f.through}
		switch {
		case mode.IsRegular() && w.wants(name):
			files = append(files, file)
		case entry.IsDir():
			w.descend(below)
		case mode.IsDir() && !w.isGenerated(file.Path):
			below.through = append(slices.Clip(f.through), f.real)
			if !below.loops() && !f.ignore.ignores(file.Path, true) {
				links = append(links, below)
			}
		}
	}
	w.collect(files, links)
}

// loops reports whether a link leads to a folder that the walk came through, or to one above it.
func (f folder) loops() bool {
	return slices.ContainsFunc(f.through, func(passed string) bool { return disk.Holds(f.real, passed) })
}

// join is filepath.Join for parts that are clean already.
func join(folder, name string) string {
	const separator = string(filepath.Separator)
	return strings.TrimSuffix(folder, separator) + separator + name
}
