// Package lazy puts off compiling a regular expression until its first use. Compiling all of
// nbcheck's at start-up would take longer than checking a file does.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns a function that returns the compiled pattern.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
