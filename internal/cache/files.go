package cache

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"nbcheck/internal/disk"
	"nbcheck/internal/parallel"
	"nbcheck/internal/sandbox"
)

// input is one use of one path, with what is there now. Documents share most of theirs, so each is
// looked at once.
type input struct {
	key string // the use, the pattern of names, a NUL and the path, which is relative within the project

	once     sync.Once
	state    string // all that code could learn by that use
	unsteady string // why the state may not be what a run of this command saw
}

// The states that are no digest, size or target.
const (
	absent = "absent"
	hidden = "hidden"
	folder = "folder"
)

// files looks at inputs.
type files struct {
	root    string   // with no link in it
	roots   []string // as the user gave it too
	hides   func(string) bool
	digests *digests
	began   time.Time

	mu      sync.Mutex
	inputs  map[string]*input
	watched map[string][]fs.DirEntry // by folder: its entries before any code ran
}

func openFiles(root, digestsPath string, hides func(string) bool) (*files, error) {
	real, err := filepath.EvalSymlinks(root)
	f := &files{root: real, roots: []string{real, root}, hides: hides, began: time.Now(), inputs: map[string]*input{}, watched: map[string][]fs.DirEntry{}}
	f.digests = loadDigests(digestsPath, real, f.relocatable)
	f.watch(real)
	return f, err
}

// relocatable takes the project's root out of a text. One that still names another checkout then differs.
func (f *files) relocatable(text string) string {
	for _, root := range f.roots {
		text = strings.ReplaceAll(text, root, "\x00project")
	}
	return text
}

// watch notes a folder's entries, so that an editor's scratch file there does not spoil the runs that are under way.
func (f *files) watch(dir string) {
	dir, _ = filepath.EvalSymlinks(dir)
	f.mu.Lock()
	defer f.mu.Unlock()
	if _, isWatched := f.watched[dir]; !isWatched {
		if entries, err := os.ReadDir(dir); err == nil {
			f.watched[dir] = entries
		}
	}
}

// intern needs the lock.
func (f *files) intern(key string) *input {
	in := f.inputs[key]
	if in == nil {
		in = &input{key: strings.Clone(key)}
		f.inputs[in.key] = in
	}
	return in
}

func (f *files) inputsOf(used []sandbox.Input) (inputs []*input) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, u := range used {
		path := u.Path
		if name, inside := disk.Within(f.root, path); inside {
			path = name
		} else if disk.Holds(path, f.root) && u.Use == sandbox.Examined {
			continue // the way to the project is another in each checkout
		}
		inputs = append(inputs, f.intern(string(u.Use)+u.Names+"\x00"+path))
	}
	return inputs
}

// forget makes observe look at every input again.
func (f *files) forget() {
	for _, in := range f.inputs {
		*in = input{key: in.key}
	}
}

func (f *files) observe(inputs []*input) {
	parallel.Each(len(inputs), func(i int) { inputs[i].once.Do(func() { f.look(inputs[i]) }) })
}

func (in *input) path() string { return in.key[strings.IndexByte(in.key, 0)+1:] }

func (f *files) look(in *input) {
	use, path := sandbox.Use(in.key[0]), in.path()
	if !filepath.IsAbs(path) {
		path = filepath.Join(f.root, path)
	}
	if f.hides(path) {
		in.state = hidden
		return
	}
	info, err := os.Lstat(path)
	isSteady := err == nil && f.isOld(info)
	switch {
	case err != nil:
		in.state, isSteady, err = absent, filepath.IsAbs(in.path()) || f.wasAbsent(path), nil
	case info.IsDir() && use == sandbox.Listed:
		names := in.key[1:strings.IndexByte(in.key, 0)]
		var entries []fs.DirEntry
		entries, err = os.ReadDir(path)
		in.state = f.listing(path, entries, names)
		if before, isWatched := f.watched[path]; isWatched {
			isSteady = f.listing(path, before, names) == in.state
		}
	case info.IsDir():
		in.state, isSteady = folder, true
	case info.Mode().Type() == fs.ModeSymlink:
		in.state, err = os.Readlink(path)
		in.state = digest(f.relocatable(in.state))
	case info.Mode().IsRegular() && use == sandbox.Read:
		in.state, err = f.digests.of(path, info)
		in.state += executable(info)
	case use == sandbox.Read:
		in.unsteady = in.path() + " is no regular file"
	default:
		in.state = strconv.FormatInt(info.Size(), 10) + executable(info) + info.Mode().Type().String()[:1]
	}
	if errors.Is(err, fs.ErrPermission) {
		in.state = hidden
	} else if err != nil || !isSteady {
		in.unsteady = in.path() + " changed during the run"
	}
}

// executable is all of a file's mode that git keeps.
func executable(info fs.FileInfo) string {
	if info.Mode()&0o100 != 0 {
		return "x"
	}
	return ""
}

func (f *files) isOld(info fs.FileInfo) bool {
	_, changed := stampOf(info)
	return changed.Before(f.began)
}

// wasAbsent reports whether a path of the project that does not exist did not before the runs either.
func (f *files) wasAbsent(path string) bool {
	parent, name := filepath.Dir(path), filepath.Base(path)
	info, err := os.Lstat(parent)
	if err != nil {
		return f.wasAbsent(parent)
	}
	before, isWatched := f.watched[parent]
	return f.isOld(info) || isWatched && !slices.ContainsFunc(before, func(entry fs.DirEntry) bool { return entry.Name() == name })
}

func (f *files) listing(dir string, entries []fs.DirEntry, names string) string {
	var text strings.Builder
	for _, entry := range entries {
		name := entry.Name()
		if name != "__pycache__" && doublestar.MatchUnvalidated(cmp.Or(names, "*"), name) && !f.hides(filepath.Join(dir, name)) {
			text.WriteString(name + "\x00" + entry.Type().String())
		}
	}
	return digest(text.String())
}

// firstChange says which of an entry's inputs is not as it was, the project's own before any
// other, or returns "". formerRoot is where the project was then.
func (f *files) firstChange(formerRoot, recorded string) (change string) {
	var inputs []*input
	var states []string
	f.mu.Lock()
	for recorded != "" {
		use, rest, _ := strings.Cut(recorded, "\x00")
		path, rest, _ := strings.Cut(rest, "\x00")
		state, rest, _ := strings.Cut(rest, "\x00")
		inputs, states = append(inputs, f.intern(recorded[:len(use)+1+len(path)])), append(states, state)
		recorded = rest
	}
	f.mu.Unlock()
	f.observe(inputs)
	for i, in := range inputs {
		why := describe(in, states[i])
		if why == "" && formerRoot != f.root && states[i] != absent && f.movesWithProject(in.path(), formerRoot) {
			why = fmt.Sprintf("the project has moved away from %s", in.path())
		}
		if why != "" && !filepath.IsAbs(in.path()) {
			return why
		}
		change = cmp.Or(change, why)
	}
	return change
}

// movesWithProject is true of a path that code may have reached by way of "..", and would no longer.
func (f *files) movesWithProject(path, formerRoot string) bool {
	for dir := formerRoot; ; dir = filepath.Dir(dir) {
		if disk.Holds(dir, f.root) {
			return false
		}
		if disk.Holds(dir, path) && filepath.IsAbs(path) {
			return true
		}
	}
}

func describe(in *input, was string) string {
	switch {
	case in.state == was:
		return ""
	case was == absent:
		return in.path() + " is new"
	case in.state == absent:
		return in.path() + " is gone"
	case sandbox.Use(in.key[0]) == sandbox.Listed:
		return "the files in " + in.path() + "/ changed"
	}
	return in.path() + " changed"
}
