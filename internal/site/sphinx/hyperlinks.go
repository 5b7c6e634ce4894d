package sphinx

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"nbcheck/internal/diag"
	"nbcheck/internal/rst"
	"nbcheck/internal/site"
)

// hyperlinks judges each name_ against the page's own targets. That is docutils' rule, so it holds
// outside Sphinx too.
func (j *judgement) hyperlinks(inProject bool) {
	page := j.doc.RST
	if len(page.References) == 0 {
		return
	}
	names := map[string]bool{}
	for _, target := range page.Targets {
		if target.Kind != rst.Term {
			names[rst.Normal(target.Name)] = true
		}
	}
	supplier := cmp.Or(page.Incomplete, j.addSharedNames(names, inProject))
	for _, reference := range page.References {
		var target site.Target
		switch name := rst.Normal(reference.Name); {
		case names[name]:
		case supplier != "":
			target.Unchecked = supplier
		case reference.Parent.InUnknown():
			target.Unchecked = "in a directive whose content may not be markup"
		default:
			target.Fault = "the page has no target of this name" + cmp.Or(suggest(name, names), "; define it, or escape the underscore")
		}
		j.settle(reference.At, reference.Name, "docutils", target)
	}
}

// addSharedNames adds the names that conf.py gives to every page, and says why there may be still more.
func (j *judgement) addSharedNames(names map[string]bool, inProject bool) string {
	switch {
	case j.generator == nil && inProject:
		return "in a file that its site does not publish"
	case j.generator == nil && len(j.verdict.Unchecked) > 0: // it has Sphinx's own markup
		return outsideSphinx
	case j.generator == nil:
		return ""
	}
	shared, complete := j.sharedNames()
	for _, name := range shared {
		names[name] = true
	}
	switch {
	case !complete:
		return "conf.py computes the text that it adds to every page"
	case strings.Contains(j.code, "source-read"):
		return "conf.py rewrites the pages as they are read"
	case slices.ContainsFunc(j.doc.RST.Nodes, mayDefineNames):
		return "a directive on the page may define it"
	}
	return j.Unchecked
}

func mayDefineNames(n *rst.Node) bool {
	return n.Kind == rst.Directive && (strings.HasPrefix(n.Name, "auto") || !rst.IsKnown(n.Name) && n.Content == nil)
}

// parts holds the verdicts on files that no project builds as pages. One that another file includes
// is judged there, where its targets are.
type parts struct {
	mutex    sync.Mutex
	included map[string]bool
	held     map[string]diag.Verdict // by absolute path
}

func (p *parts) withhold(j *judgement) diag.Verdict {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.included == nil {
		p.included, p.held = map[string]bool{}, map[string]diag.Verdict{}
	}
	for _, file := range j.doc.RST.Included {
		p.included[file] = true
	}
	// A README is shown alone as well.
	if j.generator != nil || strings.HasPrefix(strings.ToUpper(path.Base(j.file)), "README") || len(j.verdict.Findings)+len(j.verdict.Unchecked) == 0 {
		return j.verdict
	}
	p.held[j.doc.Path] = j.verdict
	return diag.Verdict{}
}

// Finish gives the verdicts that had to wait for all documents.
func (c *Checker) Finish() (verdict diag.Verdict) {
	for _, file := range slices.Sorted(maps.Keys(c.parts.held)) {
		held := c.parts.held[file]
		switch {
		case c.parts.included[file]:
		case len(held.Findings) > 0 && c.isPart(file):
			for _, finding := range held.Findings {
				verdict.Unchecked = append(verdict.Unchecked, diag.UncheckedAt(finding.Location, "reference", "in a part that is meant for the pages that include it"))
			}
		default:
			verdict.Merge(held)
		}
	}
	return verdict
}

// isPart knows a part whose page was not among the documents, and a fragment of a changelog.
func (c *Checker) isPart(file string) bool {
	return c.IsChangelog(file) || slices.ContainsFunc(c.Sites.All(), func(s *site.Site) bool {
		g := generatorOf(s)
		return g != nil && g.index().included[file]
	})
}
