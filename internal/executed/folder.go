package executed

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/moby/sys/atomicwriter"
	"github.com/tidwall/gjson"

	"nbcheck/internal/disk"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
)

// Folder is where executed notebooks go. They wait in a temporary folder until Deliver, so that no
// document sees the project change while it runs.
type Folder struct {
	Path, Root string // the folder itself, and the project's root

	waiting string
	names   []string
}

// name returns the path of a document's notebook within the folder.
func (f *Folder) name(document string) string {
	name := filepath.FromSlash(disk.Rel(f.Root, document))
	return strings.TrimSuffix(name, filepath.Ext(name)) + ".ipynb"
}

// Check fails if writing the documents' notebooks would lose a file, or one another.
func (f *Folder) Check(docs []*notebook.Document) error {
	sources := map[string]string{}
	for _, doc := range docs {
		if !doc.HasKernel() {
			continue
		}
		source, name := disk.Rel(f.Root, doc.Path), f.name(doc.Path)
		target := filepath.Join(f.Path, name)
		content, err := os.ReadFile(target)
		switch {
		case !filepath.IsLocal(name):
			return fmt.Errorf("%s is outside the project, so it has no place in %s", doc.Path, f.Path)
		case sources[name] != "":
			return fmt.Errorf("%s and %s would both be written as %s; exclude or rename one", sources[name], source, target)
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return err
		case notebook.ExecutedFrom(gjson.GetBytes(content, "metadata").Raw) == "" || disk.SameFile(target, doc.Path):
			return fmt.Errorf("%s exists and is no executed copy of nbcheck's, so it is not replaced; name another folder", target)
		}
		sources[name] = source
	}
	return nil
}

// Add makes the notebook of a run, if its document is one.
func (f *Folder) Add(run *outcome.Run, mask func(string) string) error {
	if !run.Document.HasKernel() {
		return nil
	}
	content, err := Notebook(run, disk.Rel(f.Root, run.Document.Path), mask)
	if err == nil && f.waiting == "" {
		f.waiting, err = os.MkdirTemp("", "nbcheck-executed-")
	}
	if err != nil {
		return err
	}
	f.names = append(f.names, f.name(run.Document.Path))
	return os.WriteFile(f.waitingFile(len(f.names)-1), content, 0o600)
}

func (f *Folder) waitingFile(index int) string { return filepath.Join(f.waiting, fmt.Sprint(index)) }

// Deliver writes the notebooks that were added, and returns how many.
func (f *Folder) Deliver() (int, error) {
	defer f.Discard()
	for i, name := range f.names {
		target := filepath.Join(f.Path, name)
		content, err := os.ReadFile(f.waitingFile(i))
		if err == nil {
			err = os.MkdirAll(filepath.Dir(target), 0o777)
		}
		if err == nil {
			err = atomicwriter.WriteFile(target, content, 0o644)
		}
		if err != nil {
			return i, err
		}
	}
	return len(f.names), nil
}

// Discard drops what has not been delivered.
func (f *Folder) Discard() {
	_ = os.RemoveAll(f.waiting) // it is in the system's temporary folder
	f.waiting, f.names = "", nil
}
