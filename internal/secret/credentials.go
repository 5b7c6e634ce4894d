package secret

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"nbcheck/internal/lazy"
	"nbcheck/internal/source"
)

var (
	// A key with its value, as TOML, INI, YAML and JSON write them.
	keyAndValue = lazy.Regexp(`([\w.-]+)["']?[ \t]*[=:][ \t]*((?s:""".*?"""|'''.*?''')|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|[^\s"'\[{][^\n]*)`)
	// What has no such key.
	keyless = []func() *regexp.Regexp{
		lazy.Regexp(`\bpassword[ \t]+([^\s=:]\S*)`),  // .netrc
		lazy.Regexp(`(?m)^(?:[^\s:]+:){4}(.+)$`),     // .pgpass
		lazy.Regexp(`>([^<>\n]+)</`),                 // XML
		lazy.Regexp(`["']([^"'\n]+)["'][ \t]*[,\]]`), // an item of a list
		lazy.Regexp(`(?m)([^\s:"',\[\]{}]+)[ \t]*$`), // the last field of a line, as in PEM
	}
	escapes = strings.NewReplacer(`\/`, "/", `\:`, ":") // JSON's and .pgpass's, which Go lacks
)

// readCredentials returns the values in a file of credentials, whatever its format. Taking a
// harmless value for a secret costs little, since both sides of a comparison are masked alike.
func readCredentials(path string) ([]variable, error) {
	var found []variable
	if values, err := readEnvFile(path); err == nil && filepath.Ext(path) != ".toml" {
		for name, value := range values {
			found = append(found, variable{name, value})
		}
		return found, nil
	}
	data, err := os.ReadFile(path)
	text := source.UnixLines(string(data))
	for _, match := range keyAndValue().FindAllStringSubmatch(text, -1) {
		value, unquoted := strconv.Unquote(escapes.Replace(match[2]))
		if unquoted != nil {
			value, _, _ = strings.Cut(match[2], " #")
		}
		found = append(found, variable{match[1], strings.Trim(value, "\"' \t,}\n")})
	}
	for _, pattern := range keyless {
		for _, match := range pattern().FindAllStringSubmatch(text, -1) {
			value := escapes.Replace(match[1])
			if !slices.ContainsFunc(found, func(v variable) bool { return v.value == value }) {
				found = append(found, variable{filepath.Base(path), value})
			}
		}
	}
	return found, err
}
