package library

import (
	"slices"
	"strings"
)

// Passing says how a parameter takes its argument. The order is that of inspect.Parameter's kinds.
type Passing int

// The ways of passing.
const (
	PositionalOnly Passing = iota
	PositionalOrKeyword
	VarPositional
	KeywordOnly
	VarKeyword
)

// Parameter is one of a Signature's.
type Parameter struct {
	Name    string
	Passing Passing
	Default string // as it is shown; empty if it has none
}

func (p Parameter) positional() bool { return p.Passing <= PositionalOrKeyword }
func (p Parameter) named() bool      { return p.Passing == PositionalOrKeyword || p.Passing == KeywordOnly }

// Signature is what a call must fit, with where that is written.
type Signature struct {
	Info
	Parameters []Parameter
}

// bound returns the signature without the parameter that takes the instance or the class.
func (s Signature) bound() Signature {
	if len(s.Parameters) > 0 && s.Parameters[0].positional() {
		s.Parameters = s.Parameters[1:]
	}
	return s
}

func (s Signature) has(passing Passing) bool {
	return slices.ContainsFunc(s.Parameters, func(p Parameter) bool { return p.Passing == passing })
}

// Keywords lists the names by which arguments can be passed.
func (s Signature) Keywords() []string {
	var names []string
	for _, p := range s.Parameters {
		if p.named() {
			names = append(names, p.Name)
		}
	}
	return names
}

// Positions is how many arguments can be passed by position, besides those that *args takes.
func (s Signature) Positions() int {
	count := 0
	for count < len(s.Parameters) && s.Parameters[count].positional() {
		count++
	}
	return count
}

// longestDefault keeps a signature readable.
const longestDefault = 20

// String shows the signature as Python does, without annotations.
func (s Signature) String() string {
	var parts []string
	for i, p := range s.Parameters {
		if p.Passing == KeywordOnly && (i == 0 || s.Parameters[i-1].positional()) {
			parts = append(parts, "*")
		}
		switch {
		case p.Passing == VarPositional:
			parts = append(parts, "*"+p.Name)
		case p.Passing == VarKeyword:
			parts = append(parts, "**"+p.Name)
		case p.Default == "":
			parts = append(parts, p.Name)
		case len(p.Default) > longestDefault || strings.ContainsAny(p.Default, "\n`"):
			parts = append(parts, p.Name+"=...")
		default:
			parts = append(parts, p.Name+"="+p.Default)
		}
		if p.Passing == PositionalOnly && (i+1 == len(s.Parameters) || s.Parameters[i+1].Passing != PositionalOnly) {
			parts = append(parts, "/")
		}
	}
	return s.Name + "(" + strings.Join(parts, ", ") + ")"
}

// Arguments is the shape of a call.
type Arguments struct {
	Positional int
	Keywords   []string
	Unpacked   bool // there may be more: the call has *args or **kwargs, or leaves some out
}

// Fault is a way in which arguments do not fit.
type Fault int

// The faults, in the order in which Python finds them.
const (
	Fits Fault = iota
	UnknownKeyword
	NotAKeyword // the parameter is positional only
	GivenTwice
	TooMany
	MissingArgument
	Absorbed // no fault that can be seen: **kwargs takes a keyword, or *args some arguments
)

// Fit binds arguments as Python would, and returns the first fault with the name that it concerns.
func (s Signature) Fit(given Arguments) (Fault, string) {
	verdict := Fits
	for _, keyword := range given.Keywords {
		i := slices.IndexFunc(s.Parameters, func(p Parameter) bool { return p.Name == keyword })
		switch {
		case i >= 0 && s.Parameters[i].Passing == PositionalOrKeyword && i < given.Positional:
			return GivenTwice, keyword
		case i >= 0 && s.Parameters[i].named():
		case s.has(VarKeyword):
			verdict = Absorbed
		case i >= 0 && s.Parameters[i].Passing == PositionalOnly:
			return NotAKeyword, keyword
		default:
			return UnknownKeyword, keyword
		}
	}
	if given.Positional > s.Positions() {
		if !s.has(VarPositional) {
			return TooMany, ""
		}
		verdict = Absorbed
	}
	for i, p := range s.Parameters {
		needed := p.Default == "" && (p.positional() || p.named())
		passed := p.positional() && i < given.Positional || p.named() && slices.Contains(given.Keywords, p.Name)
		if needed && !passed && !given.Unpacked {
			return MissingArgument, p.Name
		}
	}
	return verdict, ""
}
