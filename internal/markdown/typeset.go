package markdown

import (
	"strings"
	"sync"
	"unicode"

	"nbcheck/internal/lazy"
)

var (
	smartDashes    = sync.OnceValue(func() *strings.Replacer { return strings.NewReplacer("---", "—", "--", "–", "...", "…") })
	inlineLanguage = lazy.Regexp(`^(?:#!|:{3,})[\w#.+-]*\s+`)
	symbol         = lazy.Regexp(`\((?:tm|c|r)\)|\+/-|=/=|\bc/o\b|<?--+>?|\d+/\d+`)
)

// smartSymbols lists what pymdownx.smartsymbols replaces, by the option that turns it off.
var smartSymbols = [...]struct{ option, from, to string }{
	{"trademark", "(tm)", "™"}, {"copyright", "(c)", "©"}, {"registered", "(r)", "®"}, {"plusminus", "+/-", "±"},
	{"notequal", "=/=", "≠"}, {"care_of", "c/o", "℅"},
	{"arrows", "<-->", "↔"}, {"arrows", "-->", "→"}, {"arrows", "<--", "←"},
	{"fractions", "1/4", "¼"}, {"fractions", "1/2", "½"}, {"fractions", "3/4", "¾"}, {"fractions", "1/3", "⅓"},
	{"fractions", "2/3", "⅔"}, {"fractions", "1/5", "⅕"}, {"fractions", "2/5", "⅖"}, {"fractions", "3/5", "⅗"},
	{"fractions", "4/5", "⅘"}, {"fractions", "1/6", "⅙"}, {"fractions", "5/6", "⅚"}, {"fractions", "1/8", "⅛"},
	{"fractions", "3/8", "⅜"}, {"fractions", "5/8", "⅝"}, {"fractions", "7/8", "⅞"},
}

// typeset does to the ordinary text of a heading what the renderer does before it makes a slug.
func (s *scanner) typeset(text string) string {
	d := s.Dialect
	if d.Flavor == MkDocs {
		text = strings.Map(plainSpace, text)
		if strings.Count(text, ":") > 1 && d.Has("pymdownx.emoji") {
			text = s.withoutEmoji(text)
		}
		if strings.Count(text, "++") > 1 && d.Has("pymdownx.keys") {
			s.NoteGenerated("a heading names a key, which pymdownx.keys may spell otherwise")
		}
		if strings.ContainsAny(text, "(/<>") && d.Has("pymdownx.smartsymbols") {
			text = symbol().ReplaceAllStringFunc(text, d.smartSymbol)
		}
	}
	hasDashes := strings.Contains(text, "--") || strings.Contains(text, "...")
	if hasDashes && (d.Flavor == Quarto || d.Flavor == Hugo || d.Has("smarty") && Option(d, "smarty", "smart_dashes", true)) {
		text = smartDashes().Replace(text)
	}
	return s.syntax.unescape(text)
}

// withoutLanguage drops the "#!python " by which a code span asks pymdownx.inlinehilite for colours.
func (d *Dialect) withoutLanguage(code string) string {
	if (strings.HasPrefix(code, "#!") || strings.HasPrefix(code, ":::")) && d.Has("pymdownx.inlinehilite") {
		return inlineLanguage().ReplaceAllString(code, "")
	}
	return code
}

func plainSpace(c rune) rune {
	if unicode.IsSpace(c) {
		return ' '
	}
	return c
}

func (d *Dialect) smartSymbol(text string) string {
	for _, s := range smartSymbols {
		if s.from == text && Option(d, "pymdownx.smartsymbols", s.option, true) {
			return s.to
		}
	}
	return text
}
