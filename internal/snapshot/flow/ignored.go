package flow

// Git cannot tell the gate that a file which it ignores has changed, such as downloaded data, or one in
// the folder of --home. So a baseline lists those that its document read among its versions, each under its digest.

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"nbcheck/internal/config"
	"nbcheck/internal/disk"
	"nbcheck/internal/outcome"
	"nbcheck/internal/snapshot"
)

const (
	filePrefix  = "./" // tells a file from a package
	homePrefix  = "~/"
	mostIgnored = 100 // beyond these a manifest would be a burden, and the gate always compares
)

// ignoredIn lists the files that git ignores among those that a run read, and the folders that it listed, but for installed
// packages, which have versions, and secrets. Declared inputs make the list needless.
func (s *command) ignoredIn(run *outcome.Run) (names []string) {
	root, err := disk.RealPath(s.Root)
	if err != nil || len(run.Document.Settings.Inputs) > 0 {
		return nil
	}
	environment, _ := disk.RealPath(run.Folders.Environment)
	home, _ := disk.RealPath(s.Absolute(s.Options.Home))
	for _, path := range run.Read {
		if name, atHome := disk.Within(home, path); atHome && s.Options.Home != "" && disk.IsFile(path) {
			names = append(names, homePrefix+name)
			continue
		}
		name, inside := disk.Within(root, path)
		isInstalled := strings.Contains(name, "site-packages/") || run.Folders.Environment != "" && disk.Holds(environment, path)
		switch {
		case !inside || isInstalled || config.Matches(s.Config.Sandbox.Read, name):
		case disk.IsFolder(path):
			names = append(names, filePrefix+strings.TrimPrefix(name+"/", filePrefix))
		case disk.IsFile(path) && s.Ignored(s.Abs(name)):
			names = append(names, filePrefix+name)
		}
	}
	return names
}

// withFiles returns the versions with today's digest of each of the names that is a file's.
func (s *command) withFiles(versions outcome.Versions, names []string) outcome.Versions {
	all := outcome.Versions{}
	maps.Copy(all, versions)
	names = slices.DeleteFunc(names, func(name string) bool {
		return !strings.HasPrefix(name, filePrefix) && !strings.HasPrefix(name, homePrefix)
	})
	if len(names) > mostIgnored {
		all["data that git ignores"] = outcome.UnknownVersion
		return all
	}
	for _, name := range names {
		if digest := s.digestOf(name); digest != "" {
			all[name] = digest
		}
	}
	return all
}

// digestOf is empty if there is no such file today.
func (s *command) digestOf(name string) string {
	if inHome, found := strings.CutPrefix(name, homePrefix); found && s.Options.Home != "" {
		return snapshot.NewInputs(&config.Config{Root: s.Absolute(s.Options.Home)}).ShortDigest(inHome)
	}
	if strings.HasSuffix(name, "/") {
		return s.digestOfIgnored(name)
	}
	return s.inputs.ShortDigest(strings.TrimPrefix(name, filePrefix))
}

// digestOfIgnored identifies the names that git ignores in a folder, where a new one can change a listing.
func (s *command) digestOfIgnored(folder string) string {
	entries, _ := os.ReadDir(s.Abs(folder)) // one that is gone has none
	digest := sha256.New()
	for _, entry := range entries {
		if name := path.Join(folder, entry.Name()); !s.inputs.IsOwn(name) && s.Ignored(s.Abs(name)) {
			fmt.Fprintln(digest, name)
		}
	}
	return fmt.Sprintf("%.6x", digest.Sum(nil))
}
