package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/disk"
	"nbcheck/internal/sandbox/confine"
)

// hidden lists what cannot be read although it lies in a folder that can.
func (s *Sandbox) hidden() []string {
	found := slices.Concat(findSecrets(s.setup.Project), s.openRepository(), s.ownFolders())
	for name := range strings.FieldsSeq(privateInHome) {
		if path := resolve(filepath.Join(s.home, name), nil); s.home != "" && exists(path) && !confine.Within(s.setup.Project, path) {
			found = append(found, path)
		}
	}
	if os.Geteuid() == 0 {
		found = append(found, rootOnly(resolve("/etc", nil))...)
	}
	return outermost(s.ungranted(found))
}

// outermost drops the paths that lie in another.
func outermost(paths []string) (kept []string) {
	for _, path := range slices.Sorted(slices.Values(paths)) {
		if !confine.Within(path, kept...) {
			kept = append(kept, path)
		}
	}
	return kept
}

// ownFolders returns what to hide so that documents see the same project before and after nbcheck
// has made one of Policy.Own: the folder, or the outermost one that exists only to hold it.
func (s *Sandbox) ownFolders() (folders []string) {
	for _, name := range s.policy.Own {
		folder := resolve(filepath.Join(s.setup.Project, name), nil)
		if folder == s.setup.Project || !confine.Within(folder, s.setup.Project) {
			continue
		}
		for parent := filepath.Dir(folder); parent != s.setup.Project; parent = filepath.Dir(parent) {
			if slices.ContainsFunc(entriesOf(parent), func(path string) bool { return path != folder }) {
				break
			}
			folder = parent
		}
		folders = append(folders, folder)
	}
	return folders
}

// ungranted drops what a trusted config names. Naming a folder above a secret is not enough, and
// naming one file of a hidden folder opens no other.
func (s *Sandbox) ungranted(secrets []string) (kept []string) {
	named := s.granted.real()
	for _, secret := range secrets {
		switch {
		case slices.Contains(named, secret):
		case slices.ContainsFunc(named, func(path string) bool { return confine.Within(path, secret) }):
			kept = append(kept, s.ungranted(entriesOf(secret))...)
		default:
			kept = append(kept, secret)
		}
	}
	return kept
}

func entriesOf(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir) // nor can confined code list it
	for _, entry := range entries {
		paths = append(paths, filepath.Join(dir, entry.Name()))
	}
	return paths
}

// findSecrets walks a checkout for what holds credentials, and returns the real paths.
func findSecrets(dir string) (found []string) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil // nor can confined code list it
	}
	entries, _ := folder.ReadDir(0)
	folder.Close()
	for _, entry := range entries {
		name := entry.Name()
		isDir := entry.IsDir() || entry.Type() == fs.ModeSymlink && disk.IsFolder(filepath.Join(dir, name))
		switch {
		case holdsCredentials(dir, name, isDir):
			// A link is followed, or its target could be read under its own name.
			if path := resolve(filepath.Join(dir, name), nil); disk.IsFile(path) || isDir && !confine.Within(dir, path) {
				found = append(found, path)
			}
		case entry.IsDir() && name == ".git":
			found = append(found, gitSecrets(filepath.Join(dir, name))...)
		case entry.IsDir() && name != "node_modules" && name != "site-packages" && name != "__pycache__":
			found = append(found, findSecrets(filepath.Join(dir, name))...)
		}
	}
	return found
}

// rootOnly lists what other users cannot read, such as /etc/shadow.
func rootOnly(dir string) (found []string) {
	for _, path := range entriesOf(dir) {
		switch info, err := os.Lstat(path); {
		case err != nil || info.Mode().Type() == fs.ModeSymlink || info.Size() == 0 && !info.IsDir():
		case info.Mode().Perm()&0o004 == 0:
			found = append(found, path)
		case info.IsDir():
			found = append(found, rootOnly(path)...)
		}
	}
	return found
}

// Exposed returns the secrets that a policy's config lets code read, which its output may then hold:
// the variables that pass only because of `sandbox.env`, and the files of credentials that it opens.
func Exposed(policy Policy) (values map[string]string, files []string) {
	if !policy.Trust && !policy.Disabled {
		return nil, nil
	}
	values = map[string]string{}
	harmless := variables(strings.Fields(passedVariables))
	for _, entry := range variables(policy.Config.Env) {
		if name, value, _ := strings.Cut(entry, "="); !slices.Contains(harmless, entry) {
			values[name] = value
		}
	}
	home, _ := os.UserHomeDir() // without one, a path from ~ names nothing
	project := resolve(policy.Project, nil)
	var hidden []string
	granted := slices.Concat(policy.Config.Read, policy.Config.Write)
	if len(granted) > 0 {
		hidden = findSecrets(project)
	}
	for _, named := range absolute(granted, project, home) {
		real := resolve(named, nil)
		_ = filepath.WalkDir(real, func(path string, entry fs.DirEntry, err error) error {
			secret := confine.Within(real, hidden...) || !confine.Within(real, project) && (isOrLiesInSecret(path) || isOrLiesInSecret(named))
			if err == nil && secret && entry.Type().IsRegular() {
				files = append(files, path)
			} else if err == nil && !secret && entry.IsDir() && path != real { // a folder of data may be vast
				return fs.SkipDir
			}
			return nil
		})
	}
	return values, files
}

func isOrLiesInSecret(path string) bool {
	dir := filepath.Dir(path)
	return dir != path && (holdsCredentials(dir, filepath.Base(path), disk.IsFolder(path)) || isOrLiesInSecret(dir))
}
