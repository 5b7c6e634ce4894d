package markdown

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/disk"
	"nbcheck/internal/source"
)

// includeCost is charged to the size limit for each include, which bounds their number too.
const includeCost = 2 << 10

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

// expander builds a page's text with the files that it includes, within the limits.
type expander struct {
	*Page
	out    source.Builder
	open   []string // the files being included, none of which is included again
	budget int      // in bytes
	lines  int      // of the files read so far
}

func newExpander(p *Page) *expander {
	p.Sought = map[string][]string{}
	e := &expander{Page: p, budget: MaxSize - len(p.Text.Value)}
	e.out.Copy(p.Text, 0, p.Body)
	return e
}

// finish gives the page its new text.
func (e *expander) finish() {
	if e.budget < 0 {
		e.generated("the page's includes are too large to read")
		e.report(diag.Unreadable, 0, "with its includes, the page is over the limit of %d MiB, %d lines or %d levels; include less, or exclude it",
			MaxSize>>20, maxLines, MaxNesting)
		return
	}
	e.Text, e.expanded = e.out.Text(), true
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

func (e *expander) missing(at sourceLine, request, format string, args ...any) {
	finding := diag.Findingf(diag.MissingInclude, at.from.Locate(at.Start, at.End), request, format, args...)
	e.Problems.Findings = append(e.Problems.Findings, finding)
}

// cannotRead accounts for an include whose file may well exist.
func (e *expander) cannotRead(at sourceLine, request string, err error) {
	switch {
	case errors.Is(err, errRemote):
		e.unchecked(at.from.Locate(at.Start, at.End), "include", "URLs are not fetched")
	case errors.Is(err, errOutside):
		e.unchecked(at.from.Locate(at.Start, at.End), "include", "files outside the project are not read")
	default:
		e.missing(at, request, "%s cannot be included (%v); correct the path or the file's permissions", request, errors.Unwrap(err))
	}
}

// fromPage resolves a name from the page's folder, or with a slash from the site's.
func (e *expander) fromPage(name string) string {
	if strings.HasPrefix(name, "/") {
		return filepath.Join(cmp.Or(e.Dialect.Root, e.Dialect.Project), name)
	}
	return filepath.Join(filepath.Dir(e.path()), name)
}

// find returns the real path of a file to include, or accounts for its absence.
func (e *expander) find(name, path string, at sourceLine) (real string, found bool) {
	real, err := e.Dialect.confine(path)
	switch {
	case err == nil:
		return real, true
	case errors.Is(err, fs.ErrNotExist):
		e.Sought[name] = []string{path}
		e.missing(at, name, "there is no file %s to include; correct the path", name)
	default:
		e.cannotRead(at, name, err)
	}
	e.budget -= includeCost
	return "", false
}

// enter reads a file and has it expanded, and reports whether it was.
func (e *expander) enter(name, path string, at sourceLine, expand func(*source.Text) bool) bool {
	if slices.Contains(e.open, path) {
		e.missing(at, name, "%s includes itself; break the circle", name)
		return false
	}
	text, err := e.read(path)
	if err != nil {
		e.cannotRead(at, name, err)
		return false
	}
	e.open = append(e.open, path)
	defer func() { e.open = e.open[:len(e.open)-1] }()
	return expand(text)
}

// confine returns the real path of a file, if that lies in the project.
func (d *Dialect) confine(path string) (string, error) {
	folder := cmp.Or(d.Project, d.Root)
	project, err := disk.RealPath(folder)
	if err != nil {
		return "", errOutside
	}
	real, err := disk.RealPath(path)
	_, inside := disk.Within(project, real)
	if err != nil {
		_, inside = disk.Within(folder, path)
	}
	switch {
	case !inside:
		return "", errOutside
	case err == nil && disk.IsFile(real):
		return real, nil
	}
	return "", fs.ErrNotExist
}

func resolve(folder, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(folder, path)
}

// read returns an empty text once a limit is passed, which finish reports.
func (e *expander) read(path string) (*source.Text, error) {
	content, err := disk.ReadFile(path, int64(e.budget))
	if err != nil && !errors.Is(err, disk.ErrTooLarge) {
		return nil, err
	}
	text := source.WithUnixLines(source.File(path, content))
	e.budget -= includeCost + len(content)
	e.lines += strings.Count(text.Value, "\n")
	if err != nil || e.budget < 0 || e.lines > maxLines || len(e.open) >= MaxNesting {
		e.budget = -1
		return source.File(path, ""), nil
	}
	return text, nil
}
