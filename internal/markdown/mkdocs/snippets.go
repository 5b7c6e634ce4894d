package mkdocs

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/disk"
	"nbcheck/internal/include"
	"nbcheck/internal/markdown"
	"nbcheck/internal/markdown/scan"
	"nbcheck/internal/source"
)

const snippets = "pymdownx.snippets"

type expander struct{ *markdown.Expander }

// expandSnippets replaces a page's "--8<--" lines, as pymdownx.snippets does.
func expandSnippets(p *markdown.Page) {
	appended := p.Dialect.Names(snippets, "auto_append")
	if !p.Dialect.Has(snippets) || len(appended) == 0 && !strings.Contains(p.Text.Value, "-8<-") {
		return
	}
	e := &expander{markdown.NewExpander(p)}
	e.expand(markdown.SplitLines(p.Text, p.Body), "")
	for _, name := range appended {
		e.Out.Replace(p.Text, len(p.Text.Value), "\n")
		// MkDocs passes over a missing one unless it is told to check, and so would every page here.
		if _, err := e.locate(name); !errors.Is(err, fs.ErrNotExist) || markdown.Option(p.Dialect, snippets, "check_paths", false) {
			e.include(name, source.Place{In: p.Text}, "")
		}
	}
	e.Finish()
}

func (e *expander) expand(lines []source.Place, indent string) {
	listing := false // between two bare markers, where each line names a file
	for _, l := range lines {
		text := l.Value()
		e.Includes.Charge(len(indent))
		if e.Includes.Exhausted() {
			return
		}
		start := scan.SkipBlanks(text, 0)
		span := scan.TrimSpan(l.In.Value, l.Start, l.End)
		own := source.Place{In: l.In, Start: span.Start, End: span.End}
		name, marked := parseInclude(strings.TrimLeft(text[start:], ";"))
		switch _, _, semicolon, isSection := parseSection(text); {
		case marked && text[start] == ';':
			e.Emit(l, indent, start)
		case marked && name == "":
			listing = !listing
		case marked && !listing:
			e.include(name, own, indent+text[:start])
		case listing && !scan.IsBlank(text):
			if !marked {
				e.include(own.Value(), own, indent+text[:start])
			}
		case !isSection || semicolon >= 0:
			e.Emit(l, indent, semicolon)
		}
	}
}

// include expands one request, such as "a.py:3:9" or "a.py:setup". One that cannot be met stays in
// the text, so that its fence is not taken for whole code.
func (e *expander) include(request string, at source.Place, indent string) {
	if strings.HasPrefix(request, ";") {
		return
	}
	name, selector := splitRequest(request)
	path, err := e.locate(name)
	if err == nil && e.Includes.IsOpen(path) {
		return
	}
	var file *source.Text
	if err == nil {
		file, err = e.Includes.Read(path)
	}
	var lines []source.Place
	found := err == nil
	if found {
		lines, found = selectLines(markdown.SplitLines(file, 0), selector)
	}
	if found {
		if selector != "" && markdown.Option(e.Dialect, snippets, "dedent_subsections", false) {
			dedent(lines)
		}
		defer e.Includes.Open(path)()
		e.expand(lines, indent)
		return
	}

	e.Out.Replace(at.In, at.Start, indent+`--8<-- "`+request+"\"\n")
	if !isCodeFile(name) {
		e.NoteGenerated("an include could not be read")
	}
	switch {
	case err == nil:
		e.Includes.Missing(at, request, "%s has no section %q; mark it with --8<-- [start:%[2]s], or correct the name", name, selector)
	case errors.Is(err, fs.ErrNotExist):
		e.Includes.Seek(request, e.candidates(name)...)
		e.Includes.Missing(at, request, "there is no file %s under the snippets' base_path, so the page shows nothing here; correct the path", name)
	default:
		e.Includes.CannotRead(at, request, err)
	}
}

func isCodeFile(name string) bool {
	return slices.Contains([]string{".py", ".go", ".sh", ".js", ".ts", ".json", ".toml", ".yaml", ".yml"}, filepath.Ext(name))
}

// locate returns the real path of a snippet, under the first base path that has it.
func (e *expander) locate(name string) (string, error) {
	if strings.Contains(name, "://") {
		return "", include.ErrRemote
	}
	failure := fs.ErrNotExist
	for _, path := range e.candidates(name) {
		if real, err := include.Confine(e.Includes.Project, path); err == nil {
			return real, nil
		} else if errors.Is(err, include.ErrOutside) {
			failure = err
		}
	}
	return "", failure
}

// candidates lists where a snippet may stand.
func (e *expander) candidates(name string) []string {
	d := e.Dialect
	var paths []string
	for _, given := range d.Names(snippets, "base_path", markdown.Option(d, snippets, "base_path", ".")) {
		if given == markdown.PageFolder {
			given = filepath.Dir(e.Path())
		}
		base := disk.Resolve(d.Root, given)
		if !disk.Exists(base) { // it starts where MkDocs is run, which need not be at its config
			base = disk.Resolve(e.Includes.Project, given)
		}
		path := disk.Resolve(base, name)
		if disk.Resolve(filepath.Dir(base), name) == base && disk.IsFile(base) { // A base path may name one file.
			path = base
		}
		if !markdown.Option(d, snippets, "restrict_base_path", true) || strings.HasPrefix(path, base) {
			paths = append(paths, path)
		}
	}
	return paths
}
