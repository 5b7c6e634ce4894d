package config

// Sandbox asks for more than executed code gets by default.
type Sandbox struct {
	Env  []string `yaml:"env" doc:"More variables to pass on. Needs --trust-config."`
	Read []string `yaml:"read" doc:"More paths that can be read. Needs --trust-config."`
}
