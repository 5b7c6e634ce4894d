package golang

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"nbcheck/internal/gocode"
	"nbcheck/internal/sandbox"
)

// buildFlags are the same for every command, so that all share one compiled standard library.
// Without paths in them, packages are reused wherever the project is checked out.
var buildFlags = []string{"-trimpath", "-buildvcs=false", "-gcflags=all=-dwarf=false"}

// goCommand runs the go command, confined and offline, for a module or else for the standard library
// alone. It returns what a failed one printed.
func (c *toolchain) goCommand(ctx context.Context, module *gocode.Module, scratch string, args ...string) (complaint string, err error) {
	env, reads := []string{"CGO_ENABLED=0", "GOWORK=off"}, []string(nil)
	if module != nil {
		env, reads = []string{"CGO_ENABLED=" + os.Getenv("CGO_ENABLED")}, dependencies(c.shared.Box, c.modules, sumFiles(module.Dir))
		// The go.work that a measured build writes holds, and one that leaves the module out does not.
		if _, err := os.Stat(filepath.Join(scratch, "go.work")); err != nil && module.Workspace == nil {
			env = append(env, "GOWORK=off")
		}
	}
	// Only this workspace can reach the cache. It sees the project at its own path, and runs none of its code.
	workspace, err := c.shared.Box.Workspace(sandbox.WorkspaceOptions{WriteCache: c.cacheName, Read: reads})
	if err != nil {
		return "", err
	}
	defer workspace.Close()
	printed, err := workspace.Run(ctx, 0, sandbox.Command{
		Path: filepath.Join(c.root.dir, "bin", "go"+executableSuffix()), Args: args,
		Env: append([]string{
			"GOROOT=" + c.root.dir, "GOCACHE=" + filepath.Join(c.cache, "build"), "GOMODCACHE=" + c.modules, "GOTMPDIR=" + scratch,
			"XDG_CONFIG_HOME=" + filepath.Join(c.cache, "config"), "GOENV=off", "GOFLAGS=", "GOPROXY=off", "GOTOOLCHAIN=local",
			"GOGC=400", // the compiler and the linker are short-lived, and spend a fifth of their time collecting
		}, env...),
	})
	if module != nil {
		c.noteSources(module, workspace)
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
