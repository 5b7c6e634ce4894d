// Package rst reads reStructuredText as docutils and Sphinx do, and lists what checks need from it.
//
// It builds no document tree. A text is split into lines once; each container hands a run of those
// lines and a margin to the same block reader, and prose is scanned in place for references. So
// every position is a byte of the text, which docutils, with its approximate lines, cannot give.
// Markup that docutils would complain of is read as it recovers from it, and is not reported.
package rst

import (
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/source"
)

// Page is what one page holds with its includes, each list in reading order.
type Page struct {
	Nodes         []*Node
	Targets       []Target
	References    []Reference
	Notes         []Reference // to footnotes and citations: [1]_, [#name]_ and [name]_, by what is in the brackets
	Substitutions []Reference // |name|
	Defined       []string    // the names of its substitutions
	Roles         []Role
	Links         []Link

	Problems diag.Verdict // a missing include, a limit that was passed
	// Sought has the paths at which each missing include was looked for, by its finding's subject.
	Sought map[string][]string
	// Included has the files that were read as part of the page.
	Included []string
	// Unchecked says why the built page may have targets that were not seen.
	Unchecked string
}

// Kind says what a node is.
type Kind uint8

// The kinds of node.
const (
	Section   Kind = iota // its Name is the title, without markup
	Comment               // its Content is as written
	Directive             // its Name is in lower case
	Literal               // a block after "::"
	Doctest               // a block that starts with ">>>"
	Prompts               // the rest of a paragraph from a ">>>" on, which only a runner of text files takes for code
)

// Node is a block that is not plain prose.
type Node struct {
	Kind   Kind
	Name   string
	At     source.Place // its first line
	Level  int          // of a section, from 1
	Parent *Node        // the directive whose content holds it

	Argument source.Place
	Options  []Option
	// Content is dedented, and each of its lines ends in "\n". A directive has none if its content
	// is known to be markup. That of one that shows a file is the part of the file that it shows.
	Content *source.Text
	Prefix  string // what must start a new line of Content on disk
	Cramped bool   // Content is a transcript with no blank line above it, which docutils takes for the argument

	Highlight string // the language that the latest `highlight` directive named
	Module    string // Sphinx's current Python module
}

// Option is a directive's option.
type Option struct {
	Name  string
	Value string       // with its lines trimmed
	At    source.Place // of the value
}

// Option returns the value of a directive's option, and whether it has that option.
func (n *Node) Option(name string) (value string, given bool) {
	if i := slices.IndexFunc(n.Options, func(o Option) bool { return o.Name == name }); i >= 0 {
		return n.Options[i].Value, true
	}
	return "", false
}

// Has reports whether a directive has any of the options.
func (n *Node) Has(names ...string) bool {
	return slices.ContainsFunc(n.Options, func(o Option) bool { return slices.Contains(names, o.Name) })
}

// Path returns a directive's argument as the name of a file, which may be wrapped over lines.
func (n *Node) Path() string { return joinLines(n.Argument.Value(), "") }

// Entries returns the lines of a directive's content that are not blank, as of a toctree.
func (n *Node) Entries() []source.Place {
	var entries []source.Place
	if n.Content != nil {
		for _, l := range splitLines(n.Content.Value) {
			if !l.isBlank() {
				entries = append(entries, source.Place{In: n.Content, Start: int(l.start), End: int(l.end)})
			}
		}
	}
	return entries
}

// InUnknown reports whether n is, or is in, a directive whose content may not be markup at all.
func (n *Node) InUnknown() bool {
	for ; n != nil; n = n.Parent {
		if n.Kind == Directive && !IsKnown(n.Name) {
			return true
		}
	}
	return false
}

// TargetKind says what defined a target.
type TargetKind uint8

// The kinds of target.
const (
	Label    TargetKind = iota // `.. _name:`, a :name: option, _`name` or a citation: :ref: finds it from any page
	Alias                      // a name for a URL or for another target, or a footnote's
	Implicit                   // a section's title
	Term                       // in a glossary
)

// Target is a name that can be referred to.
type Target struct {
	Kind TargetKind
	Name string // as written, without markup; compare it by Normal
	// Untitled marks a label above plain prose, for which :ref: needs a title of its own.
	Untitled bool
}

// Reference is a use of a target on the same page: name_, `some name`_ or `text <name_>`_.
type Reference struct {
	Name   string
	At     source.Place
	Parent *Node
}

// Role is interpreted text, such as :ref:`title <target>`.
type Role struct {
	Name   string       // in lower case; without one, that of the `default-role` directive, if any
	Target string       // with escapes resolved, and runs of white space as one space
	At     source.Place // of the target
	Titled bool
	Parent *Node
	Module string // Sphinx's current Python module
}

// Link is a URL or a path that a hyperlink or an image has.
type Link struct {
	Target string
	At     source.Place
	Image  bool
	Parent *Node
}

func joinLines(text, separator string) string {
	if !strings.Contains(text, "\n") {
		return text
	}
	lines := strings.Split(text, "\n")
	for i := range lines {
		lines[i] = strings.TrimSpace(lines[i])
	}
	return strings.Join(lines, separator)
}
