package rst

import (
	"strings"

	"nbcheck/internal/source"
)

// explicit reads a block that starts with "..": a footnote, a citation, a target, a substitution's
// definition, a directive, or else a comment.
func (t *textReader) explicit(lines []line, margin int32) int {
	first := t.span(lines[:1])
	t.cutMarker(&lines[0], len(".."), margin)
	text := t.textOf(lines[0])
	if label, marker := footnoteLabel(text); marker > 0 {
		if name, isNote := strings.CutPrefix(label, "#"); isNote || strings.Trim(label, "*0123456789") == "" {
			t.AddTarget(Alias, name)
		} else {
			t.AddTarget(Label, label)
		}
		return t.container(t.hanging(lines, margin, marker))
	}
	if block := wrapped(lines, margin); len(text) > 1 && text[0] == '_' && text[1] != ' ' && t.target(t.span(block)) {
		return len(block)
	}
	marker := 0
	if end := strings.Index(text+" ", "| "); end > 1 && text[0] == '|' {
		t.Defined = append(t.Defined, unescape(text[1:end]))
		marker = skipSpaces(text, end+1, len(text))
	}
	if name, length := directiveName(text[marker:]); length > 0 {
		block, indent := t.hanging(lines, margin, marker+length)
		t.directive(&Node{Kind: Directive, Name: strings.ToLower(name), At: first}, block, indent)
		return len(block)
	}
	if text == "" && !startsIndented(lines[1:], margin) {
		return 1 // an empty comment, which takes nothing of the quotation below it
	}
	block, _ := t.hanging(lines, margin, 0)
	t.addNode(&Node{Kind: Comment, At: first, Content: t.span(block).Text()})
	return len(block)
}

// footnoteLabel reads "[1]", "[#]", "[#name]", "[*]" or a citation's "[name]".
func footnoteLabel(text string) (label string, length int) {
	word, _, _ := strings.Cut(text, " ")
	if len(word) < 3 || word[0] != '[' || word[len(word)-1] != ']' {
		return "", 0
	}
	label = word[1 : len(word)-1]
	if name := strings.TrimPrefix(label, "#"); label != "*" && nameEnd(name, 0) < len(name) {
		return "", 0
	}
	return label, len(word)
}

// directiveName reads "name::".
func directiveName(text string) (name string, length int) {
	name = text[:nameEnd(text, 0)]
	rest := strings.TrimPrefix(text[len(name):], " ")
	if name == "" || !opens(rest, "::") {
		return "", 0
	}
	return name, len(text) - len(rest) + len("::")
}

// target reads "_name: destination", and reports whether that is what stands at a place.
func (t *textReader) target(at source.Place) bool {
	text := at.Value()
	start, quote := len("_"), ""
	if text[start] == '`' {
		start, quote = start+1, "`"
	}
	for end := start + 1; end < len(text); end++ {
		rest, quoted := strings.CutPrefix(text[end:], quote)
		rest, closed := strings.CutPrefix(strings.TrimPrefix(rest, " "), ":")
		if !quoted || !closed || rest != "" && !isSpace(rest[0]) || isEscaped(text, end) {
			continue
		}
		name, destination := unescape(text[start:end]), strings.TrimLeft(rest, " \n")
		switch unplaced := t.unplaced; {
		case name == "_": // anonymous
		case destination == "":
			t.AddTarget(Label, name)
			t.unplaced = unplaced + 1
		case strings.HasSuffix(destination, "_"): // Sphinx follows it, if it leads to a label
			t.AddTarget(Label, name)
		default:
			t.AddTarget(Alias, name)
		}
		t.destination(t.place(at.End-len(destination), at.End))
		return true
	}
	return false
}

// destination notes where a target leads: to a URL, or to another target.
func (r *Reader) destination(at source.Place) {
	at.Start = at.End - len(strings.TrimLeft(at.Value(), " \n"))
	name, indirect := strings.CutSuffix(at.Value(), "_")
	switch {
	case indirect && len(name) > 2 && name[0] == '`' && name[len(name)-1] == '`':
		r.addReference(source.Place{In: at.In, Start: at.Start + 1, End: at.End - 2})
	case indirect && name != "" && nameEnd(name, 0) == len(name):
		r.addReference(source.Place{In: at.In, Start: at.Start, End: at.End - 1})
	case at.Start < at.End:
		r.addLink(at, false)
	}
}

func (r *Reader) addReference(at source.Place) { r.References = append(r.References, r.reference(at)) }

func (r *Reader) reference(at source.Place) Reference {
	return Reference{Name: collapse(unescape(at.Value())), At: at, Parent: r.parent}
}

// addLink notes a URL, in which white space counts only if it is escaped.
func (r *Reader) addLink(at source.Place, image bool) {
	parts := strings.Split(at.Value(), `\ `)
	for i, part := range parts {
		parts[i] = strings.Join(strings.Fields(unescape(part)), "")
	}
	r.Links = append(r.Links, Link{Target: strings.Join(parts, " "), At: at, Image: image, Parent: r.parent})
}
