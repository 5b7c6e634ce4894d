package secret

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"nbcheck/internal/lazy"
	"nbcheck/internal/source"
)

var (
	// A key with its value, as TOML, INI, YAML and JSON write them.
	keyAndValue = lazy.Regexp(`([\w.-]+)["']?[ \t]*[=:][ \t]*("(?:[^"\\\n]|\\.)*"|'[^'\n]*'|[^\s"'\[{][^\n]*)`)
	// What has no key: the last field of a line, as in .netrc, .pgpass and PEM, or an item of a list.
	keyless = lazy.Regexp(`(?m)([^\s:"',\[\]{}]+)[ \t]*$|"([^"\n]+)"[ \t]*[,\]]`)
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
		value, unquoted := strconv.Unquote(match[2])
		if unquoted != nil {
			value, _, _ = strings.Cut(match[2], " #")
		}
		found = append(found, variable{match[1], strings.Trim(value, "\"' \t,}\n")})
	}
	for _, match := range keyless().FindAllStringSubmatch(text, -1) {
		found = append(found, variable{filepath.Base(path), cmp.Or(match[1], match[2])})
	}
	return found, err
}
