package sandbox

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"nbcheck/internal/disk"
	"nbcheck/internal/sandbox/confine"
)

// access is what workspaces can read outside the project. It only grows.
type access struct {
	read   []string          // real paths, none within another
	links  map[string]string // the symbolic links by which they were named
	hidden []string          // secrets within them

	sources     []string // the other checkouts among them
	overlays    []string // those that can be written, privately
	installable []string // likewise, by a workspace that Installs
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

// allowPrivateWrites opens a folder as the project is open.
func (a *access) allowPrivateWrites(path, project string) {
	a.allow(path, project)
	if real := resolve(path, nil); disk.IsFolder(real) {
		a.overlays = append(a.overlays, real)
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
		followed++
		if links != nil {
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

// throughProject reports whether a path leads through one of the project's links, and so to
// wherever a pull request likes.
func throughProject(path, project string) bool {
	links := map[string]string{}
	resolve(path, links)
	for link := range links {
		if confine.Within(link, project) {
			return true
		}
	}
	return false
}

// openSystem opens what every workspace can read: the system, the programs on the user's search paths,
// nbcheck itself, and what a trusted config names.
func (s *Sandbox) openSystem() {
	self, _ := os.Executable() // without it, the probe fails
	for _, path := range slices.Concat(systemPaths(), []string{s.policy.Project, self}, s.granted.read, s.granted.write) {
		s.access.allow(path, s.setup.Project)
	}
	for _, variable := range strings.Fields(`PATH LD_LIBRARY_PATH PYTHONPATH JAVA_HOME R_HOME R_LIBS R_LIBS_USER R_LIBS_SITE
		SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE CURL_CA_BUNDLE`) {
		for _, path := range filepath.SplitList(os.Getenv(variable)) {
			if path, err := filepath.Abs(path); err == nil && exists(path) {
				s.openSearchPath(variable, path)
			}
		}
	}
}

func (s *Sandbox) openSearchPath(variable, path string) {
	switch real, parent := resolve(path, nil), filepath.Dir(path); {
	case throughProject(path, s.setup.Project):
		s.openSoftware(path)
	case s.isOpen(real):
		s.access.allow(path, s.setup.Project) // for its links
	case variable == "PATH" && filepath.Base(path) == "bin":
		s.openSoftware(parent)
		s.access.allow(path, s.setup.Project)
	case variable == "PATH" && filepath.Base(path) == "shims": // pyenv's, which run its scripts and versions
		for _, name := range []string{"shims", "libexec", "pyenv.d", "plugins", "version", "versions"} {
			s.access.allow(filepath.Join(parent, name), s.setup.Project)
		}
	case variable == "PATH":
		s.openPrograms(path)
	case s.personal(real):
	case variable == "PYTHONPATH":
		s.openSource(path)
	default:
		s.access.allow(path, s.setup.Project)
	}
}

// openPrograms opens the programs in a folder, which may hold anything else too.
func (s *Sandbox) openPrograms(dir string) {
	for _, path := range entriesOf(dir) {
		if isProgram(path) {
			s.access.allow(path, s.setup.Project)
		}
	}
}

// CanRead reports whether a path leads into the project, or to something else that every workspace is shown.
func (s *Sandbox) CanRead(path string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.confined() || s.isOpen(resolve(path, nil))
}

func (s *Sandbox) isOpen(real string) bool {
	return confine.Within(real, s.setup.Project) || confine.Within(real, s.access.read...)
}

// personal reports whether a folder holds the user's home or the workspaces, and so is never opened whole.
func (s *Sandbox) personal(dir string) bool {
	return confine.Within(s.setup.Scratch, dir) || s.home != "" && confine.Within(filepath.Join(s.home, ".local"), dir)
}
