package rst

import (
	"cmp"
	"path/filepath"
	"strconv"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/disk"
	"nbcheck/internal/include"
	"nbcheck/internal/source"
)

// The reasons for which a page with an include that was not expanded has unchecked targets.
const (
	UnreadInclude  = "a page includes a file that was not read"
	MissingInclude = "a page includes a file that is missing"
)

// include reads the file that `include` or `literalinclude` names. A file that is shown as code
// becomes the directive's content.
func (r *Reader) include(n *Node) {
	name := n.Path()
	if name == "" || name[0] == '<' { // docutils' own entities
		return
	}
	n.Content = nil
	if strings.Contains(name, "{") {
		r.Problems.Unchecked = append(r.Problems.Unchecked, diag.UncheckedAt(n.At.Locate(), "include", "it holds template syntax"))
		r.Unchecked = UnreadInclude
		return
	}
	isCode := n.Name == "literalinclude" || n.Has("literal", "code")
	path, found := r.includes.Find(n.Argument, name, r.resolve(name, n.Argument))
	isLacking := r.Sought[name] != nil // so that the built page gets nothing from it
	expanded := found && r.includes.Enter(n.Argument, name, path, func(text *source.Text) bool {
		clip := clipInclude
		if n.Name == "literalinclude" {
			clip = clipLiteral
		}
		part, fault := clip(text, n)
		switch parser, _ := n.Option("parser"); {
		case r.includes.Exhausted():
		case fault != "":
			r.includes.Missing(n.Argument, name, "%s %s; correct either", name, fault)
			isLacking = true
		case isCode:
			n.Content = part
		case parser == "", strings.EqualFold(parser, "rst"), strings.EqualFold(parser, "restructuredtext"):
			r.Included = append(r.Included, path)
			r.nest(n.At, func() { r.Read(part) })
			return true
		}
		return false
	})
	switch {
	case expanded || isCode:
	case isLacking:
		r.Unchecked = cmp.Or(r.Unchecked, MissingInclude)
	default:
		r.Unchecked = UnreadInclude
	}
	if r.includes.Exhausted() {
		r.refuse(include.TooMuch(n.At.Locate()))
	}
}

// includePlot makes the script that Matplotlib's `plot` names its content, in place of the caption.
func (r *Reader) includePlot(n *Node) {
	n.Content = nil
	name, _, _ := strings.Cut(n.Path(), " ") // a function's name may follow
	base, known := r.options.Sphinx.Setting("plot_basedir").Str("")
	if r.options.Sphinx == nil || !known || filepath.Ext(name) != ".py" {
		r.Problems.Unchecked = append(r.Problems.Unchecked, diag.UncheckedAt(n.At.Locate(), "include", "where the plot's script is sought is not known"))
		return
	}
	folder := r.options.Root
	if base != "" {
		folder = filepath.Join(filepath.Dir(r.options.Sphinx.Conf), base)
	}
	if path, found := r.includes.Find(n.Argument, name, filepath.Join(folder, name)); found {
		r.includes.Enter(n.Argument, name, path, func(text *source.Text) bool {
			n.Content = text
			return false
		})
	}
}

func (r *Reader) resolve(name string, at source.Place) string {
	fromPage, beside := filepath.Join(filepath.Dir(r.path), name), filepath.Join(filepath.Dir(at.Path()), name)
	switch {
	case strings.HasPrefix(name, "/"):
		return filepath.Join(r.options.Root, name)
	case r.options.Sphinx != nil || !disk.IsFile(beside) && disk.IsFile(fromPage):
		return fromPage
	}
	return beside
}

// clipInclude returns the part of a file that `include` takes, or what the file lacks.
func clipInclude(text *source.Text, n *Node) (part *source.Text, fault string) {
	start, end := lineOption(text, n, "start-line", 0), lineOption(text, n, "end-line", len(text.Value))
	end = max(start, end)
	if after, _ := n.Option("start-after"); after != "" {
		at := strings.Index(text.Value[start:end], after)
		if at < 0 {
			return nil, lacks(after, "start-after")
		}
		start += at + len(after)
	}
	if before, _ := n.Option("end-before"); before != "" {
		at := strings.Index(text.Value[start:end], before)
		if at < 0 {
			return nil, lacks(before, "end-before")
		}
		end = start + at
	}
	return text.Slice(start, end), ""
}

func lacks(text, option string) string {
	return "does not hold `" + collapse(text) + "`, which :" + option + ": names"
}

// lineOption returns the offset of the line that an option gives, as an index of Python's.
func lineOption(text *source.Text, n *Node, name string, fallback int) int {
	value, _ := n.Option(name)
	index, err := strconv.Atoi(value)
	if err != nil {
		return fallback
	}
	count := strings.Count(strings.TrimSuffix(text.Value, "\n"), "\n") + 1
	if index < 0 {
		index += count
	}
	if index >= count {
		return len(text.Value)
	}
	return text.LineStart(index + 1)
}
