// Package project finds a project's files and reads each with the settings that apply to it.
package project

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"nbcheck/internal/config"
	"nbcheck/internal/config/gitignore"
	"nbcheck/internal/disk"
	"nbcheck/internal/docsbuild"
	"nbcheck/internal/notebook"
	"nbcheck/internal/pytest"
	"nbcheck/internal/site"
)

// Project is a folder of documents with its settings. It is safe for concurrent use.
type Project struct {
	Root    string // absolute
	Config  *config.Config
	Sites   *site.Sites
	Folders *disk.Folders

	pytest     *pytest.Configs
	generated  func() gitignore.Patterns // by .gitattributes
	store      string                    // the snapshots' folder
	runners    notebook.Runners
	builds     disk.Memo[[]docsbuild.Source]  // by folder
	pairings   disk.Memo[pairingConfig]       // by folder
	sessions   disk.Memo[map[string][]string] // the pages that have each, by the folder of their site
	superseded disk.Memo[bool]                // by folder
	targets    disk.Memo[string]              // of symbolic links; empty for another path
	ignores    disk.Memo[*ignoreFile]         // by folder
}

// Open prepares the project that a config belongs to. It walks nothing.
func Open(cfg *config.Config) (*Project, error) {
	known := notebook.FenceLanguages()
	for _, language := range slices.Sorted(maps.Keys(cfg.Reading.Languages)) {
		if !slices.Contains(known, language) {
			return nil, fmt.Errorf("%s: `languages` has the key `%s`; its keys are %s", config.FileName, language, strings.Join(known, ", "))
		}
	}
	runners, err := notebook.ResolveRunners(cfg.Runners)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", config.FileName, err)
	}
	folders := new(disk.Folders)
	sites, err := site.Discover(cfg, folders, generators)
	if err != nil {
		return nil, err
	}
	p := &Project{Root: cfg.Root, Config: cfg, Sites: sites, Folders: folders, runners: runners, pytest: &pytest.Configs{Root: cfg.Root}, store: filepath.Join(cfg.Root, cfg.Snapshot.Folder())}
	p.generated = sync.OnceValue(p.readGenerated)
	return p, nil
}

// Excluded reports whether the config's `exclude` covers an absolute path.
func (p *Project) Excluded(path string) bool {
	return len(p.Config.Exclude) > 0 && path != p.Root && config.Matches(p.Config.Exclude, p.Rel(path))
}

// Abs undoes Rel.
func (p *Project) Abs(file string) string { return filepath.Join(p.Root, filepath.FromSlash(file)) }

// Rel returns the way from the root to an absolute path, with forward slashes.
func (p *Project) Rel(path string) string { return disk.Rel(p.Root, path) }
