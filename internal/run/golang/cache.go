package golang

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"time"

	"nbcheck/internal/disk"
	"nbcheck/internal/run/engine"
)

// The cache is shared by all of the user's projects, so a page's workspace is shown only a
// folder of links to its own programs. Copies in the workspace would fail where TMPDIR is mounted noexec.

// keepUnused is how long the cache keeps a program that no run has used, and the folder of a killed run.
const keepUnused = 7 * 24 * time.Hour

// prepareCache makes what a build needs, and removes the programs that are no longer used.
func (c *toolchain) prepareCache() error {
	if _, err := os.Stat(filepath.Join(c.cache, "build")); err != nil {
		c.shared.Say("compiling Go's standard library for the first time")
	}
	entries, _ := os.ReadDir(c.programs)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keepUnused {
			_ = os.RemoveAll(filepath.Join(c.programs, entry.Name())) // another run may have been first
		}
	}
	return writeFiles(c.cache, map[string]string{"config/go/telemetry/mode": "off"})
}

// makeFolders makes this run's folder, and one in it for each page. It lies beside the programs so
// that they get there by a rename, and no other run can start half of one.
func (c *toolchain) makeFolders(pages map[*engine.Job]*page) error {
	c.folder = filepath.Join(c.programs, "run"+rand.Text())
	for job, p := range pages {
		p.folder = c.scratch()
		if err := os.MkdirAll(p.folder, 0o755); err != nil {
			return err
		}
		made, err := disk.RealPath(p.folder)
		job.Reads, job.Made, job.Unrecorded = []string{p.folder}, []string{made}, err
	}
	return nil
}

// scratch names a new folder within this run's.
func (c *toolchain) scratch() string { return filepath.Join(c.folder, rand.Text()) }

// linkForPage puts a program where its page's workspace can read it.
func (t *target) linkForPage() error {
	if t.shown != "" {
		return nil
	}
	dir, err := os.MkdirTemp(t.page.folder, "")
	if err != nil {
		return err
	}
	t.shown = filepath.Join(dir, "main"+executableSuffix())
	return os.Link(t.binary, t.shown)
}
