package markdown

import (
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/lazy"
)

// callout is the first line of an admonition (!!!), a details block (???) or a tab (===).
type callout struct {
	extension string
	title     diag.Span // within the line
	newSet    bool      // a tab that does not join the tabs before it
}

const calloutWords = `[\pL\pN_-]+(?: +[\pL\pN_-]+)*`

var calloutPattern = lazy.Regexp(`^(?:!!! ?` + calloutWords + `(?: +"(.*)")?` +
	`|\?\?\?\+? ?(?:(?:` + calloutWords + `)? +"(.*)"|` + calloutWords + `)` +
	`|===(?:\+|\+!|!\+|!)? +"(.*)") *$`)

func parseCallout(line string) (callout, bool) {
	var c callout
	switch line[:min(len(line), 3)] {
	case "!!!":
		c.extension = "admonition"
	case "???":
		c.extension = "pymdownx.details"
	case "===":
		c.extension = "pymdownx.tabbed"
		c.newSet = strings.Contains(line[:min(len(line), len("===+!"))], "!")
	default:
		return c, false
	}
	match := calloutPattern().FindStringSubmatchIndex(line)
	for i := 2; i < len(match); i += 2 {
		if match[i] >= 0 {
			c.title = diag.Span{Start: match[i], End: match[i+1]}
		}
	}
	return c, match != nil
}
