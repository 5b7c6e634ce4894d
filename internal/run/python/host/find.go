package host

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// choice is an interpreter that has not been run yet.
type choice struct {
	path   string
	origin string // how it was found, for the user
}

// find picks the project's Python: --python, config, the active virtual environment, a local one,
// the active conda environment, and last PATH.
func find(flag, configured, root string) (choice, error) {
	switch {
	case flag != "":
		return named(flag, ".", "--python", root)
	case configured != "":
		return named(configured, root, "python.path", root)
	}
	for _, env := range []choice{
		{os.Getenv("VIRTUAL_ENV"), "the active virtual environment"},
		{filepath.Join(root, ".venv"), "the project's .venv"},
		{filepath.Join(root, "venv"), "the project's venv"},
		{filepath.Join(root, ".pixi", "envs", "default"), "the project's pixi environment"},
		{os.Getenv("CONDA_PREFIX"), "the active conda environment"},
	} {
		if path := interpreterIn(env.path); path != "" {
			return choice{path, env.origin}, nil
		}
	}
	for _, name := range []string{"python3", "python"} {
		if path, err := exec.LookPath(name); err == nil {
			return choice{behindShim(path, root), "PATH"}, nil
		}
	}
	return choice{}, Lacks("python", "no Python was found; install one, activate an environment, or pass --python")
}

// named resolves what a user wrote: a program on PATH, a file, or an environment's folder.
func named(name, base, origin, root string) (choice, error) {
	path := name
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(name, "~/") {
		path = filepath.Join(home, name[2:])
	} else if !filepath.IsAbs(name) {
		path, _ = filepath.Abs(filepath.Join(base, name))
	}
	if filepath.Base(name) != name {
		name = path
	}
	if found, err := exec.LookPath(name); err == nil {
		return choice{behindShim(found, root), origin}, nil
	}
	if found := interpreterIn(path); found != "" {
		return choice{found, origin}, nil
	}
	return choice{}, Lacks("python", "%s names %s, which is no Python interpreter; install it or correct the path", origin, name)
}

func interpreterIn(env string) string {
	if env == "" {
		return ""
	}
	env, _ = filepath.Abs(env)
	for _, name := range []string{"bin/python", "bin/python3", "Scripts/python", "python"} {
		if path, err := exec.LookPath(filepath.Join(env, name)); err == nil {
			return path
		}
	}
	return ""
}

// behindShim returns the interpreter that a pyenv shim stands for. The shim itself is slow, and in
// the sandbox it would see neither the user's home nor PYENV_VERSION.
func behindShim(path, root string) string {
	shims, name := filepath.Split(path)
	if filepath.Base(shims) != "shims" {
		return path
	}
	pyenv := filepath.Dir(filepath.Clean(shims))
	for _, version := range pyenvVersions(pyenv, root) {
		if version == "system" {
			for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
				if found, err := exec.LookPath(filepath.Join(dir, name)); err == nil && found != path && filepath.IsAbs(found) {
					return found
				}
			}
		} else if found, err := exec.LookPath(filepath.Join(installedVersion(pyenv, version), "bin", name)); err == nil {
			return found
		}
	}
	return path
}

func pyenvVersions(pyenv, root string) []string {
	if versions := os.Getenv("PYENV_VERSION"); versions != "" {
		return strings.Split(versions, ":")
	}
	for dir := root; ; dir = filepath.Dir(dir) {
		if content, err := os.ReadFile(filepath.Join(dir, ".python-version")); err == nil {
			return strings.Fields(string(content))
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	content, _ := os.ReadFile(filepath.Join(pyenv, "version")) // without it, the system's is meant
	return append(strings.Fields(string(content)), "system")
}

// installedVersion returns the folder of a version, or of its latest patch: 3.12 may mean 3.12.10.
func installedVersion(pyenv, version string) string {
	exact := filepath.Join(pyenv, "versions", filepath.Base(version))
	if _, err := os.Stat(exact); err == nil {
		return exact
	}
	for _, patch := range []string{".[0-9][0-9]", ".[0-9]"} {
		if folders, _ := filepath.Glob(exact + patch); len(folders) > 0 {
			return folders[len(folders)-1]
		}
	}
	return exact
}
