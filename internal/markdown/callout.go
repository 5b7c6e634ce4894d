package markdown

import (
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/lazy"
)

// Callout is the first line of an admonition (!!!), a details block (???) or a tab (===).
type Callout struct {
	Extension string
	Title     diag.Span // within the line
	NewSet    bool      // a tab that does not join the tabs before it
}

const calloutWords = `[\pL\pN_-]+(?: +[\pL\pN_-]+)*`

var calloutPattern = lazy.Regexp(`^(?:!!! ?` + calloutWords + `(?: +"(.*)")?` +
	`|\?\?\?\+? ?(?:(?:` + calloutWords + `)? +"(.*)"|` + calloutWords + `)` +
	`|===(?:\+|\+!|!\+|!)? +"(.*)") *$`)

// ParseCallout reports whether a line is one.
func ParseCallout(line string) (Callout, bool) {
	var c Callout
	switch line[:min(len(line), 3)] {
	case "!!!":
		c.Extension = "admonition"
	case "???":
		c.Extension = "pymdownx.details"
	case "===":
		c.Extension = "pymdownx.tabbed"
		c.NewSet = strings.Contains(line[:min(len(line), len("===+!"))], "!")
	default:
		return c, false
	}
	match := calloutPattern().FindStringSubmatchIndex(line)
	for i := 2; i < len(match); i += 2 {
		if match[i] >= 0 {
			c.Title = diag.Span{Start: match[i], End: match[i+1]}
		}
	}
	return c, match != nil
}
