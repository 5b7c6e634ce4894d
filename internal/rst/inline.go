package rst

import (
	"strings"

	"nbcheck/internal/source"
)

// scanner finds the inline markup in a run of prose. Markup does not nest, so it skips each
// construct whole: a role within a literal or within emphasis is plain text.
type scanner struct {
	*Reader
	at   source.Place
	text string
	done int              // the end of the last construct
	show *strings.Builder // gets the text without its markup, if that is wanted
	// unclosed marks the constructs whose end was sought in vain, so that no search is repeated.
	unclosed construct
}

type construct uint8

const (
	emphasis construct = 1 << iota
	strong
	inlineLiteral
	inlineTarget
	substitution
	interpreted
)

var startsMarkup = [256]bool{'\\': true, '`': true, '*': true, '|': true, '_': true}

func (r *Reader) inline(at source.Place) {
	s := scanner{Reader: r, at: at, text: at.Value()}
	s.scan()
}

// plainText reads inline markup, and returns the text that it shows.
func (r *Reader) plainText(at source.Place) string {
	s := scanner{Reader: r, at: at, text: at.Value(), show: new(strings.Builder)}
	s.scan()
	s.took(len(s.text), len(s.text), "")
	return s.show.String()
}

func (s *scanner) scan() {
	for at, text := 0, s.text; at < len(text); at++ {
		if !startsMarkup[text[at]] {
			continue
		}
		switch rest := text[at:]; {
		case rest[0] == '\\':
			at++
		case strings.HasPrefix(rest, "``"):
			s.enclosed(inlineLiteral, at, "``", "``")
		case rest[0] == '`':
			s.interpreted(at)
		case strings.HasPrefix(rest, "**"):
			s.enclosed(strong, at, "**", "**")
		case rest[0] == '*':
			s.enclosed(emphasis, at, "*", "*")
		case rest[0] == '|' && !strings.HasPrefix(rest, "||"):
			s.enclosed(substitution, at, "|", "|")
		case strings.HasPrefix(rest, "_`") && s.mayStart(at):
			s.enclosed(inlineTarget, at, "_`", "`")
		case rest[0] == '_' && at > s.done && text[at-1] == ']':
			s.noteReference(at)
		case rest[0] == '_':
			s.simpleReference(at)
		}
		at = max(at, s.done-1)
	}
}

func (s *scanner) part(start, end int) source.Place {
	return source.Place{In: s.at.In, Start: s.at.Start + start, End: s.at.Start + end}
}

// took notes a construct, and the text that it shows.
func (s *scanner) took(start, end int, shown string) {
	if s.show != nil {
		s.show.WriteString(unescape(s.text[s.done:start]))
		s.show.WriteString(shown)
	}
	s.done = end
}

func (s *scanner) mayStart(at int) bool { return at == s.done || mayPrecede(s.text[:at]) }

// enclosed reads a construct between two marks.
func (s *scanner) enclosed(kind construct, at int, opener, closer string) {
	start := at + len(opener)
	if !s.mayStart(at) || !startsWord(s.text[start:]) || isQuoted(s.text[s.done:at], s.text[start:]) {
		return
	}
	end, suffix := s.findEnd(kind, start, closer)
	if end < 0 {
		return
	}
	shown := s.text[start:end]
	switch {
	case kind == inlineTarget:
		s.AddTarget(Label, unescape(shown))
	case suffix == "_":
		s.addReference(s.part(start, end))
	}
	if kind == substitution {
		s.Substitutions = append(s.Substitutions, s.reference(s.part(start, end)))
	}
	s.took(at, end+len(closer)+len(suffix), shown)
}

// findEnd returns where a construct's closing mark stands, and what of it follows that: the
// underscores of a reference, or a role.
func (s *scanner) findEnd(kind construct, start int, closer string) (end int, suffix string) {
	for end = start + 1; s.unclosed&kind == 0; end++ {
		next := strings.Index(s.text[end:], closer)
		if next < 0 {
			s.unclosed |= kind
			break
		}
		end += next
		if isSpace(s.text[end-1]) || kind != inlineLiteral && isEscaped(s.text, end) {
			continue
		}
		rest := s.text[end+len(closer):]
		length := 0
		if kind == interpreted && strings.HasPrefix(rest, ":") {
			if name := nameEnd(rest, 1); name > 1 && strings.HasPrefix(rest[name:], ":") && mayFollow(rest[name+1:]) {
				length = name + 1
			}
		} else if kind == interpreted || kind == substitution {
			length = underscores(rest)
		}
		if mayFollow(rest[length:]) {
			return end, rest[:length]
		}
	}
	return -1, ""
}

// underscores counts those that end a reference: one for a named one, two for an anonymous one.
func underscores(text string) int {
	return min(2, len(text)) - len(strings.TrimLeft(text[:min(2, len(text))], "_"))
}

func (s *scanner) simpleReference(at int) {
	end := at + underscores(s.text[at:])
	if !mayFollow(s.text[end:]) {
		return
	}
	for start := nameStart(s.text[s.done:at]) + s.done; start < at; start++ {
		if s.mayStart(start) {
			if end == at+1 {
				s.addReference(s.part(start, at))
			}
			s.took(start, end, s.text[start:at])
			return
		}
	}
}

// maxNoteLabel keeps the search for a label's start short.
const maxNoteLabel = 200

// noteReference reads the [label]_ that ends at an underscore.
func (s *scanner) noteReference(at int) {
	from := max(s.done, at-maxNoteLabel)
	start := strings.LastIndexByte(s.text[from:at], '[') + from
	if start < from || !s.mayStart(start) || !mayFollow(s.text[at+1:]) {
		return
	}
	if _, length := footnoteLabel(s.text[start:at]); length == at-start {
		s.Notes = append(s.Notes, s.reference(s.part(start+1, at-1)))
	}
}

// roleBefore returns where ":name:" starts, if that stands before a backquote.
func (s *scanner) roleBefore(quote int) int {
	if quote > s.done && s.text[quote-1] == ':' {
		for start := max(nameStart(s.text[s.done:quote-1])+s.done-1, s.done); start < quote-2; start++ {
			if s.text[start] == ':' && s.mayStart(start) {
				return start
			}
		}
	}
	return quote
}

// interpreted reads text in single backquotes: a role, or a reference of several words.
func (s *scanner) interpreted(quote int) {
	at, start := s.roleBefore(quote), quote+1
	if !s.mayStart(at) || !startsWord(s.text[start:]) || at == quote && isQuoted(s.text[s.done:at], s.text[start:]) {
		return
	}
	end, suffix := s.findEnd(interpreted, start, "`")
	if end < 0 {
		return
	}
	var shown string
	if strings.HasPrefix(suffix, "_") {
		shown = s.phrase(s.part(start, end), suffix == "_")
	} else {
		shown = s.AddRole(strings.Trim(s.text[at:quote]+suffix, ":"), s.part(start, end))
	}
	s.took(at, end+1+len(suffix), shown)
}

// phrase reads `name`_, `text <URL>`_ or `text <name_>`_, and returns its text.
func (s *scanner) phrase(at source.Place, named bool) string {
	text := at.Value()
	open := strings.LastIndexByte(text, '<')
	if open < 0 || open > 0 && !isSpace(text[open-1]) || !strings.HasSuffix(text, ">") || open+2 == len(text) {
		if named {
			s.addReference(at)
		}
		return text
	}
	at.Start, at.End = at.Start+open+1, at.End-1
	if name, isAlias := strings.CutSuffix(at.Value(), "_"); isAlias && !isEscaped(name+"_", len(name)) && !strings.Contains(name, "://") {
		at.End--
		s.addReference(at)
	} else {
		s.addLink(at, false)
	}
	text = strings.TrimSpace(text[:open])
	if text == "" {
		text = at.Value()
	}
	if named {
		s.AddTarget(Alias, unescape(text))
	}
	return text
}

// AddRole notes a role whose content stands at a place, and returns the text that it shows.
func (r *Reader) AddRole(name string, content source.Place) (shown string) {
	if name == "" {
		name = r.defaultRole
	}
	shown, target := SplitTitle(content)
	r.Roles = append(r.Roles, Role{
		Name: strings.ToLower(name), Target: collapse(unescape(target.Value())), At: target,
		Titled: target != content, Parent: r.parent, Module: r.module,
	})
	if short, isShort := strings.CutPrefix(shown, "~"); isShort && target == content {
		return short[strings.LastIndexByte(short, '.')+1:]
	}
	return strings.TrimPrefix(shown, "!")
}

// SplitTitle reads "title <target>", as of a role or a toctree's entry. Without that form, the text is both.
func SplitTitle(at source.Place) (title string, target source.Place) {
	text := at.Value()
	if strings.HasSuffix(text, ">") {
		for open := 1; open < len(text); open++ {
			if text[open] == '<' && !isEscaped(text, open) {
				return strings.TrimSpace(text[:open]), source.Place{In: at.In, Start: at.Start + open + 1, End: at.End - 1}
			}
		}
	}
	return text, at
}
