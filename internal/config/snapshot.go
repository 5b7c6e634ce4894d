package config

import (
	"cmp"
	"strings"
)

// DefaultSnapshotFolder holds the baselines of a project that names no other folder.
const DefaultSnapshotFolder = "nbcheck-snapshots"

// BucketScheme starts the name of a store in S3.
const BucketScheme = "s3://"

// Snapshot says where baselines live and what counts as a change.
type Snapshot struct {
	Store     string `yaml:"store" doc:"A folder in the project, or s3://bucket/prefix. Default: nbcheck-snapshots."`
	Endpoint  string `yaml:"endpoint" doc:"The URL of an S3-compatible service. Needs --trust-config; AWS_ENDPOINT_URL does not."`
	Region    string `yaml:"region" doc:"The bucket's region, where the AWS settings name none. Default: us-east-1."`
	Anonymous bool   `yaml:"anonymous" doc:"Read the bucket without looking for credentials."`
	WarnSize  int    `yaml:"warn-size" doc:"Warn when a baseline has a file of more bytes than this. Default: 1000000."`

	HTML []string `yaml:"html" doc:"Globs of built .html pages, or of their folders, to snapshot too."`

	Rules SnapshotRules `yaml:",inline"`
}

// SnapshotRules says how outputs become a snapshot, and how near two snapshots must be.
type SnapshotRules struct {
	Rtol        *float64      `yaml:"rtol" doc:"Relative tolerance for floats. Default: 1e-12."`
	Atol        *float64      `yaml:"atol" doc:"Absolute tolerance for floats. Default: 0."`
	Stderr      bool          `yaml:"stderr" doc:"Compare stderr too. By default it is only shown."`
	Images      string        `yaml:"images" enum:"exact,similar,ignore" doc:"How pictures are compared. Default: exact."`
	Replace     []Replacement `yaml:"replace" doc:"Replacements, applied in order before the built-in rules."`
	IgnoreLines []string      `yaml:"ignore-lines" doc:"Regular expressions; a line of text that one matches is dropped."`
	Drop        []string      `yaml:"drop" doc:"CSS selectors of elements to drop from HTML."`
	Sanitize    []string      `yaml:"sanitize" doc:"Paths of nbval sanitize files."`
	Presets     []string      `yaml:"presets" enum:"numpy-scalar,timestamps,durations" doc:"Ready-made rules to turn on."`
	Keep        []string      `yaml:"keep" enum:"ids,addresses,temp-paths,timings" doc:"Built-in rules to turn off."`
}

// The values of SnapshotRules.Images, beside the default.
const (
	SimilarImages = "similar"
	IgnoreImages  = "ignore"
)

// Replacement rewrites text as Python's re.sub does.
type Replacement struct {
	Regex  string `yaml:"regex" doc:"A regular expression in Python's syntax."`
	With   string `yaml:"with" doc:"What replaces each match; \\1 and \\g<name> stand for groups."`
	Secret bool   `yaml:"secret" doc:"Apply it to the raw outputs too, so that what it matches is stored nowhere."`
}

// Folder returns the folder of baselines, as a path from the root. A project whose store is a
// bucket keeps its manifests and pages in the default folder.
func (s Snapshot) Folder() string {
	if strings.HasPrefix(s.Store, BucketScheme) {
		return DefaultSnapshotFolder
	}
	return cmp.Or(s.Store, DefaultSnapshotFolder)
}
