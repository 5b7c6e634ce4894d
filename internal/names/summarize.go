package names

import (
	"cmp"
	"slices"
	"strings"

	"nbcheck/internal/lazy"
	"nbcheck/internal/notebook"
	"nbcheck/internal/python"
)

// summarizer turns the blocks of one document into events, which last until its workspace is released.
type summarizer struct {
	events   []event
	fault    *fault
	elision  string
	mayElide bool // the block may be an excerpt
	// lazyAnnotations is set by `from __future__ import annotations`, and holds for later blocks.
	lazyAnnotations  bool
	setsTypeChecking bool // the document may make TYPE_CHECKING true
	locals           []local
	extensions       map[string]bool        // the magics that the document has loaded or defined
	bound            func(name string) bool // which names hide an automagic; may be nil

	observer *Observer       // may be nil
	current  *notebook.Block // that is being summarized
}

// start tells the observer of a new namespace.
func (s *summarizer) start() {
	if s.observer != nil {
		s.observer.Start()
	}
}

// rebind tells the observer of a binding that no tree shows.
func (s *summarizer) rebind(name string) {
	if s.observer != nil {
		s.observer.Rebind(name)
	}
}

// eventsAChunk is when a new array is started. Earlier blocks hold on to the one that their events
// are in, so growing it without end would keep every size of it in memory.
const eventsAChunk = 1 << 14

// collect gathers the events that fill adds.
func (s *summarizer) collect(fill func()) summary {
	if len(s.events) > eventsAChunk {
		s.events = make([]event, 0, eventsAChunk+eventsAChunk/8)
	}
	first := len(s.events)
	s.fault, s.elision = nil, ""
	fill()
	return summary{events: s.events[first:len(s.events):len(s.events)], fault: s.fault, elision: s.elision}
}

func (s *summarizer) summarize(code string, mode python.Mode) summary {
	s.current = nil
	return s.collect(func() { s.code(code, setting{mode: mode}) })
}

// block summarizes a cell or fence.
func (s *summarizer) block(block *notebook.Block) summary {
	code, in := block.Code.Value, setting{mode: python.TopLevelAwait}
	s.current = block
	if block.IPython {
		in.mode |= python.IPython
	}
	if block.Markers.Fragment {
		in.mode |= python.Fragment
	}
	return s.collect(func() {
		if block.UncheckedNames != "" {
			s.events = append(s.events, event{kind: maybeBindAny, detail: block.UncheckedNames})
		}
		for _, name := range block.Markers.Fixtures {
			s.events = append(s.events, event{kind: maybeBind, name: name, detail: "given by a pytest fixture"})
		}
		switch {
		case block.Markers.Template:
			s.events = append(s.events, event{kind: maybeBindAny, detail: "after a block with template syntax"})
		case block.Language.IsTranscript():
			s.transcript(code, in)
		case !block.IPython || !s.automagic(piece{text: code}, in):
			s.code(code, in)
		}
		if block.Epilogue != nil {
			s.unseen(block.Epilogue.Value, len(code))
		}
	})
}

func (s *summarizer) transcript(text string, in setting) {
	examples := python.Examples(text)
	isFaulty := func(example python.Example) bool { return !python.Parses(example.Code, in.mode) }
	if s.mayElide && continuesAtPrompt().MatchString(text) {
		if joined := python.JoinExamples(examples); !slices.ContainsFunc(joined, isFaulty) {
			examples = joined
		}
	}
	for _, example := range examples {
		in, fault := in, s.fault
		in.offset = example.Offset
		if expectsError(example) {
			in.traits |= handled | optional | mayMisfit | conditional
		}
		if s.mayElide {
			example.Code = python.WithUnprompted(example, in.mode)
		}
		s.code(example.Code, in)
		if in.is(handled) {
			s.fault = fault
		}
		s.events = append(s.events, event{kind: bind, name: "_", start: int32(in.offset), end: int32(in.offset)})
	}
}

var continuesAtPrompt = lazy.Regexp(`>>> [ \t)\]}]`)

func expectsError(example python.Example) bool {
	first, _, _ := strings.Cut(strings.TrimSpace(example.Output), ":")
	_, frames, _ := python.SplitTraceback(strings.TrimSpace(example.Output))
	return frames != "" || strings.HasSuffix(first, "Error") ||
		strings.Contains(example.Output, "SyntaxError") || strings.Contains(example.Code, "+SKIP")
}

// unseen takes the bindings of code that runs after a block, and places them at its end.
func (s *summarizer) unseen(code string, end int) {
	first, fault := len(s.events), s.fault
	s.current = nil
	s.code(code, setting{mode: python.TopLevelAwait | python.IPython, context: context{traits: handled}})
	for i := first; i < len(s.events); i++ {
		s.events[i].start, s.events[i].end = int32(end), int32(end)
	}
	s.fault = fault
}

// setting is where a piece of code stands: it is a whole block, or part of one under a magic.
type setting struct {
	context
	mode    python.Mode
	offset  int           // in the block
	scope   *python.Scope // whose variables a magic's code can read
	nesting int           // of magics
}

// unit is one parsed piece of code that is being summarized.
type unit struct {
	*summarizer
	*python.Module
	setting  setting
	states   []local // by the symbols' index
	handling map[*python.Node]traits

	asksTypeChecking bool // the code has that word
}

func (s *summarizer) code(code string, in setting) {
	module := s.parse(code, in)
	if module == nil {
		s.observeAroundGaps(code, in)
		s.guess(code, in, "perhaps bound by a block that does not parse")
		return
	}
	defer module.Release()
	s.lazyAnnotations = s.lazyAnnotations || module.FutureAnnotations
	outer := len(s.locals)
	s.locals = append(s.locals, make([]local, module.SymbolCount)...)
	u := unit{summarizer: s, Module: module, setting: in, states: s.locals[outer:], asksTypeChecking: strings.Contains(code, typeChecking)}
	observed := u.observe()
	for i := range module.Uses {
		use := &module.Uses[i]
		if observed != nil {
			s.observer.Use(observed, use)
		}
		switch {
		case use.Action == python.Opaque:
			u.opaque(use)
		case use.Symbol.Variable == nil:
			u.global(use)
		default:
			u.local(use)
		}
	}
	u.finishLocals()
	s.locals = s.locals[:outer]
}

// parse returns nil for code that does not parse, and notes its fault or its elision.
func (s *summarizer) parse(code string, in setting) *python.Module {
	module, err := python.Parse(code, in.mode)
	if err != nil && s.mayElide && !in.is(handled) {
		var reason string
		module, reason, err = python.ParseExcerpt(code, in.mode)
		s.elision = cmp.Or(s.elision, reason)
	}
	if err != nil && s.fault == nil {
		s.fault = &fault{SyntaxError: python.SyntaxError{Message: err.Message, Start: err.Start + in.offset, End: err.End + in.offset}}
		if s.mayElide {
			s.fault.distance = distanceOf(code, err)
		}
	}
	return module
}

// emit adds an event at a node.
func (u *unit) emit(kind eventKind, n *python.Node, at context, name, detail string) {
	offset := int32(u.setting.offset)
	u.events = append(u.events, event{kind: kind, context: at, start: n.Start + offset, end: n.End + offset, name: name, detail: detail})
}

// kindOf is the event for each action on a name.
var kindOf = [...]eventKind{
	python.Read: read, python.Bind: bind, python.Update: update, python.Unbind: unbind,
	python.Annotate: nearMiss, python.Catch: catch, python.Uncatch: uncatch,
}

func (u *unit) global(use *python.Use) {
	n, name, at := use.Node, use.Symbol.Name, u.contextOf(use)
	switch use.Action {
	case python.Read:
		if u.setting.scope != nil && u.setting.scope.Lookup(name) != nil || use.Scope.Kind == python.ClassScope && isClassAttribute(name) {
			return
		}
		if n.IsCallee() {
			at.traits |= called
		}
		u.emit(read, n, at, name, hiddenByClass(use))
		u.idiom(use, at)
		return
	case python.Annotate:
		at.traits |= annotation
		u.emit(nearMiss, n, at, name, "is annotated but never given a value")
		return
	case python.Unbind:
		u.emit(read, n, at, name, "")
	case python.Bind:
		u.noteAssignment(n)
		if n.Kind == python.Alias {
			n, at.traits = n.Last(), at.traits|imported
		} else if runsWhenCalled(n.Parent) || n.Parent.Kind == python.Assign && n.Next.Kind == python.Lambda && runsWhenCalled(n.Next) {
			at.traits |= callable
		}
	}
	u.emit(kindOf[use.Action], n, at, name, "")
}

// runsWhenCalled reports whether a node is a def or an assigned lambda, and not decorated, async or a generator.
func runsWhenCalled(def *python.Node) bool {
	named := def.Kind == python.FunctionDef || def.Kind == python.Lambda && def.Parent.Kind == python.Assign
	return named && def.First.Kind != python.Decorator && !def.Is(python.Async|python.Yields)
}

func (u *unit) opaque(use *python.Use) {
	n, at := use.Node, u.contextOf(use)
	if n.Kind == python.ImportFrom {
		u.emit(starImport, n, at, "", u.Dotted(n.First))
		return
	}
	in := u.setting
	in.context, in.offset = at, in.offset+int(n.Start)
	if use.Scope.Kind != python.ModuleScope {
		in.scope = use.Scope
	}
	u.escape(u.Text(n), n.Kind == python.CellMagic, in)
}

// mark adds an event at the start of a setting.
func (s *summarizer) mark(kind eventKind, in setting, name, detail string) {
	start := int32(in.offset)
	s.events = append(s.events, event{kind: kind, context: in.context, start: start, end: start, name: name, detail: detail})
}
