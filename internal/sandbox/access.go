package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"nbcheck/internal/sandbox/confine"
)

// access is what rooms can read outside the project. It only grows.
type access struct {
	read   []string          // real paths, none within another
	links  map[string]string // the symbolic links by which they were named
	hidden []string          // secrets within them
}

// allow opens a path, if it exists.
func (a *access) allow(path, project string) {
	if !exists(path) {
		return
	}
	real := resolve(path, a.links)
	if !confine.Within(real, project) && !confine.Within(real, a.read...) {
		a.read = append(slices.DeleteFunc(a.read, func(other string) bool { return confine.Within(other, real) }), real)
	}
}

// resolve returns an absolute path without its symbolic links, which it notes in links unless that
// is nil. The path need not exist.
func resolve(path string, links map[string]string) string {
	const mostLinks = 40
	followed := 0
	var follow func(path string) string
	follow = func(path string) string {
		if path == filepath.Dir(path) {
			return path
		}
		dir := follow(filepath.Dir(path))
		path = filepath.Join(dir, filepath.Base(path))
		target, err := os.Readlink(path)
		if err != nil || followed == mostLinks {
			return path
		}
		if followed++; links != nil {
			links[path] = target
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(dir, target)
		}
		return follow(filepath.Clean(target))
	}
	return follow(filepath.Clean(path))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// systemPaths hold the operating system's programs, libraries and settings.
func systemPaths() []string {
	if runtime.GOOS == "darwin" {
		return strings.Fields(`/usr /bin /sbin /System/Library /System/Cryptexes /System/Volumes/Preboot /Library/Apple /Library/Developer
			/Library/Fonts /Library/Frameworks /Applications/Xcode.app /etc /var/db/timezone /var/db/dyld /var/select
			/opt/homebrew /opt/local /nix/store`)
	}
	return strings.Fields(`/usr /bin /sbin /lib /lib32 /lib64 /etc /sys /etc/resolv.conf /var/cache/fontconfig /var/lib/texmf
		/nix/store /gnu/store /run/current-system /snap`)
}

// openSystem opens what every room can read: the system, the programs on the user's search paths,
// nbcheck itself, and what a trusted config names.
func (s *Sandbox) openSystem() {
	self, _ := os.Executable() // without it, the probe fails
	for _, path := range slices.Concat(systemPaths(), []string{s.policy.Project, self}, s.granted.read, s.granted.write) {
		s.access.allow(path, s.setup.Project)
	}
	for _, variable := range strings.Fields(`PATH LD_LIBRARY_PATH PYTHONPATH JAVA_HOME R_HOME
		SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE CURL_CA_BUNDLE`) {
		for _, path := range filepath.SplitList(os.Getenv(variable)) {
			if path, err := filepath.Abs(path); err == nil {
				s.openSearchPath(variable, path)
			}
		}
	}
}

func (s *Sandbox) openSearchPath(variable, path string) {
	switch real, parent := resolve(path, nil), filepath.Dir(path); {
	case s.personal(real):
	case variable == "PYTHONPATH":
		s.openSource(path)
	case variable == "PATH" && filepath.Base(path) == "bin" && s.openSoftware(parent):
	case variable == "PATH" && filepath.Base(path) == "shims": // pyenv's, which run its scripts and versions
		for _, name := range []string{"shims", "libexec", "pyenv.d", "plugins", "version", "versions"} {
			s.access.allow(filepath.Join(parent, name), s.setup.Project)
		}
	default:
		s.access.allow(path, s.setup.Project)
	}
}

// personal reports whether a folder holds the user's home or the rooms, and so is never opened whole.
func (s *Sandbox) personal(dir string) bool {
	return confine.Within(s.setup.Scratch, dir) || s.home != "" && confine.Within(filepath.Join(s.home, ".local"), dir)
}

// AllowRead opens installed software, such as an interpreter's environment, to the rooms that are
// made from now on. The paths may come from the project's own programs, so each is granted only if
// it is what it claims to be.
func (s *Sandbox) AllowRead(paths ...string) {
	if !s.confined() {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, path := range paths {
		if filepath.IsAbs(path) && exists(path) {
			s.openSoftware(path)
		}
	}
}

// openSoftware opens as much of a path as is recognisably software, and reports whether any was.
func (s *Sandbox) openSoftware(path string) bool {
	real := resolve(path, nil)
	has := func(patterns ...string) bool { return holds(real, patterns...) }
	switch {
	case confine.Within(real, s.setup.Project) || confine.Within(real, s.access.read...):
	case s.personal(real):
		return s.openPrefix(path)
	case has("pyvenv.cfg", "conda-meta", "lib/python3*/os.py", "lib/pypy3*/os.py"): // a Python environment
		s.openPathFiles(real)
	case has("site-packages", "*.dist-info", "*.egg-info/PKG-INFO") && !has(pythonProject...): // installed packages
	case has("pkg/tool", "cache/download"): // Go's root or its module cache
	case has("kernel.json"), has("Cellar"): // a Jupyter kernel, or Homebrew
	case has(pythonProject...) || filepath.Base(real) == "src" && holds(filepath.Dir(real), pythonProject...): // an editable install
		s.openSource(path)
	default:
		return s.openPrefix(path)
	}
	s.access.allow(path, s.setup.Project)
	return true
}

// openPathFiles opens the folders that an environment's .pth files add to Python's path. The
// environment lies outside the project, so it is the user who has put them there.
func (s *Sandbox) openPathFiles(environment string) {
	files, _ := fs.Glob(os.DirFS(environment), "lib/*/site-packages/*.pth")
	for _, file := range files {
		text, _ := os.ReadFile(filepath.Join(environment, file)) // nor can Python read it
		for line := range strings.Lines(string(text)) {
			if path := strings.TrimSpace(line); filepath.IsAbs(path) && !s.personal(resolve(path, nil)) {
				s.openSource(path)
			}
		}
	}
}

var pythonProject = []string{"pyproject.toml", "setup.py", "setup.cfg"}

// holds reports whether any of the patterns matches in a folder.
func holds(dir string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := fs.Glob(os.DirFS(dir), pattern)
		return len(matches) > 0
	})
}

// openPrefix opens the programs and libraries of a folder such as ~/.cargo, and not its credentials.
func (s *Sandbox) openPrefix(prefix string) bool {
	if !exists(filepath.Join(prefix, "bin")) {
		return false
	}
	for _, name := range []string{"bin", "lib", "lib64", "libexec", "include", "share"} {
		path := filepath.Join(prefix, name)
		// The project could supply a link under one of these names, and ~/.local/share is the user's data.
		if info, err := os.Lstat(path); err == nil && info.IsDir() && (name != "share" || !s.personal(resolve(prefix, nil))) {
			s.access.allow(path, s.setup.Project)
		}
	}
	return true
}

// openSource opens another checkout, with its secrets hidden as the project's are.
func (s *Sandbox) openSource(path string) {
	if real := resolve(path, nil); !confine.Within(real, s.setup.Project) && !confine.Within(real, s.access.read...) {
		s.access.hidden = append(s.access.hidden, s.ungranted(findSecrets(real))...)
	}
	s.access.allow(path, s.setup.Project)
}
