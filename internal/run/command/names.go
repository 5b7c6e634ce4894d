package command

import "path/filepath"

// ProgramNames returns the names under which the programs of a runner's command can be missing.
func ProgramNames(command string) (names []string) {
	for _, call := range callsIn(command) {
		names = append(names, filepath.Base(call.Args[0].Lit()))
	}
	return names
}
