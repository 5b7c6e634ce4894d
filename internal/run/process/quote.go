package process

import "strings"

// ShellQuote makes text one word of a POSIX shell, in which nothing is expanded.
func ShellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
