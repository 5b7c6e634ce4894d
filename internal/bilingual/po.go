package bilingual

import (
	"errors"
	"strings"

	"github.com/chai2010/gettext-go/po"

	"nbcheck/internal/lazy"
	"nbcheck/internal/source"
)

// readMessages parses a gettext catalogue. An error comes with its line.
func readMessages(content string) (messages []po.Message, line int, err error) {
	text := source.UnixLines(content)
	var plain strings.Builder
	previous := ""
	for written := range strings.Lines(text) {
		line++
		next := plainLine(strings.TrimSpace(written))
		switch follows := previous != "" && previous[0] != '#'; {
		case strings.HasPrefix(next, `"`) && !follows:
			return nil, line, errors.New("this string follows no `msgid` or `msgstr`")
		case next != "" && next[0] != '#' && !entryLine().MatchString(next):
			return nil, line, errors.New("this line is neither a comment, nor a keyword with a whole string")
		case follows && (strings.HasPrefix(next, "msgctxt") || strings.HasPrefix(next, "msgid ") && !strings.HasPrefix(previous, "msgctxt")):
			plain.WriteString("\n")
		}
		plain.WriteString(next + "\n")
		if !strings.HasPrefix(next, `"`) {
			previous = next
		}
	}
	file, err := po.Load([]byte(plain.String()))
	if err != nil {
		return nil, 1, err
	}
	return file.Messages, 0, nil
}

var (
	entryLine  = lazy.Regexp(`^(?:(?:msgctxt|msgid|msgid_plural) \s*|msgstr\s*)?".*"$`)
	pluralForm = lazy.Regexp(`^msgstr\[\d+\]`)
)

// plainLine rewrites a line in the part of the format that the library reads rightly. It drops a
// reference that has no line number, and never returns from some comments.
func plainLine(line string) string {
	switch {
	case strings.HasPrefix(line, "#:"):
		return "#: " + strings.Join(strings.Fields(line[len("#:"):]), ":0 ") + ":0"
	case strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "#,"):
		return "#"
	case strings.HasPrefix(line, "msgstr["):
		return pluralForm().ReplaceAllString(line, "msgstr")
	}
	return line
}
