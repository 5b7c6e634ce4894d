package config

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
