package golang

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"nbcheck/internal/disk"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/sandbox"
)

// buildFlags are the same for every command, so that all share one compiled standard library.
// Without paths in them, packages are reused wherever the project is checked out.
var buildFlags = []string{"-trimpath", "-buildvcs=false", "-gcflags=all=-dwarf=false"}

// goCommand runs the go command, confined and offline, for a module or else for the standard library
// alone. goWork is GOWORK, or "" to follow the module. It returns what a failed command printed.
func (b *batch) goCommand(ctx context.Context, goWork string, args ...string) (complaint string, err error) {
	cgo, reads := "0", []string(nil)
	if b.module != nil {
		cgo, reads = os.Getenv("CGO_ENABLED"), dependencies(b.shared.Box, b.modules, sumFiles(b.module.Dir))
	}
	if b.module == nil || b.module.Workspace == nil { // a go.work above it leaves it out
		goWork = cmp.Or(goWork, "off")
	}
	// Only this workspace can reach the cache. It sees the project at its own path, and runs none of its code.
	workspace, err := b.shared.Box.Workspace(sandbox.WorkspaceOptions{WriteCache: b.cacheName, Read: reads})
	if err != nil {
		return "", err
	}
	defer workspace.Close()
	printed, err := workspace.Run(ctx, 0, sandbox.Command{
		Path: filepath.Join(b.root.dir, "bin", "go"+executableSuffix()), Args: args,
		Env: []string{
			"GOROOT=" + b.root.dir, "GOCACHE=" + filepath.Join(b.cache, "build"), "GOMODCACHE=" + b.modules, "GOTMPDIR=" + b.folder,
			"CGO_ENABLED=" + cgo, "GOWORK=" + goWork,
			"XDG_CONFIG_HOME=" + filepath.Join(b.cache, "config"), "GOENV=off", "GOFLAGS=", "GOPROXY=off", "GOTOOLCHAIN=local",
			"GOGC=400", // the compiler and the linker are short-lived, and spend a fifth of their time collecting
		},
	})
	if b.module != nil {
		b.noteSources(workspace)
	}
	failure, failed := errors.AsType[*sandbox.Failure](err)
	if !failed {
		return "", err
	}
	complaint = strings.TrimSpace(failure.Stderr + printed)
	if failure.Exit.Signal != 0 || complaint == "" {
		return "", fmt.Errorf("go %s: %w", args[0], failure)
	}
	return complaint, nil
}

// noteSources tells the cache of runs what the pages' programs were built from. One that imports only
// the standard library needs nothing but its code and the release of Go.
func (b *batch) noteSources(workspace *sandbox.Workspace) {
	inputs, err := workspace.Inputs()
	cache, _ := disk.RealPath(b.cache)
	inputs = slices.DeleteFunc(inputs, func(in sandbox.Input) bool { return disk.Holds(cache, in.Path) })
	told := map[*engine.Job]bool{}
	for _, t := range b.targets {
		if job := t.page.job; !told[job] {
			told[job] = true
			job.Inputs, job.Unrecorded = append(job.Inputs, inputs), cmp.Or(job.Unrecorded, err)
		}
	}
}

const overlayName = "overlay.json"

// overlayFile shows the go command each key as the file that is its value, or hides it if that is empty.
func overlayFile(replace map[string]string) string {
	text, _ := json.Marshal(map[string]any{"Replace": replace})
	return string(text)
}

func writeFiles[Content string | []byte](dir string, files map[string]Content) error {
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func executableSuffix() string {
	if runtime.GOOS == "windows" {
		return ".exe"
	}
	return ""
}
