package golang

import (
	"errors"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"nbcheck/internal/disk"
)

// goRoot is an installed Go. It is found by reading files: the go command writes to the user's home
// whenever it runs.
type goRoot struct {
	dir      string
	version  string // "go1.26.1"
	supplied bool   // it lies within the project
}

// oldestGo is the first release that lets a file choose its language version.
const oldestGo = "go1.21"

func findGoRoot(project string) (goRoot, error) {
	path, err := exec.LookPath("go")
	if err != nil {
		return goRoot{}, errors.New("there is no go on PATH")
	}
	real, _ := filepath.EvalSymlinks(path)
	root, ok := readGoRoot(filepath.Dir(filepath.Dir(real)))
	project, _ = filepath.EvalSymlinks(project)
	root.supplied = disk.Holds(project, real)
	if !ok && !root.supplied {
		// A version manager's shim has to be asked. One in the project is never run unconfined.
		ask := exec.Command(path, "env", "GOROOT")
		ask.Dir, ask.Env = os.TempDir(), append(os.Environ(), "GOTOOLCHAIN=local")
		dir, _ := ask.Output()
		root, ok = readGoRoot(strings.TrimSpace(string(dir)))
	}
	switch {
	case !ok:
		return root, fmt.Errorf("%s is not part of a Go release", path)
	case version.Compare(root.version, oldestGo) < 0:
		return root, fmt.Errorf("%s is %s, and %s or later is needed", path, root.version, oldestGo)
	}
	return root, nil
}

func readGoRoot(dir string) (goRoot, bool) {
	content, _ := os.ReadFile(filepath.Join(dir, "VERSION"))
	release, _, _ := strings.Cut(string(content), "\n")
	release, _, _ = strings.Cut(strings.TrimSpace(release), " ")
	return goRoot{dir: dir, version: release}, filepath.IsAbs(dir) && version.IsValid(release)
}

// Toolchain returns the release and the folder of the Go that judges a project's blocks.
func Toolchain(project string) (version, dir string, err error) {
	root, err := findGoRoot(project)
	return root.version, root.dir, err
}
