package gocode

import (
	"fmt"
	"go/token"
	"maps"
	"slices"
	"strconv"
	"strings"

	"nbcheck/internal/notebook"
	"nbcheck/internal/source"
)

// emitter writes one program.
type emitter struct {
	*Program
	out   source.Builder
	items []*item // in the page's order
	names map[*symbol]string
	read  map[*symbol]*snippet // the last block that reads each symbol
	spare int                  // how many more times a block may be written again
}

func (g *group) newEmitter(driven bool) *emitter {
	e := &emitter{
		Program: &Program{Driven: driven, numbers: map[*notebook.Block]int{}},
		items:   slices.SortedFunc(maps.Keys(g.items), compareItems),
		names:   map[*symbol]string{},
		read:    map[*symbol]*snippet{},
		spare:   spareCopies,
	}
	slices.SortFunc(g.views, compareViews)
	for i, v := range g.views {
		e.numbers[v.snippet.block] = i
		v.step.Program, e.Blocks = e.Program, append(e.Blocks, v.snippet.block)
	}
	e.Imports = g.imports()
	for _, it := range e.items {
		for _, r := range it.refs {
			if r.to != nil {
				e.read[r.to] = it.snippet
			}
		}
		if it.kind == token.VAR {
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
	if s.whole() && len(e.items) == len(s.items) {
		e.copy(s, 0, len(s.block.Code.Value))
	} else {
		e.write(s, 0, "package main\n")
		e.writePackageLevel(s)
		e.writeTestMain(s)
	}
	e.Source = e.out.Text()
}

// writeTestMain writes the main function of a block of tests.
func (e *emitter) writeTestMain(s *snippet) {
	tests := s.tests()
	if tests == nil {
		return
	}
	testing := "testing"
	if i := slices.IndexFunc(tests[0].refs, func(r *ref) bool { return r.name == testing && r.to != nil }); i >= 0 {
		testing = e.names[tests[0].refs[i].to]
	}
	e.write(s, 0, "func main() { %s.Main(nil, []%[1]s.InternalTest{\n", testing)
	for _, it := range tests {
		e.write(s, it.span.Start, "{%q, %s},\n", it.binds[0].name, e.names[it.binds[0]])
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

func (e *emitter) runs(s *snippet) bool {
	_, found := e.numbers[s.block]
	return found
}

// write adds text that stands for an offset in a block.
func (e *emitter) write(s *snippet, at int, format string, args ...any) {
	e.owners = append(e.owners, owner{e.out.Len(), s.block})
	e.out.Replace(s.block.Code, at, fmt.Sprintf(format, args...))
}

func (e *emitter) copy(s *snippet, start, end int) {
	e.owners = append(e.owners, owner{e.out.Len(), s.block})
	e.out.Copy(s.block.Code, start, end)
}

// chooseNames renames what the program would otherwise declare twice, or what would capture a name
// that means something else. Two declarations in one block still clash, as they should.
func (e *emitter) chooseNames() {
	taken := map[string]any{}
	if e.Driven {
		taken["main"], taken["init"] = true, true
	}
	for _, it := range e.items {
		for _, r := range it.refs {
			if r.to == nil && !r.key {
				taken[r.name] = true
			}
		}
		for _, sym := range it.binds {
			if it.local && sym.inScope() {
				taken[sym.name] = true
			}
		}
	}
	methods := map[[2]any]*snippet{}
	for _, it := range slices.Backward(e.items) {
		for _, sym := range it.binds {
			name, claim := sym.name, any(it.snippet)
			if it.kind == token.IMPORT {
				claim = it.path
			}
			switch key := [2]any{name}; {
			case it.receiver != nil:
				if key[1] = it.receiver.to; methods[key] != nil && methods[key] != it.snippet {
					name = "_" // replaced by a later one, and still compiled
				} else {
					methods[key] = it.snippet
				}
			case name == "_" || name == "." || it.local && sym.inScope():
			case taken[name] == nil || taken[name] == claim:
				taken[name] = claim
			default:
				name += renameMark + strconv.Itoa(len(e.names))
			}
			e.names[sym] = name
		}
	}
}

func (e *emitter) writePackageLevel(first *snippet) {
	e.chooseNames()
	written := map[string]bool{}
	for _, it := range e.items {
		if it.kind != token.IMPORT {
			continue
		}
		sym, s, at := it.binds[0], it.snippet, it.span.Start
		if s == nil || !e.runs(s) {
			s, at = e.read[sym], 0
		}
		name := e.names[sym]
		if e.read[sym] == nil && (e.Driven || !s.whole()) {
			name = "_"
		}
		if line := fmt.Sprintf("import %s %q\n", name, it.path); !written[line] {
			written[line] = true
			e.write(s, at, "%s", line)
		}
	}
	if e.Driven {
		e.write(first, 0, "var _ = %s.Open()\n", driver)
	}
	for _, it := range e.items {
		if it.kind != token.IMPORT && !it.local {
			for _, line := range directives(it) {
				e.write(it.snippet, it.span.Start, "%s\n", line)
			}
			e.writeCode(it, it.span.Start, it.span.End)
			e.write(it.snippet, it.span.End, "\n")
		}
	}
}

// writeCode copies part of an item, with each name as the program has it.
func (e *emitter) writeCode(it *item, start, end int) {
	type edit struct {
		start, end int
		name       string
	}
	var edits []edit
	for _, sym := range it.binds {
		edits = append(edits, edit{sym.at, sym.at + len(sym.name), e.names[sym]})
	}
	for _, r := range it.refs {
		switch {
		case r.qualified:
			edits = append(edits, edit{r.at, r.end, e.names[r.to]})
		case r.bare:
			edits = append(edits, edit{r.at, r.at + len(r.name), e.names[r.to] + "." + r.name})
		case e.Driven && r.to != nil && r.to.item.path == "log" && slices.Contains([]string{"Fatal", "Fatalf", "Fatalln"}, r.member):
			edits = append(edits, edit{r.at, r.end, fmt.Sprintf("%s.%s(%s.Output)", driver, r.member, e.names[r.to])})
		case r.to != nil && r.to.name != ".":
			edits = append(edits, edit{r.at, r.at + len(r.name), e.names[r.to]})
		}
	}
	slices.SortFunc(edits, func(a, b edit) int { return a.start - b.start })
	for _, ed := range edits {
		if ed.start >= start && ed.end <= end && it.snippet.block.Code.Value[ed.start:ed.end] != ed.name {
			e.copy(it.snippet, start, ed.start)
			e.write(it.snippet, ed.start, "%s", ed.name)
			start = ed.end
		}
	}
	e.copy(it.snippet, start, end)
}

const embedDirective = "//go:embed "

// directives returns the //go: comments among those just above an item.
func directives(it *item) []string {
	var found []string
	above := strings.TrimRight(it.snippet.block.Code.Value[:it.span.Start], " \t\n")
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

func embeds(it *item) bool { return len(directives(it)) > 0 }
