// Package include reads the files that a page includes, in any markup, and holds the limits of a
// page. It never reads outside the project, and says what it could not read.
package include

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/disk"
	"nbcheck/internal/source"
)

// The limits past which a page is refused. They count what it includes too.
const (
	MaxSize    = 32 << 20 // bytes
	MaxLines   = 500_000
	MaxNesting = 64 // lists, quotes, includes and other containers, one inside another
)

// cost is charged to the size limit for each include, which bounds their number too.
const cost = 2 << 10

// PassedLimit names the limit of size that a text is over, if any.
func PassedLimit(text string) string {
	switch {
	case len(text) <= MaxLines:
	case len(text) > MaxSize:
		return fmt.Sprintf("%d MiB", MaxSize>>20)
	case max(strings.Count(text, "\n"), strings.Count(text, "\r")) > MaxLines:
		return fmt.Sprintf("%d lines", MaxLines)
	}
	return ""
}

// TooLarge is the finding for a page that is over a limit by itself.
func TooLarge(path, limit string) diag.Finding {
	return diag.Findingf(diag.Unreadable, diag.FileStart(path), "", "the page is over the limit of %s; split it, or exclude it", limit)
}

// TooDeep is the finding for a container that is past MaxNesting.
func TooDeep(at diag.Location) diag.Finding {
	return diag.Findingf(diag.Unreadable, at, "", "blocks are nested more than %d deep; flatten them, or exclude the page", MaxNesting)
}

// TooMuch is the finding for a page whose includes exhausted its Reader.
func TooMuch(at diag.Location) diag.Finding {
	return diag.Findingf(diag.Unreadable, at, "",
		"with its includes, the page is over the limit of %d MiB, %d lines or %d levels; include less, or exclude it", MaxSize>>20, MaxLines, MaxNesting)
}

// Reader reads the includes of one page.
type Reader struct {
	Project  string        // the folder that no include may leave
	Problems *diag.Verdict // the page's
	// Sought has the paths at which each missing file was looked for, by its finding's subject.
	Sought map[string][]string

	open  []string // the files being included, none of which is included again
	size  int
	lines int
}

// Charge counts bytes of the page towards its limit.
func (r *Reader) Charge(size int) { r.size += size }

// Exhausted reports whether the page has passed a limit, after which no file is read.
func (r *Reader) Exhausted() bool { return r.size > MaxSize }

// Missing reports an include that the page's renderer would fail on.
func (r *Reader) Missing(at source.Place, name, format string, args ...any) {
	r.Problems.Findings = append(r.Problems.Findings, diag.Findingf(diag.MissingInclude, at.Locate(), strings.Clone(name), format, args...))
}

// Find returns the real path of a file to include, or accounts for its absence.
func (r *Reader) Find(at source.Place, name, path string) (real string, found bool) {
	real, err := Confine(r.Project, path)
	switch {
	case err == nil:
		return real, true
	case errors.Is(err, fs.ErrNotExist):
		r.Seek(name, path)
		r.Missing(at, name, "there is no file %s to include; correct the path", name)
	default:
		r.CannotRead(at, name, err)
	}
	return "", false
}

// Seek notes where a missing file was looked for.
func (r *Reader) Seek(name string, paths ...string) {
	r.Sought[name] = paths
	r.Charge(cost)
}

// The reasons for which a file that may well exist is not read.
var (
	ErrOutside = errors.New("files outside the project are not read")
	ErrRemote  = errors.New("URLs are not fetched")
)

// CannotRead accounts for an include whose file may well exist.
func (r *Reader) CannotRead(at source.Place, name string, err error) {
	r.Charge(cost)
	if errors.Is(err, ErrOutside) || errors.Is(err, ErrRemote) {
		r.Problems.Unchecked = append(r.Problems.Unchecked, diag.UncheckedAt(at.Locate(), "include", err.Error()))
		return
	}
	r.Missing(at, name, "%s cannot be included (%v); correct the path or the file's permissions", name, errors.Unwrap(err))
}

// Enter reads the file at a real path and has it expanded, and reports whether it was.
func (r *Reader) Enter(at source.Place, name, path string, expand func(*source.Text) bool) bool {
	if r.IsOpen(path) {
		r.Missing(at, name, "%s includes itself; break the circle", name)
		return false
	}
	text, err := r.Read(path)
	if err != nil {
		r.CannotRead(at, name, err)
		return false
	}
	defer r.Open(path)()
	return expand(text)
}

// Open marks a file as being expanded, until the function that it returns is called.
func (r *Reader) Open(path string) (done func()) {
	r.open = append(r.open, path)
	return func() { r.open = r.open[:len(r.open)-1] }
}

// IsOpen reports whether including a file would close a circle.
func (r *Reader) IsOpen(path string) bool { return slices.Contains(r.open, path) }

// Read returns a file's text, with Unix line ends. It is empty once the Reader is exhausted.
func (r *Reader) Read(path string) (*source.Text, error) {
	content, err := disk.ReadFile(path, int64(MaxSize-r.size))
	if err != nil && !errors.Is(err, disk.ErrTooLarge) {
		return nil, err
	}
	text := source.WithUnixLines(source.File(path, content))
	r.Charge(cost + len(content))
	r.lines += strings.Count(text.Value, "\n")
	if err != nil || r.Exhausted() || r.lines > MaxLines || len(r.open) >= MaxNesting {
		r.size = MaxSize + 1
		return source.File(path, ""), nil
	}
	return text, nil
}

// Confine returns the real path of a file, if that lies in a folder.
func Confine(folder, path string) (string, error) {
	project, err := disk.RealPath(folder)
	if err != nil {
		return "", ErrOutside
	}
	real, err := disk.RealPath(path)
	_, inside := disk.Within(project, real)
	if err != nil {
		_, inside = disk.Within(folder, path)
	}
	if !inside {
		return "", ErrOutside
	}
	if err != nil || !disk.IsFile(real) {
		return "", fs.ErrNotExist
	}
	return real, nil
}
