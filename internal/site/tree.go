package site

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"nbcheck/internal/diag"
	"nbcheck/internal/disk"
	"nbcheck/internal/markdown"
)

// tree answers questions about the project's files from folder listings, each read once. Unlike
// stat, a listing is exact about case on every file system, as the web server will be.
type tree struct {
	root     string
	folders  *disk.Folders
	listings disk.Memo[map[string]kind]
	mendings disk.Memo[string] // by missing path, since many pages share a broken link
	matters  disk.Memo[settings]

	repository func() string
	copies     func() []copied
}

func newTree(root string, folders *disk.Folders) *tree {
	t := &tree{root: root, folders: folders}
	t.repository, t.copies = sync.OnceValue(t.findRepository), sync.OnceValue(t.findCopies)
	return t
}

type kind uint8

const (
	absent kind = iota
	regular
	folder
)

func (t *tree) abs(file string) string { return filepath.Join(t.root, filepath.FromSlash(file)) }

// list returns the entries of a folder; none if it cannot be read.
func (t *tree) list(dir string) map[string]kind { return t.listings.Get(dir, t.kindsIn) }

func (t *tree) kindsIn(dir string) map[string]kind {
	if t.kind(dir) != folder {
		return nil
	}
	entries, _ := t.folders.List(t.abs(dir))
	kinds := make(map[string]kind, len(entries))
	for _, entry := range entries {
		mode := entry.Type()
		if mode&fs.ModeSymlink != 0 {
			info, err := os.Stat(t.abs(path.Join(dir, entry.Name())))
			if err != nil {
				continue
			}
			mode = info.Mode()
		}
		if mode.IsDir() {
			kinds[entry.Name()] = folder
		} else if mode.IsRegular() {
			kinds[entry.Name()] = regular
		}
	}
	return kinds
}

// kind tells what stands at a clean path.
func (t *tree) kind(file string) kind {
	dir, name := splitPath(file)
	if name == "." || name == ".." || name == "" {
		return folder
	}
	return t.list(dir)[name]
}

func (t *tree) isFile(file string) bool   { return t.kind(file) == regular }
func (t *tree) isFolder(file string) bool { return t.kind(file) == folder }

func (t *tree) names(dir string) []string { return slices.Sorted(maps.Keys(t.list(dir))) }

// first returns the first of the paths that is a file, or "".
func (t *tree) first(files ...string) string {
	for _, file := range files {
		if t.isFile(file) {
			return file
		}
	}
	return ""
}

// walk lists the files below a folder, in order, without hidden ones. It enters a folder once,
// however many links lead there.
func (t *tree) walk(top string) []string {
	var files []string
	entered := map[string]bool{}
	var enter func(dir string)
	enter = func(dir string) {
		resolved, _ := filepath.EvalSymlinks(t.abs(dir))
		if entered[resolved] {
			return
		}
		entered[resolved] = true
		for _, name := range t.names(dir) {
			switch file := path.Join(dir, name); {
			case name[0] == '.' || name == "node_modules":
			case t.isFolder(file):
				enter(file)
			default:
				files = append(files, file)
			}
		}
	}
	enter(top)
	return files
}

// maxReadSize bounds the configs, scripts and pages that this package reads itself.
const maxReadSize = 16 << 20

func (t *tree) read(file string) (string, error) {
	if !t.isFile(file) {
		return "", fs.ErrNotExist
	}
	content, err := disk.ReadFile(t.abs(file), maxReadSize)
	if errors.Is(err, disk.ErrTooLarge) {
		return "", fmt.Errorf("it is larger than %d MiB", maxReadSize>>20)
	}
	return strings.TrimPrefix(content, "\uFEFF"), err
}

// frontMatter reads a page's front matter, and nothing else of it. A page that cannot be read has
// none; checking that page says why.
func (t *tree) frontMatter(file string, dialect *markdown.Dialect) settings {
	return t.matters.Get(file, func(string) settings {
		content, _ := t.read(file)
		return markdown.FrontMatter(content, dialect)
	})
}

// missing is the fault of a link to a file that is not there, with the likeliest cause.
func (t *tree) missing(file string) Target {
	fault := fmt.Sprintf("`%s` does not exist", file)
	switch near := t.nearest(file); {
	case near == "":
		fault += "; correct the link or create the file"
	case strings.EqualFold(near, file):
		fault += fmt.Sprintf("; case must match, and the name on disk is `%s`", near)
	case norm.NFC.String(near) == norm.NFC.String(file):
		fault += "; the name on disk looks the same, but encodes its accents differently"
	default:
		fault += fmt.Sprintf("; did you mean `%s`?", near)
	}
	return Target{Fault: fault, Wanted: file}
}

// maxCandidates keeps many faults in one huge folder from taking quadratic time.
const maxCandidates = 500

// nearest mends each part of a path by the nearest name on disk, or returns "".
func (t *tree) nearest(file string) string { return t.mendings.Get(file, t.mend) }

func (t *tree) mend(file string) string {
	mended := "."
	for name := range strings.SplitSeq(file, "/") {
		if t.kind(path.Join(mended, name)) == absent {
			entries := t.list(mended)
			if len(entries) > maxCandidates {
				return ""
			}
			near, found := diag.NearestWithin(name, maps.Keys(entries), (len(stem(name))+1)/3)
			if !found {
				return ""
			}
			name = near
		}
		mended = path.Join(mended, name)
	}
	return mended
}

// splitPath is path.Dir and path.Base for a clean path.
func splitPath(file string) (dir, name string) {
	if slash := strings.LastIndexByte(file, '/'); slash >= 0 {
		return file[:slash], file[slash+1:]
	}
	return ".", file
}

// stem is a path without its extension.
func stem(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }

// below returns the way from a folder to a path within it.
func below(dir, file string) (string, bool) {
	if dir == "." {
		return file, !escapes(file)
	}
	return strings.CutPrefix(file, dir+"/")
}

// escapes reports whether a clean relative path leads above the folder that it starts in.
func escapes(file string) bool { return file == ".." || strings.HasPrefix(file, "../") }

// asPrefix returns what starts the path of everything in a folder.
func asPrefix(dir string) string {
	if dir == "." || dir == "" {
		return ""
	}
	return dir + "/"
}
