package sandbox

import (
	"context"
	"encoding/json"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/disk"
	"nbcheck/internal/git"
	"nbcheck/internal/sandbox/confine"
)

// AllowRead opens installed software, such as an interpreter's environment, to the workspaces that are
// made from now on. The paths may come from the project's own programs, so each is granted only if
// it is what it claims to be. A site-packages folder brings its editable installs along.
// It reports whether the workspaces that were made earlier lack anything.
func (s *Sandbox) AllowRead(paths ...string) (widened bool) {
	if !s.confined() {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	read, links, overlays := slices.Clone(s.access.read), len(s.access.links), len(s.access.overlays)
	for _, path := range paths {
		if filepath.IsAbs(path) && exists(path) {
			s.openSoftware(path)
		}
	}
	return !slices.Equal(read, s.access.read) || links != len(s.access.links) || overlays != len(s.access.overlays)
}

// openSoftware opens as much of a path as is recognisably software.
func (s *Sandbox) openSoftware(path string) {
	real := resolve(path, nil)
	packages := slices.Contains([]string{"site-packages", "dist-packages"}, filepath.Base(real))
	python := packages || !s.personal(real) && holds(real, "pyvenv.cfg", "conda-meta", "lib/python3*/os.py", "lib/pypy3*/os.py", "site-packages")
	if python && !slices.Contains(s.access.installable, real) {
		s.access.installable = append(s.access.installable, real)
	}
	if python || s.isOpen(real) || !s.personal(real) && holds(real, "pkg/tool", "kernel.json", "Cellar") { // Go's root, a kernel, Homebrew
		s.access.allow(path, s.setup.Project)
	} else {
		s.openPrefix(path)
	}
	if packages {
		s.openEditables(real)
		s.openLinkedPackages(real)
	}
}

// holds reports whether any of the patterns matches in a folder.
func holds(dir string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := fs.Glob(os.DirFS(dir), pattern)
		return len(matches) > 0
	})
}

// openPrefix opens the programs and libraries of a folder such as ~/.cargo, and not its credentials.
func (s *Sandbox) openPrefix(prefix string) {
	if !exists(filepath.Join(prefix, "bin")) {
		return
	}
	for _, name := range []string{"bin", "lib", "lib64", "libexec", "include", "share"} {
		if name != "share" || !s.personal(resolve(prefix, nil)) { // ~/.local/share is the user's data
			s.access.allow(filepath.Join(prefix, name), s.setup.Project)
		}
	}
}

// openEditables opens the source folders that are installed in a site-packages folder. If that lies
// in the project, a pull request may have written it: it must then be unknown to git, and what it
// names must be a Python project.
func (s *Sandbox) openEditables(packages string) {
	supplied := confine.Within(packages, s.setup.Project)
	for _, source := range editableSources(packages) {
		real := resolve(source, nil)
		trusted := !supplied && !throughProject(source, s.setup.Project)
		switch {
		case s.isOpen(real):
			s.access.allow(source, s.setup.Project) // for its links
		case s.personal(real):
		case trusted || isPythonProject(real) && supplied && !s.tracked(packages):
			s.openSource(source)
			s.access.allowPrivateWrites(source, s.setup.Project) // meson-python builds there on import
		}
	}
}

// openLinkedPackages opens the unpacked wheels that a site-packages folder links to, as after
// `uv --link-mode symlink`, and nothing else of the cache that holds them.
func (s *Sandbox) openLinkedPackages(packages string) {
	var wheels []string
	for _, path := range entriesOf(packages) {
		if filepath.Ext(path) != ".dist-info" {
			continue
		}
		target, err := os.Readlink(filepath.Join(path, "METADATA"))
		if info := filepath.Dir(target); err == nil && filepath.IsAbs(info) && filepath.Base(info) == filepath.Base(path) && disk.IsFile(target) {
			wheels = append(wheels, filepath.Dir(info))
		}
	}
	if len(wheels) == 0 || confine.Within(packages, s.setup.Project) && s.tracked(packages) {
		return
	}
	for _, wheel := range wheels {
		if !s.personal(resolve(wheel, nil)) {
			s.access.allow(wheel, s.setup.Project)
		}
	}
}

func isPythonProject(dir string) bool {
	if filepath.Base(dir) == "src" {
		dir = filepath.Dir(dir)
	}
	return holds(dir, "pyproject.toml", "setup.py", "setup.cfg")
}

// tracked reports whether git knows of a file in a folder of the project.
func (s *Sandbox) tracked(dir string) bool {
	files, _ := git.Repo{Dir: s.setup.Project}.Tracked(context.Background(), dir) // it fails outside a repository
	return len(files) > 0
}

// editableSources reads the folders that .pth files name, and those that import hooks serve (PEP 610).
func editableSources(packages string) (sources []string) {
	for _, path := range entriesOf(packages) {
		switch filepath.Ext(path) {
		case ".pth":
			for line := range strings.Lines(string(readRegular(path))) {
				sources = append(sources, strings.TrimSpace(line))
			}
		case ".dist-info":
			var origin struct {
				URL     string
				Details struct{ Editable bool } `json:"dir_info"`
			}
			if json.Unmarshal(readRegular(filepath.Join(path, "direct_url.json")), &origin) == nil && origin.Details.Editable {
				if address, err := url.Parse(origin.URL); err == nil {
					sources = append(sources, address.Path)
				}
			}
		}
	}
	return slices.DeleteFunc(sources, func(source string) bool { return !filepath.IsAbs(source) })
}

// readRegular returns nothing for a link to a device, which might never end.
func readRegular(path string) []byte {
	if !disk.IsFile(path) {
		return nil
	}
	content, _ := os.ReadFile(path)
	return content
}

// openSource opens another checkout, with its secrets hidden as the project's are.
func (s *Sandbox) openSource(path string) {
	real := resolve(path, nil)
	s.access.hidden = append(s.access.hidden, s.ungranted(findSecrets(real))...)
	s.access.sources = append(s.access.sources, real)
	s.access.allow(path, s.setup.Project)
}
