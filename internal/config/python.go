package config

// Python says how Python code runs.
type Python struct {
	Path     string `yaml:"path" doc:"The interpreter. Default: the active or local environment, then PATH."`
	Preamble string `yaml:"preamble" doc:"Code that runs before the first block of every Markdown page."`
}
