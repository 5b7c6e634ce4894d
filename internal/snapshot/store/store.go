package store

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"
	"golang.org/x/sync/errgroup"

	"nbcheck/internal/config"
	"nbcheck/internal/disk"
	"nbcheck/internal/object"
)

// Transfers is how many baselines, and how many objects of each, are read or uploaded at once.
const Transfers = 8

// Store is a project's baselines, or one of its slots. What the folder lacks is read from the
// bucket, if there is one; only Publish writes there.
type Store struct {
	folder folder
	bucket *bucket

	fetched disk.FallibleMemo[[]byte] // from the bucket, by file
	leaked  []string
}

// Open opens the store that a project's config names. It reaches no bucket yet. Unless the config
// is trusted, it cannot choose the host to which signed requests go.
func Open(cfg *config.Config, trusted bool) (*Store, error) {
	settings := cfg.Snapshot
	inside := path.Clean(filepath.ToSlash(settings.Folder()))
	if !filepath.IsLocal(inside) || inside == "." || strings.Contains(settings.Folder(), "://") {
		return nil, fmt.Errorf("`snapshot.store` must be a folder within the project, or %sbucket/prefix, not `%s`", config.BucketScheme, settings.Store)
	}
	project, err := os.OpenRoot(cfg.Root)
	if err != nil {
		return nil, err
	}
	s := &Store{folder: folder{project: project, path: inside}}
	if strings.HasPrefix(settings.Store, config.BucketScheme) {
		s.bucket, err = newBucket(settings, trusted)
	}
	return s, err
}

// Close releases the project's folder.
func (s *Store) Close() error { return s.folder.project.Close() }

// Path returns the way from the project's root to one of the store's files.
func (s *Store) Path(file string) string { return path.Join(s.folder.path, file) }

// Local lists the documents that have a baseline in the folder.
func (s *Store) Local() ([]string, error) { return s.folder.documents() }

// Documents lists the documents that have a baseline. A folder that holds any is the authority,
// since the bucket also has those of other branches.
func (s *Store) Documents(ctx context.Context) ([]string, error) {
	documents, err := s.folder.documents()
	if err != nil || len(documents) > 0 || s.bucket == nil {
		return documents, err
	}
	return s.bucket.documents(ctx)
}

func (s *Store) read(ctx context.Context, file string) ([]byte, error) {
	data, err := s.folder.read(file)
	if errors.Is(err, fs.ErrNotExist) && s.bucket != nil {
		return s.fetched.Get(file, func(string) ([]byte, error) {
			content, _, err := s.bucket.get(ctx, file)
			return content, err
		})
	}
	return data, err
}

// Prefetch starts to read baselines from the bucket, so that Load seldom waits. It ends with ctx.
func (s *Store) Prefetch(ctx context.Context, documents []string) {
	if s.bucket == nil {
		return
	}
	go func() {
		var readers errgroup.Group
		readers.SetLimit(Transfers)
		for _, document := range documents {
			readers.Go(func() error {
				_, _ = s.Load(ctx, document) // the Load that matters gets the same error
				return nil
			})
		}
	}()
}

// Manifest returns a document's manifest, or nil if it has none.
func (s *Store) Manifest(ctx context.Context, document string) (*Manifest, error) {
	data, err := s.read(ctx, ManifestFile(document))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return ParseManifest(data, document)
}

// Load returns a document's baseline, or nil if it has none. Every object is checked against
// its digest, the raw outputs too: a merge can drop one that two baselines shared.
func (s *Store) Load(ctx context.Context, document string) (*Baseline, error) {
	m, err := s.Manifest(ctx, document)
	if m == nil {
		return nil, err
	}
	b := &Baseline{Manifest: m, Content: object.Set{}}
	b.HTML, err = s.folder.page(m)
	if errors.Is(err, fs.ErrNotExist) {
		if s.bucket == nil {
			return nil, damaged("its page %s is missing", s.Path(PageFile(document)))
		}
		b.HTML, err = s.object(ctx, m.pageObject())
	}
	if err != nil {
		return nil, err
	}
	names := append(slices.Clip(m.Objects), m.Raw)
	contents, faults := make([][]byte, len(names)), make([]error, len(names))
	var readers errgroup.Group
	readers.SetLimit(Transfers)
	for i, name := range names {
		readers.Go(func() error {
			contents[i], faults[i] = s.object(ctx, name)
			return nil
		})
	}
	_ = readers.Wait() // the first fault in order, not in time, is the one to report
	for i, name := range names {
		if faults[i] != nil {
			return nil, faults[i]
		}
		b.Content[name] = contents[i]
	}
	return b, nil
}

func (s *Store) object(ctx context.Context, name string) ([]byte, error) {
	content, err := s.read(ctx, ObjectFile(name))
	switch {
	case errors.Is(err, fs.ErrNotExist) && s.bucket != nil:
		return nil, damaged("the object %s is not in the bucket, or may not be read; whoever recorded it must run `nbcheck snapshot --publish`", name)
	case errors.Is(err, fs.ErrNotExist):
		return nil, damaged("%s is missing", s.Path(ObjectFile(name)))
	case err != nil || object.Holds(name, content):
		return content, err
	}
	if asWritten := object.WithLineFeeds(content); object.Holds(name, asWritten) {
		return asWritten, nil
	}
	return nil, damaged("the object %s does not match its digest", name)
}

// Lacks reports whether a store that has no bucket misses one of the objects.
func (s *Store) Lacks(objects []string) bool {
	return s.bucket == nil && slices.ContainsFunc(objects, func(name string) bool {
		_, err := s.folder.project.Stat(s.Path(ObjectFile(name)))
		return err != nil
	})
}

// Prepare makes the store's folder, so that code which lists the project sees the same in every run.
func (s *Store) Prepare() error { return s.folder.project.MkdirAll(s.folder.path, 0o777) }

// Save makes a baseline take effect.
func (s *Store) Save(ctx context.Context, b *Baseline) error {
	if s.bucket != nil {
		former, err := s.Former(ctx, b.Document)
		if err != nil {
			return err
		}
		b.Revision = former.Revision
		if !bytes.Equal(b.encode(), former.encode()) {
			b.Revision++
		}
	}
	return s.locked(func() error { return errors.Join(s.writeGitFiles(), s.folder.save(b)) })
}

// Former returns the manifest that a new baseline follows. That of a document with no sound one
// has at most a version and a revision.
func (s *Store) Former(ctx context.Context, document string) (*Manifest, error) {
	m, err := s.Manifest(ctx, document)
	if damage, isDamaged := errors.AsType[*DamagedError](err); isDamaged {
		return &Manifest{Version: damage.Version, Revision: damage.Revision}, nil
	}
	return cmp.Or(m, &Manifest{}), err
}

// MarkLeaked has Sweep delete the objects of a baseline that held a secret, published or not.
func (s *Store) MarkLeaked(m *Manifest) { s.leaked = append(s.leaked, m.stored()...) }

// writeGitFiles keeps objects out of diffs, or out of git altogether where a bucket holds them.
func (s *Store) writeGitFiles() error {
	if _, err := s.folder.read(".gitattributes"); errors.Is(err, fs.ErrNotExist) {
		if err := s.folder.write(".gitattributes", []byte(ObjectFile("sha256-* binary\n"))); err != nil {
			return err
		}
	}
	if s.bucket == nil {
		return s.folder.remove(ObjectFile(".gitignore"))
	}
	return s.folder.write(ObjectFile(".gitignore"), []byte("sha256-*\n.gitignore\n"))
}

// Remove deletes a document's baseline from the folder.
func (s *Store) Remove(document string) error {
	return errors.Join(s.folder.remove(ManifestFile(document)), s.folder.remove(PageFile(document)))
}

// Sweep deletes what no baseline needs any longer. With a bucket, git does not hold the objects, so
// the folder may have the only copy of another branch's: those wait for Publisher.Sweep.
func (s *Store) Sweep() error {
	return s.sweep(func(name string) bool { return s.bucket == nil || slices.Contains(s.leaked, name) })
}

func (s *Store) sweep(isExpendable func(object string) bool) error {
	return s.locked(func() error { return s.folder.sweep(isExpendable) })
}

// locked keeps one command from sweeping away what another has written and not yet named.
func (s *Store) locked(work func() error) error {
	if err := s.prepareSlots(); err != nil {
		return err
	}
	unlock, err := lockedfile.MutexAt(filepath.Join(s.folder.project.Name(), slotFolder, ".lock")).Lock()
	if err != nil {
		return err
	}
	defer unlock()
	return work()
}
