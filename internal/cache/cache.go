// Package cache keeps passing runs, and gives one back while all that it depended on is unchanged.
//
// A run depends on its key, which nbcheck knows beforehand, and on its inputs, which the sandbox
// recorded. Both are held by content, and with the project's root left out, so an entry holds in
// a fresh checkout. The inputs are looked at only when the command's runs are over: one pass then
// serves all of them, and sees whether any file was changed while they ran.
package cache

import (
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/sandbox"
)

// Unit is documents that run together: a group, or one document.
type Unit struct {
	Name      string
	Documents []*notebook.Document
	// Key has all else that decides the result. Each part is named as a sentence would: "its settings".
	Key map[string]string
}

// Cache serves one command. Its methods are safe for concurrent use.
type Cache struct {
	dir     string
	scratch string // the folder of this command's drafts
	files   *files
	program string // the digest of nbcheck itself

	begin  sync.Once
	mu     sync.Mutex
	drafts map[string]*Draft // by the unit's name
	units  map[*notebook.Document]Unit
}

// Folder returns the folder that holds the entries, within the one that the user named or else
// within the user's own cache. In the project, a pull request could supply them.
func Folder(named, root string) (string, error) {
	if named != "" {
		return filepath.Join(named, "nbcheck-runs"), nil
	}
	base, err := os.UserCacheDir()
	return filepath.Join(base, "nbcheck", "runs", digest(root)), err
}

// Open must be called before any code runs in the sandbox.
func Open(dir, root string, box *sandbox.Sandbox) (*Cache, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	if box.CanWrite(dir) {
		return nil, fmt.Errorf("documents may write %s; choose another --cache-dir", dir)
	}
	_ = os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o600) // a cache that is read-only still serves
	files, err := openFiles(root, filepath.Join(dir, digestsFile), box.Hides)
	if err != nil {
		return nil, err
	}
	c := &Cache{dir: dir, files: files, scratch: filepath.Join(dir, tempPrefix+rand.Text()), drafts: map[string]*Draft{}, units: map[*notebook.Document]Unit{}}
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(program)
	if err == nil {
		c.program, err = files.digests.of(program, info)
	}
	return c, err
}

// Begin says that documents are about to run. What was made until now, such as an environment for
// inline dependencies, did not change during their runs. Only the first call counts.
func (c *Cache) Begin() { c.begin.Do(func() { c.files.began = time.Now() }) }

// header returns what an entry of the unit starts with today, and the entry's path.
func (c *Cache) header(unit Unit) (h header, path string) {
	h = header{Root: c.files.root, Key: map[string]string{"nbcheck": c.program}}
	for part, value := range unit.Key {
		h.Key[part] = digest(c.files.relocatable(value))
	}
	return h, filepath.Join(c.folderOf(unit.Name), digest(fmt.Sprint(h.Key))) // a map prints in the order of its keys
}

func (c *Cache) folderOf(unit string) string { return filepath.Join(c.dir, digest(unit)) }

// Lookup returns the runs of a unit's documents. If it returns none, why says what has changed,
// or is empty where the unit has not passed before.
func (c *Cache) Lookup(unit Unit) (runs []*outcome.Run, why string) {
	for _, doc := range unit.Documents {
		c.files.watch(filepath.Dir(doc.Path))
		c.mu.Lock()
		c.units[doc] = unit
		c.mu.Unlock()
	}
	wanted, path := c.header(unit)
	e, err := readEntry(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil, c.keyChange(unit, wanted)
	} else if err != nil {
		return nil, damagedEntry
	}
	if why := c.files.firstChange(e.Root, e.inputs); why != "" {
		return nil, why
	}
	runs, err = e.decodeRuns(unit.Documents)
	if err != nil {
		return nil, damagedEntry
	}
	touch(path)
	return runs, ""
}

const damagedEntry = "its entry in the cache is damaged"

// keyChange names the parts in which a key differs from that of the unit's latest entry.
func (c *Cache) keyChange(unit Unit, wanted header) string {
	others := entriesIn(c.folderOf(unit.Name))
	if len(others) == 0 {
		return ""
	}
	latest, err := readEntry(others[0].path)
	if err != nil {
		return damagedEntry
	}
	parts := slices.Sorted(maps.Keys(wanted.Key))
	if !slices.Equal(parts, slices.Sorted(maps.Keys(latest.Key))) { // each member is a part
		return "the members of its group changed"
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return wanted.Key[part] == latest.Key[part] }), " and ") + " changed"
}

// Draft is a unit's entry while its documents run.
type Draft struct {
	cache  *Cache
	unit   Unit
	runs   []byte
	temp   string // the file that holds the runs once they are whole
	inputs []*input
}

// Draft starts an entry.
func (c *Cache) Draft(unit Unit) *Draft {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.drafts[unit.Name] = &Draft{cache: c, unit: unit}
	return c.drafts[unit.Name]
}

// Add takes the next document's run, with its secrets masked. The error says why it must not be cached.
func (d *Draft) Add(run *outcome.Run) error {
	encoded, err := encodeRun(run)
	d.runs = append(d.runs, encoded...)
	return err
}

// Finish takes what the unit's code used. The entry is written by Commit.
func (d *Draft) Finish(used []sandbox.Input) error {
	temp, runs := filepath.Join(d.cache.scratch, digest(d.unit.Name)), d.runs
	d.runs = nil
	if err := errors.Join(os.MkdirAll(d.cache.scratch, 0o700), os.WriteFile(temp, runs, 0o600)); err != nil {
		return err
	}
	d.inputs, d.temp = d.cache.files.inputsOf(used), temp
	return nil
}

// Forget drops the run of a document that a later judgment has failed, whether it is new or was cached.
func (c *Cache) Forget(doc *notebook.Document) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if unit, found := c.units[doc]; found {
		_, path := c.header(unit)
		_ = os.Remove(path) // there may be none
		delete(c.drafts, unit.Name)
	}
}

// Commit writes the finished drafts, and returns, by name, why any could not be. It ends the use of the cache.
func (c *Cache) Commit() (refused map[string]error) {
	refused = map[string]error{}
	maps.DeleteFunc(c.drafts, func(_ string, d *Draft) bool { return d.temp == "" })
	c.files.forget()
	for name, d := range c.drafts {
		c.files.observe(d.inputs)
		if err := d.write(); err != nil {
			refused[name] = err
		}
	}
	_ = os.RemoveAll(c.scratch) // what is left goes when it counts as abandoned
	if len(c.drafts) > 0 {
		trim(c.dir, mostBytes)
	}
	c.files.digests.save()
	return refused
}
