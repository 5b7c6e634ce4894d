package secret

import (
	"os"
	"path/filepath"
	"regexp"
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

// hideCredentials masks the values in a file of credentials, whatever its format. Taking a
// harmless value for a secret costs little, since both sides of a comparison are masked alike.
func (s *Set) hideCredentials(path string) error {
	if values, err := readEnvFile(path); err == nil && filepath.Ext(path) != ".toml" {
		return s.Hide(values, nil)
	}
	data, err := os.ReadFile(path)
	text, hasKey := source.UnixLines(string(data)), map[string]bool{}
	for _, match := range keyAndValue().FindAllStringSubmatch(text, -1) {
		value, unquoted := strconv.Unquote(escapes.Replace(match[2]))
		if unquoted != nil {
			value, _, _ = strings.Cut(match[2], " #")
		}
		value = strings.Trim(value, "\"' \t,}\n")
		hasKey[value] = true
		s.hide(match[1], value)
	}
	for _, pattern := range keyless {
		for _, match := range pattern().FindAllStringSubmatch(text, -1) {
			if value := escapes.Replace(match[1]); !hasKey[value] {
				s.hide(filepath.Base(path), value)
			}
		}
	}
	return err
}
