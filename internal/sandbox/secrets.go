package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/sandbox/confine"
)

// secrets lists what is hidden although it lies in a folder that can be read.
func (s *Sandbox) secrets() []string {
	found := findSecrets(s.setup.Project)
	// These matter where the home lies in the project or the system.
	if s.home != "" {
		for _, name := range strings.Fields(`.ssh .aws .azure .gnupg .kube .docker .config .netrc .git-credentials .pypirc .npmrc .pgpass
			.bash_history .zsh_history .cargo/credentials.toml .cache/huggingface/token .local/share/keyrings`) {
			if path := resolve(filepath.Join(s.home, name), nil); exists(path) && !confine.Within(s.setup.Project, path) {
				found = append(found, path)
			}
		}
	}
	if os.Geteuid() == 0 {
		found = append(found, rootOnly(resolve("/etc", nil), 2)...)
	}
	slices.Sort(found)
	var outermost []string
	for _, path := range s.ungranted(found) {
		if !confine.Within(path, outermost...) {
			outermost = append(outermost, path)
		}
	}
	return outermost
}

// ungranted drops the secrets that a trusted config names. Naming a folder above one is not enough.
func (s *Sandbox) ungranted(secrets []string) []string {
	for _, path := range slices.Concat(s.granted.read, s.granted.write) {
		real := resolve(path, nil)
		secrets = slices.DeleteFunc(secrets, func(secret string) bool { return confine.Within(real, secret) })
	}
	return secrets
}

// findSecrets walks a checkout for files that hold credentials, and returns their real paths.
func findSecrets(dir string) (found []string) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil // nor can confined code list it
	}
	entries, _ := folder.ReadDir(0)
	folder.Close()
	for _, entry := range entries {
		name := entry.Name()
		switch {
		case entry.IsDir() && name == ".git":
			found = append(found, gitSecrets(filepath.Join(dir, name))...)
		case entry.IsDir() && name != "node_modules" && name != "site-packages" && name != "__pycache__":
			found = append(found, findSecrets(filepath.Join(dir, name))...)
		case !entry.IsDir() && isSecret(name):
			// A link is followed, or its target could be read under its own name.
			path := resolve(filepath.Join(dir, name), nil)
			if info, err := os.Stat(path); err == nil && !info.IsDir() && info.Mode()&fs.ModeDevice == 0 {
				found = append(found, path)
			}
		}
	}
	return found
}

func isSecret(name string) bool {
	switch filepath.Ext(name) {
	case ".example", ".sample", ".template", ".dist":
		return false
	case ".env", ".envrc", ".netrc", ".pypirc", ".npmrc", ".git-credentials":
		return true
	}
	return strings.HasPrefix(name, ".env.")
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

// rootOnly lists what other users cannot read, such as /etc/shadow, down to a depth.
func rootOnly(dir string, depth int) (found []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Type() == fs.ModeSymlink {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		switch info, err := entry.Info(); {
		case err != nil || info.Size() == 0 && !info.IsDir():
		case info.Mode().Perm()&0o004 == 0:
			found = append(found, path)
		case info.IsDir() && depth > 1:
			found = append(found, rootOnly(path, depth-1)...)
		}
	}
	return found
}
