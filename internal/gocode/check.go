package gocode

import (
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/excerpt"
	"nbcheck/internal/gocode/stdlib"
	"nbcheck/internal/lazy"
	"nbcheck/internal/notebook"
)

// maxSuggestions bounds the search for near names, which is linear in the names of a page.
const maxSuggestions = 100

const foreign = "it may come from a Go package outside the standard library"

// Exemption returns why the code at an offset of a block need not fit its module's API, or "".
type Exemption func(block *notebook.Block, offset int) string

// Check reports a document's Go syntax errors, undefined names and misuses of its module. The free names
// of what may be excerpts go to excerpts instead.
func Check(doc *notebook.Document, excerpts *excerpt.Page, excuse Exemption) diag.Verdict {
	if !slices.ContainsFunc(doc.Blocks, func(block *notebook.Block) bool { return block.Language.Checker() == notebook.GoChecker }) {
		return diag.Verdict{}
	}
	c := &checker{doc: doc, page: Read(doc), excerpts: excerpts, excuse: excuse, reported: map[string]bool{}}
	for _, space := range c.page.Spaces {
		c.all = scope{}
		for _, s := range space {
			c.all.add(s)
		}
		for _, s := range space {
			c.checkBlock(s)
		}
		c.checkDrift(space)
	}
	return c.verdict
}

type checker struct {
	doc      *notebook.Document
	page     *Page
	excerpts *excerpt.Page
	excuse   Exemption
	all      scope
	reported map[string]bool
	verdict  diag.Verdict
}

func (c *checker) checkBlock(s *Snippet) {
	fenceFault := c.excerpts.FenceFault(s.Block, s.Syntax != nil || s.Excerpt != "", firstFault)
	switch {
	case s.Block.IsExcused(), s.Block.Markers.Template:
	case fenceFault != nil:
		c.verdict.Checked.Blocks++
		c.verdict.Findings = append(c.verdict.Findings, *fenceFault)
	case s.Syntax != nil && s.Syntax.Elision != "" && c.excerpts.Allows(s.Block):
		c.excerpts.Elide()
		c.unchecked(s.Block.Location(), "block", s.Syntax.Elision)
	case s.Syntax != nil && c.excerpts.Allows(s.Block) && isCutFromFile(s):
		c.excerpts.Elide()
		c.unchecked(s.Block.Location(), "block", "it is part of another file")
	case s.Syntax != nil:
		c.syntaxError(s)
	case s.Block.Markers.Fragment:
	case s.Excerpt != "":
		c.excerpts.Elide()
		c.unchecked(s.Block.Location(), "block", s.Excerpt)
	default:
		c.verdict.Checked.Blocks++
		for _, r := range s.refs {
			c.checkRef(s, r)
		}
	}
}

// namesNoMistake matches what the parser says of any text that is not Go. An unseen character is a mistake.
var namesNoMistake = lazy.Regexp(`expected |^illegal label|^illegal character U\+00[2-7]`)

// syntaxError reports a block's fault, or leaves that to its page.
func (c *checker) syntaxError(s *Snippet) {
	at := s.Block.Code.Locate(s.Syntax.At, s.Syntax.At+1)
	finding := diag.Findingf(diag.SyntaxError, at, "", "this is not valid Go: %s", s.Syntax.Message)
	if !c.excerpts.Allows(s.Block) {
		c.verdict.Checked.Blocks++
		c.verdict.Findings = append(c.verdict.Findings, finding)
		return
	}
	fault := excerpt.Fault{Finding: finding, Block: s.Block, Offset: s.Syntax.At, LacksComma: strings.HasPrefix(s.Syntax.Message, "missing ','")}
	if namesNoMistake().MatchString(s.Syntax.Message) {
		fault.Distance = excerpt.DistanceOf(s.Block.Code.Value, s.Syntax.At, firstFault)
	}
	c.excerpts.AddFault(fault)
}

func firstFault(code string) int {
	if err := arrange(code, scan(code, 0).segments(len(code))).parse(); err != nil {
		return err.At
	}
	return -1
}

// isCutFromFile reports whether a block's syntax error is in lines that it takes from a Go file, and not all of them.
func isCutFromFile(s *Snippet) bool {
	file, _ := s.Block.Code.Origin(s.Syntax.At)
	return strings.HasSuffix(file.Path(), ".go") && strings.Count(s.Block.Code.Value, "\n")+1 < strings.Count(file.Value, "\n")
}

func (c *checker) checkRef(s *Snippet, r *Ref) {
	switch {
	case r.unchecked:
		c.unchecked(s.Block.Code.Locate(r.At, r.At), "name", foreign)
	case r.To == nil && r.certain && !slices.Contains(c.doc.Settings.Globals, r.Name):
		c.unbound(s, r)
	case r.To != nil && r.To.Item.Kind == token.IMPORT && r.To.Name != "." && r.Member != "" && !r.Bare:
		c.checkMember(s, r)
	}
}

// checkMember looks for a name in a package of the standard library or of the page's module.
func (c *checker) checkMember(s *Snippet, r *Ref) {
	path := r.To.Item.Path
	members, release := stdlib.Members(path), " in "+stdlib.Version()
	standard := members != nil
	if !standard {
		members, release = c.page.Module().library(path).members, ""
	}
	if members == nil || slices.Contains(members, r.Member) {
		return
	}
	name, hint := r.Name+"."+r.Member, diag.LikelyMember(r.Member, members)
	// Most standard packages share their name with a library or a usual variable: errors, log, path.
	borrowed := !slices.Contains(strings.Fields("bufio bytes context fmt io maps math os regexp slices sort strconv strings sync time"), path)
	_, misspelt := diag.LikelyName(r.Member, slices.Values(members))
	// Two slips are less likely than another package.
	misspelt = misspelt && !slices.ContainsFunc(selections(s)[r.Name], func(other string) bool { return other != r.Member && !slices.Contains(members, other) })
	unchecked := func(reason string) { c.unchecked(s.Block.Code.Locate(r.At, r.At), "name", reason) }
	switch excuse := c.excuse(s.Block, r.At); {
	case !standard && excuse != "":
		unchecked(excuse)
	case !standard && excerpt.IsPlaceholder(r.Member):
		unchecked(excerpt.UncheckedPlaceholder)
	case standard && c.page.Module().IsNewer():
		unchecked("its module is for a Go that is newer than nbcheck knows")
	case r.To.Item.Snippet != s && c.hasNamesake(r), !s.Whole() && c.excerpts.Allows(s.Block) && c.page.Module().importsForeign(path, r.Name):
		unchecked("its block does not say which package of that name it means")
	case standard && r.To.Item.Snippet == nil && borrowed && !misspelt:
		unchecked(foreign)
	case !standard && r.To.Item.Snippet == nil && !misspelt && c.excerpts.Allows(s.Block) && (!c.isAbout(path) || c.page.Module().library(path).hasMethod(r.Member)):
		unchecked("no import says that it is the module's package of that name")
	case !standard && !misspelt && c.excerpts.Allows(s.Block) && len(c.all[r.Member]) > 0 && c.all[r.Member][0].Item.Kind == token.FUNC:
		unchecked("the page declares it, so it may be building that package")
	case c.first(s, diag.UnboundName, name):
		c.verdict.Findings = append(c.verdict.Findings, diag.Findingf(diag.UnboundName, s.Block.Code.Locate(r.At, r.End), name,
			"package %s has no `%s`%s%s", path, r.Member, release, hint))
	}
}

// hasNamesake reports whether a package's name could mean another: a standard one that has the
// member, or a second one in the module, as where a tool generates a package for each of its users.
func (c *checker) hasNamesake(r *Ref) bool {
	if path, isStandard := stdlib.Find(r.Name, []string{r.Member}); isStandard && path != r.To.Item.Path && hasMember(path, r.Member) {
		return true
	}
	return !stdlib.Has(r.To.Item.Path) && c.page.Module().foldersNamed(r.Name) > 1
}

// isAbout reports whether a package is the module's main one, or is named in the page's path. On
// another page, its name may as well be a variable or another module's package.
func (c *checker) isAbout(importPath string) bool {
	module := c.page.Module()
	return importPath == module.Path || strings.Contains(strings.TrimPrefix(c.doc.Path, module.Dir), stdlib.Name(importPath))
}

func (c *checker) unbound(s *Snippet, r *Ref) {
	code := s.Block.Code
	finding := diag.Findingf(diag.UnboundName, code.Locate(r.At, r.At+len(r.Name)), r.Name, "`%s` is not defined on this page", r.Name)
	path, importable := stdlib.Find(r.Name, []string{r.Member})
	if !importable && s.Whole() && token.IsExported(r.Member) {
		path = c.page.Module().packageNamed(r.Name)
	}
	later := slices.IndexFunc(c.all[r.Name], func(sym *Symbol) bool {
		return sym.Item.HoldsState() && sym.Item.Snippet.Order > s.Order && !s.Whole() && !sym.Item.Snippet.Whole()
	})
	kind := excerpt.Value
	switch {
	case path != "" && token.IsExported(r.Member):
		finding.Message = fmt.Sprintf("`%s` is not imported; a whole program needs `import %q`", r.Name, path)
	case later >= 0:
		sym := c.all[r.Name][later]
		at := sym.Item.Snippet.Block.Code.Locate(sym.At, sym.At+len(sym.Name))
		finding.Rule, finding.Notes = diag.UsedBeforeBound, []diag.Note{{Location: at, Message: "declared here"}}
		finding.Message = fmt.Sprintf("`%s` is used before line %d declares it; move that block up", r.Name, at.Line)
	case s.Whole() && len(c.all[r.Name]) > 0 && c.all[r.Name][0].Item.Snippet != s:
		finding.Message = fmt.Sprintf("`%s` is declared only in another block, and this one is a whole program; declare it here", r.Name)
	case len(c.reported) < maxSuggestions:
		if likely, misspelt := diag.LikelyName(r.Name, maps.Keys(c.all)); misspelt && !c.all[likely][0].isDeclaredBy(s, r) {
			kind = excerpt.Misspelt
			finding.Message += "; did you mean `" + likely + "`?"
		}
	}
	switch {
	case !c.first(s, finding.Rule, r.Name):
	case s.Block.UncheckedNames != "":
		c.unchecked(finding.Location, "name", s.Block.UncheckedNames)
	case c.excerpts.Allows(s.Block) && len(c.reported) < maxSuggestions && c.doc.DeclaresElsewhere(r.Name):
		c.unchecked(finding.Location, "name", "a block in another language may declare it")
	case c.excerpts.Allows(s.Block) && !s.Whole() && later < 0 && kind != excerpt.Misspelt && token.IsExported(r.Member):
		c.excerpts.Elide()
		c.unchecked(finding.Location, "name", foreign)
	case c.excerpts.Allows(s.Block) && (!s.Whole() || excerpt.IsPlaceholder(r.Name) || hasElidingComment(s.Block) || c.excerpts.HasProse() && lacksMany(s)):
		c.excerpts.Add(excerpt.Name{Block: s.Block, Offset: r.At, Finding: finding, Kind: kind})
	default:
		c.verdict.Findings = append(c.verdict.Findings, finding)
	}
}

// isDeclaredBy reports whether a variable comes from the statement that holds a ref, as in `oven := ovens.New()`.
func (sym *Symbol) isDeclaredBy(s *Snippet, r *Ref) bool {
	return sym.Item.Snippet == s && sym.Item.HoldsState() && slices.Contains(sym.Item.Refs, r)
}

// lacksMany reports whether a block lacks more names than slips would explain.
func lacksMany(s *Snippet) bool {
	lacking := map[string]bool{}
	for _, r := range s.refs {
		if r.To == nil && r.certain && types.Universe.Lookup(r.Name) == nil {
			lacking[r.Name] = true
		}
		if len(lacking) > 2 {
			return true
		}
	}
	return false
}

// first reports whether a name is yet to be reported. A use that its block ignores does not count.
func (c *checker) first(s *Snippet, rule diag.Rule, name string) bool {
	if c.reported[name] || slices.Contains(s.Block.Markers.Ignore, rule) {
		return false
	}
	c.reported[name] = true
	return true
}

func (c *checker) unchecked(at diag.Location, what, reason string) {
	c.verdict.Unchecked = append(c.verdict.Unchecked, diag.UncheckedAt(at, what, reason))
}
