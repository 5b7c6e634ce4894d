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

// Reading says which files and fences are read.
type Reading struct {
	Notebooks  []string            `yaml:"notebooks" doc:"Globs of folders where every .py file must be a notebook."`
	Languages  map[string][]string `yaml:"languages" doc:"Which fence names count as python, pycon, go, shell, console, json, yaml or toml. A list replaces that language's default, and an empty one turns it off."`
	Docstrings bool                `yaml:"docstrings" doc:"Run the examples in docstrings, as --docstrings does."`
	Changelogs bool                `yaml:"changelogs" doc:"Check and run the code in changelogs, although it describes old versions."`
}

// Python says how Python code runs.
type Python struct {
	Path     string  `yaml:"path" doc:"The interpreter, or its environment's folder. Default: the active or local environment, then PATH."`
	Preamble string  `yaml:"preamble" doc:"Code that runs before the first block of every Markdown page."`
	Setup    string  `yaml:"setup" doc:"Code that runs unseen before every Python document, notebooks too, and before the preamble."`
	Seed     *uint32 `yaml:"seed" doc:"Seeds random, numpy and torch in every Python document."`

	DoctestFlags []string `yaml:"doctest-flags" enum:"ELLIPSIS,NORMALIZE_WHITESPACE,IGNORE_EXCEPTION_DETAIL,DONT_ACCEPT_TRUE_FOR_1,DONT_ACCEPT_BLANKLINE,NUMBER" doc:"doctest's options for every transcript."`

	WarningsAreErrors bool             `yaml:"warnings-are-errors" doc:"Raise Python's warnings as exceptions."`
	AllowedWarnings   []AllowedWarning `yaml:"allowed-warnings" doc:"Warnings that stay warnings under warnings-are-errors."`
}

// AllowedWarning pins an exception to a message and a module, so that it hides nothing else.
type AllowedWarning struct {
	Message string `yaml:"message" json:"message" doc:"Text that the warning's message contains."`
	Module  string `yaml:"module" json:"module" doc:"The module or package that the warning points at; __main__ for the document's own code."`
}

// Go says how Go blocks run.
type Go struct {
	Engine string `yaml:"engine" enum:"auto,toolchain,yaegi" doc:"What runs Go blocks. Default: the toolchain if there is one."`
}

// Shell says how shell blocks run.
type Shell struct {
	Run bool `yaml:"run" doc:"Run every sh, bash and console block, not only those marked run."`
}

// Runner says how the fences of one language run.
type Runner struct {
	Command string `yaml:"command" doc:"A shell command, in which {file} holds the block and {dir} is a folder for what it builds."`
	Suffix  string `yaml:"suffix" doc:"The end of that file's name. Default: the language's usual one."`
}

// Sandbox asks for more than executed code gets by default. A pull request can edit the config, so
// whatever widens the sandbox takes effect only under --trust-config.
type Sandbox struct {
	Env       []string `yaml:"env" doc:"More variables to pass on, by name or by a pattern such as MY_*. Needs --trust-config."`
	Read      []string `yaml:"read" doc:"More paths that can be read, hidden files of the project included. Needs --trust-config."`
	Write     []string `yaml:"write" doc:"Folders outside the project that can be written, such as a download cache. Needs --trust-config."`
	Memory    string   `yaml:"memory" doc:"How much memory one document's processes may hold. Default: 8GiB. Raising it needs --trust-config."`
	Processes int      `yaml:"processes" doc:"How many processes one document may have at once. Default: 512. Raising it needs --trust-config."`
	FileSize  string   `yaml:"file-size" doc:"How large a written file may grow. Default: 4GiB. Raising it needs --trust-config."`
}

// ForRunning returns the settings that can change what any document's code does. It names those
// that cannot, so that a new one counts until it is known not to.
func (c Config) ForRunning() Config {
	c.Root, c.Path, c.Exclude, c.Globals, c.Rules, c.Documents = "", "", nil, nil, nil, nil
	c.Excerpts, c.Site, c.Translations, c.Snapshot = nil, Site{}, Translations{}, Snapshot{}
	return c
}
