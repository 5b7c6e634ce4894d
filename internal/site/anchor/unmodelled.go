package anchor

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"nbcheck/internal/lazy"
)

// This file tells which anchors are dead under a generator whose rule for ids is not modelled.

var (
	// addedContent matches an include, a template's tag or a script.
	addedContent = lazy.Regexp(`\{%-?\s*include|\{\{\s*[#<%]|@include:|::include\{|<!--\s*include\b|<script|(?m:^#+ .*\{\{)`)
	templateTag  = lazy.Regexp(`(?s)\{%.*?%\}`)
	bracketedID  = lazy.Regexp(`(?m)^#+ .+ \[([\w-]+)\]\s*$`)
	beforeBraces = lazy.Regexp(`(?m)^#+ (.+) \{[^#{}\n]+\}\s*$`) // settings that give no id
	componentTag = lazy.Regexp(`(?m)^<(?:[A-Z]|[a-z]+-)`)
)

// MayBeAdded says why such a generator may give a page an id that no heading explains, or returns "".
func MayBeAdded(file, text, fragment string) string {
	text = withoutFences(text)
	switch {
	case fragment == "_top" || strings.HasPrefix(fragment, "fn") || strings.HasPrefix(fragment, "footnote") || fragment == "markdown-toc":
		return "the site's generator may make such an anchor itself"
	case strings.HasPrefix(text, "---") && strings.Contains(text, "\n"+strings.ReplaceAll(fragment, "-", "_")+":\n"):
		return "a layout may make a section of that key in the front matter"
	case HasAttribute(text, fragment):
		return GivenByAttribute
	case addedContent().MatchString(text), isInTag(text, fragment), path.Ext(file) != ".mdx" && componentTag().MatchString(text):
		return "an include or a component may add to the page"
	}
	return ""
}

// isInTag reports whether a template's tag is given a fragment's words, and so may make an id of them.
func isInTag(text, fragment string) bool {
	words := WordsOf(fragment)
	return words != "" && slices.ContainsFunc(templateTag().FindAllString(text, -1), func(tag string) bool { return strings.Contains(WordsOf(tag), words) })
}

// GivenByAttribute is why an id that HasAttribute finds is unchecked.
const GivenByAttribute = "an attribute gives the id, if the site's generator reads it"

// HasAttribute reports whether a text has {#id} or a form like it.
func HasAttribute(text, id string) bool {
	return slices.ContainsFunc([]string{"#" + id + "}", "#" + id + " }", "#" + id + " .", "{#" + id + " ", "[#" + id + "]"}, func(form string) bool {
		return strings.Contains(text, form)
	}) || EndsHeading(text, id)
}

// EndsHeading reports whether a heading ends in [id], which only a generator has a use for.
func EndsHeading(text, id string) bool {
	return slices.ContainsFunc(bracketedID().FindAllStringSubmatch(text, -1), func(match []string) bool { return match[1] == id })
}

// withoutFences drops what stands between pairs of fence marks, if they all pair up.
func withoutFences(text string) string {
	parts := strings.Split(text, "```")
	if len(parts)%2 == 0 {
		return text
	}
	for i := 1; i < len(parts); i += 2 {
		parts[i] = ""
	}
	return strings.Join(parts, "")
}

// MayBeReworded is MayBeAdded for a generator whose ids keep a heading's letters, by a rule of its own.
func MayBeReworded(file, text, fragment string, known []string) string {
	words := WordsOf(fragment)
	isEntity := func(word string) bool { return strings.Contains(text, " &"+word+"; ") } // which some rules keep by its name
	if slices.ContainsFunc(known, func(id string) bool { return mayBecome(WordsOf(id), words) }) || slices.ContainsFunc(strings.Split(fragment, "-"), isEntity) {
		return reworded
	}
	return MayBeAdded(file, text, fragment)
}

// MayBeRespelt is MayBeAdded for a generator of which nothing is known. Its id may have a heading's
// letters with any signs between them, and those of the headings above it first.
func MayBeRespelt(file, text, fragment string, known []string) string {
	words := WordsOf(fragment)
	var starts, ends bool
	for _, id := range known {
		if own := WordsOf(id); own != "" {
			starts, ends = starts || strings.HasPrefix(words, own), ends || strings.HasSuffix(words, own)
		}
	}
	if strings.Contains(fragment, "/") {
		return "a script may read it, as a route or a tab"
	}
	hasSettings := func(heading []string) bool { return WordsOf(heading[1]) == words }
	if starts && ends || slices.ContainsFunc(beforeBraces().FindAllStringSubmatch(text, -1), hasSettings) {
		return reworded
	}
	return MayBeAdded(file, text, fragment)
}

const reworded = "a heading has those words, and the site's generator joins them by its own rule"

// WordsOf keeps the letters of an id, without case or accents. Digits go too, since rules number repeats.
func WordsOf(id string) string { return strings.ToLower(keep(norm.NFKD.String(id), unicode.IsLetter)) }

// mayBecome reports whether a rule can make one id's letters of another's. It may drop an emoji's
// name or a badge at either end, or spell another script in ASCII.
func mayBecome(from, to string) bool {
	isNonASCII := func(c rune) bool { return c > unicode.MaxASCII }
	return strings.HasPrefix(from, to) || strings.HasSuffix(from, to) || strings.ContainsFunc(from, isNonASCII) && !strings.ContainsFunc(to, isNonASCII)
}
