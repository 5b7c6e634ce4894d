package sandbox

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/disk"
	"nbcheck/internal/lazy"
	"nbcheck/internal/sandbox/confine"
)

// openRepository lets git work where its folder lies outside the project: in a linked work tree, a
// submodule or a subfolder of a repository. It returns what to hide there.
func (s *Sandbox) openRepository() (secrets []string) {
	project := s.setup.Project
	top := project
	for !exists(filepath.Join(top, ".git")) && top != filepath.Dir(top) {
		top = filepath.Dir(top)
	}
	// A repository above the project may be another matter, such as the history of the user's settings.
	if top != project && (top == s.home || !exists(filepath.Join(top, ".git")) || !s.tracked(project)) {
		return nil
	}
	marker := filepath.Join(top, ".git")
	own := pathIn(marker, "gitdir:", top, marker)
	shared := pathIn(filepath.Join(own, "commondir"), "", own, own)
	if !disk.IsFile(filepath.Join(own, "HEAD")) || !disk.IsFolder(filepath.Join(shared, "objects")) {
		return nil
	}
	// A copy of a file has another inode and ctime, which git's plumbing would take for a change.
	s.passed = append(s.passed, "GIT_CONFIG_PARAMETERS='core.checkStat=minimal' 'core.trustctime=false'")
	if top != project {
		s.access.allow(marker, project)
		s.passed = append(s.passed, "GIT_DISCOVERY_ACROSS_FILESYSTEM=1") // the project is a mount
	}
	for _, dir := range []string{shared, own} {
		if real := resolve(dir, nil); !confine.Within(real, project) && !confine.Within(real, s.access.overlays...) {
			s.access.allowPrivateWrites(dir, project)
			secrets = append(secrets, gitSecrets(real)...)
		}
	}
	return secrets
}

// pathIn returns the path that one of git's files holds, which may start at dir.
func pathIn(file, prefix, dir, otherwise string) string {
	path, found := strings.CutPrefix(string(readRegular(file)), prefix)
	path = strings.TrimSpace(path)
	switch {
	case !found || path == "":
		return otherwise
	case filepath.IsAbs(path):
		return path
	}
	return filepath.Join(dir, path)
}

// gitFormat matches the settings without which git cannot read a repository.
var gitFormat = lazy.Regexp(`(?im)^[ \t]*(objectformat|refstorage)[ \t]*=[ \t]*\w+`)

// gitSubstitutes returns what to show in place of hidden configs, which may hold tokens. Outside the
// project a hidden file cannot be opened, which git takes for an error, so there each one needs a substitute.
func (s *Sandbox) gitSubstitutes() map[string]string {
	substitutes := map[string]string{}
	for _, path := range s.setup.Hidden {
		if !strings.HasPrefix(filepath.Base(path), "config") || !disk.IsFile(filepath.Join(path, "..", "HEAD")) {
			continue
		}
		if format := gitFormat().FindAllString(string(readRegular(path)), -1); format != nil {
			substitutes[path] = "[core]\n\trepositoryformatversion = 1\n[extensions]\n" + strings.Join(format, "\n") + "\n"
		} else if !confine.Within(path, s.setup.Project) {
			substitutes[path] = ""
		}
	}
	return substitutes
}

// gitSecrets returns the config files of a repository, its submodules and its work trees.
func gitSecrets(gitDir string) (found []string) {
	_ = filepath.WalkDir(gitDir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && slices.Contains([]string{"objects", "refs", "logs", "hooks", "lfs"}, entry.Name()) && exists(filepath.Join(path, "..", "HEAD")):
			return fs.SkipDir
		case entry.Type().IsRegular() && slices.Contains([]string{"config", "config.worktree", "credentials"}, entry.Name()):
			found = append(found, path)
		}
		return nil
	})
	return found
}
