package excerpt

// A page with free names is a program only if one of three stories explains them all: it has lost
// one import, it has one slip of the pen, or it is a long walk-through with a few stale names.
// A page that has lost an import and one that takes it for granted can be the same text, so what
// decides is how far the code around the name means to be complete.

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
	// A page with less prose than this is there for its code, and introduces no name.
	littleProse = 200 // bytes

	// A walk-through binds and then uses this many names for each free one that may be a slip.
	namesPerSlip = 40
	maxSlips     = 3

	namesPerImport = 5 // the same, for free names that may be one import
	maxImported    = 4 // names that one lost import is taken to have bound
	maxBareBlocks  = 3 // past this, showing no imports is a page's habit
)

var (
	placeholder = lazy.Regexp(`^(self|cls|(?i:foo|bar|baz|xxx+|yyy+)|func|your[a-z]+|doSome\w+|(?i:my|your|some|another|do|example)_\w+|\w+_(my|your)_\w+|([Mm]y|[Yy]our|[Ss]ome|Other|Another|Example|Dummy|Foo)([A-Z]\w*)?)$`)
	printCall   = lazy.Regexp(`\b(print|Print(ln|f)?)\(`)
	importLine  = lazy.Regexp(`(?m)^[ \t>.]*(from \S+ +)?import `)
	gap         = lazy.Regexp(`(?m)(#|//|^) *(\.\.\.|…)`)
)

func (p *Page) isProgram() bool {
	isBare := !p.HasProse() && p.free[0].Path == p.doc.Path // and not the frame of another page
	if isBare && !p.elides && (len(p.free) == 1 || p.sharesImport() || all(p.free, isPrinted)) {
		return true
	}
	isExplained := p.sharesImport() && p.meansToImport() ||
		len(p.free) == 1 && !p.elides && isSlip(p.free[0]) ||
		len(p.resolved) >= namesPerSlip*len(p.free) && all(p.free, mayBeStale)
	return isExplained && !slices.ContainsFunc(p.free, p.isSupplied)
}

// UncheckedPlaceholder is why a name that the reader chooses is not judged.
const UncheckedPlaceholder = "the name is a placeholder"

// IsPlaceholder reports whether a name stands for one that the reader chooses.
func IsPlaceholder(name string) bool { return placeholder().MatchString(name) }

// isSupplied reports whether the reader is plainly meant to bring a name.
func (p *Page) isSupplied(name Name) bool {
	return IsPlaceholder(name.Subject) || name.Subject == "display" || // which a reader's notebook has
		name.Kind == Value && strings.Contains(p.prose(), "`"+name.Subject+"`") ||
		name.Kind < Own && p.doc.DeclaresElsewhere(name.Subject) || p.doc.ImportsElsewhere(name.Subject) ||
		name.Kind < Usual && !name.Block.Language.IsTranscript() && gap().MatchString(name.Block.Code.Value) ||
		(p.doc.Describes(name.Subject) || p.doc.Describes(name.Module)) && !imports(name.Block)
}

// sharesImport reports whether one statement could import all the free names.
func (p *Page) sharesImport() bool {
	known := slices.MaxFunc(p.free, func(a, b Name) int { return cmp.Or(int(a.Kind-b.Kind), len(a.Module)-len(b.Module)) })
	return (len(p.free) <= maxImported || known.Kind == Usual) && all(p.free, func(name Name) bool {
		isMember := name.Kind >= Importable && (name.Module == known.Module || name.Module == "" && known.Kind != Usual)
		hasOwnImports := name.Block != p.free[0].Block && imports(name.Block) && name.Module == ""
		return isMember && !hasOwnImports && (len(p.free) == 1 || !name.IsModule || name.Module != "" && name.Module != name.Subject)
	})
}

// meansToImport reports whether the block that first lacks an import would be expected to have it.
func (p *Page) meansToImport() bool {
	name, bare := p.free[0], p.bareBlocks()
	// The pages of a Sphinx manual seldom open with their imports.
	if p.doc.Sphinx != nil && !slices.ContainsFunc(p.doc.Blocks[:slices.Index(p.doc.Blocks, name.Block)+1], imports) {
		return false
	}
	showsImports := bare == 1 || slices.ContainsFunc(p.doc.Blocks, imports) // or had only the one that is lost
	if !slices.ContainsFunc(p.free, isOfNoKnownModule) && (imports(name.Block) || showsImports && !name.IsAssumed()) {
		return true
	}
	isFirst := slices.Index(p.doc.Blocks, name.Block) <= slices.IndexFunc(p.doc.Blocks, (*notebook.Block).IsChecked)
	isRun := runs(name.Block) || isFirst && strings.Contains(strings.ToUpper(filepath.Base(p.doc.Path)), "README")
	pageRuns := isRun || slices.ContainsFunc(p.doc.Blocks, runs)
	switch {
	case len(p.free) > 1 && !isRun && len(p.resolved) < namesPerImport*len(p.free) && all(p.free, isOfNoKnownModule):
		return false
	case imports(name.Block):
		return runs(name.Block) || pageRuns && !name.InFunction || !slices.ContainsFunc(p.free, isHelper)
	case p.elides:
		return false
	case name.Kind == Usual:
		return pageRuns
	default:
		return (isRun || pageRuns && len(p.free) == 1 && !name.InDefinition) && bare <= maxBareBlocks
	}
}

// bareBlocks counts the page's blocks that have no import.
func (p *Page) bareBlocks() (bare int) {
	for _, block := range p.doc.Blocks {
		if block.Language.Input() == notebook.Python && !imports(block) {
			bare++
		}
	}
	return bare
}

// runs reports whether a block is there to be run, and not only to illustrate its prose.
func runs(block *notebook.Block) bool {
	return block.IsChecked() && (printCall().MatchString(block.Code.Value) || strings.Contains(block.Code.Value, "__main__") ||
		strings.Contains("\n"+block.Code.Value, "\nassert "))
}

// isSlip reports whether a page's only free name is more likely a mistake than a stand-in.
func isSlip(name Name) bool {
	return name.Kind == Misspelt || name.Kind == Value && name.Rule == diag.UnboundName && !name.IsModule && isPrinted(name)
}

// isHelper reports whether a name may be one of the functions that a function calls, and its page does not show.
func isHelper(name Name) bool {
	return name.Kind == Importable && name.InDefinition && name.Subject == strings.ToLower(name.Subject)
}

// mayBeStale reports whether a walk-through is likelier to have lost a name than to take it for granted.
func mayBeStale(name Name) bool {
	return name.Kind != Own && name.Kind != Importable && name.Subject != strings.ToUpper(name.Subject)
}

func isOfNoKnownModule(name Name) bool { return name.Module == "" }

func isPrinted(name Name) bool { return printCall().MatchString(name.Excerpt) }

func imports(block *notebook.Block) bool { return importLine().MatchString(block.Code.Value) }

func all(names []Name, test func(Name) bool) bool {
	return !slices.ContainsFunc(names, func(name Name) bool { return !test(name) })
}

// readProse returns the page's lines that are in no block.
func (p *Page) readProse() string {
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
