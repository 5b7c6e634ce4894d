package anchor

import (
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"

	"nbcheck/internal/markdown"
)

// lower follows Unicode's full mapping, as Python, Ruby and JavaScript do. Go's differs in two letters.
func lower(text string) string {
	if strings.ContainsAny(text, "İΣ") {
		return cases.Lower(language.Und).String(text)
	}
	return strings.ToLower(text)
}

// keep drops the characters that fail a test.
func keep(text string, wanted func(rune) bool) string {
	return strings.Map(func(c rune) rune {
		if wanted(c) {
			return c
		}
		return -1
	}, text)
}

func isASCII(c rune) bool { return c <= unicode.MaxASCII }

// GitHubSlug is the rule of GitHub, and of the github-slugger package.
func GitHubSlug(text string) string { return casedSlug(lower(text)) }

func casedSlug(text string) string {
	return strings.ReplaceAll(keep(text, func(c rune) bool {
		return c == ' ' || c == '-' || unicode.IsLetter(c) || unicode.In(c, unicode.Nd, unicode.Pc, unicode.M, unicode.Nl, unicode.Other_Alphabetic)
	}), " ", "-")
}

func isAlphanumeric(c rune) bool { return unicode.IsLetter(c) || unicode.IsNumber(c) }

func hugoSlug(text, rule string) string {
	text = strings.ToLower(strings.TrimSpace(text))
	switch rule {
	case "blackfriday":
		return strings.Join(strings.FieldsFunc(text, func(c rune) bool { return !isAlphanumeric(c) }), "-")
	case "github-ascii":
		text = keep(norm.NFD.String(text), isASCII)
	}
	return strings.ReplaceAll(keep(text, func(c rune) bool {
		return c == ' ' || c == '-' || c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c)
	}), " ", "-")
}

func pandocSlug(text string) string {
	text = keep(lower(text), func(c rune) bool { return isAlphanumeric(c) || unicode.IsSpace(c) || strings.ContainsRune("_-.", c) })
	return strings.TrimLeftFunc(strings.Join(strings.Fields(text), "-"), func(c rune) bool { return !unicode.IsLetter(c) })
}

// More values of a dialect's HeadingIDs.
const (
	VueRule        = "mdit-vue" // of VitePress and VuePress
	MdBookRule     = "mdbook"
	DocBuilderRule = "doc-builder" // takes the id that ends a heading in double brackets
)

// vueSlug joins a heading's words with one hyphen, where ASCII's signs or curly quotes part them.
func vueSlug(text string) string {
	text = keep(norm.NFKD.String(text), func(c rune) bool { return c >= ' ' && (c < 0x300 || c > 0x36f) })
	slug := lower(strings.Join(strings.FieldsFunc(text, func(c rune) bool {
		return isASCII(c) && !isAlphanumeric(c) || unicode.IsSpace(c) || strings.ContainsRune("“”‘’", c)
	}), "-"))
	if slug != "" && '0' <= slug[0] && slug[0] <= '9' {
		return "_" + slug
	}
	return slug
}

// slugOf follows GitHub's rule, unless a dialect has another.
func slugOf(text string, d *markdown.Dialect) string {
	switch {
	case d.HeadingIDs == VueRule:
		return vueSlug(text)
	case d.HeadingIDs == DocBuilderRule && strings.HasSuffix(text, "]]") && strings.Contains(text, "[["):
		return strings.Trim(text[strings.LastIndex(text, "[["):], "[] ")
	case d.HeadingIDs == MdBookRule:
		return mdBookSlug(text)
	case d.KeepsCase:
		return casedSlug(text)
	}
	return GitHubSlug(text)
}

// mdBookSlug drops the marks that GitHub keeps, such as the one that makes a sign an emoji.
func mdBookSlug(text string) string {
	return strings.Map(func(c rune) rune {
		switch {
		case unicode.IsSpace(c):
			return '-'
		case isAlphanumeric(c) || c == '-' || c == '_' || unicode.Is(unicode.Other_Alphabetic, c):
			return c
		}
		return -1
	}, lower(strings.TrimSpace(text)))
}
