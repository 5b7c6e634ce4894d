package golang

import (
	"os"
	"path/filepath"
	"time"

	"nbcheck/internal/run/engine"
)

// The cache is shared by all of the user's projects, so a page's workspace is shown only a
// folder of links to its own programs. Copies in the workspace would fail where TMPDIR is mounted noexec.

// How long the cache keeps a program that no run has used, and the scratch files of a killed run.
const (
	keepBinaries = 7 * 24 * time.Hour
	keepScratch  = time.Hour
)

// prepareCache makes what a build needs, and removes the programs that are no longer used.
func (c *toolchain) prepareCache() error {
	if _, err := os.Stat(filepath.Join(c.cache, "build")); err != nil {
		c.shared.Say("compiling Go's standard library for the first time")
	}
	if err := writeFiles(c.cache, map[string]string{"config/go/telemetry/mode": "off"}); err != nil {
		return err
	}
	for dir, keep := range map[string]time.Duration{"bin": keepBinaries, "tmp": keepScratch} {
		dir = filepath.Join(c.cache, dir)
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keep {
				_ = os.RemoveAll(filepath.Join(dir, entry.Name())) // another run may have been first
			}
		}
	}
	return nil
}

// scratch makes a folder for one go command, which the caller removes. It is in the cache so that
// programs get there by a rename, and no other run can start half of one.
func (c *toolchain) scratch() (string, error) { return os.MkdirTemp(filepath.Join(c.cache, "tmp"), "") }

func (c *toolchain) makePageFolders(pages map[*engine.Job]*page) (err error) {
	programs := filepath.Join(c.cache, "bin")
	if err := os.MkdirAll(programs, 0o755); err != nil {
		return err
	}
	for job, p := range pages {
		if p.folder, err = os.MkdirTemp(programs, "page"); err != nil {
			return err
		}
		job.Reads, c.pageFolders = []string{p.folder}, append(c.pageFolders, p.folder)
	}
	return nil
}

func (c *toolchain) removePageFolders() {
	for _, folder := range c.pageFolders {
		_ = os.RemoveAll(folder) // what is left goes with the unused programs
	}
}

// shelve puts a program where its page's workspace can read it.
func (t *target) shelve() error {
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
