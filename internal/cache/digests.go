package cache

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"nbcheck/internal/disk"
)

const (
	digestsFile = "digests"
	digestBytes = 16
	mostDigests = 200_000

	// A file that was changed this lately could change again within the same tick of its clock.
	clockTick = 2 * time.Second
	// Up to this size, a file may be a setting that names the project's folder, as a .pth file does.
	smallFile = 64 << 10
)

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:digestBytes])
}

// digests spares a command from reading hundreds of megabytes of libraries: it remembers each file's
// digest under the file's stamp, which no edit can keep. Losing it costs only time.
type digests struct {
	path, root  string
	relocatable func(string) string

	mu         sync.Mutex
	known      map[stamp]string
	used       map[stamp]string
	hasChanged bool
}

// stamp is a file's device, inode, size and both times, as bytes.
type stamp string

func loadDigests(path, root string, relocatable func(string) string) *digests {
	d := &digests{path: path, root: root, relocatable: relocatable, used: map[stamp]string{}}
	content, _ := readChecked(path) // without it, every file is read
	records, isOurs := strings.CutPrefix(content, root+"\x00")
	const size = stampBytes + 2*digestBytes
	d.known = make(map[stamp]string, len(records)/size)
	for ; isOurs && len(records) >= size; records = records[size:] {
		d.known[stamp(records[:stampBytes])] = records[stampBytes:size]
	}
	return d
}

func (d *digests) of(path string, info fs.FileInfo) (sum string, err error) {
	key, changed := stampOf(info)
	d.mu.Lock()
	sum, isKnown := d.known[key]
	d.mu.Unlock()
	if !isKnown {
		sum, err = d.read(path, info.Size())
	}
	if err == nil && time.Since(changed) > clockTick {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.known[key], d.used[key], d.hasChanged = sum, sum, d.hasChanged || !isKnown
	}
	return sum, err
}

func (d *digests) read(path string, size int64) (string, error) {
	if size <= smallFile {
		content, err := os.ReadFile(path)
		return digest(d.relocatable(string(content))), err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	if disk.Holds(d.root, path) {
		sum := sha256.New()
		_, err = io.Copy(sum, file)
		return hex.EncodeToString(sum.Sum(nil)[:digestBytes]), err
	}
	// No pull request supplies this file, so nobody has made it collide. Two checksums are ten times as fast.
	first, second := crc32.NewIEEE(), crc32.New(crc32.MakeTable(crc32.Castagnoli))
	size, err = io.Copy(io.MultiWriter(first, second), file)
	return fmt.Sprintf("%016x%08x%08x", size, first.Sum32(), second.Sum32()), err
}

func (d *digests) save() {
	if !d.hasChanged {
		return
	}
	kept := d.known
	if len(kept) > mostDigests {
		kept = d.used
	}
	content := []byte(d.root + "\x00")
	for key, sum := range kept {
		content = append(append(content, key...), sum...)
	}
	temp := filepath.Join(filepath.Dir(d.path), tempPrefix+rand.Text())
	if os.WriteFile(temp, withChecksum(content), 0o600) == nil {
		_ = os.Rename(temp, d.path) // what is left goes with the abandoned drafts
	}
}
