package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/disk"
	"nbcheck/internal/sandbox/confine"
)

// softwareInHome holds packages that programs look for in the home. They can be read at the same place in the private one.
const softwareInHome = `R/*-library Library/R .cache/R/renv/cache`

// openHome checks the folder that --home names, and decides which of the user's own a home links to.
func (s *Sandbox) openHome() error {
	if s.home != "" {
		for pattern := range strings.FieldsSeq(softwareInHome) {
			names, _ := fs.Glob(os.DirFS(s.home), pattern) // the patterns are well formed
			for _, name := range names {
				s.homeLinks = append(s.homeLinks, name)
				s.access.allow(filepath.Join(s.home, name), s.setup.Project)
				s.access.installable = append(s.access.installable, resolve(filepath.Join(s.home, name), nil))
			}
		}
		for _, path := range slices.Concat(s.granted.read, s.granted.write) {
			if name, inside := disk.Within(s.home, path); inside && name != "." {
				s.homeLinks = append(s.homeLinks, name)
			}
		}
		s.homeLinks = outermost(s.homeLinks)
	}
	dir := s.policy.Home
	if dir == "" {
		return nil
	}
	s.lastingHome = resolve(dir, nil)
	switch {
	case throughProject(dir, s.setup.Project):
		return fmt.Errorf("--home: %s leads through a link in the project, which could point anywhere; name the real folder", dir)
	case confine.Within(s.setup.Project, s.lastingHome), confine.Within(s.home, s.lastingHome):
		return fmt.Errorf("--home: documents could read and change all of %s, which holds your home or the project; name a folder of its own", dir)
	case confine.Within(s.lastingHome, s.setup.Project) && s.tracked(s.lastingHome):
		return fmt.Errorf("--home: %s holds files of the checkout, which the sandbox never changes; name a folder of its own", dir)
	}
	if name, inside := disk.Within(s.setup.Project, s.lastingHome); inside {
		s.policy.Own = append(slices.Clone(s.policy.Own), name)
	}
	if err := os.MkdirAll(s.lastingHome, 0o700); err != nil {
		return fmt.Errorf("--home: %w", err)
	}
	return nil
}

// fillHome gives a workspace's home its links and matplotlib's font cache, unless it has them.
func (w *Workspace) fillHome() error {
	s, dir := w.box, w.view.Outside(confine.Home)
	if w.view.Home != "" && w.view.Network {
		dir = w.view.Home
	}
	home, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer home.Close()
	for _, name := range s.homeLinks {
		err := cmp.Or(home.MkdirAll(filepath.Dir(name), 0o700), home.Symlink(filepath.Join(s.home, name), name))
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	if w.view.Home != "" && exists(filepath.Join(w.view.Home, fontsFolder())) {
		return nil
	}
	return s.fonts.install(dir)
}

// unlinkHome removes the links that fillHome has made in a home that lasts. A later run may not open their targets.
func (s *Sandbox) unlinkHome() {
	home, err := os.OpenRoot(s.lastingHome)
	if err != nil {
		return // there is none
	}
	defer home.Close()
	for _, name := range s.homeLinks {
		if target, _ := home.Readlink(name); target == filepath.Join(s.home, name) {
			_ = home.Remove(name) // another run may have done so
		}
	}
}

// hiddenCache returns a folder of the user's home that code has made anew in its own, as libraries do
// before they download, or "".
func (w *Workspace) hiddenCache() string {
	holders := []string{".", ".cache", ".local", ".local/share", "Library", "Library/Caches"}
	notCaches := append(strings.Fields(`.config .ipython .jupyter .local/state .local/share/jupyter .cache/fontconfig .cache/pip`), fontsFolder())
	for _, holder := range holders {
		entries, _ := os.ReadDir(filepath.Join(w.view.Outside(confine.Home), holder)) // it need not exist
		for _, entry := range entries {
			name := filepath.Join(holder, entry.Name())
			real := filepath.Join(w.box.home, name)
			if w.box.home != "" && entry.IsDir() && !slices.Contains(holders, name) && !slices.Contains(notCaches, name) &&
				!confine.Within(real, w.view.Hidden...) && !w.box.Hides(real) && len(entriesOf(real)) > 0 {
				return real
			}
		}
	}
	return ""
}
