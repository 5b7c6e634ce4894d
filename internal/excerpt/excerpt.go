// Package excerpt tells a page that is a program from one that is written in excerpts.
//
// Most docs show code that leans on names which the reader supplies, and there a free name is no
// mistake. A page that is a program and has lost a line looks different: it leaves nothing out, and
// nearly all of its names are bound. The checkers of every language hand their free names and their
// elisions to one Page, which then makes all the names findings, or counts them all as unchecked.
// It looks only at the page, so a hook that checks one file agrees with a check of the project.
package excerpt

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/lazy"
	"nbcheck/internal/notebook"
)

const (
	// A page with less prose than this is there for its code.
	littleProse = 200 // bytes

	// A walk-through binds and then uses this many names for each free one that may be a slip.
	namesPerSlip = 25
	maxSlips     = 3
)

// Page gathers what one document's blocks show. A nil Page holds all code to be complete.
type Page struct {
	doc      *notebook.Document
	free     []Name
	resolved map[string]bool
	elides   bool
}

// Name is a name that a block reads, and that no block above binds.
type Name struct {
	diag.Finding // what to report if the page is a program
	Block        *notebook.Block

	Import     string // what would likely import it; names that share this were lost together
	Importable bool   // it is used as only a module, a class or a function would be
	Misspelt   bool   // it is very near a name that is bound
	Own        bool   // it is the project's, whose docs may take its import for granted
}

// Of returns the Page for a document, which is nil for a notebook or under `excerpts: false`.
func Of(doc *notebook.Document) *Page {
	if !doc.Format.Fenced || doc.Settings.Excerpts != nil && !*doc.Settings.Excerpts {
		return nil
	}
	return &Page{doc: doc, elides: doc.HasUnreadCode}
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

// Verdict reports the free names, or counts them.
func (p *Page) Verdict() (verdict diag.Verdict) {
	if p == nil || len(p.free) == 0 {
		return verdict
	}
	isProgram := p.isProgram()
	p.elides = p.elides || !isProgram
	for _, name := range p.free {
		if isProgram {
			verdict.Findings = append(verdict.Findings, name.Finding)
		} else {
			verdict.Unchecked = append(verdict.Unchecked, diag.UncheckedAt(name.Location, "name", reason))
		}
	}
	return verdict
}

// HasExcerpts reports, after Verdict, whether the page has any code that is not complete.
func (p *Page) HasExcerpts() bool { return p != nil && p.elides }

// reason is why the free names of a page of excerpts are unchecked.
const reason = "its page is written in excerpts; `excerpts: false` says that it is not"

func (p *Page) isProgram() bool {
	prose, causes := p.prose(), map[string]bool{}
	for _, name := range p.free {
		cause := cmp.Or(name.Import, name.Subject)
		if name.Import == "" && len(prose) < littleProse && prints().MatchString(name.Excerpt) {
			cause = "print" // without prose to introduce them, printed names are the page's own results
		}
		causes[cause] = true
	}
	walksThrough := len(p.resolved) >= namesPerSlip*len(causes)
	// Code that is left out may bind anything, but seldom holds the one import that a page's others lack.
	lostImport := p.free[0].Import != "" && !p.free[0].Own && imports(p.free[0].Block)
	if !walksThrough && (p.elides && !lostImport || len(causes) > 1) {
		return false
	}
	if len(prose) < littleProse {
		return true
	}
	return !slices.ContainsFunc(p.free, func(name Name) bool {
		return p.isSupplied(name, prose) || !walksThrough && !p.looksLost(name)
	})
}

var (
	placeholder = lazy.Regexp(`^(self|cls|foo|bar|baz|xxx+|(?i:my|your|some|do)_\w+|([Mm]y|[Yy]our|[Ss]ome)[A-Z]\w*)$`)
	prints      = lazy.Regexp(`\b(print|Print(ln|f)?)\(`)
)

// isSupplied reports whether the reader is plainly meant to bring a name.
func (p *Page) isSupplied(name Name, prose string) bool {
	isReadme := strings.Contains(strings.ToUpper(filepath.Base(p.doc.Path)), "README")
	isNamed := strings.Contains(prose, "`"+name.Subject+"`") || strings.Contains(prose, "`"+name.Subject+"()`")
	return name.Own && !isReadme && !imports(name.Block) && !p.repeatsImports() ||
		p.doc.Describes(name.Subject) || p.doc.Describes(name.Import) ||
		isNamed && name.Import == "" && !name.Importable && !name.Misspelt ||
		placeholder().MatchString(name.Subject)
}

// looksLost reports whether a page's only free name is more likely a slip than a stand-in.
func (p *Page) looksLost(name Name) bool {
	isPrinted := name.Rule == diag.UnboundName && prints().MatchString(name.Excerpt)
	mayBeImport := (name.Import != "" || name.Importable) && slices.ContainsFunc(p.doc.Blocks, importsOrPrints)
	return isPrinted || name.Misspelt || mayBeImport
}

// repeatsImports reports whether the page's habit is to let each block import what it uses.
func (p *Page) repeatsImports() bool {
	importing := 0
	for _, block := range p.doc.Blocks {
		switch {
		case block.Language.Input() != notebook.Python:
		case imports(block):
			importing++
		default:
			importing--
		}
	}
	return importing >= 0
}

func imports(block *notebook.Block) bool { return strings.Contains(block.Code.Value, "import ") }

// importsOrPrints tells code that is meant to be run from code that only illustrates its prose.
func importsOrPrints(block *notebook.Block) bool {
	return block.IsChecked() && (imports(block) || prints().MatchString(block.Code.Value))
}

// prose returns the page's lines that are in no block.
func (p *Page) prose() string {
	code := map[string]bool{}
	for _, block := range p.doc.Blocks {
		for line := range strings.Lines(block.Code.Value) {
			code[strings.TrimSpace(line)] = true
		}
	}
	var prose strings.Builder
	for line := range strings.Lines(p.doc.File.Value) {
		line = strings.TrimSpace(line)
		if !code[line] && !strings.HasPrefix(line, "```") {
			prose.WriteString(line)
		}
	}
	return prose.String()
}
