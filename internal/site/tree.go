package site

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"

	"nbcheck/internal/diag"
	"nbcheck/internal/disk"
	"nbcheck/internal/markdown"
	"nbcheck/internal/site/anchor"
	"nbcheck/internal/site/settings"
)

// Tree answers questions about the project's files from folder listings, each read once. Unlike
// stat, a listing is exact about case on every file system, as the web server will be.
type Tree struct {
	root        string
	folders     *disk.Folders
	listings    disk.Memo[map[string]kind]
	linked      sync.Map // the listed folders that are symbolic links
	walks       disk.Memo[[]string]
	corrections disk.Memo[string]          // by missing path, since many pages share a broken link
	scriptWords disk.Memo[map[string]bool] // by folder
	notices     disk.Memo[bool]
	markups     disk.Memo[bool]
	pages       disk.Memo[*anchor.Page]
	matters     disk.Memo[settings.Map]

	names         func() map[string]bool
	repository    func() string
	scripts       func() []string
	copies        func() []copied
	deployedApart func() []string
}

func newTree(root string, folders *disk.Folders) *Tree {
	t := &Tree{root: root, folders: folders}
	t.repository, t.scripts, t.copies = sync.OnceValue(t.findRepository), sync.OnceValue(t.findScripts), sync.OnceValue(t.findCopies)
	t.deployedApart, t.names = sync.OnceValue(t.findDeployedApart), sync.OnceValue(t.findNames)
	return t
}

type kind uint8

const (
	absent kind = iota
	regular
	folder
)

// Abs returns the absolute path of a file.
func (t *Tree) Abs(file string) string { return filepath.Join(t.root, filepath.FromSlash(file)) }

// Rel undoes Abs.
func (t *Tree) Rel(absolute string) string { return disk.Rel(t.root, absolute) }

// list returns the entries of a folder; none if it cannot be read.
func (t *Tree) list(dir string) map[string]kind { return t.listings.Get(dir, t.kindsIn) }

func (t *Tree) kindsIn(dir string) map[string]kind {
	if t.kind(dir) != folder {
		return nil
	}
	entries, _ := t.folders.List(t.Abs(dir))
	kinds := make(map[string]kind, len(entries))
	for _, entry := range entries {
		switch mode, linked := entry.Type(), entry.Type()&fs.ModeSymlink != 0; {
		case mode.IsRegular() || linked && disk.IsFile(t.Abs(path.Join(dir, entry.Name()))):
			kinds[entry.Name()] = regular
		case mode.IsDir():
			kinds[entry.Name()] = folder
		case linked && disk.IsFolder(t.Abs(path.Join(dir, entry.Name()))):
			kinds[entry.Name()] = folder
			t.linked.Store(path.Join(dir, entry.Name()), true)
		}
	}
	return kinds
}

// kind tells what stands at a clean path.
func (t *Tree) kind(file string) kind {
	dir, name := SplitPath(file)
	if name == "." || name == ".." || name == "" {
		return folder
	}
	return t.list(dir)[name]
}

// Exists reports whether a file or folder stands at a path.
func (t *Tree) Exists(file string) bool { return t.kind(file) != absent }

// IsFile reports whether a regular file stands at a path.
func (t *Tree) IsFile(file string) bool { return t.kind(file) == regular }

// IsFolder reports whether a folder stands at a path.
func (t *Tree) IsFolder(file string) bool { return t.kind(file) == folder }

// Names returns the entries of a folder, in order.
func (t *Tree) Names(dir string) []string { return slices.Sorted(maps.Keys(t.list(dir))) }

// First returns the first of the paths that is a file, or "".
func (t *Tree) First(files ...string) string {
	for _, file := range files {
		if t.IsFile(file) {
			return file
		}
	}
	return ""
}

// ReadmeFor returns the README that stands in for a folder's index.md, or "".
func (t *Tree) ReadmeFor(file string) string {
	if path.Base(file) != "index.md" {
		return ""
	}
	return t.First(path.Join(path.Dir(file), "README.md"))
}

// Walk lists the files at or below a path, in order, without hidden ones. It enters a folder once,
// however many links lead there.
func (t *Tree) Walk(top string) []string {
	return slices.Clone(t.walks.Get(top, func(top string) []string { return t.walk(top, math.MaxInt) }))
}

// walk enters at most so many levels of folders below the top.
func (t *Tree) walk(top string, levels int) []string {
	if t.IsFile(top) {
		return []string{top}
	}
	var files []string
	entered := map[string]bool{}
	var enter func(dir, resolved string, levels int)
	enter = func(dir, resolved string, levels int) {
		if _, isLink := t.linked.Load(dir); isLink || dir == top {
			resolved, _ = disk.RealPath(t.Abs(dir))
		}
		if entered[resolved] {
			return
		}
		entered[resolved] = true
		for _, name := range t.Names(dir) {
			switch file := path.Join(dir, name); {
			case name[0] == '.' || name == "node_modules":
			case !t.IsFolder(file):
				files = append(files, file)
			case levels > 0:
				enter(file, filepath.Join(resolved, name), levels-1)
			}
		}
	}
	enter(top, "", levels)
	return files
}

// Glob lists the paths that match a pattern, without hidden ones.
func (t *Tree) Glob(pattern string) []string {
	top, rest := doublestar.SplitPattern(pattern)
	levels := strings.Count(rest, "/")
	if strings.Contains(rest, "**") {
		levels = math.MaxInt
	}
	return slices.DeleteFunc(t.walk(top, levels), func(file string) bool { return !doublestar.MatchUnvalidated(pattern, file) })
}

// maxReadSize bounds the configs, scripts and pages that this package reads itself.
const maxReadSize = 16 << 20

// Page returns the source of a file that is searched for what links lack, and keeps it for the next.
func (t *Tree) Page(file string) *anchor.Page {
	return t.pages.Get(file, func(file string) *anchor.Page {
		text, _ := t.Read(file)
		return anchor.NewPage(file, text)
	})
}

// Read returns the text of a file.
func (t *Tree) Read(file string) (string, error) {
	if !t.IsFile(file) {
		return "", fs.ErrNotExist
	}
	content, err := disk.ReadFile(t.Abs(file), maxReadSize)
	if errors.Is(err, disk.ErrTooLarge) {
		return "", fmt.Errorf("it is larger than %d MiB", maxReadSize>>20)
	}
	return strings.TrimPrefix(content, "\uFEFF"), err
}

// frontMatter reads a page's front matter, and nothing else of it. A page that cannot be read has
// none; checking that page says why.
func (t *Tree) frontMatter(file string, dialect *markdown.Dialect) settings.Map {
	return t.matters.Get(file, func(string) settings.Map {
		content, _ := t.Read(file)
		return markdown.FrontMatter(content, dialect)
	})
}

// Missing is the fault of a link to a file that is not there, with the likeliest cause.
func (t *Tree) Missing(file string) Target {
	if t.InEmptySubmodule(file) {
		return Target{Unchecked: NotCheckedOut}
	}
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

// nearest corrects each part of a path by the nearest name on disk, or returns "".
func (t *Tree) nearest(file string) string { return t.corrections.Get(file, t.correct) }

func (t *Tree) correct(file string) string {
	corrected := "."
	for name := range strings.SplitSeq(file, "/") {
		if t.kind(path.Join(corrected, name)) == absent {
			entries := t.list(corrected)
			if len(entries) > maxCandidates {
				return ""
			}
			near, found := diag.NearestWithin(name, maps.Keys(entries), (utf8.RuneCountInString(Stem(name))+1)/3)
			if !found {
				return ""
			}
			name = near
		}
		corrected = path.Join(corrected, name)
	}
	return corrected
}
