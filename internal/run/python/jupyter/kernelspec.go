package jupyter

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"nbcheck/internal/lazy"
	"nbcheck/internal/run/python/host"
)

// kernelspec is a kernel.json.
type kernelspec struct {
	Argv     []string
	Language string
	Env      map[string]string

	dir    string
	prefix string            // of the project's environment, where Jupyter would run
	path   string            // of its program
	python *host.Interpreter // if that is a Python
}

func (s *kernelspec) name() string { return filepath.Base(s.dir) }

// isProjects reports whether a kernel is no more than a name for the project's own ipykernel.
func (s *kernelspec) isProjects() bool {
	if s == nil {
		return true
	}
	args, ok := s.ipykernelArgs()
	return ok && len(args) == 0 && len(s.Env) == 0 && s.python != nil && s.python.Prefix == s.prefix
}

// specFolders lists where kernels are installed, in the order in which Jupyter looks when it runs
// in the environment at prefix.
func specFolders(prefix string) []string {
	folders := filepath.SplitList(os.Getenv("JUPYTER_PATH"))
	for _, env := range []string{prefix, os.Getenv("CONDA_PREFIX")} {
		if env != "" {
			folders = append(folders, filepath.Join(env, "share", "jupyter"))
		}
	}
	home, _ := os.UserHomeDir()
	user := filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share")), "jupyter")
	if runtime.GOOS == "darwin" {
		user = filepath.Join(home, "Library", "Jupyter")
	}
	return append(folders, cmp.Or(os.Getenv("JUPYTER_DATA_DIR"), user), "/usr/local/share/jupyter", "/usr/share/jupyter")
}

// findSpec returns the kernel with a name, or for a document that names none, the newest kernel of
// its language. It returns nil if there is no such kernel.
func findSpec(prefix, name, language string) (*kernelspec, error) {
	for _, folder := range specFolders(prefix) {
		folder, _ = filepath.Abs(filepath.Join(folder, "kernels"))
		entries, _ := os.ReadDir(folder) // most do not exist
		slices.SortStableFunc(entries, func(a, b os.DirEntry) int { return semver.Compare(versionIn(b.Name()), versionIn(a.Name())) })
		for _, entry := range entries {
			if name != "" && !strings.EqualFold(entry.Name(), name) {
				continue
			}
			spec := &kernelspec{dir: filepath.Join(folder, entry.Name()), prefix: prefix}
			path := filepath.Join(spec.dir, "kernel.json")
			content, err := os.ReadFile(path)
			if err != nil {
				continue
			}
			valid := json.Unmarshal(content, spec) == nil && len(spec.Argv) > 0
			switch {
			case valid && (name != "" || strings.EqualFold(spec.Language, language)):
				return spec, nil
			case name != "":
				return nil, fmt.Errorf("%s is not JSON with an argv", path)
			}
		}
	}
	return nil, nil
}

// versionIn returns the version in a name such as julia-1.10, as semver writes it.
func versionIn(name string) string {
	_, version, _ := strings.Cut(name, "-")
	return "v" + version
}

// program finds what the kernel runs. As in Jupyter, a bare name is the environment's own first.
func (s *kernelspec) program() (string, error) {
	name := s.fill(s.Argv[0], "")
	if s.prefix != "" && filepath.Base(name) == name {
		if path, err := exec.LookPath(filepath.Join(s.prefix, "bin", name)); err == nil {
			return path, nil
		}
	}
	return exec.LookPath(name)
}

func (s *kernelspec) args(connectionFile string) []string {
	args := slices.Clone(s.Argv[1:])
	for i, arg := range args {
		args[i] = s.fill(arg, connectionFile)
	}
	return args
}

func (s *kernelspec) fill(arg, connectionFile string) string {
	return strings.NewReplacer("{connection_file}", connectionFile, "{resource_dir}", s.dir, "{prefix}", s.prefix).Replace(arg)
}

// ipykernelArgs returns the kernel's own options, if its command does no more than start ipykernel.
func (s *kernelspec) ipykernelArgs() ([]string, bool) {
	args := slices.DeleteFunc(slices.Clone(s.Argv[1:]), func(arg string) bool { return arg == "-Xfrozen_modules=off" })
	file := slices.Index(args, "{connection_file}")
	if file < 3 || args[0] != "-m" || args[1] != "ipykernel_launcher" && args[1] != "ipykernel" || args[file-1] != "-f" {
		return nil, false
	}
	return slices.Concat(args[2:file-1], args[file+1:]), true
}

var reference = lazy.Regexp(`\$(\$|\w+|\{\w+\})`) // as in Python's string.Template

// environment returns the kernel's variables. Jupyter fills in any ${NAME} from its own
// environment; here only search paths are, or a kernelspec could copy a secret into the sandbox.
func (s *kernelspec) environment() []string {
	var env []string
	for name, value := range s.Env {
		env = append(env, name+"="+reference().ReplaceAllStringFunc(value, func(written string) string {
			switch other := strings.Trim(written, "${}"); other {
			case "PATH", "PYTHONPATH", "LD_LIBRARY_PATH", "CONDA_PREFIX", "VIRTUAL_ENV", "HOME":
				return os.Getenv(other)
			case "":
				return "$"
			}
			return written
		}))
	}
	return env
}
