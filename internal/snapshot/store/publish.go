package store

import (
	"bytes"
	"context"
	"crypto/md5"
	"errors"
	"fmt"
	"io/fs"
	"maps"

	"golang.org/x/sync/errgroup"

	"nbcheck/internal/config"
	"nbcheck/internal/disk"
)

// Publisher uploads the folder's baselines to the bucket. It is safe for concurrent use.
type Publisher struct {
	store    *Store
	dryRun   bool
	uploaded disk.Memo[error] // by file

	Local, Remote []string // the documents that have a baseline on each side
	Unlisted      bool     // the bucket may not be listed, so Remote is empty
}

// ConflictError says why a baseline must not replace the one in the bucket.
type ConflictError string

func (e ConflictError) Error() string { return string(e) }

// Publisher lists both sides. Under dryRun it changes nothing.
func (s *Store) Publisher(ctx context.Context, dryRun bool) (*Publisher, error) {
	if s.bucket == nil {
		return nil, fmt.Errorf("--publish needs a bucket: set `snapshot.store` to %sbucket/prefix; a folder is published by committing it", config.BucketScheme)
	}
	// Writing needs credentials, even where reading does not.
	s.bucket.settings.Anonymous = s.bucket.settings.Anonymous && dryRun
	p := &Publisher{store: s, dryRun: dryRun}
	var listing, walking error
	p.Remote, listing = s.bucket.documents(ctx)
	p.Local, walking = s.folder.documents()
	p.Unlisted = errors.Is(listing, ErrUnlisted)
	if p.Unlisted {
		listing = nil
	}
	return p, errors.Join(listing, walking)
}

// Holds reports whether the bucket has a baseline for a document that the folder has none for.
func (p *Publisher) Holds(ctx context.Context, document string) bool {
	_, err := p.store.read(ctx, ManifestFile(document))
	return err == nil
}

// Publish uploads what the bucket lacks of a baseline, and counts it. The manifest goes last, so
// that a reader never finds one whose objects are not there, and only over the one that was judged
// to be older. After a ConflictError the objects are there, for the commits that name them.
func (p *Publisher) Publish(ctx context.Context, b *Baseline) (files, size int, err error) {
	bucket, file, manifest := p.store.bucket, ManifestFile(b.Document), b.encode()
	present, tag, err := bucket.get(ctx, file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, 0, err
	}
	published, err := ParseManifest(present, b.Document)
	if err != nil && !IsDamaged(err) {
		return 0, 0, err
	}
	files, size, err = p.uploadObjects(ctx, b)
	if err != nil || bytes.Equal(present, manifest) {
		return files, size, err
	}
	err = b.conflictWith(published)
	if err == nil && !p.dryRun {
		err = bucket.replace(ctx, file, tag, manifest)
	}
	return files + 1, size + len(manifest), err
}

// conflictWith returns nil if a manifest may replace the published one, of which there may be none.
func (m *Manifest) conflictWith(published *Manifest) error {
	switch {
	case published == nil || m.Version > published.Version:
	case m.Version < published.Version:
		return ConflictError(fmt.Sprintf("the bucket has version %d of the baseline, and this is version %d", published.Version, m.Version))
	case m.Revision < published.Revision:
		return ConflictError("the bucket has a newer baseline of the same version")
	case m.Revision == published.Revision && m.Page != published.Page:
		return ConflictError("the bucket has another baseline of the same version")
	}
	return nil
}

func (p *Publisher) uploadObjects(ctx context.Context, b *Baseline) (files, size int, err error) {
	objects := maps.Clone(b.Content)
	objects[b.pageObject()] = b.HTML
	var uploads errgroup.Group
	uploads.SetLimit(Transfers)
	for name, content := range objects {
		file := ObjectFile(name)
		if p.has(ctx, file, content) {
			continue
		}
		files, size = files+1, size+len(content)
		if !p.dryRun {
			// Baselines that share an object all wait for its one upload.
			upload := func(file string) error { return p.store.bucket.put(ctx, file, content) }
			uploads.Go(func() error { return p.uploaded.Get(file, upload) })
		}
	}
	return files, size, uploads.Wait()
}

// has reports whether the bucket holds a file intact. An ETag is an MD5 unless the bucket encrypts.
func (p *Publisher) has(ctx context.Context, file string, content []byte) bool {
	tag, listed := p.store.bucket.tags[file]
	if !listed && !p.Unlisted || tag == fmt.Sprintf("%x", md5.Sum(content)) {
		return listed
	}
	present, _, err := p.store.bucket.get(ctx, file)
	return err == nil && bytes.Equal(present, content)
}

// Sweep deletes from the folder the objects that no baseline there needs, and that the bucket has.
func (p *Publisher) Sweep() error {
	if p.dryRun {
		return nil
	}
	return p.store.sweep(func(name string) bool { return p.store.bucket.tags[ObjectFile(name)] != "" })
}

// Withdraw deletes a document's manifest from the bucket. Its objects stay, for older commits.
func (p *Publisher) Withdraw(ctx context.Context, document string) error {
	if p.dryRun {
		return nil
	}
	return p.store.bucket.remove(ctx, ManifestFile(document))
}
