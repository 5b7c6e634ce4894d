package program

import (
	"fmt"
	"go/token"
	"maps"
	"slices"
	"strconv"
	"strings"

	"nbcheck/internal/gocode"
	"nbcheck/internal/notebook"
	"nbcheck/internal/source"
)

// emitter writes one program.
type emitter struct {
	*Program
	out   source.Builder
	items []*gocode.Item // in the page's order
	names map[*gocode.Symbol]string
	read  map[*gocode.Symbol]*gocode.Snippet // the last block that reads each symbol
	spare int                                // how many more times a block may be written again
}

func (g *group) newEmitter(driven bool) *emitter {
	e := &emitter{
		Program: &Program{Driven: driven, numbers: map[*notebook.Block]int{}},
		items:   slices.SortedFunc(maps.Keys(g.items), compareItems),
		names:   map[*gocode.Symbol]string{},
		read:    map[*gocode.Symbol]*gocode.Snippet{},
		spare:   spareCopies,
	}
	slices.SortFunc(g.views, compareViews)
	for i, v := range g.views {
		e.numbers[v.snippet.Block] = i
		v.step.Program, e.Blocks = e.Program, append(e.Blocks, v.snippet.Block)
		if tests := v.snippet.Tests(); tests != nil && (driven || v.snippet.Main != nil) {
			v.step.UnrunTest = tests[0].Binds[0].Name
		}
	}
	e.Imports = g.imports()
	for _, it := range e.items {
		for _, r := range it.Refs {
			if r.To != nil {
				e.read[r.To] = it.Snippet
			}
		}
		if it.Kind == token.VAR {
			for _, line := range directives(it) {
				if patterns, ok := strings.CutPrefix(line, embedDirective); ok {
					e.Embeds = append(e.Embeds, strings.Fields(patterns)...)
				}
			}
		}
	}
	return e
}

// emitAlone writes a block as a program of its own. One that is complete stays as it is.
func (g *group) emitAlone() {
	e, s := g.newEmitter(false), g.views[0].snippet
	if s.Whole() && len(e.items) == len(s.Items) {
		e.copy(s, 0, len(s.Block.Code.Value))
	} else {
		e.write(s, 0, "package main\n")
		e.writePackageLevel(s)
		e.writeTestMain(s)
	}
	e.Source = e.out.Text()
}

// writeTestMain writes the main function of a block of tests.
func (e *emitter) writeTestMain(s *gocode.Snippet) {
	tests := s.Tests()
	if tests == nil || s.Main != nil {
		return
	}
	testing := "testing"
	if i := slices.IndexFunc(tests[0].Refs, func(r *gocode.Ref) bool { return r.Name == testing && r.To != nil }); i >= 0 {
		testing = e.names[tests[0].Refs[i].To]
	}
	e.write(s, 0, "func main() { %s.Main(nil, []%[1]s.InternalTest{\n", testing)
	for _, it := range tests {
		e.write(s, it.Span.Start, "{%q, %s},\n", it.Binds[0].Name, e.names[it.Binds[0]])
	}
	e.write(s, 0, "}, nil, nil) }\n")
}

// emitShared writes a program that runs its blocks on request.
func (g *group) emitShared() {
	e := g.newEmitter(true)
	first := g.views[0].snippet
	e.write(first, 0, "package main\nimport %s %q\n", driver, DriverPath)
	e.writePackageLevel(first)
	e.write(first, 0, "func main() {\n")
	e.writeSteps(nest(g.views), 1)
	e.write(first, 0, "%s.Serve()\n}\n", driver)
	e.Source = e.out.Text()
}

func (e *emitter) runs(s *gocode.Snippet) bool {
	_, found := e.numbers[s.Block]
	return found
}

// write adds text that stands for an offset in a block.
func (e *emitter) write(s *gocode.Snippet, at int, format string, args ...any) {
	e.owners = append(e.owners, owner{e.out.Len(), s.Block})
	e.out.Replace(s.Block.Code, at, fmt.Sprintf(format, args...))
}

func (e *emitter) copy(s *gocode.Snippet, start, end int) {
	e.owners = append(e.owners, owner{e.out.Len(), s.Block})
	e.out.Copy(s.Block.Code, start, end)
}

// chooseNames renames what the program would otherwise declare twice, or what would capture a name
// that means something else. Two declarations in one block still clash, as they should.
func (e *emitter) chooseNames() {
	taken := map[string]any{}
	if e.Driven {
		taken["main"], taken["init"] = true, true
	}
	for _, it := range e.items {
		for _, r := range it.Refs {
			if r.To == nil && !r.Key {
				taken[r.Name] = true
			}
		}
		for _, sym := range it.Binds {
			if it.Local && sym.InScope() {
				taken[sym.Name] = true
			}
		}
	}
	methods := map[[2]any]*gocode.Snippet{}
	for _, it := range slices.Backward(e.items) {
		for _, sym := range it.Binds {
			name, claim := sym.Name, any(it.Snippet)
			if it.Kind == token.IMPORT {
				claim = it.Path
			}
			switch key := [2]any{name}; {
			case it.Receiver != nil:
				key[1] = it.Receiver.To
				if methods[key] != nil && methods[key] != it.Snippet {
					name = "_" // replaced by a later one, and still compiled
				} else {
					methods[key] = it.Snippet
				}
			case name == "_" || name == "." || it.Local && sym.InScope():
			case taken[name] == nil || taken[name] == claim:
				taken[name] = claim
			default:
				name += renameMark + strconv.Itoa(len(e.names))
			}
			e.names[sym] = name
		}
	}
}

func (e *emitter) writePackageLevel(first *gocode.Snippet) {
	e.chooseNames()
	written := map[string]bool{}
	for _, it := range e.items {
		if it.Kind != token.IMPORT {
			continue
		}
		sym, s, at := it.Binds[0], it.Snippet, it.Span.Start
		if s == nil || !e.runs(s) {
			s, at = e.read[sym], 0
		}
		name := e.names[sym]
		if e.read[sym] == nil && (e.Driven || !s.Whole()) {
			name = "_"
		}
		if line := fmt.Sprintf("import %s %q\n", name, it.Path); !written[line] {
			written[line] = true
			e.write(s, at, "%s", line)
		}
	}
	if e.Driven {
		e.write(first, 0, "var _ = %s.Open()\n", driver)
	}
	for _, it := range e.items {
		if it.Kind != token.IMPORT && !it.Local {
			for _, line := range directives(it) {
				e.write(it.Snippet, it.Span.Start, "%s\n", line)
			}
			e.writeCode(it, it.Span.Start, it.Span.End)
			e.write(it.Snippet, it.Span.End, "\n")
		}
	}
}

// writeCode copies part of an item, with each name as the program has it.
func (e *emitter) writeCode(it *gocode.Item, start, end int) {
	type edit struct {
		start, end int
		name       string
	}
	var edits []edit
	for _, sym := range it.Binds {
		edits = append(edits, edit{sym.At, sym.At + len(sym.Name), e.names[sym]})
	}
	for _, r := range it.Refs {
		switch {
		case r.Qualified:
			edits = append(edits, edit{r.At, r.End, e.names[r.To]})
		case r.Bare:
			edits = append(edits, edit{r.At, r.At + len(r.Name), e.names[r.To] + "." + r.Name})
		case e.Driven && r.To != nil && r.To.Item.Path == "log" && slices.Contains([]string{"Fatal", "Fatalf", "Fatalln"}, r.Member):
			edits = append(edits, edit{r.At, r.End, fmt.Sprintf("%s.%s(%s.Output)", driver, r.Member, e.names[r.To])})
		case r.To != nil && r.To.Name != ".":
			edits = append(edits, edit{r.At, r.At + len(r.Name), e.names[r.To]})
		}
	}
	slices.SortFunc(edits, func(a, b edit) int { return a.start - b.start })
	for _, ed := range edits {
		if ed.start >= start && ed.end <= end && it.Snippet.Block.Code.Value[ed.start:ed.end] != ed.name {
			e.copy(it.Snippet, start, ed.start)
			e.write(it.Snippet, ed.start, "%s", ed.name)
			start = ed.end
		}
	}
	e.copy(it.Snippet, start, end)
}

const embedDirective = "//go:embed "

// directives returns the //go: comments among those just above an item.
func directives(it *gocode.Item) []string {
	var found []string
	above := strings.TrimRight(it.Snippet.Block.Code.Value[:it.Span.Start], " \t\n")
	for {
		start := strings.LastIndexByte(above, '\n') + 1
		line := strings.TrimSpace(above[start:])
		if !strings.HasPrefix(line, "//") {
			return found
		}
		if strings.HasPrefix(line, embedDirective) {
			found = slices.Insert(found, 0, line)
		}
		above = above[:max(start-1, 0)]
	}
}

func embeds(it *gocode.Item) bool { return len(directives(it)) > 0 }
