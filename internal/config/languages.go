package config

// Go says how Go blocks run.
type Go struct {
	Engine string `yaml:"engine" enum:"auto,toolchain,yaegi" doc:"What runs Go blocks. Default: the toolchain if there is one."`
}

// Shell says how shell blocks run.
type Shell struct {
	Run bool `yaml:"run" doc:"Run every sh, bash and console block, not only those marked run."`
}
