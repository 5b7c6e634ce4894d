package config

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
