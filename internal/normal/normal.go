// Package normal takes the noise out of outputs, and nothing else.
//
// Every built-in rule goes by the shape of the text, never by how random it looks: a rule that
// fired on most values would pass `--update` and fail on the day of the release. What a rule
// writes matches no rule, so normalising twice changes nothing.
package normal

import (
	"slices"
	"strings"

	"nbcheck/internal/compare"
	"nbcheck/internal/object"
	"nbcheck/internal/source"
)

// Normaliser normalises the outputs of one cell or file. They share their numbering of ids, and
// no other cell does, so that a new cell renumbers nothing else.
type Normaliser struct {
	rules   *Rules
	extra   []*Replacement
	objects object.Set
	ids     *ids
	err     error
}

// New returns a Normaliser that moves embedded images into objects.
func (r *Rules) New(objects object.Set) *Normaliser {
	return &Normaliser{rules: r, objects: objects, ids: newIDs(r.keeps(keepIDs))}
}

// Also sets replacements that follow the project's, until the next call.
func (n *Normaliser) Also(extra []*Replacement) { n.extra = extra }

// Err reports a user's rule that could not be applied.
func (n *Normaliser) Err() error { return n.err }

// Text normalises what a program printed.
func (n *Normaliser) Text(text string) string {
	return n.builtIn(n.rules.maskByLibrary(n.dropLines(n.replace(printable(compare.Terminal(text))))))
}

// File normalises a text file, in which a carriage return ends a line and redraws nothing.
func (n *Normaliser) File(text string) string {
	return n.Text(source.UnixLines(text))
}

// Script normalises JavaScript.
func (n *Normaliser) Script(source string) string {
	return n.script(n.prepareMarkup(source))
}

func (n *Normaliser) builtIn(text string) string {
	return n.ids.inText(n.rules.mask(text))
}

// replace applies the user's replacements, which never see the bytes of an embedded image.
func (n *Normaliser) replace(text string) string {
	replacements := slices.Concat(n.rules.replacements, n.extra)
	if len(replacements) == 0 {
		return text
	}
	pieces, names := n.objects.Split(text)
	for i, name := range append(names, "") {
		pieces[i] = replaceAll(replacements, pieces[i], &n.err) + name
	}
	return strings.Join(pieces, "")
}

func (n *Normaliser) dropLines(text string) string {
	if len(n.rules.ignoredLines) == 0 {
		return text
	}
	var kept strings.Builder
	for line := range strings.Lines(text) {
		ignored := false
		for _, pattern := range n.rules.ignoredLines {
			if !ignored && n.err == nil {
				ignored, n.err = pattern.matches(strings.TrimSuffix(line, "\n"))
			}
		}
		if !ignored {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// prepareMarkup does what comes before HTML, a script or JSON is parsed.
func (n *Normaliser) prepareMarkup(source string) string {
	source = printable(withLineFeeds(compare.StripEscapes(source)))
	n.ids.detectLibraries(source)
	return withoutSpans(n.rules.maskByLibrary(n.replace(ExtractImages(source, n.objects))), n.rules.mask)
}

func withLineFeeds(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isHex(c byte) bool { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'f' }

func isAlphanumeric(c byte) bool { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' }
