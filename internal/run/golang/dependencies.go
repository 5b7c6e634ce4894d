package golang

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/sumdb/dirhash"

	"nbcheck/internal/gocode"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/sandbox"
)

// The user's module cache holds other projects' private code, so no workspace is shown all of it. A
// workspace sees a module only if a go.sum has its checksum, which naming the module does not give away.

// OpenToShell lets the go commands of shell blocks read the toolchain and the project's
// dependencies. It returns the variables that say where they are.
func (e *Engine) OpenToShell(_ context.Context, jobs []*engine.Job) []string {
	shared := e.shared
	root, err := e.goRoot()
	if err != nil {
		return nil
	}
	shared.Box.AllowRead(root.dir)
	// A block may go into a module that does not enclose its page.
	var nested []string
	for _, pattern := range []string{"*/go.sum", "*/*/go.sum"} {
		names, _ := fs.Glob(os.DirFS(shared.Config.Root), pattern) // the pattern is valid
		for _, name := range names {
			nested = append(nested, filepath.Join(shared.Config.Root, name))
		}
	}
	cache, byFolder := moduleCache(), map[string][]string{}
	for _, job := range jobs {
		if _, known := byFolder[job.Dir()]; !known {
			byFolder[job.Dir()] = dependencies(shared.Box, cache, append(sumFiles(job.Dir()), nested...))
		}
		job.Reads = byFolder[job.Dir()]
	}
	return []string{"GOMODCACHE=" + cache}
}

// sumFiles lists the places of the checksums that the go command may use in a folder.
func sumFiles(dir string) []string {
	var files []string
	if work := gocode.FindWorkspace(dir); work != nil {
		files = append(files, filepath.Join(work.Dir, "go.work.sum"))
		for _, used := range work.Uses() {
			files = append(files, filepath.Join(used, "go.sum"))
		}
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		files = append(files, filepath.Join(dir, "go.sum"))
	}
	return files
}

// dependencies returns the parts of the module cache whose checksums stand in the files.
func dependencies(box *sandbox.Sandbox, cache string, sumFiles []string) (paths []string) {
	seen := map[string]bool{}
	for _, file := range sumFiles {
		if !box.CanRead(file) {
			continue // a link or a go.work may point at another project's
		}
		content, _ := os.ReadFile(file)
		for line := range strings.Lines(string(content)) {
			if fields := strings.Fields(line); len(fields) == 3 && !seen[line] {
				seen[line], paths = true, append(paths, provenFiles(cache, fields[0], fields[1], fields[2])...)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

// provenFiles returns the cache's files for one line of a go.sum, if they have that line's checksum.
func provenFiles(cache, path, version, sum string) []string {
	version, onlyGoMod := strings.CutSuffix(version, "/go.mod")
	path, badPath := module.EscapePath(path)
	version, badVersion := module.EscapeVersion(version)
	if cmp.Or(badPath, badVersion) != nil {
		return nil
	}
	download := filepath.Join(cache, "cache", "download", path, "@v", version)
	if onlyGoMod {
		open := func(string) (io.ReadCloser, error) { return os.Open(download + ".mod") }
		if actual, _ := dirhash.Hash1([]string{"go.mod"}, open); actual == sum {
			return []string{download + ".mod"}
		}
	} else if actual, _ := os.ReadFile(download + ".ziphash"); strings.TrimSpace(string(actual)) == sum {
		return []string{filepath.Join(cache, path+"@"+version), download + ".ziphash", download + ".zip", download + ".info"}
	}
	return nil
}

// moduleCache returns the folder in which the go command keeps the user's downloaded modules.
func moduleCache() string {
	configDir, _ := os.UserConfigDir()
	saved, _ := os.ReadFile(cmp.Or(os.Getenv("GOENV"), filepath.Join(configDir, "go", "env")))
	setting := func(name string) string {
		_, value, _ := strings.Cut("\n"+string(saved), "\n"+name+"=")
		value, _, _ = strings.Cut(value, "\n")
		return cmp.Or(os.Getenv(name), strings.TrimSpace(value))
	}
	home, _ := os.UserHomeDir()
	gopath := filepath.SplitList(cmp.Or(setting("GOPATH"), filepath.Join(home, "go")))
	return cmp.Or(setting("GOMODCACHE"), filepath.Join(gopath[0], "pkg", "mod"))
}
