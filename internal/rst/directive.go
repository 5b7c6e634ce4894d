package rst

import (
	"cmp"
	"slices"
	"strings"

	"nbcheck/internal/source"
)

// directive reads a directive's block, whose first line starts after the "::".
func (t *textReader) directive(n *Node, block []line, margin int32) {
	form := formOf(n.Name)
	n.Argument = t.span(block[:1])
	if block[0].isBlank() {
		block = block[1:]
	}
	head := untilBlank(block)
	prompt := slices.IndexFunc(head, func(l line) bool { return strings.HasPrefix(t.textOf(l), ">>>") })
	if prompt >= 0 && form == 0 {
		head, n.Cramped = head[:prompt], true
	}
	content := skipBlank(block[len(head):])
	options := slices.IndexFunc(head, func(l line) bool { return l.indent == margin && fieldMarker(t.textOf(l)) > 0 })
	if options >= 0 {
		n.Options, head = t.directiveOptions(head[options:], margin), head[:options]
	}
	switch {
	case form&noArgument != 0 && len(head) > 0:
		n.Argument.End = n.Argument.Start
		content = slices.Concat(head, block[len(untilBlank(block)):])
	case len(head) > 0:
		n.Argument = t.span(head)
	default:
		n.Argument.End = n.Argument.Start
	}
	if len(content) > 0 && (form&markup == 0 || !IsKnown(n.Name)) {
		t.setContent(n, content, margin)
	}
	t.AddDirective(n, func() {
		if form&title != 0 {
			t.inline(n.Argument)
		}
		for _, option := range n.Options {
			if option.Name == "caption" {
				t.inline(option.At)
			}
		}
		switch {
		case len(content) == 0:
		case n.Name == "glossary":
			t.glossary(content, margin)
		case form&prose != 0:
			t.inline(t.span(content))
		case form&markup != 0:
			t.blocks(content, margin)
		}
	})
}

func (t *textReader) directiveOptions(lines []line, margin int32) []Option {
	var options []Option
	for len(lines) > 0 {
		field, text := wrapped(lines, margin), t.textOf(lines[0])
		if marker := fieldMarker(text); marker > 0 {
			at := t.span(field)
			at.Start = at.End - len(strings.TrimLeft(at.Value()[marker:], " \n"))
			options = append(options, Option{Name: strings.ToLower(text[1 : marker-1]), Value: joinLines(at.Value(), "\n"), At: at})
		}
		lines = lines[len(field):]
	}
	return options
}

// AddDirective notes a directive and does what it asks. Then readContent reads the markup in it.
func (r *Reader) AddDirective(n *Node, readContent func()) {
	switch argument := strings.TrimSpace(n.Argument.Value()); strings.TrimPrefix(n.Name, "py:") {
	case "highlight":
		r.highlight = argument
	case "default-role":
		r.defaultRole = strings.ToLower(argument)
	case "module", "currentmodule", "automodule":
		r.module = argument
		if argument == "None" {
			r.module = ""
		}
	}
	r.addNode(n)
	for _, option := range n.Options {
		switch {
		case option.Name == "name", option.Name == "figname", option.Name == "label":
			r.AddTarget(Label, option.Value)
		case option.Name == "target" && formOf(n.Name)&picture != 0:
			r.destination(option.At)
		case option.Name == "file" && (n.Name == "raw" || n.Name == "csv-table") && !strings.Contains(option.Value, "{"):
			r.includes.Find(option.At, option.Value, r.resolve(option.Value, option.At)) // which reports one that is missing
		}
	}
	if n.Name == "contents" {
		r.AddTarget(Implicit, cmp.Or(n.Argument.Value(), "Contents"))
	}
	outer := r.parent
	if n.Name == "include" || n.Name == "literalinclude" {
		r.include(n)
	} else if n.Name == "plot" && n.Argument.Value() != "" {
		r.includePlot(n)
	}
	r.parent = n
	if formOf(n.Name)&picture != 0 && n.Argument.Value() != "" {
		r.addLink(n.Argument, true)
	}
	r.nest(n.At, readContent)
	r.parent = outer
}

// glossary reads terms, each on a line of its own, and their indented definitions.
func (t *textReader) glossary(lines []line, margin int32) {
	for ; len(lines) > 0; lines = skipBlank(lines) {
		term := t.span(lines[:1])
		if lines[0].indent > margin || opens(term.Value(), "..") {
			lines = lines[t.block(lines, margin):]
			continue
		}
		name, _, _ := strings.Cut(term.Value(), " : ") // a key for the index follows
		t.AddTarget(Term, t.plainText(source.Place{In: term.In, Start: term.Start, End: term.Start + len(name)}))
		lines = lines[1:]
	}
}
