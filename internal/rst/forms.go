package rst

import (
	"strings"
	"sync"
)

// form says how a directive's block is read. With no flag, it has an argument and verbatim content.
type form uint8

const (
	markup     form = 1 << iota // the content is blocks of markup
	prose                       // the content is inline markup
	title                       // the argument is inline markup
	noArgument                  // the content starts right after the "::"
	picture                     // the argument is an image's path
	generates                   // it adds targets or ids that its source does not show
)

// directives are those of docutils, of Sphinx and of widely used extensions.
var directives = map[form]string{
	markup | noArgument: `attention caution danger error hint important note tip warning seealso todo compound epigraph
		highlights pull-quote header footer replace glossary hlist acks tabs tab-set`,
	markup | title: `admonition topic sidebar rubric table list-table contents centered versionadded versionchanged deprecated
		versionremoved version-added version-changed version-deprecated version-removed tab group-tab tab-item dropdown card
		grid-item-card`,
	markup:             `container cssclass rst-class only ifconfig grid grid-item card-carousel div toggle`,
	markup | picture:   `figure`,
	picture:            `image`,
	prose | noArgument: `parsed-literal line-block`,
	prose | title:      `csv-table`,
	markup | generates: `function method class attribute data exception property decorator decoratormethod staticmethod
		classmethod type module object describe option cmdoption envvar confval
		automodule autoclass autoexception autofunction autodecorator autodata automethod autoattribute autoproperty autotype`,
	generates:  `raw autosummary productionlist`,
	noArgument: `toctree math meta`,
	0: `code code-block sourcecode literalinclude include highlight index default-role default-domain role title sectnum
		target-notes unicode date currentmodule program sectionauthor moduleauthor codeauthor tabularcolumns todolist
		doctest testcode testoutput testsetup testcleanup doctest-skip doctest-requires doctest-requires-all doctest-remote-data
		graphviz graph digraph inheritance-diagram mermaid uml
		plot ipython jupyter-execute code-tab prompt`,
}

var forms = sync.OnceValue(func() map[string]form {
	byName := map[string]form{}
	for form, names := range directives {
		for name := range strings.FieldsSeq(names) {
			byName[name] |= form
		}
	}
	return byName
})

// lookUp knows every directive of a language's domain, such as c:function, to describe an object.
func lookUp(name string) (found form, known bool) {
	switch domain, rest, _ := strings.Cut(name, ":"); domain {
	case "py", "std":
		name = rest
	case "c", "cpp", "js", "rst":
		name = "function"
	}
	found, known = forms()[name]
	return found, known
}

// formOf takes an unknown directive's content for markup, as most is.
func formOf(name string) form {
	if found, known := lookUp(name); known {
		return found
	}
	return markup | generates
}

// IsKnown reports whether nbcheck knows what a directive's content is.
func IsKnown(name string) bool {
	_, known := lookUp(name)
	return known
}

// HoldsMarkup reports whether a directive's content is read for blocks and references.
func HoldsMarkup(name string) bool { return formOf(name)&(markup|prose) != 0 }

// Generates reports whether a directive may add targets or ids that its source does not show.
func Generates(name string) bool { return formOf(name)&generates != 0 }
