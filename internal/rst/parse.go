package rst

import (
	"cmp"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/include"
	"nbcheck/internal/source"
)

// Options says where a page's includes are.
type Options struct {
	Project string // the folder that no include may leave
	Root    string // where a path with a leading slash starts
	// Sphinx is the page's project, if it has one. There a path starts at the page, and elsewhere
	// at the file in which it is written.
	Sphinx *Sphinx
}

// Parse reads a page.
func Parse(text *source.Text, options Options) *Page {
	r := NewReader(source.Place{In: text}.Path(), len(text.Value), options)
	if limit := include.PassedLimit(text.Value); limit != "" {
		r.refuse(include.TooLarge(r.path, limit))
	} else {
		r.Read(source.WithUnixLines(text))
	}
	return r.Page
}

// Reader builds a Page from one text or several. MyST's directives and roles are Sphinx's too, so
// the reader of a MyST page adds them to one, between its pieces of reStructuredText.
type Reader struct {
	*Page
	path     string
	options  Options
	includes include.Reader

	parent      *Node
	depth       int
	refused     bool
	styles      []titleStyle // in the order of their first use, which gives their levels
	unplaced    int          // how many of the last targets are labels that await what they label
	highlight   string
	module      string
	defaultRole string
}

// NewReader returns a reader for the page at an absolute path, which has a size in bytes.
func NewReader(path string, size int, options Options) *Reader {
	r := &Reader{Page: &Page{}, path: path, options: options}
	r.Sought = map[string][]string{}
	r.includes = include.Reader{Project: cmp.Or(options.Project, options.Root), Problems: &r.Problems, Sought: r.Sought}
	r.includes.Charge(size)
	return r
}

// Read adds a text of reStructuredText, which has Unix line ends.
func (r *Reader) Read(text *source.Text) {
	tabs := strings.Count(text.Value, "\t")
	r.includes.Charge(tabs * (tabWidth - 1))
	if r.includes.Exhausted() {
		r.refuse(include.TooMuch(text.Locate(0, 0)))
		return
	}
	text = expandTabs(text)
	t := textReader{Reader: r, text: text, src: text.Value}
	t.blocks(splitLines(t.src), 0)
}

// textReader reads one text: a page, an included file or a table's cell.
type textReader struct {
	*Reader
	text *source.Text
	src  string
}

func (t *textReader) place(start, end int) source.Place {
	return source.Place{In: t.text, Start: start, End: end}
}

// span returns the place from the first of some lines to the last.
func (t *textReader) span(lines []line) source.Place {
	return t.place(int(lines[0].start), int(lines[len(lines)-1].end))
}

func (t *textReader) textOf(l line) string { return t.src[l.start:l.end] }

func (r *Reader) addNode(n *Node) *Node {
	n.Parent, n.Highlight, n.Module = r.parent, r.highlight, r.module
	r.Nodes, r.unplaced = append(r.Nodes, n), 0
	return n
}

// AddTarget notes a name that the page defines.
func (r *Reader) AddTarget(kind TargetKind, name string) {
	r.Targets, r.unplaced = append(r.Targets, Target{Kind: kind, Name: name}), 0
}

// nest reads the content of a container, unless that is past the limit.
func (r *Reader) nest(at source.Place, read func()) {
	if r.depth < include.MaxNesting {
		r.depth++
		read()
		r.depth--
	} else if !r.refused {
		r.refuse(include.TooDeep(at.Locate()))
	}
}

// refuse reports the first limit that the page passes.
func (r *Reader) refuse(finding diag.Finding) {
	if !r.refused {
		r.refused, r.Unchecked = true, "the page is too large or too deeply nested to read"
		r.Problems.Findings = append(r.Problems.Findings, finding)
	}
}

// AddSection notes a section, whose title is written at a place.
func (r *Reader) AddSection(at source.Place, title string, level int) {
	r.addNode(&Node{Kind: Section, Name: title, At: at, Level: level})
	r.AddTarget(Implicit, title)
}
