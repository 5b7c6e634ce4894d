package installed

import (
	"fmt"
	"slices"
	"strings"

	"nbcheck/internal/library"
	"nbcheck/internal/python"
)

// object is something in an installed package.
type object struct {
	packages *Packages
	path     []string // as nbcheck_library.py takes it
	reply
}

// Import finds a top-level module.
func (p *Packages) Import(name string) library.Answer { return p.find([]string{name}) }

func (p *Packages) find(path []string) library.Answer {
	return p.answers.Get(strings.Join(path, "\x00"), func(joined string) library.Answer {
		o := &object{packages: p, path: strings.Split(joined, "\x00")} // a copy, since the path may be part of a document
		o.reply = p.ask(request{Question: "describe", Path: o.path})
		if o.Kind == "" {
			return library.Answer{Missing: o.Missing, Unchecked: o.Unchecked}
		}
		return library.Answer{Object: o}
	})
}

func (o *object) step(written string) []string { return append(slices.Clip(o.path), written) }

func (o *object) Info() library.Info { return o.reply.Info }

func (o *object) Member(name string) library.Answer {
	if o.Kind == library.Function || python.IsDunder(name) && o.Kind != library.Module {
		return library.Answer{}
	}
	answer := o.packages.find(o.step("." + name))
	if answer.Missing && o.packages.source.HasAttribute(o.Classes, name) {
		return library.Answer{}
	}
	return answer
}

func (o *object) Submodule(name string) library.Answer {
	if o.Kind != library.Module {
		return library.Answer{}
	}
	return o.packages.find(o.step("/" + name))
}

func (o *object) Names(submodules bool) []string {
	if submodules {
		return o.packages.ask(request{Question: "submodules", Path: o.path}).Names
	}
	return o.packages.ask(request{Question: "names", Path: o.path}).Names
}

func (o *object) Exports() ([]string, bool) {
	return o.packages.ask(request{Question: "exports", Path: o.path}).Names, false
}

func (o *object) Call() library.Call {
	call := library.Call{Signatures: o.Signatures, Unchecked: o.CallUnchecked, Wrapped: o.Wrapped, Intercepted: o.Intercepted}
	if o.MakesInstance {
		call.Result = o.packages.find(o.step("()")).Object
	}
	return call
}

// WhyUnchecked returns why a member may be other than the import shows, or "". The code that asks has
// imported some modules, which may have added it. What code does later, only its source can tell.
func (p *Packages) WhyUnchecked(imports []string, owner library.Object, name string, found bool) string {
	o := owner.(*object)
	if !found {
		// Each is tried alone first, so that one which crashes is not blamed on the owner.
		imports = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(imports))), func(dotted string) bool {
			return p.find(strings.Split(strings.ReplaceAll(dotted, ".", " /"), " ")).Object == nil
		})
		again := func(step string) bool {
			return p.ask(request{Question: "describe", Path: o.step(step), After: imports}).Missing
		}
		if !again("."+name) && (o.Kind != library.Module || !again("/"+name)) {
			return "another import adds it"
		}
	}
	return p.uncheckedFromSource(request{Question: fmt.Sprint("unchecked ", name, found), Path: o.path}, func() string {
		switch {
		case o.Kind == library.Module && !found:
			return p.source.WhyUncheckedGlobal(o.Path, name)
		case o.Kind != library.Module && !found:
			return p.source.WhyUncheckedAttribute(o.Classes, name)
		case o.Kind == library.Instance && p.source.HasAttribute(o.Classes, name):
			return "its class assigns an attribute of that name"
		}
		return ""
	})
}

// uncheckedFromSource remembers an answer that takes reading a package's source.
func (p *Packages) uncheckedFromSource(question request, read func() string) string {
	key := fmt.Sprint(question)
	p.mu.Lock()
	known, remembered := p.memory.Replies[key]
	p.mu.Unlock()
	if !remembered {
		known.Unchecked = read()
		p.mu.Lock()
		defer p.mu.Unlock()
		p.memory.Replies[key] = known
	}
	return known.Unchecked
}
