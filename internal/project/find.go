package project

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/disk"
	"nbcheck/internal/notebook"
)

// File is a file to read.
type File struct {
	Path     string   // absolute
	Explicit bool     // it was named itself, not found in a folder
	Aliases  []string // its other paths, through symbolic links; it is read once, at Path

	real    string          // Path with every link resolved
	linked  bool            // it was reached through a link
	doctest bool            // it is a text file whose prompts, if it has any, are to run
	named   map[string]bool // all the paths that were given
	err     error           // why it, or the folder at Path, cannot be read
}

// FindOptions says which files to list beyond notebooks, pages and .py files.
type FindOptions struct {
	ForceExclude bool // `exclude` and the folders that walks pass over hold for named paths too
	Text         bool // source and config files, which may link into the published site
	Doctests     bool // .txt files that pytest or Sphinx would take
	HTML         bool
	NamedHTML    bool // only where a path is such a file itself
}

// Find lists the files at and below the paths, sorted, each once. With no paths it lists the
// whole project. A path that does not exist is an error.
func (p *Project) Find(paths []string, options FindOptions) ([]File, error) {
	files, _, err := p.find(paths, options)
	return files, err
}

// find also counts what it passed over that the user could have expected to be checked.
func (p *Project) find(paths []string, options FindOptions) ([]File, diag.Verdict, error) {
	if len(paths) == 0 {
		paths = []string{p.Root}
	}
	w, named := newWalker(p, options), map[string]bool{}
	for _, given := range paths {
		path, err := filepath.Abs(given)
		if err != nil {
			return nil, diag.Verdict{}, err
		}
		info, err := disk.Lstat(path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, diag.Verdict{}, fmt.Errorf("%s does not exist", given)
		} else if err != nil {
			return nil, diag.Verdict{}, err
		}
		named[path] = true
		w.addNamed(path, info.Mode().Type())
	}
	w.finish()
	for i := range w.files {
		w.files[i].named = named
	}
	if options.Doctests {
		w.files = p.keepDoctests(w.files)
	}
	return distinct(w.files), w.passedOver.Verdict(), nil
}

// addNamed adds a path that the user gave.
func (w *walker) addNamed(path string, mode fs.FileMode) {
	folder := w.realFolder(filepath.Dir(path))
	file := File{Path: path, Explicit: true, real: filepath.Join(folder, filepath.Base(path))}
	if mode&fs.ModeSymlink != 0 {
		mode = file.resolve()
	}
	if !disk.Holds(w.Root, path) {
		// The project's folder may have two names, as /tmp has on macOS.
		if rest, inside := disk.Within(w.realFolder(w.Root), file.real); inside {
			file.Path = filepath.Join(w.Root, rest)
		}
	}
	format := notebook.FormatOf(file.Path)
	switch {
	case w.options.ForceExclude && w.isShutOut(file.Path, mode.IsDir()):
		w.passOver(file.Path, "path", "it is excluded")
	case mode.IsDir():
		w.start(file.Path, file.real)
	case w.wants(file.Path) || format.Unread || format.Rendered && w.options.NamedHTML:
		if !mode.IsRegular() {
			file.err = disk.ErrNotRegular
		}
		w.collect([]File{file}, nil)
	default:
		w.passedOver.Merge(file.PassedOver())
	}
}

func (w *walker) passOver(path, what, reason string) {
	w.passedOver.Leave(diag.Unchecked{What: what, Reason: reason, Count: 1, Path: path})
}

// PassedOver counts a file that has turned out to be no document, if the user named it.
func (f *File) PassedOver() diag.Verdict {
	if !f.Explicit {
		return diag.Verdict{}
	}
	return diag.Verdict{Unchecked: []diag.Unchecked{{What: "file", Reason: "it is neither a notebook nor a page", Count: 1, Path: f.Path}}}
}

// resolve follows a symbolic link, and returns the type of what it leads to.
func (f *File) resolve() fs.FileMode {
	f.linked = true
	info, err := disk.Stat(f.Path)
	if err != nil {
		f.err = err
		return 0
	}
	f.real, f.err = disk.RealPath(f.Path)
	return info.Mode().Type()
}

// realFolder resolves a folder's links, once for all the files that a hook names in it.
func (w *walker) realFolder(folder string) string {
	if _, known := w.realFolders[folder]; !known {
		resolved, _ := disk.RealPath(folder) // on a fault, reading the file will name it
		w.realFolders[folder] = cmp.Or(resolved, folder)
	}
	return w.realFolders[folder]
}

// isShutOut reports whether `exclude` covers a path, or it lies in a folder that walks pass over.
func (w *walker) isShutOut(path string, isFolder bool) bool {
	if w.Excluded(path) {
		return true
	}
	if !isFolder {
		path = filepath.Dir(path)
	}
	for ; path != w.Root && disk.Holds(w.Root, path); path = filepath.Dir(path) {
		if w.isGenerated(path) || slices.ContainsFunc(generatedFolderMarks, holds(path)) {
			return true
		}
	}
	return false
}

func (w *walker) wants(name string) bool {
	format := notebook.FormatOf(name)
	if format.Rendered {
		return w.options.HTML
	}
	return format.HasReader() || w.options.Doctests && isTxt(name) || w.options.Text && isText(name)
}

// distinct sorts files by path, and keeps one name for each: a named one, else the real one.
func distinct(files []File) []File {
	byPath := func(a, b File) int { return strings.Compare(a.Path, b.Path) }
	slices.SortFunc(files, byPath)
	kept, byReal, moved := files[:0], make(map[string]int, len(files)), false
	for _, file := range files {
		i, seen := byReal[file.real]
		if !seen {
			byReal[file.real] = len(kept)
			kept = append(kept, file)
			continue
		}
		first := &kept[i]
		if file.rank() > first.rank() {
			file.Aliases, moved = first.Aliases, true
			*first, file = file, *first
		}
		if file.Path != first.Path && !slices.Contains(first.Aliases, file.Path) {
			first.Aliases = append(first.Aliases, file.Path)
		}
	}
	if moved {
		slices.SortFunc(kept, byPath)
	}
	return kept
}

func (f *File) rank() int {
	rank := 0
	if f.Explicit {
		rank += 2
	}
	if !f.linked {
		rank++
	}
	return rank
}
