package golang

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"nbcheck/internal/sandbox"
)

// buildFlags are the same for every command, so that all share one compiled standard library.
// Without paths in them, packages are reused wherever the sandbox shows the project.
var buildFlags = []string{"-trimpath", "-buildvcs=false", "-gcflags=all=-dwarf=false"}

// outsideModules is the environment for programs that need only the standard library.
var outsideModules = []string{"CGO_ENABLED=0", "GOWORK=off"}

// withinModules is the environment for the user's module, which may need cgo.
func withinModules() []string { return []string{"CGO_ENABLED=" + os.Getenv("CGO_ENABLED")} }

// goCommand runs the go command, confined and offline. It returns what a failed one printed.
func (c *toolchain) goCommand(ctx context.Context, scratch string, env []string, args ...string) (complaint string, err error) {
	room, err := c.room()
	if err != nil {
		return "", err
	}
	var output bytes.Buffer
	process, err := room.Start(sandbox.Command{
		Path: filepath.Join(c.root.dir, "bin", "go"+executableSuffix()), Args: args, Stdout: &output, Stderr: &output,
		Env: append([]string{
			"GOROOT=" + room.Inside(c.root.dir), "GOCACHE=" + filepath.Join(c.cache, "build"), "GOMODCACHE=" + room.Inside(c.modules), "GOTMPDIR=" + scratch,
			"XDG_CONFIG_HOME=" + filepath.Join(c.cache, "config"), "GOENV=off", "GOFLAGS=", "GOPROXY=off", "GOTOOLCHAIN=local",
			"GOGC=400", // the compiler and the linker are short-lived, and spend a fifth of their time collecting
		}, env...),
	})
	if err != nil {
		return "", err
	}
	defer context.AfterFunc(ctx, process.Kill)()
	switch exit := process.Wait(); {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case exit.Code == 0 && exit.Signal == 0:
		return "", nil
	case exit.Signal != 0 || output.Len() == 0:
		return "", fmt.Errorf("go %s: %s", args[0], exit)
	}
	return room.Outside(strings.TrimSpace(output.String())), nil
}

// scratch makes a folder for one go command, which the caller removes. It is in the cache so that
// programs get there by a rename, and no other run can start half of one.
func (c *toolchain) scratch() (string, error) { return os.MkdirTemp(filepath.Join(c.cache, "tmp"), "") }

const overlayName = "overlay.json"

// overlayFile shows the go command each key as the file that is its value, or hides it if that is empty.
func overlayFile(replace map[string]string) string {
	text, _ := json.Marshal(map[string]any{"Replace": replace})
	return string(text)
}

func writeFiles(dir string, files map[string]string) error {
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
