package notebook

import (
	"cmp"
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/lazy"
)

var (
	// Jinja, Liquid, Hugo, mdBook, markdown-include, FastAPI's includes and an unexpanded snippet.
	templateTag = lazy.Regexp(`\{%|\{\{([<%#]|- )|(?m:^\s*(\{\{\.\w+\}\}|\{!.*!\}|\{\*.*\*\}|-+8<-+.*)\s*$)`)
	// In R's tidy evaluation and in Rust's macros, this is code.
	valueTag = lazy.Regexp(`(^|[^\w\]}])\{\{ +[\w.$][^{}\n]* \}\}`)
	// In Python, these braces would be a set of sets. In Go they are an ordinary literal.
	tightTemplateTag = lazy.Regexp(`(?m)^[^!%\n]*\{\{ *[\w.][^{}\n]*\}\}`)
)

// holdsTemplate reports whether code has a template's tags outside its strings and comments.
func holdsTemplate(code string, language Language) bool {
	if !slices.ContainsFunc([]string{"{{", "{%", "{!", "{*", "8<-"}, func(sign string) bool { return strings.Contains(code, sign) }) {
		return false
	}
	if language == "jsx" || language == "tsx" {
		return false // there, style={{ a }} is code
	}
	if language == PyCon {
		code, language = transcriptCode(code), Python
	}
	var bare strings.Builder
	rest := whole(code)
	for found := range literals(code, language) {
		bare.WriteString(code[rest.Start:found.Start])
		bare.WriteString("_")
		if found.comment && strings.HasSuffix(code[:found.Start], "{{") {
			return true
		}
		rest = diag.Span{Start: found.End, End: len(code)}
	}
	bare.WriteString(code[rest.Start:])
	return templateTag().MatchString(bare.String()) || language != R && language != Rust && valueTag().MatchString(bare.String()) ||
		language == Python && tightTemplateTag().MatchString(bare.String())
}

// transcriptCode returns a transcript's input, or all of it if it has none.
func transcriptCode(transcript string) string {
	var code strings.Builder
	for line := range strings.Lines(transcript) {
		line = strings.TrimLeft(line, " ")
		if strings.HasPrefix(line, ">>>") || strings.HasPrefix(line, "...") {
			code.WriteString(line[len(">>>"):])
		}
	}
	return cmp.Or(code.String(), transcript)
}
