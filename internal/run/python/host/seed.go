package host

import (
	_ "embed"

	"nbcheck/internal/config"
	"nbcheck/internal/run/engine"
)

//go:embed nbcheck_seed.py
var seedSource string

// seedHooks returns the hook for `python.seed`, if that is set.
func seedHooks(settings config.Python) []*Hook {
	if settings.Seed == nil {
		return nil
	}
	return []*Hook{{Source: seedSource, Start: func(*engine.Job) any { return *settings.Seed }}}
}
