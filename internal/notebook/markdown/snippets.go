package markdown

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/source"
)

const (
	snippets = "pymdownx.snippets"
	// includeCost is charged to the size limit for each include, which bounds their number too.
	includeCost = 2 << 10
)

// sourceLine is a line of a page or of an included file, without its line end.
type sourceLine struct {
	from *source.Text
	diag.Span
}

func (l sourceLine) text() string { return l.from.Value[l.Start:l.End] }

func splitLines(text *source.Text, start int) []sourceLine {
	var lines []sourceLine
	for start <= len(text.Value) {
		end := lineEnd(text.Value, start)
		lines, start = append(lines, sourceLine{text, diag.Span{Start: start, End: end}}), end+1
	}
	return lines
}

// expander builds a page's text with its "--8<--" lines replaced, as pymdownx.snippets does.
type expander struct {
	*Page
	out    source.Builder
	open   []string // the files being included, none of which is included again
	budget int
}

func (p *Page) expandSnippets() {
	appended := p.Dialect.names(snippets, "auto_append")
	if !p.Dialect.Has(snippets) || len(appended) == 0 && !strings.Contains(p.Text.Value, "-8<-") {
		return
	}
	e := expander{Page: p, budget: MaxSize - len(p.Text.Value)}
	e.out.Copy(p.Text, 0, p.Body)
	e.expand(splitLines(p.Text, p.Body), "")
	for _, name := range appended {
		e.out.Replace(p.Text, len(p.Text.Value), "\n")
		// MkDocs passes over a missing one unless it is told to check, and so would every page here.
		if _, err := e.locate(name); !errors.Is(err, fs.ErrNotExist) || Option(p.Dialect, snippets, "check_paths", false) {
			e.include(name, sourceLine{from: p.Text}, "")
		}
	}
	if e.budget < 0 {
		p.generated("the page's includes are too large to read")
		p.report(diag.Unreadable, 0, "with its includes, the page is over the limit of %d MB or %d levels; include less, or exclude it",
			MaxSize>>20, MaxNesting)
		return
	}
	p.Text, p.expanded = e.out.Text(), true
}

func (e *expander) expand(lines []sourceLine, indent string) {
	listing := false // between two bare markers, where each line names a file
	for _, l := range lines {
		text := l.text()
		if e.budget -= len(indent); e.budget < 0 {
			return
		}
		start := skipBlanks(text, 0)
		own := sourceLine{l.from, trimSpan(l.from.Value, l.Start, l.End)}
		name, marked := parseInclude(strings.TrimLeft(text[start:], ";"))
		switch _, _, semicolon, isSection := parseSection(text); {
		case marked && text[start] == ';':
			e.emit(l, indent, start)
		case marked && name == "":
			listing = !listing
		case marked && !listing:
			e.include(name, own, indent+text[:start])
		case listing && !isBlank(text):
			if !marked {
				e.include(own.text(), own, indent+text[:start])
			}
		case !isSection || semicolon >= 0:
			e.emit(l, indent, semicolon)
		}
	}
}

// emit copies a line, less the semicolon that escapes it if that is not -1.
func (e *expander) emit(l sourceLine, indent string, semicolon int) {
	if indent != "" {
		e.out.Replace(l.from, l.Start, indent)
	}
	if semicolon >= 0 {
		e.out.Copy(l.from, l.Start, l.Start+semicolon)
		l.Start += semicolon + 1
	}
	e.out.Copy(l.from, l.Start, min(l.End+1, len(l.from.Value)))
	if l.End == len(l.from.Value) {
		e.out.Replace(l.from, l.End, "\n")
	}
}

var (
	errOutside = errors.New("outside the project")
	errRemote  = errors.New("remote")
)

// include expands one request, such as "a.py:3:9" or "a.py:setup". One that cannot be met stays in
// the text, so that its fence is not taken for whole code.
func (e *expander) include(request string, at sourceLine, indent string) {
	if strings.HasPrefix(request, ";") {
		return
	}
	name, selector := splitRequest(request)
	path, err := e.locate(name)
	if err == nil && slices.Contains(e.open, path) {
		return
	}
	var lines []sourceLine
	if err == nil {
		lines, err = e.read(path)
	}
	found := err == nil
	if found {
		lines, found = selectLines(lines, selector)
	}
	if found {
		if selector != "" && Option(e.Dialect, snippets, "dedent_subsections", false) {
			dedent(lines)
		}
		e.open = append(e.open, path)
		e.expand(lines, indent)
		e.open = e.open[:len(e.open)-1]
		return
	}

	e.budget -= includeCost
	e.out.Replace(at.from, at.Start, indent+`--8<-- "`+request+"\"\n")
	if !isCodeFile(name) {
		e.generated("an include could not be read")
	}
	missing := func(format string, args ...any) {
		finding := diag.Findingf(diag.MissingInclude, at.from.Locate(at.Start, at.End), request, format, args...)
		e.Problems.Findings = append(e.Problems.Findings, finding)
	}
	switch {
	case err == nil:
		missing("%s has no section %q; mark it with --8<-- [start:%[2]s], or correct the name", name, selector)
	case errors.Is(err, errRemote):
		e.unchecked("include", "URLs are not fetched")
	case errors.Is(err, errOutside):
		e.unchecked("include", "files outside the project are not read")
	case errors.Is(err, fs.ErrNotExist):
		missing("there is no file %s under the snippets' base_path, so the page shows nothing here; correct the path", name)
	default:
		missing("%s cannot be included (%v); correct the path or the file's permissions", name, errors.Unwrap(err))
	}
}

func isCodeFile(name string) bool {
	return slices.Contains([]string{".py", ".go", ".sh", ".js", ".ts", ".json", ".toml", ".yaml", ".yml"}, filepath.Ext(name))
}

// locate returns the real path of a snippet, under the first base path that has it.
func (e *expander) locate(name string) (string, error) {
	if strings.Contains(name, "://") {
		return "", errRemote
	}
	d := e.Dialect
	project, err := filepath.EvalSymlinks(cmp.Or(d.Project, d.Root))
	if err != nil {
		return "", errOutside
	}
	failure := fs.ErrNotExist
	for _, base := range d.names(snippets, "base_path", Option(d, snippets, "base_path", ".")) {
		if base == PageFolder {
			file, _ := e.Text.Origin(0)
			base = filepath.Dir(file.Path())
		}
		base = resolve(d.Root, base)
		path := resolve(base, name)
		if resolve(filepath.Dir(base), name) == base && isFile(base) { // A base path may name one file.
			path = base
		}
		if Option(d, snippets, "restrict_base_path", true) && !strings.HasPrefix(path, base) {
			continue
		}
		real, err := filepath.EvalSymlinks(path)
		switch {
		case err == nil && within(project, real) && isFile(real):
			return real, nil
		case err == nil && !within(project, real), err != nil && !within(cmp.Or(d.Project, d.Root), path):
			failure = errOutside
		}
	}
	return "", failure
}

func resolve(folder, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(folder, path)
}

func within(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func (e *expander) read(path string) ([]sourceLine, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if e.budget -= includeCost + int(min(info.Size(), MaxSize)); e.budget < 0 || len(e.open) >= MaxNesting {
		e.budget = -1
		return nil, nil
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return splitLines(normalise(source.File(path, string(content))), 0), nil
}
