package command

import (
	"strings"

	"nbcheck/internal/lazy"
	"nbcheck/internal/notebook"
)

// This file makes a program of a Rust example, as rustdoc and mdBook do. Every line keeps its number.

var (
	hiddenLine = lazy.Regexp(`(?m)^([ \t]*)#(?: |$|(#))`)
	rustMain   = lazy.Regexp(`(?m)^[^/\n]*\bfn\s+main\s*\(`)
	// What must stay outside main, with the comments and blank lines among it.
	crateHeader = lazy.Regexp(`^(?:\s*(?:#!\[(?:[^\[\]]|\[[^\]]*\])*\]|(?:#\[.*\]\s*)*extern\s+crate\b[^;]*;|//.*\n))*`)

	commandEdition = lazy.Regexp(`--edition[ =]\d{4}`)
)

// rustProgram shows an example's hidden lines, and gives it a main if it has none.
func rustProgram(code string) string {
	code = hiddenLine().ReplaceAllString(code, "$1$2")
	if rustMain().MatchString(code) {
		return "#![allow(unused)]" + code
	}
	header, main := crateHeader().FindString(code), "fn main() {"
	if strings.HasSuffix(strings.TrimSpace(code), "(())") { // Ok::<(), E>(()), so that it may use `?`
		main = "fn main() -> Result<(), impl core::fmt::Debug> {"
	}
	return "#![allow(unused)]" + header + main + code[len(header):] + "}\n"
}

// withEdition gives a command the edition that a block's fence asks for.
func withEdition(command string, block *notebook.Block) string {
	if block.Edition == "" {
		return command
	}
	return commandEdition().ReplaceAllString(command, "--edition "+block.Edition)
}
