package sandbox

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"nbcheck/internal/sandbox/confine"
)

const (
	defaultMemory    = 8 << 30
	defaultFileSize  = 4 << 30
	defaultProcesses = 512
)

// granted is the part of the config's wishes that takes effect.
type granted struct {
	env         []string // patterns
	read, write []string // absolute
	limits      confine.Limits
	notes       []string
}

// real returns all that can be read or written, without symbolic links.
func (g *granted) real() (paths []string) {
	for _, path := range slices.Concat(g.read, g.write) {
		paths = append(paths, resolve(path, nil))
	}
	return paths
}

// grant weighs the config. Without trust, it can only narrow the sandbox.
func grant(policy Policy, home string) (granted, error) {
	var g granted
	var refused []string
	asked := policy.Config
	trusted := policy.Trust || policy.Disabled
	allowed := func(key string, values ...string) bool {
		if !trusted && len(values) > 0 {
			refused = append(refused, fmt.Sprintf("sandbox.%s (%s)", key, strings.Join(values, ", ")))
		}
		return trusted
	}
	for _, pattern := range asked.Env {
		if _, err := path.Match(pattern, ""); err != nil {
			return g, fmt.Errorf("sandbox.env: %q is neither a name nor a pattern such as MY_*", pattern)
		}
	}
	if allowed("env", asked.Env...) {
		g.env = asked.Env
	}
	if allowed("read", asked.Read...) {
		g.read = absolute(asked.Read, policy.Project, home)
	}
	if allowed("write", asked.Write...) {
		g.write = absolute(asked.Write, policy.Project, home)
	}

	var err error
	limit := func(key confine.Limit, text string, standard uint64) uint64 {
		value, invalid := humanize.ParseBytes(text)
		switch {
		case text == "" && policy.Disabled:
			return 0
		case text == "":
		case invalid != nil || value == 0:
			err = fmt.Errorf("sandbox.%s: %q is not a positive amount such as %s", key, text, map[bool]string{true: "100", false: "2GiB"}[key == confine.Processes])
		case value <= standard || allowed(string(key), text):
			return value
		}
		return standard
	}
	g.limits.Memory = limit(confine.Memory, asked.Memory, defaultMemory)
	g.limits.FileSize = limit(confine.FileSize, asked.FileSize, defaultFileSize)
	processes := ""
	if asked.Processes != 0 {
		processes = fmt.Sprint(asked.Processes)
	}
	g.limits.Processes = int(limit(confine.Processes, processes, defaultProcesses))

	if len(refused) > 0 {
		g.notes = append(g.notes, "the config asks for "+strings.Join(refused, ", ")+", which is not granted without --trust-config")
	}
	if policy.Disabled && policy.Keep != "" {
		g.notes = append(g.notes, "--keep saves nothing under --no-sandbox, where code writes in the checkout")
	}
	return g, cmp.Or(err, g.prepareWrites(policy))
}

// prepareWrites checks where the run may write. It makes those folders, since only what exists can be opened to a workspace.
func (g *granted) prepareWrites(policy Policy) error {
	if policy.Disabled {
		return nil
	}
	project := resolve(policy.Project, nil)
	if policy.Keep != "" && throughProject(policy.Keep, project) {
		return fmt.Errorf("--keep: %s leads through a link in the project, which could point anywhere; name the real folder", policy.Keep)
	}
	for _, dir := range g.write {
		if real := resolve(dir, nil); confine.Within(real, project) || confine.Within(project, real) {
			return fmt.Errorf("sandbox.write: %s overlaps the project, which the sandbox never changes; name a folder outside it", dir)
		}
		if !exists(dir) {
			if err := os.MkdirAll(dir, 0o755); err != nil {
				return fmt.Errorf("sandbox.write: %w", err)
			}
		}
	}
	return nil
}

// absolute reads the config's paths, which start at the project or, with ~, at the user's home.
func absolute(paths []string, project, home string) []string {
	paths = slices.Clone(paths)
	for i, path := range paths {
		if path == "~" || strings.HasPrefix(path, "~/") {
			path = home + path[1:]
		} else if !filepath.IsAbs(path) {
			path = filepath.Join(project, path)
		}
		paths[i] = filepath.Clean(path)
	}
	return paths
}
