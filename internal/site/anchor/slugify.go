package anchor

import (
	"net/url"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"nbcheck/internal/lazy"
	"nbcheck/internal/markdown"
)

// slugifier is a Python function that mkdocs.yml names as an extension's slugify option.
type slugifier func(text, separator string) string

// slugifierOf returns the function that an option names, or nil if it is not one that is known.
func slugifierOf(option any) slugifier {
	object, _ := option.(markdown.PythonObject)
	rule := pymdownxRule{form: "NFC"}
	switch object.Name {
	case "markdown.extensions.toc.slugify":
		return asciiSlug
	case "markdown.extensions.toc.slugify_unicode":
		return tocSlug
	case "pymdownx.slugs.slugify":
		rule.letterCase, _ = object.Keywords["case"].(string)
		rule.encoded, _ = object.Keywords["percent_encode"].(bool)
		if form, given := object.Keywords["normalize"].(string); given {
			rule.form = form
		}
	case "pymdownx.slugs.uslugify", "pymdownx.slugs.uslugify_encoded":
		rule.letterCase = "lower"
	case "pymdownx.slugs.gfm", "pymdownx.slugs.gfm_encoded":
		rule.letterCase = "lower-ascii"
	case "pymdownx.slugs.uslugify_cased", "pymdownx.slugs.uslugify_cased_encoded":
	default:
		return nil
	}
	rule.encoded = rule.encoded || strings.HasSuffix(object.Name, "_encoded")
	return rule.slug
}

// isWord is Python's \w.
func isWord(c rune) bool { return c == '_' || isAlphanumeric(c) }

func asciiSlug(text, separator string) string {
	return tocSlug(keep(norm.NFKD.String(text), isASCII), separator)
}

// tocSlug turns each run of white space and separators into one separator.
func tocSlug(text, separator string) string {
	text = keep(text, func(c rune) bool { return isWord(c) || c == '-' || unicode.IsSpace(c) })
	var slug strings.Builder
	inRun := false
	for _, c := range lower(strings.TrimSpace(text)) {
		separates := unicode.IsSpace(c) || strings.ContainsRune(separator, c)
		if !separates {
			slug.WriteRune(c)
		} else if !inRun {
			slug.WriteString(separator)
		}
		inRun = separates
	}
	return slug.String()
}

// pymdownxRule holds the arguments of pymdownx.slugs.slugify.
type pymdownxRule struct {
	letterCase, form string
	encoded          bool
}

func (r pymdownxRule) slug(text, separator string) string {
	form := map[string]norm.Form{"NFC": norm.NFC, "NFD": norm.NFD, "NFKC": norm.NFKC, "NFKD": norm.NFKD}[r.form]
	text = strings.TrimSpace(tag().ReplaceAllString(form.String(text), ""))
	switch r.letterCase {
	case "lower":
		text = lower(text)
	case "fold":
		text = cases.Fold().String(text)
	case "lower-ascii":
		text = strings.Map(func(c rune) rune {
			if isASCII(c) {
				return unicode.ToLower(c)
			}
			return c
		}, text)
	}
	text = strings.ReplaceAll(keep(text, func(c rune) bool { return isWord(c) || c == '-' || c == ' ' }), " ", separator)
	if r.encoded {
		return url.PathEscape(text)
	}
	return text
}

// tag matches all that stands between angle brackets, even if it was code.
var tag = lazy.Regexp(`<[^>]*>`)
