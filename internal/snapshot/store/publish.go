package store

import (
	"bytes"
	"context"
	"crypto/md5"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"nbcheck/internal/config"
)

// Publisher uploads the folder's baselines to the bucket. It is safe for concurrent use.
type Publisher struct {
	store   *Store
	dryRun  bool
	tags    map[string]string // of the files that the bucket had at the start
	started sync.Map          // uploads, by file

	Local, Remote []string // the documents that have a baseline on each side
}

// Publisher lists both sides. Under dryRun it changes nothing.
func (s *Store) Publisher(ctx context.Context, dryRun bool) (*Publisher, error) {
	if s.bucket == nil {
		return nil, fmt.Errorf("--publish needs a bucket: set `snapshot.store` to %sbucket/prefix; a folder is published by committing it", config.BucketScheme)
	}
	// Writing needs credentials, even where reading does not.
	s.bucket.settings.Anonymous = s.bucket.settings.Anonymous && dryRun
	p := &Publisher{store: s, dryRun: dryRun}
	var listing, walking error
	p.tags, listing = s.bucket.list(ctx)
	p.Local, walking = s.folder.documents()
	p.Remote = documentsAmong(slices.Collect(maps.Keys(p.tags)))
	return p, errors.Join(listing, walking)
}

// Published returns the manifest that the bucket has for a document, or nil for none that is sound.
func (p *Publisher) Published(ctx context.Context, document string) (*Manifest, error) {
	if _, listed := p.tags[ManifestFile(document)]; !listed {
		return nil, nil
	}
	data, err := p.store.bucket.get(ctx, ManifestFile(document))
	if err != nil {
		return nil, err
	}
	m, err := ParseManifest(data, document)
	if IsDamaged(err) {
		return nil, nil
	}
	return m, err
}

// Publish uploads what the bucket lacks of a baseline that was loaded with its raw outputs, and
// counts it. The manifest goes last, so that a reader never finds one whose objects are not there.
func (p *Publisher) Publish(ctx context.Context, b *Baseline) (files, size int, err error) {
	objects := map[string][]byte{ObjectFile(b.pageObject()): b.HTML}
	for name, content := range b.Content {
		objects[ObjectFile(name)] = content
	}
	for _, step := range []map[string][]byte{objects, {ManifestFile(b.Document): b.encode()}} {
		var uploads errgroup.Group
		uploads.SetLimit(Transfers)
		for file, content := range step {
			if p.has(ctx, file, content) {
				continue
			}
			files, size = files+1, size+len(content)
			if !p.dryRun {
				// Baselines that share an object all wait for its one upload.
				upload, _ := p.started.LoadOrStore(file, sync.OnceValue(func() error { return p.store.bucket.put(ctx, file, content) }))
				uploads.Go(upload.(func() error))
			}
		}
		if err := uploads.Wait(); err != nil {
			return 0, 0, err
		}
	}
	return files, size, nil
}

// has reports whether the bucket holds a file intact. An ETag is an MD5 unless the bucket encrypts.
func (p *Publisher) has(ctx context.Context, file string, content []byte) bool {
	tag, listed := p.tags[file]
	if !listed || tag == fmt.Sprintf("%x", md5.Sum(content)) {
		return listed
	}
	present, err := p.store.bucket.get(ctx, file)
	return err == nil && bytes.Equal(present, content)
}

// Withdraw deletes a document's manifest from the bucket. Its objects stay, for older commits.
func (p *Publisher) Withdraw(ctx context.Context, document string) error {
	if p.dryRun {
		return nil
	}
	return p.store.bucket.remove(ctx, ManifestFile(document))
}
