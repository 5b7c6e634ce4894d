package normal

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"
)

// This file runs regular expressions that were written for Python's re, whose lookarounds and
// backreferences Go's own package lacks.

// matchTimeout ends a pattern that backtracks without end.
const matchTimeout = 10 * time.Second

type pattern struct {
	source   string
	compiled *regexp2.Regexp
	groups   int
	named    map[string]int
}

// compilePattern respells what regexp2 writes otherwise. It takes the names off groups, since
// regexp2 numbers named groups after the others and Python does not.
func compilePattern(source string) (*pattern, error) {
	p := &pattern{source: source, named: map[string]int{}}
	var out strings.Builder
	classStart := -1 // where the members of an open [class] begin
	for at := 0; at < len(source); {
		rest := source[at:]
		read, write := rest[:1], rest[:1]
		switch {
		case strings.HasPrefix(rest, `\Z`):
			read, write = `\Z`, `\z`
		case strings.HasPrefix(rest, `\_`), strings.HasPrefix(rest, `\<`), strings.HasPrefix(rest, `\'`):
			read, write = rest[:2], rest[1:2]
		case rest[0] == '\\' && len(rest) > 1:
			read, write = rest[:2], rest[:2]
		case classStart >= 0:
			if rest[0] == ']' && at > classStart {
				classStart = -1
			} else if rest[0] == '[' {
				write = `\[`
			}
		case rest[0] == '[':
			classStart = len(source) - len(strings.TrimPrefix(rest[1:], "^"))
		case strings.HasPrefix(rest, "(?P<") && strings.Contains(rest, ">"):
			name, _, _ := strings.Cut(rest[len("(?P<"):], ">")
			p.groups++
			p.named[name], read = p.groups, "(?P<"+name+">"
		case strings.HasPrefix(rest, "(?P=") && strings.Contains(rest, ")"):
			name, _, _ := strings.Cut(rest[len("(?P="):], ")")
			if p.named[name] == 0 {
				return nil, fmt.Errorf("the regular expression `%s` has no group `%s`", source, name)
			}
			read, write = "(?P="+name+")", fmt.Sprintf(`(?:\%d)`, p.named[name])
		case rest[0] == '(' && !strings.HasPrefix(rest, "(?"):
			p.groups++
		case strings.HasPrefix(rest, "{,") && len(rest) > 2 && isDigit(rest[2]):
			write = "{0"
		}
		out.WriteString(write)
		at += len(read)
	}
	var err error
	if p.compiled, err = regexp2.Compile(out.String()); err != nil {
		return nil, fmt.Errorf("`%s` is not a valid regular expression: %w", source, err)
	}
	p.compiled.MatchTimeout = matchTimeout
	return p, nil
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
	r := &Replacement{pattern: p, literals: []string{""}}
	for rest := template; rest != ""; {
		literal, group, size := templatePart(rest)
		rest = rest[size:]
		if group == "" {
			r.literals[len(r.groups)] += literal
			continue
		}
		number, err := strconv.Atoi(group)
		if err != nil {
			number = p.named[group]
		}
		if number < 0 || number > p.groups || err != nil && number == 0 {
			return nil, fmt.Errorf("the replacement `%s` names the group `%s`, which `%s` does not have", template, group, source)
		}
		r.literals, r.groups = append(r.literals, ""), append(r.groups, number)
	}
	return r, nil
}

// templatePart reads the literal text or the group that a template starts with.
func templatePart(template string) (literal, group string, size int) {
	if template[0] != '\\' || len(template) == 1 {
		return template[:1], "", 1
	}
	if name, _, closed := strings.Cut(template, ">"); closed && strings.HasPrefix(name, `\g<`) {
		return "", name[len(`\g<`):], len(name) + 1
	}
	if isDigit(template[1]) {
		size = 2
		if len(template) > 2 && isDigit(template[2]) {
			size = 3
		}
		return "", template[1:size], size
	}
	if i := strings.IndexByte(`nrtfvab\`, template[1]); i >= 0 {
		return "\n\r\t\f\v\a\b\\"[i : i+1], "", 2
	}
	return template[:2], "", 2
}

// Apply replaces every match in text.
func (r *Replacement) Apply(text string) (string, error) {
	replaced, err := r.pattern.compiled.ReplaceFunc(text, func(match regexp2.Match) string {
		var out strings.Builder
		for i, number := range r.groups {
			out.WriteString(r.literals[i])
			if group := match.GroupByNumber(number); group != nil {
				out.WriteString(group.String())
			}
		}
		return out.String() + r.literals[len(r.groups)]
	}, -1, -1)
	return replaced, r.pattern.explain(err)
}
