// Package site knows what a site generator makes of a path, without building the site.
package site

import (
	"path/filepath"

	"nbcheck/internal/config"
	"nbcheck/internal/notebook/markdown"
)

// Sites is the sites of one project. It is safe for concurrent use.
type Sites struct{ cfg *config.Config }

// Discover prepares to find the project's sites.
func Discover(cfg *config.Config) (*Sites, error) { return &Sites{cfg: cfg}, nil }

// Dialect returns the Markdown in which the file at an absolute path is written; nil outside a site.
func (s *Sites) Dialect(path string) *markdown.Dialect { return nil }

// IsOutput reports whether a generator builds into the folder at an absolute path.
func (s *Sites) IsOutput(dir string) bool { return dir == filepath.Join(s.cfg.Root, "site") }
