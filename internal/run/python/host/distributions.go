package host

// This file finds what is installed by reading the metadata that installers leave beside packages.
// Asking importlib.metadata would cost each document more than the rest of its start.

import (
	"bufio"
	"context"
	"net/textproto"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/disk"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/run/python/requirement"
)

// distribution is one installed project.
type distribution struct {
	name, version string
	folder        string // the entry of sys.path that holds it
	metadata      string // its .dist-info or .egg-info
}

// findDistributions lists what the folders hold. Of two with one name, the first counts.
func findDistributions(folders []string) (found []distribution) {
	for _, folder := range folders {
		entries, _ := os.ReadDir(folder) // sys.path may name what does not exist
		for _, entry := range entries {
			if ext := filepath.Ext(entry.Name()); ext != ".dist-info" && ext != ".egg-info" {
				continue
			}
			d := distribution{folder: folder, metadata: filepath.Join(folder, entry.Name())}
			d.readHeader()
			if d.version != "" && !slices.ContainsFunc(found, func(other distribution) bool { return other.name == d.name }) {
				found = append(found, d)
			}
		}
	}
	return found
}

func (d *distribution) readHeader() {
	for _, name := range []string{"METADATA", "PKG-INFO", ""} { // an .egg-info may be that file itself
		file, err := os.Open(filepath.Join(d.metadata, name))
		if err != nil {
			continue
		}
		header, _ := textproto.NewReader(bufio.NewReader(file)).ReadMIMEHeader() // what precedes a fault will do
		d.name, d.version = requirement.NormalName(header.Get("Name")), header.Get("Version")
		file.Close()
		return
	}
}

// topLevel returns the first name of a path below an entry of sys.path, without any extension.
func topLevel(path string) string { return path[:strings.IndexAny(path+"/", "/.,\r\n")] }

// findOwners maps each top-level module, by its folder and name, to the distributions that
// installed it. A namespace package has several.
func findOwners(distributions []distribution) map[[2]string][]distribution {
	owners := map[[2]string][]distribution{}
	for _, d := range distributions {
		files, err := os.ReadFile(filepath.Join(d.metadata, "RECORD"))
		if err != nil {
			files, _ = os.ReadFile(filepath.Join(d.metadata, "top_level.txt"))
		}
		names := map[string]bool{strings.ReplaceAll(d.name, "-", "_"): true}
		for line := range strings.Lines(string(files)) {
			names[topLevel(line)] = true
		}
		for name := range names {
			owners[[2]string{d.folder, name}] = append(owners[[2]string{d.folder, name}], d)
		}
	}
	return owners
}

// Installed returns the versions of the interpreter and of all that it can import.
func (p *Interpreter) Installed() outcome.Versions {
	versions := outcome.Versions{"Python": p.Version}
	for _, d := range p.distributions() {
		versions[d.name] = d.version
	}
	return versions
}

// Installed is that of a document's Python, or nil if there is none.
func (h *Host) Installed(ctx context.Context, job *engine.Job) outcome.Versions {
	python, err := h.InterpreterFor(ctx, job.Doc)
	if err != nil {
		return nil
	}
	return python.Installed()
}

// versionsOf returns the versions behind the files of the modules that a document loaded. The
// repository's own modules have none: git knows when those change.
func (p *Process) versionsOf(files []string) outcome.Versions {
	versions := outcome.Versions{}
	for _, file := range files {
		file = filepath.Clean(p.job.Workspace.Outside(file))
		folder, name := "", topLevel(filepath.Base(strings.TrimSuffix(file, "/__init__.py")))
		for _, entry := range p.python.searchPath {
			if rest, inside := disk.Within(entry, file); inside && len(entry) > len(folder) {
				folder, name = entry, topLevel(rest)
			}
		}
		if folder == p.python.standard || filepath.Base(folder) == "lib-dynload" {
			continue
		}
		var owners []distribution
		if folder != "" { // which spares most pages the reading of all metadata
			owners = p.python.owners()[[2]string{folder, name}]
		}
		for _, d := range owners {
			versions[d.name] = d.version
		}
		own := disk.Holds(p.host.repository(), file)
		if len(owners) == 0 && (!own || strings.HasSuffix(folder, "site-packages")) {
			versions[name] = outcome.UnknownVersion
		}
	}
	return versions
}

// findRepository returns the top of the git checkout that holds a project, or else the project.
func findRepository(project string) string {
	for dir := project; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if disk.Exists(filepath.Join(dir, ".git")) {
			return dir
		}
	}
	return project
}
