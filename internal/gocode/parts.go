package gocode

import (
	"go/scanner"
	"go/token"
	"slices"
	"strings"
	"unicode"

	"nbcheck/internal/diag"
	"nbcheck/internal/lazy"
)

// Part is one call into a program. A block has one, and one more for each Example function that
// shows its output.
type Part struct {
	Wants   []Want
	Example *Symbol
}

// Want is an output comment.
type Want struct {
	Text      string
	Unordered bool
	// Partial is set for a comment in the midst of code, which shows only some of what is printed.
	Partial bool
	Span    diag.Span // in the block's code, from the first comment to the last
	Heading string    // "Output:" as the page spells it
}

var outputHeading = lazy.Regexp(`(?i)^\s*((unordered )?output:)`)

// Executes reports whether the block does more than declare.
func (s *Snippet) Executes() bool {
	return slices.ContainsFunc(s.Items, func(it *Item) bool {
		return it.HoldsState() || it.Kind == token.FUNC && it.Receiver == nil && (!it.Binds[0].InScope() || isExample(it))
	})
}

func isExample(it *Item) bool { return namedFor(it, "Example") && signature(it) == "()" }

// Tests returns the functions that `go test` would run as tests.
func (s *Snippet) Tests() (tests []*Item) {
	for _, it := range s.Items {
		if namedFor(it, "Test") && strings.HasSuffix(signature(it), "*testing.T)") && !strings.Contains(signature(it), ",") {
			tests = append(tests, it)
		}
	}
	return tests
}

// namedFor reports whether the item is a function whose name starts with a word, as `go test` sees it.
func namedFor(it *Item, word string) bool {
	if it.Kind != token.FUNC || it.Receiver != nil || it.Generic {
		return false
	}
	rest, ok := strings.CutPrefix(it.Binds[0].Name, word)
	return ok && (rest == "" || !unicode.IsLower([]rune(rest)[0]))
}

func signature(it *Item) string {
	return strings.TrimSpace(it.Snippet.Block.Code.Value[it.Params:it.Body])
}

// PartsOf gives each output comment to the code that it is about. One in a function that nbcheck
// does not call is only a comment.
func PartsOf(s *Snippet) []Part {
	parts := []Part{{}}
	for _, want := range wantsIn(s.Block.Code.Value) {
		inside := slices.IndexFunc(s.Items, func(it *Item) bool { return it.Span.Start < want.Span.Start && want.Span.Start < it.Span.End })
		switch {
		case inside >= 0 && isExample(s.Items[inside]):
			// As under `go test`, only the function's last comment counts.
			if it := s.Items[inside]; strings.TrimSpace(s.Block.Code.Value[want.Span.End:it.Span.End]) == "}" {
				parts = append(parts, Part{Wants: []Want{want}, Example: it.Binds[0]})
			}
		case inside >= 0 && !s.Items[inside].HoldsState() && (s.Main == nil || s.Items[inside] != s.Main.Item):
		case s.Executes():
			followed := slices.ContainsFunc(s.Items, func(it *Item) bool { return it.Kind == Statement && it.Span.Start > want.Span.Start })
			if inside >= 0 {
				rest := s.Block.Code.Value[want.Span.End:s.Items[inside].Span.End]
				followed = followed || slices.ContainsFunc(scan(rest, 0), func(t lexeme) bool { return t.tok != token.SEMICOLON && t.tok != token.RBRACE })
			}
			// In the midst of code, only the exact spelling is not prose.
			want.Partial = want.Partial || followed
			if !followed || want.Heading[0] < 'a' && want.Text != "" {
				parts[0].Wants = append(parts[0].Wants, want)
			}
		}
	}
	if wants := parts[0].Wants; len(wants) > 1 {
		for i := range wants {
			wants[i].Partial = true
		}
	}
	return parts
}

// wantsIn finds the output comments in code.
func wantsIn(code string) []Want {
	var wants []Want
	for _, t := range scan(code, scanner.ScanComments) {
		if t.tok != token.COMMENT {
			continue
		}
		text := strings.TrimPrefix(strings.TrimPrefix(t.text, "//"), " ")
		if strings.HasPrefix(t.text, "/*") {
			text = strings.TrimSuffix(t.text[len("/*"):], "*/")
		}
		end := t.at + len(t.text)
		if heading := outputHeading().FindStringSubmatch(text); heading != nil {
			afterCode := strings.TrimSpace(code[strings.LastIndexByte(code[:t.at], '\n')+1:t.at]) != ""
			wants = append(wants, Want{
				Text: text[len(heading[0]):], Heading: heading[1], Unordered: heading[2] != "", Partial: afterCode,
				Span: diag.Span{Start: t.at, End: end},
			})
		} else if last := len(wants) - 1; last >= 0 && strings.Trim(code[wants[last].Span.End:t.at], " \t") == "\n" {
			wants[last].Text += "\n" + text
			wants[last].Span.End = end
		}
	}
	for i := range wants {
		wants[i].Text = strings.TrimSpace(wants[i].Text)
	}
	return wants
}
