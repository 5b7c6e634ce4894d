package site

import (
	"path"
	"strings"

	"nbcheck/internal/lazy"
)

// variables are the paths that a shell script has so far assigned to names.
type variables map[string]string

var (
	ownFolder      = lazy.Regexp(`\$\(dirname (?:-- )?"?\$\{?(?:0|BASH_SOURCE(?:\[0\])?)\}?"?\)`)
	wholePath      = lazy.Regexp(`\$\( *(?:cd|realpath) "?([\w./-]+)"?(?: *(?:&&|;) *pwd(?: -P)?)? *\)`)
	variableUse    = lazy.Regexp(`\$\w+|\$\{\w+\}`)
	pathAssignment = lazy.Regexp(`^(?:export |readonly |local )?(\w+)="?([\w./-]{1,200})"?\s*$`)
)

// expand fills in the paths that a line of a script takes from its variables and its own place, and notes one that it assigns.
func (v variables) expand(line, script string) string {
	if path.Ext(script) != ".sh" && path.Ext(script) != ".bash" {
		return line
	}
	if strings.Contains(line, "$") {
		line = ownFolder().ReplaceAllLiteralString(strings.ReplaceAll(line, "$(git rev-parse --show-toplevel)", "."), path.Dir(script))
		line = wholePath().ReplaceAllString(variableUse().ReplaceAllStringFunc(line, func(use string) string {
			if value, known := v[strings.Trim(use, "${}")]; known {
				return value
			}
			return use
		}), "$1")
	}
	if match := pathAssignment().FindStringSubmatch(line); match != nil {
		v[match[1]] = match[2]
	}
	return line
}
