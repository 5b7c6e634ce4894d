package secret

import (
	"fmt"
	"os"
	"regexp"
	"strings"

	"nbcheck/internal/source"
)

// readEnvFile reads NAME=value lines, and expands nothing. Go's dotenv libraries expand $NAME and
// drop backslashes, which would change a password.
func readEnvFile(path string) (map[string]string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	const (
		quoted = `[ \t]*(?:'([^']*)'|"((?:[^"\\]|\\[\s\S])*)")[ \t]*(?:#.*)?`
		bare   = `[ \t]+#.*|[ \t]*([^'"\s].*?)??(?:[ \t]+#.*)?[ \t]*`
	)
	entry := regexp.MustCompile(`\A[ \t]*(?:#.*|(?:export[ \t]+)?([\w.-]+)[ \t]*=(?:` + quoted + `|` + bare + `))?(?:\n|\z)`)
	unescape := strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\$`, "$", `\n`, "\n", `\r`, "\r", `\t`, "\t")

	values := map[string]string{}
	text := source.UnixLines(string(data))
	if strings.ContainsRune(text, 0) {
		return nil, fmt.Errorf("%s is not UTF-8 text; save it as that", path)
	}
	for line := 1; text != ""; {
		parts := entry.FindStringSubmatch(text)
		if parts == nil {
			// The line itself may be a secret.
			return nil, fmt.Errorf("%s: line %d is not NAME=value, or its quotes do not end with the value", path, line)
		}
		if name := parts[1]; name != "" {
			values[name] = parts[2] + unescape.Replace(parts[3]) + parts[4]
		}
		text, line = text[len(parts[0]):], line+strings.Count(parts[0], "\n")
	}
	return values, nil
}
