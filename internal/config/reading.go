package config

// Reading says which files and fences are read.
type Reading struct {
	Notebooks  []string            `yaml:"notebooks" doc:"Globs of folders where every .py file must be a notebook."`
	Languages  map[string][]string `yaml:"languages" doc:"Which fence names count as python, pycon, go, shell, console, json, yaml or toml. A list replaces that language's default, and an empty one turns it off."`
	Docstrings bool                `yaml:"docstrings" doc:"Run the examples in docstrings, as --docstrings does."`
	Changelogs bool                `yaml:"changelogs" doc:"Check and run the code in changelogs, although it describes old versions."`
}
