package markdown

import (
	"strings"

	"nbcheck/internal/markdown/scan"
	"nbcheck/internal/source"
)

// Expression is code within prose, which a build replaces with its value.
type Expression struct {
	Start    int
	Language string // empty for that of the page's kernel
	Code     *source.Text
}

// expression notes a code span, from its opening marks to its content's end, if it is MyST's
// {eval}`x`, Quarto's `{python} x` or knitr's `r x`.
func (s *scanner) expression(marks, start, end int) {
	flavor, language := s.Dialect.Flavor, ""
	if start >= end || flavor != Quarto && flavor != MyST && flavor != Jupyter {
		return
	}
	if flavor == Quarto || !strings.HasSuffix(s.Value[:marks], "{eval}") {
		word := s.Value[start : start+max(strings.IndexAny(s.Value[start:end], " \t\n"), 0)]
		language = strings.TrimSuffix(strings.TrimPrefix(word, "{"), "}")
		isCall := len(word) == len(language)+len("{}") && language != "" || word == "r" && flavor == Quarto
		if !isCall || flavor == MyST || start != marks+1 {
			return
		}
		start += len(word)
	}
	s.addExpression(language, s.Start+start, s.Start+end)
}

func (p *Page) addExpression(language string, start, end int) {
	span := scan.TrimSpan(p.Text.Value, start, end)
	p.Expressions = append(p.Expressions, Expression{Start: span.Start, Language: language, Code: p.Text.Slice(span.Start, span.End)})
}

// evalDirective notes a fence that is MyST's {eval} directive, whose argument is an expression.
func (p *Page) evalDirective(fence *Fence) {
	if argument, found := strings.CutPrefix(fence.Info, "{eval} "); found && p.Dialect.Flavor == MyST {
		start := fence.Span.Start + strings.Index(p.Text.Value[fence.Span.Start:], fence.Info) + len("{eval} ")
		p.addExpression("", start, start+len(argument))
	}
}
