package notebook

import (
	"slices"
	"strings"

	"nbcheck/internal/markdown/scan"
)

// info is a fence's info string, in any renderer's spelling.
type info struct {
	language   string // in lower case
	directive  string // MyST's, such as code-cell
	executable bool   // a MyST or Quarto cell
	jupytext   *jupytextCell
	classes    []string
	words      []string
	attributes map[string]string
}

func (r *reader) parseInfo(text string) info {
	var in info
	if strings.HasPrefix(text, "{{") { // Quarto shows such a cell without running it
		return in
	}
	for i, token := range infoTokens(text) {
		key, value, isAttribute := strings.Cut(token, "=")
		switch {
		case token[0] == '.':
			in.classes = append(in.classes, strings.Split(strings.ToLower(token[1:]), ".")...)
		case token[0] == '#':
		case i == 0 && text[0] == '{' && !isAttribute:
			in.readDirective(strings.ToLower(token))
		case i == 0 && text[0] != '{', i == 1 && in.directive != "" && !isAttribute:
			// VitePress, Qiita, HackMD and Nuxt put options right after the language.
			in.language = strings.ToLower(token[:strings.IndexAny(token+":", ":=![")])
		case isAttribute:
			if in.attributes == nil {
				in.attributes = map[string]string{}
			}
			in.attributes[key] = strings.Trim(value, `"'`)
		default:
			in.words = append(in.words, token)
		}
	}
	if len(in.words) > 0 && !in.executable && slices.Contains([]string{"out", "output", "trace", "traceback"}, in.words[0]) {
		return info{language: "text"} // what was printed, in the language's colours
	}
	if engine := in.attributes["engine"]; engine != "" && in.executable && in.language == string(R) {
		in.language = strings.ToLower(engine) // knitr's older spelling of {bash}
	}
	if in.language == "" && in.directive == "" {
		if i := slices.IndexFunc(in.classes, func(class string) bool { return class == "sql" || r.languageNamed(class) != "" }); i >= 0 {
			in.language = in.classes[i]
		}
	}
	return in
}

// readDirective reads the first word within braces: a MyST directive, or a Quarto cell's language.
func (in *info) readDirective(name string) {
	switch name {
	case "code-cell":
		in.directive, in.executable = name, true
	case "code-block", "code", "sourcecode", "marimo":
		in.directive = name
	case "doctest":
		in.directive, in.language = name, name
	default:
		language, classes, _ := strings.Cut(name, ".")
		in.language, in.executable, in.classes = language, true, strings.Split(classes, ".")
	}
}

// isCell tells a cell in a language that nbcheck has no fence name for from a directive or a diagram.
func (in *info) isCell() bool {
	row := Language(in.language).row()
	return in.directive == "code-cell" || in.executable && row != &unlisted && row.fences == nil
}

func (in *info) isMarimo() bool {
	return in.directive == "marimo" || slices.Contains(in.classes, "marimo")
}

// infoTokens splits an info string at spaces, commas and braces that are outside quotes and brackets.
func infoTokens(text string) []string {
	var tokens []string
	start, lastCloser := 0, [...]int{strings.LastIndexByte(text, '"'), strings.LastIndexByte(text, '\''), strings.LastIndexByte(text, ']')}
	for at := 0; at <= len(text); at++ {
		if at == len(text) || strings.IndexByte(" \t,{}", text[at]) >= 0 {
			if at > start {
				tokens = append(tokens, text[start:at])
			}
			start = at + 1
		} else if i := strings.IndexByte(`"'[`, text[at]); i >= 0 && at < lastCloser[i] && (i == 2 || scan.ByteAt(text, at-1) != text[at]) { // a doubled quote is a slip, which MkDocs forgives
			at += 1 + strings.IndexByte(text[at+1:], `"']`[i])
		}
	}
	return tokens
}
