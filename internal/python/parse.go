// Package python reads Python, through 3.15, and IPython's additions to it. It accepts what
// CPython's compiler accepts, so it includes the compiler's symbol table, which has errors of its own.
//
// There are three passes: the lexer fills an array of tokens, the parser builds a tree without ever
// backtracking, and the binder resolves its names. Their memory is pooled: see Module.Release.
package python

import (
	"fmt"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"nbcheck/internal/slab"
)

// Mode says which departures from a plain module are allowed.
type Mode uint8

// The modes, which combine.
const (
	TopLevelAwait Mode = 1 << iota
	IPython            // magics, shell escapes, help, pasted prompts and a leading indent
	Fragment           // code cut from its context: a leading indent, and return or break anywhere
	elided             // see ParseExcerpt
)

// The limits on a source. Those on brackets, indentation and f-strings are CPython's own.
const (
	MaxSize = 32 << 20 // bytes

	maxBrackets      = 200
	maxIndents       = 100
	maxStringNesting = 150
	maxFieldNesting  = 3
	maxDepth         = 3000 // of an expression's tree
)

// SyntaxError is the first fault in a source, at a range of its bytes.
type SyntaxError struct {
	Message    string
	Start, End int
}

func (e *SyntaxError) Error() string { return e.Message }

// fail abandons the pass; catch gives its error to the caller.
func fail(start, end int, format string, args ...any) {
	panic(&SyntaxError{Message: fmt.Sprintf(format, args...), Start: start, End: end})
}

func failAt(n *Node, format string, args ...any) { fail(int(n.Start), int(n.End), format, args...) }

func catch(pass func()) (err *SyntaxError) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *SyntaxError:
			err = cause
		default:
			panic(cause)
		}
	}()
	pass()
	return nil
}

// Module is a parsed source.
type Module struct {
	Source string // what was parsed: as long as what was given, with pasted prompts blanked
	Body   *Node  // a Block
	Scope  *Scope
	Uses   []Use // in the order of evaluation, with a function's body at its definition

	SymbolCount int32

	// FutureAnnotations is set by `from __future__ import annotations`.
	FutureAnnotations bool

	elision string // what the mode `elided` has stepped over
	stacks  *stacks
	parser  parser
	tokens  []token
	nodes   slab.Slab[Node]
	scopes  slab.Slab[Scope]
	symbols slab.Slab[Symbol]
}

var modules = sync.Pool{New: func() any { return &Module{stacks: new(stacks)} }}

// Parse reads src as CPython's compiler would. Offsets in the result are bytes of src.
func Parse(src string, mode Mode) (*Module, *SyntaxError) {
	if len(src) > MaxSize {
		return nil, &SyntaxError{Message: fmt.Sprintf("the code is over the limit of %d MiB", MaxSize>>20)}
	}
	m := modules.Get().(*Module)
	m.Source = normalize(src)
	if mode&IPython != 0 {
		m.Source = blankPrompts(m.Source)
	}
	err := parse(m, mode)
	if err == nil {
		err = catch(func() { bind(m, mode) })
	}
	if err != nil {
		m.Release()
		return nil, err
	}
	return m, nil
}

// Release gives the module's memory to a later Parse. Its nodes, scopes and symbols must not be
// used afterwards; strings taken from them stay valid. Calling it is optional.
func (m *Module) Release() {
	m.nodes.Reset()
	m.scopes.Reset()
	m.symbols.Reset()
	*m = Module{Uses: m.Uses[:0], stacks: m.stacks, tokens: m.tokens[:0], nodes: m.nodes, scopes: m.scopes, symbols: m.symbols}
	modules.Put(m)
}

// Text returns a node's source. A name is in the normal form in which Python compares names.
func (m *Module) Text(n *Node) string {
	text := m.Source[n.Start:n.End]
	if n.Is(unnormalized) {
		return norm.NFKC.String(text)
	}
	return text
}

// PlainString returns the value of a string literal that has no prefix, escape or second part.
func (m *Module) PlainString(n *Node) (string, bool) {
	if n == nil || n.Kind != String {
		return "", false
	}
	text := m.Text(n)
	value := strings.Trim(text, `"'`)
	return value, !strings.ContainsAny(value, `"'\`)
}

// blank stands in for bytes that are not code. A form feed is white space that resets the
// indentation, so it takes them out and leaves every offset as it was.
const blank = "\f"

// normalize takes out a byte order mark, and makes every line end in "\n".
func normalize(src string) string {
	if rest, found := strings.CutPrefix(src, "\uFEFF"); found {
		src = blank + blank + blank + rest
	}
	if strings.IndexByte(src, '\r') >= 0 {
		src = strings.ReplaceAll(strings.ReplaceAll(src, "\r\n", "\n"+blank), "\r", "\n")
	}
	return src
}

// Parses reports whether code is valid in a mode.
func Parses(code string, mode Mode) bool {
	module, err := Parse(code, mode)
	if err == nil {
		module.Release()
	}
	return err == nil
}
