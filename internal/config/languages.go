package config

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
