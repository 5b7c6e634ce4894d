package anchor

import (
	"index/suffixarray"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"nbcheck/internal/lazy"
)

// This file tells which anchors are dead under a generator whose rule for ids is not modelled.

var (
	// addedContent matches an include, a template's tag or a script. Each starts with plain text, which is quick to find.
	addedContent = []func() *regexp.Regexp{
		lazy.Regexp(`\{(?:%-?\s*include|\{\s*[#<%])`), lazy.Regexp(`<(?:!--\s*include\b|script)`),
		lazy.Regexp(`@include:`), lazy.Regexp(`::include\{`), lazy.Regexp(`\n#+ .*\{\{`),
	}
	templateTag  = lazy.Regexp(`(?s)\{%.*?%\}`)
	bracketedID  = lazy.Regexp(`(?m)^#+ .+ \[([\w-]+)\]\s*$`)
	beforeBraces = lazy.Regexp(`(?m)^#+ (.+) \{[^#{}\n]+\}\s*$`) // settings that give no id
	settingOfTag = lazy.Regexp(`\b(?:title|label|name|description|path|query|body|header)=["']([^"\n]+?)["'][\s/>]`)
	componentTag = lazy.Regexp(`\n<(?:[A-Z]|[a-z]+-)`)
	headingLine  = lazy.Regexp(`(?m)^[ \t>*\d.)+-]*#+ .+|^.+\n[ \t>]*(?:=+|-+)[ \t\r]*$`)
	linkTarget   = lazy.Regexp(`\]\([^()]*\)`)
	// ornament matches what generators and their versions read differently in a heading: a badge or other tag,
	// an expression, an emoji's name, an entity, a note, maths, typographic signs, or a sign that stands last.
	ornament   = lazy.Regexp(`<\w[^<>]*>[^<>]*</\w+>|<[^<>]+>|\{[^#{}][^{}]*\}|:[\w+-]+:|&\w+;|\[\^?\w+\](?:[^(\[]|$)|\$.+\$|--|\.\.\.| [^\pL\pN\s]+\s*$`)
	sourcePage = lazy.Regexp(`\n(?:ref|source|include|import|extends|from): *["']?\S+\.mdx?\b`) // in front matter
)

// Page is a page's source. Each pattern is sought in it once, however many of its anchors are missing.
type Page struct {
	text     string
	searches atomic.Int64
	index    func() *suffixarray.Index

	unfenced          func() *Page
	takesContent      func() bool
	hasComponent      func() bool
	wordsOfOrnamented func() []string
	bracketedIDs      func() []string
	wordsOfTags       func() []string
	wordsBeforeBraces func() []string
	wordsOfSettings   func() []string
}

// NewPage makes the Page of a file's text.
func NewPage(file, text string) *Page {
	matches := func(pattern func() *regexp.Regexp, group int, convert func(string) string) func() []string {
		return sync.OnceValue(func() (all []string) {
			for _, match := range pattern().FindAllStringSubmatch(text, -1) {
				all = append(all, convert(match[group]))
			}
			return all
		})
	}
	return &Page{
		text:     text,
		index:    sync.OnceValue(func() *suffixarray.Index { return suffixarray.New([]byte(text)) }),
		unfenced: sync.OnceValue(func() *Page { return NewPage(file, withoutFences(text)) }),
		takesContent: sync.OnceValue(func() bool {
			lines := "\n" + text
			matter, _, _ := strings.Cut(text, "\n---")
			return slices.ContainsFunc(addedContent, func(pattern func() *regexp.Regexp) bool { return pattern().MatchString(lines) }) ||
				strings.HasPrefix(text, "---") && sourcePage().MatchString(matter)
		}),
		hasComponent: sync.OnceValue(func() bool { return path.Ext(file) != ".mdx" && componentTag().MatchString("\n"+text) }),
		wordsOfOrnamented: sync.OnceValue(func() (all []string) {
			for _, heading := range headingLine().FindAllString(text, -1) {
				heading, _, _ = strings.Cut(linkTarget().ReplaceAllString(heading, ""), "\n")
				if bare := ornament().ReplaceAllString(heading, ""); bare != heading {
					all = append(all, WordsOf(heading), WordsOf(bare))
				}
			}
			return all
		}),
		bracketedIDs:      matches(bracketedID, 1, strings.Clone),
		wordsOfTags:       matches(templateTag, 0, WordsOf),
		wordsOfSettings:   matches(settingOfTag, 1, WordsOf),
		wordsBeforeBraces: matches(beforeBraces, 1, WordsOf),
	}
}

// plainSearches take about as long as making an index does. Most pages lack too few anchors to need one.
const plainSearches = 500

// Contains reports whether the page's source holds a text, which must not be empty.
func (p *Page) Contains(part string) bool {
	if p.searches.Add(1) <= plainSearches {
		return strings.Contains(p.text, part)
	}
	return len(p.index().Lookup([]byte(part), 1)) > 0
}

// MayBeIncluded says why such a generator may give a page an id that no heading explains, or returns "".
func (p *Page) MayBeIncluded(fragment string) string {
	switch prose := p.unfenced(); {
	case fragment == "_top" || strings.HasPrefix(fragment, "fn") || strings.HasPrefix(fragment, "footnote") || fragment == "markdown-toc":
		return "the site's generator may make such an anchor itself"
	case strings.HasPrefix(prose.text, "---") && prose.Contains("\n"+strings.ReplaceAll(fragment, "-", "_")+":\n"):
		return "a layout may make a section of that key in the front matter"
	case prose.HasAttribute(fragment):
		return GivenByAttribute
	case prose.takesContent(), prose.isInTag(fragment):
		return byComponent
	}
	return ""
}

const byComponent = "an include or a component may add to the page"

// MayBeAdded is MayBeIncluded for a generator in whose Markdown any component may make ids.
func (p *Page) MayBeAdded(fragment string) string {
	if p.unfenced().hasComponent() {
		return byComponent
	}
	return p.MayBeIncluded(fragment)
}

// isInTag reports whether a template's tag is given a fragment's words, and so may make an id of them.
func (p *Page) isInTag(fragment string) bool {
	words := WordsOf(fragment)
	return words != "" && slices.ContainsFunc(p.wordsOfTags(), func(tag string) bool { return strings.Contains(tag, words) })
}

// IsGivenToComponent reports whether a fragment ends with the words of a component's title or name.
func (p *Page) IsGivenToComponent(fragment string) bool {
	words := WordsOf(fragment)
	return slices.ContainsFunc(p.wordsOfSettings(), func(own string) bool { return strings.HasSuffix(words, own) && (own != "" || words == "") })
}

// GivenByAttribute is why an id that HasAttribute finds is unchecked.
const GivenByAttribute = "an attribute gives the id, if the site's generator reads it"

// HasAttribute reports whether a page has {#id} or a form like it.
func (p *Page) HasAttribute(id string) bool {
	forms := []string{"#" + id + "}", "#" + id + " }", "#" + id + " .", "{#" + id + " ", "[#" + id + "]", " :id=" + id}
	return slices.ContainsFunc(forms, p.Contains) || p.EndsHeading(id)
}

// EndsHeading reports whether a heading ends in [id], which only a generator has a use for.
func (p *Page) EndsHeading(id string) bool { return slices.Contains(p.bracketedIDs(), id) }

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

// MayBeOrnamented says why a fragment may be a heading's id under a rule that is known for plain headings, or returns "".
func (p *Page) MayBeOrnamented(fragment string) string {
	words := WordsOf(fragment)
	if slices.ContainsFunc(p.unfenced().wordsOfOrnamented(), func(own string) bool { return strings.Contains(own, words) }) {
		return Reworded
	}
	return ""
}

// MayBeReworded is MayBeOrnamented for a rule of which it is known only that it keeps a heading's letters.
// known has the WordsOf each of the page's ids.
func (p *Page) MayBeReworded(fragment string, known []string) string {
	if slices.Contains(known, WordsOf(fragment)) {
		return Reworded
	}
	return p.MayBeOrnamented(fragment)
}

// MayBeInASCII says why a rule that drops other scripts, or spells them in ASCII, may make a fragment, or returns "".
func MayBeInASCII(fragment string, known []string) string {
	if IsASCII(fragment) && slices.ContainsFunc(known, func(own string) bool { return !IsASCII(own) }) {
		return Reworded
	}
	return ""
}

// IsASCII reports whether a text has no other character.
func IsASCII(text string) bool { return keep(text, isASCII) == text }

// MayBeRespelt is MayBeAdded for a generator of which nothing is known. Its id may have a heading's
// letters with any signs between them, and those of the headings above it first.
func (p *Page) MayBeRespelt(fragment string, known []string) string {
	words := WordsOf(fragment)
	var starts, ends bool
	for _, own := range known {
		if own != "" {
			starts, ends = starts || strings.HasPrefix(words, own), ends || strings.HasSuffix(words, own)
		}
	}
	if strings.Contains(fragment, "/") || words == "" {
		return "a script may read it, as a route, a tab or a step"
	}
	if starts && ends && !strings.Contains(fragment, "#") || slices.Contains(p.wordsBeforeBraces(), words) {
		return Reworded
	}
	return p.MayBeAdded(fragment)
}

// Reworded is why a fragment with a heading's words is unchecked.
const Reworded = "a heading has those words, and the site's generator joins them by its own rule"

// WordsOf keeps the letters of an id, without case or accents, and the digits between them. Rules drop
// a heading's number, and number repeats.
func WordsOf(id string) string {
	return strings.ToLower(strings.TrimFunc(keep(norm.NFKD.String(id), isAlphanumeric), unicode.IsNumber))
}
