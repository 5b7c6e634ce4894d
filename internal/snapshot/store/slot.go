package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"nbcheck/internal/diag"
)

// slotFolder holds a folder for each slot, laid out as a store is.
const slotFolder = ".nbcheck/slots"

// LatestSlot keeps a run that has no label.
const LatestSlot = "latest"

// abandonedAfter is the age at which an unfinished slot is surely that of a killed command.
const abandonedAfter = 48 * time.Hour

// CheckLabel refuses a name that cannot be a slot's.
func CheckLabel(name string) error {
	const allowed = "abcdefghijklmnopqrstuvwxyz0123456789._-+"
	if name == "" || name[0] == '.' || strings.Trim(strings.ToLower(name), allowed) != "" {
		return fmt.Errorf("a slot's name has letters, digits and `._-+`, and starts with no dot; `%s` cannot be one", name)
	}
	return nil
}

// Slots lists the names of the project's slots.
func (s *Store) Slots() ([]string, error) {
	entries, err := fs.ReadDir(s.folder.project.FS(), slotFolder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var names []string
	for _, entry := range entries {
		if entry.IsDir() && CheckLabel(entry.Name()) == nil {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

// Slot opens a slot for reading.
func (s *Store) Slot(name string) (*Store, error) {
	names, err := s.Slots()
	if err == nil && !slices.Contains(names, name) {
		err = fmt.Errorf("there is no slot `%s`%s (a run under --compare or --update fills one; --list shows them)", name, diag.DidYouMean(name, slices.Values(names)))
	}
	return &Store{folder: folder{project: s.folder.project, path: path.Join(slotFolder, name)}}, err
}

func (s *Store) prepareSlots() error {
	return folder{project: s.folder.project, path: slotFolder, scratch: true}.write(".gitignore", []byte("*\n"))
}

// Draft is a slot that is being filled. It replaces the slot of its name only when it is whole.
type Draft struct {
	store  *Store
	folder folder
	name   string
}

// Draft starts a slot. The caller must defer Discard.
func (s *Store) Draft(name string) (*Draft, error) {
	if err := errors.Join(CheckLabel(name), s.prepareSlots()); err != nil {
		return nil, err
	}
	project := s.folder.project
	drafts, _ := fs.Glob(project.FS(), path.Join(slotFolder, tempPrefix+"*")) // the pattern is valid
	for _, draft := range drafts {
		if info, err := project.Stat(draft); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = project.RemoveAll(draft) // the next command tries again
		}
	}
	d := &Draft{s, folder{project: project, path: path.Join(slotFolder, tempPrefix+rand.Text()), scratch: true}, name}
	return d, project.Mkdir(d.folder.path, 0o777)
}

// Save adds a document's run.
func (d *Draft) Save(b *Baseline) error { return d.folder.save(b) }

// Export returns the slot's files, to be carried to another machine.
func (d *Draft) Export() (map[string][]byte, error) {
	names, _, err := d.folder.walk()
	files := map[string][]byte{}
	for _, name := range names {
		if err == nil {
			files[name], err = d.folder.read(name)
		}
	}
	return files, err
}

// Import adds what Export returned.
func (d *Draft) Import(files map[string][]byte) error {
	for name, content := range files {
		if !fs.ValidPath(name) || strings.Contains(name, `\`) {
			return fmt.Errorf("a slot cannot hold the path `%s`", name)
		}
		if err := d.folder.write(name, content); err != nil {
			return err
		}
	}
	return nil
}

// Keep puts the draft in its slot's place.
func (d *Draft) Keep() error {
	return d.store.locked(func() error {
		target, former := path.Join(slotFolder, d.name), d.folder.path+"-former"
		if err := d.folder.project.Rename(target, former); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return errors.Join(d.folder.project.Rename(d.folder.path, target), d.folder.project.RemoveAll(former))
	})
}

// Discard deletes a draft that was not kept.
func (d *Draft) Discard() {
	_ = d.folder.project.RemoveAll(d.folder.path) // what is left is deleted once it counts as abandoned
}
