// Package plainjson writes JSON in which <, > and & stand for themselves. encoding/json escapes them
// for HTML's sake, which makes stored code and outputs larger, and hard to read.
package plainjson

import (
	"bytes"
	"encoding/json"
)

// Line returns a value as one line, with its end.
func Line(value any) ([]byte, error) { return Indented(value, "", "") }

// Indented is json.MarshalIndent with a final line end.
func Indented(value any, prefix, indent string) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(prefix, indent)
	err := encoder.Encode(value)
	return out.Bytes(), err
}

// Quote spells a string with no more escapes than it needs.
func Quote(text string) string {
	if NeedsNoEscape(text) {
		return `"` + text + `"`
	}
	line, _ := Line(text) // a string always encodes
	return string(line[:len(line)-1])
}

// NeedsNoEscape reports whether a string is ASCII that JSON spells as it is.
func NeedsNoEscape(text string) bool {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			return false
		}
	}
	return true
}
