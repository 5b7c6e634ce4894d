// Package excerpt tells a page that is a program from one that is written in excerpts.
//
// Most docs show code that leans on names which the reader supplies, and there a free name is no
// mistake. A page that is a program and has lost a line looks different: it leaves nothing out, and
// nearly all of its names are bound. The checkers of every language hand their free names, elisions and
// syntax errors to one Page, which then makes all the names findings, or counts them all as unchecked.
// It looks only at the page, so a hook that checks one file agrees with a check of the project.
package excerpt

import (
	"sync"

	"nbcheck/internal/diag"
	"nbcheck/internal/notebook"
)

// Page gathers what one document's blocks show. A nil Page holds all code to be complete.
type Page struct {
	doc        *notebook.Document
	isProposal func(path string) bool
	free       []Name
	faults     []Fault
	resolved   map[string]bool
	elides     bool
	prose      func() string
}

// Name is a name that a block reads, and that no block above binds.
type Name struct {
	diag.Finding // what to report if the page is a program
	Block        *notebook.Block
	Offset       int // in the block

	Kind         Kind
	Module       string // that it would be imported from, if that is known
	IsModule     bool   // it is used as one, and so has an import to itself
	InDefinition bool   // of a function or a class, which may be shown only for its shape
	InFunction   bool   // the former
	IsEvident    bool   // its own block shows what was meant

	IsAssumed func() bool // the pages around this one take it for granted; set if it has a Module
}

// Kind is what a free name seems to be. The later ones are those that an import would bind.
type Kind int

// The kinds.
const (
	Value      Kind = iota
	Misspelt        // it is very near a name that is bound
	Importable      // it is used as only a module, a class or a function would be
	Own             // the project's package, its usual alias or one of its members
	Usual           // a standard module, a usual alias, or one of their well-known members
)

// Of returns the Page for a document, which is nil for a notebook or under `excerpts: false`.
func Of(doc *notebook.Document, isProposal func(path string) bool) *Page {
	if !doc.Format.Fenced || doc.Settings.Excerpts != nil && !*doc.Settings.Excerpts {
		return nil
	}
	p := &Page{doc: doc, isProposal: isProposal, elides: doc.HasUnreadCode}
	p.prose = sync.OnceValue(p.readProse)
	return p
}

// Allows reports whether a block may be an excerpt. One that the docs' build runs is none.
func (p *Page) Allows(block *notebook.Block) bool { return p != nil && !p.doc.BuildRuns(block) }

// Elide notes that a block leaves code out.
func (p *Page) Elide() {
	if p != nil {
		p.elides = true
	}
}

// Resolve notes a name that is read where the page has bound it.
func (p *Page) Resolve(name string) {
	if p == nil || len(p.resolved) >= namesPerSlip*maxSlips {
		return
	}
	if p.resolved == nil {
		p.resolved = map[string]bool{}
	}
	p.resolved[name] = true
}

// Add takes a free name of a block that the page Allows.
func (p *Page) Add(name Name) { p.free = append(p.free, name) }

// Verdict reports the syntax errors and the free names, or counts them. The excuse says why the code
// at an offset of a block is not meant to work, if it is not.
func (p *Page) Verdict(excuse func(*notebook.Block, int) string) diag.Verdict {
	if p == nil {
		return diag.Verdict{}
	}
	verdict := p.judgeFaults(excuse)
	isProgram := len(p.free) == 0 || p.isProgram()
	p.elides = p.elides || !isProgram
	for _, name := range p.free {
		var reason string
		switch {
		case !isProgram && (!name.IsEvident || IsPlaceholder(name.Subject)):
			reason = inExcerpts
		case isFromOtherFile(name.Block):
			reason = fromOtherFile
		case showsError(name.Block, "NameError"):
			reason = showsItsError
		default:
			reason = excuse(name.Block, name.Offset)
		}
		if reason == "" {
			verdict.Findings = append(verdict.Findings, name.Finding)
		} else {
			verdict.Unchecked = append(verdict.Unchecked, diag.UncheckedAt(name.Location, "name", reason))
		}
	}
	return verdict
}

// HasProse reports whether a page is more than a frame for its code.
func (p *Page) HasProse() bool { return p != nil && len(p.prose()) >= littleProse }

// HasExcerpts reports, after Verdict, whether the page has any code that is not complete.
func (p *Page) HasExcerpts() bool { return p != nil && p.elides }

// inExcerpts is why the free names of a page of excerpts are unchecked.
const inExcerpts = "its page is written in excerpts; `excerpts: false` says that it is not"
