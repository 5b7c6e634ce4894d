package sphinx

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"nbcheck/internal/diag"
	"nbcheck/internal/notebook"
	"nbcheck/internal/rst"
	"nbcheck/internal/site"
)

// builtInSubstitutions are those that Sphinx gives to every page.
var builtInSubstitutions = []string{"version", "release", "today", "translation progress"}

// hyperlinks judges each name_, [note]_ and |substitution| against what the page defines. That is
// docutils' rule, so it holds outside Sphinx too.
func (j *judgement) hyperlinks(inProject bool) {
	page := j.doc.RST
	if len(page.References)+len(page.Notes)+len(page.Substitutions) == 0 {
		return
	}
	shared, supplier := j.sharedWithPage(inProject)
	if page.Unchecked != rst.MissingInclude || j.generator == nil || j.mayWriteInclude() {
		supplier = cmp.Or(page.Unchecked, supplier)
	}
	names, substitutions := map[string]bool{}, map[string]bool{}
	for _, name := range builtInSubstitutions {
		substitutions[name] = true
	}
	for _, part := range append(slices.Clip(shared), page) {
		for _, target := range part.Targets {
			if target.Kind != rst.Term {
				names[rst.Normal(target.Name)] = true
			}
		}
		for _, name := range part.Defined {
			substitutions[rst.Normal(name)] = true
		}
	}
	for _, reference := range page.References {
		j.settleName(reference, names, supplier, "the page has no target of this name", "; define it, or escape the underscore")
	}
	for _, reference := range page.Notes {
		reference.Name = strings.TrimPrefix(reference.Name, "#")
		j.settleName(reference, names, cmp.Or(supplier, j.noteSupplier(reference, names)), "no footnote or citation has this label", "; add one")
	}
	if len(page.Substitutions) > 0 {
		supplier = cmp.Or(supplier, j.substitutionSupplier())
	}
	for _, reference := range page.Substitutions {
		j.settleName(reference, substitutions, supplier, "the page has no substitution of this name", "; define it, or escape the bar")
	}
}

// mayWriteInclude reports whether the build may supply a file that the page includes and the sources lack.
func (j *judgement) mayWriteInclude() bool {
	for _, paths := range j.doc.RST.Sought {
		if file := j.Files.Rel(paths[0]); j.isBuilt(file) || j.fileSupplier(file) != "" {
			return true
		}
	}
	return false
}

func (j *judgement) settleName(reference rst.Reference, defined map[string]bool, supplier, fault, remedy string) {
	var target site.Target
	switch name := rst.Normal(reference.Name); {
	case defined[name]:
	case supplier != "":
		target.Unchecked = supplier
	case reference.Parent.InUnknown():
		target.Unchecked = "in a directive whose content may not be markup"
	default:
		target.Fault = fault + cmp.Or(suggest(name, defined), remedy)
	}
	j.settle(reference.At, cmp.Or(reference.Name, "#"), "docutils", target)
}

// noteSupplier says why a footnote or a citation that the page lacks may be found all the same.
func (j *judgement) noteSupplier(reference rst.Reference, names map[string]bool) string {
	name := rst.Normal(reference.Name)
	switch {
	case names[name], strings.HasPrefix(reference.At.Value(), "#"):
		return ""
	case strings.Trim(name, "0123456789") == "":
		if strings.Contains(j.doc.File.Value, ".. [#") {
			return "the page numbers footnotes by itself"
		}
		return ""
	case j.generator == nil:
		return ""
	}
	if _, isCited := j.index().labels[name]; isCited { // Sphinx's citations serve every page
		names[name] = true
		return ""
	}
	return cmp.Or(j.index().unchecked, j.fromCode("citation", name), j.unknown())
}

func (j *judgement) substitutionSupplier() string {
	takesEntities := func(n *rst.Node) bool {
		return n.Kind == rst.Directive && n.Name == "include" && strings.HasPrefix(n.Path(), "<")
	}
	switch {
	case slices.ContainsFunc(j.doc.RST.Nodes, takesEntities) || j.generator != nil && strings.Contains(j.code, "include:: <"):
		return "one of docutils' own files may define it"
	case j.generator != nil:
		return j.unknown()
	}
	return ""
}

// sharedWithPage returns the texts that conf.py adds to the page, and says why it may get still more names.
func (j *judgement) sharedWithPage(inProject bool) (parts []*rst.Page, supplier string) {
	switch {
	case j.generator == nil && inProject:
		return nil, site.Unpublished
	case j.generator == nil && len(j.verdict.Unchecked) > 0: // it has Sphinx's own markup
		return nil, outsideSphinx
	case j.generator == nil:
		return nil, ""
	}
	parts, complete := j.sharedParts()
	_, exclusionsKnown := j.conf.Setting("exclude_patterns").Strings()
	switch {
	case !exclusionsKnown && j.Names.Includes(j.file):
		return parts, "conf.py may exclude it, as a part of the page that includes it"
	case !complete:
		return parts, "conf.py computes the text that it adds to every page"
	case strings.Contains(j.code, "source-read"):
		return parts, "conf.py rewrites the pages as they are read"
	case slices.ContainsFunc(j.doc.RST.Nodes, mayDefineNames):
		return parts, "a directive on the page may define it"
	}
	return parts, j.Unchecked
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

// withhold keeps a document's verdict for Finish, unless readers are shown the document by itself.
func (p *parts) withhold(doc *notebook.Document, isShown bool, verdict diag.Verdict) diag.Verdict {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.included == nil {
		p.included, p.held = map[string]bool{}, map[string]diag.Verdict{}
	}
	for _, file := range doc.RST.Included {
		p.included[file] = true
	}
	if isShown || len(verdict.Findings)+len(verdict.Unchecked) == 0 {
		return verdict
	}
	p.held[doc.Path] = verdict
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
	return c.IsChangelog(file) || c.Sites.IsIncluded(c.Rel(file))
}
