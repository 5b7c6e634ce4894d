// Package config reads nbcheck.yaml. Each key's `doc` tag is its entry in the manual and in the
// JSON Schema.
package config

import (
	"time"

	"nbcheck/internal/diag"
)

// FileName is the name of the config file, which also marks a project's root.
const FileName = "nbcheck.yaml"

// Config is a project's settings. Paths and globs are relative to Root, with forward slashes.
type Config struct {
	Root string `yaml:"-"` // the project's folder, absolute
	Path string `yaml:"-"` // of the file; empty if there is none

	Exclude   []string                    `yaml:"exclude" doc:"Globs of files to pass over."`
	Globals   []string                    `yaml:"globals" doc:"Names that the platform provides, such as spark."`
	Excerpts  *bool                       `yaml:"excerpts" doc:"false says that the code on pages is complete, so that every free name and every elision is an error. Default: told from each page."`
	Rules     map[diag.Rule]diag.Severity `yaml:"rules" doc:"A severity for each rule: error, warning or off."`
	Markers   map[string]Marker           `yaml:"markers" doc:"The project's own markers, by name."`
	Requires  map[string]Requirement      `yaml:"requires" doc:"What blocks can require, by name."`
	Documents []Override                  `yaml:"documents" doc:"Settings for the documents that globs match; later entries add to earlier ones."`

	Reading      Reading           `yaml:",inline"`
	Site         Site              `yaml:"site" doc:"The published site. Read from the generator's config where that has it."`
	Translations Translations      `yaml:"translations" doc:"Locales and their layout. Read from the generator's config where that has them."`
	Timeout      time.Duration     `yaml:"timeout" doc:"How long one block may run. Default: 5m."`
	Python       Python            `yaml:"python" doc:"How Python code runs."`
	Go           Go                `yaml:"go" doc:"How Go blocks run."`
	Shell        Shell             `yaml:"shell" doc:"How shell blocks run."`
	Runners      map[string]Runner `yaml:"runners" doc:"The command that runs the fences of another language, by any of its names."`
	Sandbox      Sandbox           `yaml:"sandbox" doc:"What executed code may reach beyond the defaults, and its limits."`
	Snapshot     Snapshot          `yaml:"snapshot" doc:"Baselines, and what counts as a change."`
}

// Marker declares a marker that documents and blocks can carry.
type Marker struct {
	Description string `yaml:"description" doc:"What the marker means."`
	OptIn       bool   `yaml:"opt-in" doc:"Skip marked blocks unless --run-NAME is given."`
}

// NetworkMarker is the built-in opt-in marker. Enabling it gives marked documents the network.
const NetworkMarker = "network"

// Requirement declares something that a block can need. Every part that is given must be there.
type Requirement struct {
	Module  string `yaml:"module" doc:"A Python module that must be importable."`
	Program string `yaml:"program" doc:"A program that must be on PATH."`
	Env     string `yaml:"env" doc:"An environment variable that must be set."`
	File    string `yaml:"file" doc:"An input file that must exist."`
	Probe   string `yaml:"probe" doc:"A shell command that succeeds when the service is up. It runs in the sandbox."`
	Address string `yaml:"address" doc:"The service's host:port, which the sandbox opens once the service is enabled."`
	Remedy  string `yaml:"remedy" doc:"What to tell a user who lacks it."`
}
