package markdown

import (
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/disk"
	"nbcheck/internal/markdown/scan"
	"nbcheck/internal/source"
)

// expandMySTIncludes replaces each {include} directive of a Markdown file.
func (p *Page) expandMySTIncludes() {
	if strings.Contains(p.Text.Value, "include}") {
		e := NewExpander(p)
		e.expandMyST(p.Text, p.Body, "")
		e.Finish()
	}
}

// expandMyST copies a text from an offset on. Only reading it tells a directive from an example of one.
func (e *Expander) expandMyST(text *source.Text, from int, indent string) {
	probe := &Page{Text: text, Dialect: e.Dialect, Body: from}
	NewReader(probe).ReadCommonMark()
	lines := SplitLines(text, from)
	emitBefore := func(end int) {
		for ; len(lines) > 0 && lines[0].End < end && !e.Includes.Exhausted(); lines = lines[1:] {
			e.Includes.Charge(len(indent))
			e.Emit(lines[0], indent, -1)
		}
	}
	for _, fence := range probe.Fences {
		emitBefore(fence.Span.Start)
		if e.Includes.Exhausted() {
			return
		}
		if e.includeMyST(fence, lines[0], indent) {
			for len(lines) > 0 && lines[0].Start < fence.Span.End {
				lines = lines[1:]
			}
		}
	}
	emitBefore(len(text.Value) + 1)
}

// includeMyST reports whether it expanded a fence. Of one that takes anything but Markdown, it only
// checks that the file is there.
func (e *Expander) includeMyST(fence Fence, opening source.Place, indent string) bool {
	directive, name, _ := strings.Cut(fence.Info, "}")
	name = strings.TrimSpace(name)
	if directive != "{include" || name == "" || strings.ContainsAny(name, "<{") {
		return false
	}
	at := source.Place{In: opening.In, Start: fence.Span.Start, End: opening.End}
	path, found := e.Includes.Find(at, name, e.mystPath(name, at))
	options, plain := parseIncludeOptions(fence.Code)
	if !found || !plain || !slices.Contains([]string{".md", ".myst", ".inc", ".txt"}, strings.ToLower(filepath.Ext(name))) {
		return false
	}
	return e.Includes.Enter(at, name, path, func(text *source.Text) bool {
		part, absent := options.cut(text, e.Dialect)
		if absent != "" {
			e.Includes.Missing(at, name, "%s does not hold %q, at which the include starts or ends; correct either", name, absent)
			return false
		}
		// What stood before the fence may start a list's item, and blank lines set the part apart.
		e.Out.Replace(at.In, at.Start, indent+opening.In.Value[opening.Start:at.Start]+"\n")
		e.expandMyST(part, 0, indent+fence.Prefix)
		e.Out.Replace(at.In, at.Start, indent+fence.Prefix+"\n")
		return true
	})
}

// mystPath resolves a name. In an included file, mystmd starts at that file and Sphinx at the page.
func (e *Expander) mystPath(name string, at source.Place) string {
	file, _ := at.In.Origin(at.Start)
	if beside := filepath.Join(filepath.Dir(file.Path()), name); !strings.HasPrefix(name, "/") && disk.IsFile(beside) {
		return beside
	}
	return e.fromPage(name)
}

// includeOptions are the texts between which a part of a file lies.
type includeOptions struct{ after, before string }

// parseIncludeOptions is not plain if an option shows the file as code, or picks a part in a way
// on which Sphinx and mystmd differ.
func parseIncludeOptions(body *source.Text) (options includeOptions, plain bool) {
	written, _ := directiveOptions(body, 0)
	for _, option := range written {
		switch option.Name {
		case "start-after":
			options.after = option.Value
		case "end-before":
			options.before = option.Value
		case "relative-docs", "relative-images", "heading-offset":
			continue
		default:
			return options, false
		}
		if option.Value == "" {
			return options, false
		}
	}
	return options, true
}

// cut returns the part of a file's body that the options pick, or the text that it lacks.
func (o includeOptions) cut(text *source.Text, d *Dialect) (part *source.Text, absent string) {
	file := Page{Text: text, Dialect: d}
	file.readFrontMatter()
	start := strings.Index(text.Value, o.after)
	if start < 0 {
		return nil, o.after
	}
	start, end := max(start+len(o.after), file.Body), len(text.Value)
	if o.before != "" {
		end = scan.IndexFrom(text.Value, start, o.before)
		if end < 0 {
			return nil, o.before
		}
	}
	// A list's item ends if it starts with two blank lines.
	return text.Slice(max(start, scan.LineStart(text.Value, scan.SkipSpace(text.Value[:end], start))), end), ""
}
