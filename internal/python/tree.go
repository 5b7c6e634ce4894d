package python

import "iter"

// Kind says what a node is. Each kind's comment lists its children, which are in source order.
type Kind uint8

// The kinds of statement. An expression that stands alone is a direct child of its Block.
const (
	Block       Kind = iota // statements
	Assign                  // targets, value
	AugAssign               // target, value
	AnnAssign               // target, Annotation, [value]
	Delete                  // targets
	Pass                    //
	Break                   //
	Continue                //
	Return                  // [value]
	Raise                   // [exception, [cause]]
	Assert                  // test, [message]
	Global                  // Names
	Nonlocal                // Names
	Import                  // Aliases
	ImportFrom              // Path, then Aliases or a Wildcard
	If                      // a test and a Block for each branch, [Else]
	While                   // test, Block, [Else]
	For                     // target, iterable, Block, [Else]
	Try                     // Block, Handlers, [Else], [Finally]
	With                    // WithItems, Block
	Match                   // subject, Cases
	FunctionDef             // Decorators, Name, [TypeParams], Parameters, [Annotation], Block
	ClassDef                // Decorators, Name, [TypeParams], [Arguments], Block
	TypeAlias               // Name, [TypeParams], value
	Escape                  // IPython's %magic, !command, ?help or /call; also the value of an Assign
	CellMagic               // a whole cell that starts with %%
)

// The parts of statements.
const (
	Alias      Kind = iota + CellMagic + 1 // Path, [Name]
	Path                                   // Identifiers; the text includes a relative import's dots
	Identifier                             // a word that is no variable
	Wildcard                               // the * of an import, or the _ of a pattern
	Else                                   // statements
	Finally                                // statements
	Handler                                // [type, [Name]], Block
	WithItem                               // manager, [target]
	Case                                   // pattern, [guard], Block
	Decorator                              // expression
	Parameters                             // each a Parameter
	Parameter                              // Name, [Annotation], [Default]
	TypeParams                             // each a Parameter, whose Annotation is its bound
	Annotation                             // expression
	Default                                // expression
	Arguments                              // as a Call's
	Keyword                                // Identifier, value
	Clause                                 // a comprehension's target, iterable, conditions

	CapturePattern  // [pattern], Name
	StarPattern     // Name or Wildcard
	OrPattern       // patterns
	SequencePattern // patterns
	MappingPattern  // a key and a pattern for each entry, [CapturePattern]
	ClassPattern    // class, patterns, Keywords
)

// The kinds of expression. Nothing is evaluated here, so a run of operators is one node, with no
// regard to their precedence; that also keeps the tree shallow.
const (
	Name          Kind = iota + ClassPattern + 1 //
	Constant                                     // a number, None, True, False or ...
	String                                       // adjacent string or bytes literals
	Interpolation                                // f-strings or t-strings: the fields' expressions
	Attribute                                    // value, Identifier
	Subscript                                    // value, indexes
	Slice                                        // the bounds that are given
	Call                                         // function, arguments
	Starred                                      // value
	DoubleStarred                                // value
	Tuple                                        // items
	List                                         // items
	Set                                          // items
	Dict                                         // a key and a value, or a DoubleStarred, for each entry
	Comprehension                                // element or key and value, Clauses
	Generator                                    // element, Clauses
	Operation                                    // operands of unary and binary operators
	Comparison                                   // operands
	Logical                                      // operands of `and` and `or`
	Conditional                                  // value, test, alternative
	Lambda                                       // Parameters, body
	Walrus                                       // Name, value
	Await                                        // value
	Yield                                        // [value]
	YieldFrom                                    // value
)

// Flags are a node's yes-or-no properties.
type Flags uint16

// The flags.
const (
	Stored         Flags = 1 << iota // a target that is assigned to
	Deleted                          // a target of del
	Parenthesized                    // written in parentheses, which its span leaves out
	Async                            // of FunctionDef, For, With and Clause
	Grouped                          // a Handler written except*
	Yields                           // a FunctionDef or Lambda that is a generator
	Lazy                             // an Import or ImportFrom written `lazy`
	PositionalOnly                   // a Parameter before a /
	KeywordOnly                      // a Parameter after a *, or the one with **
	Variadic                         // a Parameter with * or **
	unnormalized                     // a word with characters beyond ASCII
)

// Node is a piece of syntax, at Source[Start:End] of its module.
type Node struct {
	Kind                Kind
	Flags               Flags
	Start, End          int32
	Parent, First, Next *Node
	last                *Node
}

// Is reports whether the node has any of the flags.
func (n *Node) Is(flags Flags) bool { return n.Flags&flags != 0 }

// Last returns the last child, or nil.
func (n *Node) Last() *Node { return n.last }

// Children iterates over the direct children.
func (n *Node) Children() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for child := n.First; child != nil && yield(child); child = child.Next {
		}
	}
}

// Child returns the first child of a kind, or nil.
func (n *Node) Child(kind Kind) *Node {
	child := n.First
	for child != nil && child.Kind != kind {
		child = child.Next
	}
	return child
}

func (n *Node) add(child *Node) {
	if n.last == nil {
		n.First = child
	} else {
		n.last.Next = child
	}
	n.last, child.Parent = child, n
}
