package config

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"nbcheck/internal/diag"
)

// Document is the settings of one document. They come from config, and from the `nbcheck` key of
// its front matter or notebook metadata.
type Document struct {
	Skip     string        `yaml:"skip" doc:"Skip every block, for this reason."`
	Globals  []string      `yaml:"globals" doc:"Names that the platform provides."`
	Ignore   []diag.Rule   `yaml:"ignore" doc:"Rules that do not apply."`
	Markers  []string      `yaml:"markers" doc:"Declared markers that every block carries."`
	Requires []string      `yaml:"requires" doc:"What every block requires."`
	Group    string        `yaml:"group" doc:"Documents in one group run in path order and share their files."`
	Isolated bool          `yaml:"isolated" doc:"Each Python fence starts a new namespace, unless it is marked as continuing the one before."`
	Run      bool          `yaml:"run" doc:"Run the code that reStructuredText only shows, and a notebook that its docs build does not run."`
	Excerpts *bool         `yaml:"excerpts" doc:"Like the top-level key, for these documents."`
	Timeout  time.Duration `yaml:"timeout" doc:"How long one block may run."`
	Inputs   []string      `yaml:"inputs" doc:"Globs of the files that its outputs depend on. Default: the whole project."`
	Outputs  []string      `yaml:"outputs" doc:"Globs of the files that it writes, which join its snapshot."`
	Rtol     *float64      `yaml:"rtol" doc:"Relative tolerance for floats in its snapshot."`
	Atol     *float64      `yaml:"atol" doc:"Absolute tolerance for floats in its snapshot."`

	Launch `yaml:"-"`
}

// Override gives settings to the documents that its globs match.
type Override struct {
	Paths    []string `yaml:"paths" doc:"Globs of the documents that this entry is for."`
	Document `yaml:",inline"`
	Launch   `yaml:",inline"`
}

// With returns d with more's lists added, and its single values taken where it sets them.
func (d Document) With(more Document) Document {
	return Document{
		Launch:   d.Launch,
		Skip:     cmp.Or(more.Skip, d.Skip),
		Globals:  slices.Concat(d.Globals, more.Globals),
		Ignore:   slices.Concat(d.Ignore, more.Ignore),
		Markers:  slices.Concat(d.Markers, more.Markers),
		Requires: slices.Concat(d.Requires, more.Requires),
		Group:    cmp.Or(more.Group, d.Group),
		Isolated: d.Isolated || more.Isolated,
		Run:      d.Run || more.Run,
		Excerpts: cmp.Or(more.Excerpts, d.Excerpts),
		Timeout:  cmp.Or(more.Timeout, d.Timeout),
		Inputs:   slices.Concat(d.Inputs, more.Inputs),
		Outputs:  slices.Concat(d.Outputs, more.Outputs),
		Rtol:     cmp.Or(more.Rtol, d.Rtol),
		Atol:     cmp.Or(more.Atol, d.Atol),
	}
}

// For returns what config says of the document at a slash-separated path from the root.
func (c *Config) For(path string) Document {
	settings := Document{Globals: c.Globals, Excerpts: c.Excerpts}
	for _, override := range c.Documents {
		if Matches(override.Paths, path) {
			settings = settings.With(override.Document)
			settings.Parameters = slices.Concat(settings.Parameters, override.Parameters)
			settings.Python = cmp.Or(override.Python, settings.Python)
		}
	}
	return settings
}

// Matches reports whether any glob matches a slash-separated path, or a folder that holds it.
func Matches(globs []string, path string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		glob = cleanGlob(glob)
		return doublestar.MatchUnvalidated(glob, path) || doublestar.MatchUnvalidated(glob+"/**", path)
	})
}

// Patterns spells globs out for doublestar, which then finds the paths that Matches takes.
func Patterns(globs ...string) []string {
	var patterns []string
	for _, glob := range globs {
		patterns = append(patterns, cleanGlob(glob), cleanGlob(glob)+"/**")
	}
	return patterns
}

func cleanGlob(glob string) string {
	return strings.Trim(strings.TrimPrefix(glob, "./"), "/")
}
