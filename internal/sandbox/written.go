package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"

	"nbcheck/internal/sandbox/confine"
)

// Collect reads the files that the workspace's code wrote in the project and that match a glob. Globs
// and keys are slash-separated paths from the project's root. Links are never followed.
func (w *Workspace) Collect(globs []string) (map[string][]byte, error) {
	files := map[string][]byte{}
	err := w.eachWritten(globs, func(name string, file *os.File) (err error) {
		files[name], err = io.ReadAll(file)
		return err
	})
	return files, err
}

// keep saves what the workspace's code wrote in the project, under the workspace's name.
func (w *Workspace) keep() error {
	if w.box.policy.Keep == "" || !w.box.confined() || !filepath.IsLocal(w.options.Name) {
		return nil
	}
	err := w.eachWritten([]string{"**"}, func(name string, file *os.File) error {
		if filepath.Base(filepath.Dir(name)) == "__pycache__" {
			return nil
		}
		return save(w.box.keptIn(), filepath.Join(w.options.Name, name), file)
	})
	if err != nil {
		return fmt.Errorf("--keep: %w", err)
	}
	return nil
}

// keptIn is where workspaces save their files. Those bound for the project wait in the scratch folder
// until the run ends, or later documents would see them.
func (s *Sandbox) keptIn() string {
	if confine.Within(resolve(s.policy.Keep, nil), s.setup.Project) {
		return s.waiting()
	}
	return s.policy.Keep
}

func (s *Sandbox) waiting() string { return filepath.Join(s.setup.Scratch, "kept") }

// deliverKept saves the files that have waited for the run's end.
func (s *Sandbox) deliverKept() error {
	if !exists(s.waiting()) {
		return nil
	}
	waiting := os.DirFS(s.waiting())
	return fs.WalkDir(waiting, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		file, err := waiting.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := save(s.policy.Keep, name, file); err != nil {
			return fmt.Errorf("--keep: %w", err)
		}
		return nil
	})
}

// save writes a file in a folder. That may lie in the project, so no link leads out of it.
func save(dir, name string, content io.Reader) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	file, err := root.Create(name)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// eachWritten opens the regular files that the workspace's code wrote in the project and that match a glob.
func (w *Workspace) eachWritten(globs []string, visit func(name string, file *os.File) error) error {
	dir := cmp.Or(w.view.Copy, w.box.setup.Project)
	if w.box.confined() && w.view.Copy == "" {
		dir = w.view.Outside(confine.Written)
	}
	root, err := os.OpenRoot(dir) // the code may still be running, and swap a file for a link
	if err != nil {
		return err
	}
	defer root.Close()
	var names []string
	for _, glob := range globs {
		matches, err := doublestar.Glob(root.FS(), glob, doublestar.WithNoFollow())
		if err != nil {
			return fmt.Errorf("%s: %w", glob, err)
		}
		names = append(names, matches...)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if info, err := root.Lstat(name); err != nil || !info.Mode().IsRegular() {
			continue
		}
		file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
		if err != nil {
			return err
		}
		if w.wrote(name, file) {
			err = visit(name, file)
		}
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	return nil
}

// Written lists the files and folders that warming has made in the project or the home. A fork lacks them.
func (w *Warm) Written() []string {
	workspace, s := w.workspace, w.workspace.box
	if !s.confined() {
		return nil
	}
	inProject := entriesBelow(workspace.view.Outside(confine.Written), func(root *os.Root, name string, entry fs.DirEntry) bool {
		if !entry.Type().IsRegular() {
			_, err := os.Lstat(filepath.Join(s.setup.Project, name))
			return err != nil
		}
		file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
		if err != nil {
			return true
		}
		defer file.Close()
		return workspace.wrote(name, file)
	})
	// Each fork points matplotlib at its own home.
	given := append([]string{fontsFolder(), ".config/matplotlib", ".cache/fontconfig"}, s.homeLinks...)
	inHome := entriesBelow(workspace.view.Outside(confine.Home), func(_ *os.Root, name string, _ fs.DirEntry) bool {
		return !slices.ContainsFunc(given, func(path string) bool { return confine.Within(name, path) || confine.Within(path, name) })
	})
	for i, name := range inHome {
		inHome[i] = "~/" + name
	}
	return slices.Concat(inProject, inHome)
}

// entriesBelow lists those that pass a test or cannot be read, but for Python's bytecode.
func entriesBelow(dir string, test func(root *os.Root, name string, entry fs.DirEntry) bool) (names []string) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return []string{"."}
	}
	defer root.Close()
	_ = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && entry.Name() == "__pycache__" {
			return fs.SkipDir
		}
		if err != nil || name != "." && test(root, name, entry) {
			names = append(names, name)
		}
		return nil
	})
	return names
}

// wrote tells a file that the code wrote from one that came with the project.
func (w *Workspace) wrote(name string, file *os.File) bool {
	info, err := file.Stat()
	if err != nil || !w.box.confined() {
		return err != nil || !info.ModTime().Before(w.opened)
	}
	original, err := os.OpenFile(filepath.Join(w.box.setup.Project, name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return true
	}
	defer original.Close()
	if before, err := original.Stat(); err != nil || before.Size() != info.Size() || !before.ModTime().Equal(info.ModTime()) {
		return true
	}
	// A checkout gives many files one time, which a file keeps when it is moved over another. A clone of the
	// whole project is too large to read.
	checksum := func(file *os.File) uint32 {
		sum := crc32.NewIEEE()
		_, _ = io.Copy(sum, io.NewSectionReader(file, 0, info.Size())) // what cannot be read differs
		return sum.Sum32()
	}
	return w.view.Copy == "" && checksum(original) != checksum(file)
}
