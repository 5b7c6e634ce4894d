package gocode

import (
	"fmt"
	"go/token"
	"maps"
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/gocode/stdlib"
	"nbcheck/internal/notebook"
)

// maxSuggestions bounds the search for near names, which is linear in the names of a page.
const maxSuggestions = 100

const foreign = "it may come from a Go package outside the standard library"

// Check reports the syntax errors and the undefined names in a document's Go blocks.
func Check(doc *notebook.Document) diag.Verdict {
	c := &checker{doc: doc, page: Read(doc), reported: map[string]bool{}}
	for _, space := range c.page.spaces {
		c.all = scope{}
		for _, s := range space {
			c.all.add(s)
		}
		for _, s := range space {
			c.checkBlock(s)
		}
	}
	return c.verdict
}

type checker struct {
	doc      *notebook.Document
	page     *Page
	all      scope
	reported map[string]bool
	verdict  diag.Verdict
}

func (c *checker) checkBlock(s *snippet) {
	markers := s.block.Markers
	switch {
	case s.block.IsExcused():
	case markers.Template:
		c.unchecked("block", "it holds template syntax")
	case s.syntax != nil:
		at := s.block.Code.Locate(s.syntax.at, s.syntax.at+1)
		c.verdict.Findings = append(c.verdict.Findings, diag.Findingf(diag.SyntaxError, at, "", "this is not valid Go: %s", s.syntax.message))
	case markers.Fragment:
	case s.excerpt != "":
		c.unchecked("Go block", s.excerpt)
	default:
		for _, it := range s.items {
			for _, r := range it.refs {
				c.checkRef(s, r)
			}
		}
	}
}

func (c *checker) checkRef(s *snippet, r *ref) {
	switch {
	case r.unchecked:
		c.unchecked("name", foreign)
	case r.to == nil && r.certain && !slices.Contains(c.doc.Settings.Globals, r.name):
		c.unbound(s, r)
	case r.to != nil && r.to.item.kind == token.IMPORT && r.to.name != "." && r.member != "" && !r.bare:
		c.checkMember(s, r)
	}
}

// checkMember looks for a name in a package of the standard library or of the page's module.
func (c *checker) checkMember(s *snippet, r *ref) {
	path := r.to.item.path
	members, release := stdlib.Members(path), " in "+stdlib.Version()
	standard := members != nil
	if !standard {
		members, release = c.page.Module().library(path).members, ""
	}
	if members == nil || slices.Contains(members, r.member) {
		return
	}
	name, hint := r.name+"."+r.member, diag.DidYouMean(r.member, slices.Values(members))
	// Many libraries have a package called errors, log, types or parser.
	borrowed := strings.Contains(path, "/") || path == "errors" || path == "log" || path == "flag"
	switch {
	case standard && c.page.Module().IsNewer():
		c.unchecked("name", "its module is for a Go that is newer than nbcheck knows")
	case standard && r.to.item.snippet == nil && borrowed && hint == "":
		c.unchecked("name", foreign)
	case c.first(s, diag.UnboundName, name):
		c.verdict.Findings = append(c.verdict.Findings, diag.Findingf(diag.UnboundName, s.block.Code.Locate(r.at, r.end), name,
			"package %s has no `%s`%s%s", path, r.member, release, hint))
	}
}

func (c *checker) unbound(s *snippet, r *ref) {
	code := s.block.Code
	finding := diag.Findingf(diag.UnboundName, code.Locate(r.at, r.at+len(r.name)), r.name, "`%s` is not defined on this page", r.name)
	path, importable := stdlib.Find(r.name, []string{r.member})
	if !importable && s.whole() && token.IsExported(r.member) {
		path = c.page.Module().packageNamed(r.name)
	}
	later := slices.IndexFunc(c.all[r.name], func(sym *symbol) bool {
		return sym.item.holdsState() && sym.item.snippet.order > s.order && !s.whole() && !sym.item.snippet.whole()
	})
	switch {
	case path != "" && token.IsExported(r.member):
		finding.Message = fmt.Sprintf("`%s` is not imported; a whole program needs `import %q`", r.name, path)
	case later >= 0:
		sym := c.all[r.name][later]
		at := sym.item.snippet.block.Code.Locate(sym.at, sym.at+len(sym.name))
		finding.Rule, finding.Notes = diag.UsedBeforeBound, []diag.Note{{Location: at, Message: "declared here"}}
		finding.Message = fmt.Sprintf("`%s` is used before line %d declares it; move that block up", r.name, at.Line)
	case len(c.verdict.Findings) < maxSuggestions:
		finding.Message += diag.DidYouMean(r.name, maps.Keys(c.all))
	}
	if c.first(s, finding.Rule, r.name) {
		c.verdict.Findings = append(c.verdict.Findings, finding)
	}
}

// first reports whether a name is yet to be reported. A use that its block ignores does not count.
func (c *checker) first(s *snippet, rule diag.Rule, name string) bool {
	if c.reported[name] || slices.Contains(s.block.Markers.Ignore, rule) {
		return false
	}
	c.reported[name] = true
	return true
}

func (c *checker) unchecked(what, reason string) {
	counts := c.verdict.Unchecked
	if i := slices.IndexFunc(counts, func(u diag.Unchecked) bool { return u.Reason == reason }); i >= 0 {
		counts[i].Count++
		return
	}
	c.verdict.Unchecked = append(counts, diag.Unchecked{What: what, Reason: reason, Count: 1, Path: c.doc.Path})
}
