package normal

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"nbcheck/internal/lazy"

	"github.com/dlclark/regexp2/v2"
)

// This file runs regular expressions that were written for Python's re, whose lookarounds and
// backreferences Go's own package lacks.

// matchTimeout ends a pattern that backtracks without end.
const matchTimeout = 10 * time.Second

type pattern struct {
	source   string // as the user wrote it
	compiled *regexp2.Regexp
}

var (
	// What regexp2 may spell otherwise: an escape, a class, a named group, a reference to one, and {,n}.
	patternToken = lazy.Regexp(`(?s)\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\(\?P<|\(\?P=[^()]*\)|\{,\d`)
	classToken   = lazy.Regexp(`(?s)\\.|\[`)
	// A group by its name or its number, or an escaped character.
	templateToken = lazy.Regexp(`(?s)\\(?:g<([^>]+)>|(\d\d?)|.)`)
)

// respelt has the tokens for which regexp2 has one other spelling.
var respelt = map[string]string{`\Z`: `\z`, `\_`: "_", `\<`: "<", `\'`: "'", "[": `\[`, "(?P<": "(?<"}

func respell(token string) string {
	switch {
	case respelt[token] != "":
		return respelt[token]
	case token[0] == '[':
		return "[" + classToken().ReplaceAllStringFunc(token[1:], respell)
	case token[0] == '(':
		return `\k<` + token[len("(?P="):len(token)-1] + ">"
	case token[0] == '{':
		return "{0" + token[1:]
	}
	return token
}

func compilePattern(source string) (*pattern, error) {
	// Python numbers named groups among the others.
	compiled, err := regexp2.Compile(patternToken().ReplaceAllStringFunc(source, respell), regexp2.OptionMaintainCaptureOrder())
	if err != nil {
		return nil, fmt.Errorf("`%s` is not a valid regular expression: %w", source, err)
	}
	compiled.MatchTimeout = matchTimeout
	return &pattern{source, compiled}, nil
}

func (p *pattern) matches(text string) (bool, error) {
	found, err := p.compiled.MatchString(text)
	return found, p.explain(err)
}

// explain replaces the library's error, which quotes the whole input.
func (p *pattern) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the regular expression `%s` backtracks too much on an output; make it more specific", p.source)
}

// Replacement is Python's re.sub with a fixed pattern and template.
type Replacement struct {
	pattern  *pattern
	literals []string // one more than groups, which stand between them
	groups   []int
}

// NewReplacement compiles a pattern and a template in Python's syntax.
func NewReplacement(source, template string) (*Replacement, error) {
	p, err := compilePattern(source)
	if err != nil {
		return nil, err
	}
	between := templateToken().Split(template, -1)
	r := &Replacement{pattern: p, literals: between[:1:1]}
	for i, token := range templateToken().FindAllStringSubmatch(template, -1) {
		group := token[1] + token[2]
		if group == "" {
			r.literals[len(r.groups)] += cmp.Or(templateEscapes[token[0]], token[0]) + between[i+1]
			continue
		}
		number, err := strconv.Atoi(group)
		if err != nil {
			number = p.compiled.GroupNumberFromName(group)
		}
		if !slices.Contains(p.compiled.GetGroupNumbers(), number) {
			return nil, fmt.Errorf("the replacement `%s` names the group `%s`, which `%s` does not have", template, group, source)
		}
		r.literals, r.groups = append(r.literals, between[i+1]), append(r.groups, number)
	}
	return r, nil
}

var templateEscapes = map[string]string{`\n`: "\n", `\r`: "\r", `\t`: "\t", `\f`: "\f", `\v`: "\v", `\a`: "\a", `\b`: "\b", `\\`: `\`}

// Apply replaces every match in text.
func (r *Replacement) Apply(text string) (string, error) {
	replaced, err := r.pattern.compiled.ReplaceFunc(text, func(match regexp2.Match) string {
		var out strings.Builder
		for i, number := range r.groups {
			out.WriteString(r.literals[i] + match.GroupByNumber(number).String())
		}
		return out.String() + r.literals[len(r.groups)]
	}, -1, -1)
	return replaced, r.pattern.explain(err)
}

// replaceAll applies replacements in order, and none once one has failed.
func replaceAll(replacements []*Replacement, text string, failed *error) string {
	for _, replacement := range replacements {
		if *failed == nil {
			text, *failed = replacement.Apply(text)
		}
	}
	return text
}
