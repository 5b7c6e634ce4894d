package config

// Reading says which files and fences are read.
type Reading struct {
	Notebooks []string `yaml:"notebooks" doc:"Globs of folders where every .py file must be a notebook."`
}
