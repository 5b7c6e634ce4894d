package store

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"nbcheck/internal/notebook"
	"nbcheck/internal/object"
)

// A store must survive a kill at any moment, and a checkout that git has given CRLF. So files are
// renamed into place, a manifest is written only after all that it names, and unused objects are
// deleted last.

// tempPrefix starts the name of a file or a slot that is still being written.
const tempPrefix = ".tmp-"

// folder is the files of a store or a slot. No link in it can lead out of the project.
type folder struct {
	project *os.Root
	path    string // from the project's root
	scratch bool   // nothing reads it until it is whole
}

func (f folder) read(name string) ([]byte, error) { return f.project.ReadFile(path.Join(f.path, name)) }

func (f folder) remove(name string) error {
	if err := f.project.Remove(path.Join(f.path, name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (f folder) holds(name string, content []byte) bool {
	present, err := f.read(name)
	return err == nil && (bytes.Equal(present, content) || bytes.Equal(object.WithLineFeeds(present), content))
}

// write gives a file its new content in one step, unless it has that already.
func (f folder) write(name string, content []byte) error {
	if f.holds(name, content) {
		return nil
	}
	target := path.Join(f.path, name)
	if err := f.project.MkdirAll(path.Dir(target), 0o777); err != nil {
		return err
	}
	if f.scratch {
		return f.project.WriteFile(target, content, 0o666)
	}
	temp := path.Join(f.path, tempPrefix+rand.Text())
	file, err := f.project.Create(temp)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, f.project.Remove(temp))
	}
	return f.project.Rename(temp, target)
}

// save writes a baseline so that a kill leaves the old one or the new one. The page goes in as an
// object, where a reader looks first; then the manifest names it; only then does it take its place.
func (f folder) save(b *Baseline) error {
	for name, content := range b.Content {
		if err := f.write(ObjectFile(name), content); err != nil {
			return err
		}
	}
	page, waiting, manifest := PageFile(b.Document), ObjectFile(b.pageObject()), ManifestFile(b.Document)
	if f.scratch || f.holds(page, b.HTML) {
		return errors.Join(f.write(page, b.HTML), f.write(manifest, b.encode()))
	}
	if err := f.write(waiting, b.HTML); err != nil {
		return err
	}
	if err := f.write(manifest, b.encode()); err != nil {
		return err
	}
	return f.project.Rename(path.Join(f.path, waiting), path.Join(f.path, page))
}

// page returns a page with the line ends that it was written with, whatever git made of them.
func (f folder) page(m *Manifest) ([]byte, error) {
	if waiting, err := f.read(ObjectFile(m.pageObject())); err == nil && object.Holds(m.pageObject(), waiting) {
		return waiting, nil
	}
	page, err := f.read(PageFile(m.Document))
	return object.WithLineFeeds(bytes.TrimPrefix(page, []byte("\ufeff"))), err
}

// walk lists the folder's files and folders, each folder before what it holds.
func (f folder) walk() (files, folders []string, err error) {
	err = fs.WalkDir(f.project.FS(), f.path, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
		case entry.IsDir():
			folders = append(folders, name)
		default:
			files = append(files, strings.TrimPrefix(name, f.path+"/"))
		}
		return err
	})
	return files, folders, err
}

func (f folder) documents() ([]string, error) {
	files, _, err := f.walk()
	return documentsAmong(files, f.read), err
}

// documentsAmong lists the documents whose manifests are among a store's files, which may include JSON
// of the user's own. Where a document's extension does not tell, as with Sphinx's .txt, the content does.
func documentsAmong(files []string, read func(file string) ([]byte, error)) []string {
	isManifest := func(file string) bool {
		data, _ := read(file) // what cannot be read is none
		return bytes.Contains(data, []byte(`"raw": "sha256-`))
	}
	var documents []string
	for _, file := range files {
		document, found := strings.CutSuffix(file, ManifestFile(""))
		if found && fs.ValidPath(file) && !object.IsName(path.Base(file)) && (notebook.FormatOf(document).HasReader() || isManifest(file)) {
			documents = append(documents, document)
		}
	}
	slices.Sort(documents)
	return documents
}

// sweep removes the expendable objects that no manifest names, what a kill left behind, and empty folders.
func (f folder) sweep(isExpendable func(object string) bool) error {
	files, folders, err := f.walk()
	if err != nil {
		return err
	}
	used := map[string]bool{}
	for _, document := range documentsAmong(files, f.read) {
		data, err := f.read(ManifestFile(document))
		if err != nil {
			return err
		}
		m, err := ParseManifest(data, document)
		if err != nil {
			return nil // it may name any of them
		}
		for _, name := range m.stored() {
			used[name] = true
		}
	}
	for _, file := range files {
		name := path.Base(file)
		isUnfinished := strings.HasPrefix(file, tempPrefix) && !strings.ContainsAny(file[1:], "./") // a document's name may start so too
		if isUnfinished || file == ObjectFile(name) && object.IsName(name) && !used[name] && isExpendable(name) {
			err = errors.Join(err, f.remove(file))
		}
	}
	for _, name := range slices.Backward(folders) {
		_ = f.project.Remove(name) // fails unless it is empty
	}
	return err
}
