package sphinx

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/notebook"
	"nbcheck/internal/rst"
	"nbcheck/internal/site"
	"nbcheck/internal/source"
)

// Checker judges the roles, toctrees and hyperlink names of pages. It is safe for concurrent use.
type Checker struct {
	Sites       *site.Sites
	Rel         func(absolute string) string
	IsBuilt     func(file string) bool // the project says that a build writes it
	IsChangelog func(absolute string) bool

	parts parts
}

// judgement is the state of one page's check.
type judgement struct {
	*generator // nil if no Sphinx project builds the page
	doc        *notebook.Document
	file       string
	isBuilt    func(file string) bool
	moved      bool // it is built in another folder, as a gallery's script is
	verdict    diag.Verdict
}

// Add judges a document.
func (c *Checker) Add(doc *notebook.Document) diag.Verdict {
	if doc.RST == nil && !doc.Format.JSON {
		return diag.Verdict{}
	}
	file := c.Rel(doc.Path)
	owner := c.Sites.Of(file)
	if doc.Format.Script { // a gallery's script stands outside the site that takes it
		sites := c.Sites.All()
		owner = sites[slices.IndexFunc(sites, func(s *site.Site) bool { return s.Dialect.Sphinx == doc.Sphinx })]
	}
	switch isPage := doc.Format.Script || owner.Builds(file); {
	case doc.RST == nil && !isPage:
		return diag.Verdict{}
	case doc.RST == nil:
		return owner.Names.Judge(doc, c.IsBuilt)
	case isPage:
		return c.parts.withhold(doc, true, owner.Names.Judge(doc, c.IsBuilt))
	}
	j := &judgement{doc: doc, file: file}
	j.page(doc.RST)
	j.hyperlinks(owner != nil && owner.Names != nil)
	return c.parts.withhold(doc, site.IsReadme(file), j.verdict)
}

func (g *generator) judge(doc *notebook.Document, isBuilt func(file string) bool) diag.Verdict {
	j := &judgement{generator: g, doc: doc, file: g.Files.Rel(doc.Path), isBuilt: isBuilt, moved: doc.Format.Script}
	if doc.RST != nil {
		j.page(doc.RST)
		j.hyperlinks(true)
	} else if g.isMyST(j.file) {
		for _, cell := range g.cellsOf(doc) {
			j.page(cmp.Or(cell, &rst.Page{}))
		}
	}
	return j.verdict
}

func (j *judgement) page(page *rst.Page) {
	for _, role := range page.Roles {
		j.role(role)
	}
	for _, n := range page.Nodes {
		if n.Kind == rst.Directive && n.Name == "toctree" {
			j.toctree(n)
		}
	}
}

// maxCandidates keeps many faults among many names from taking quadratic time.
const maxCandidates = 5000

func suggest[V any](name string, candidates map[string]V) string {
	if len(candidates) > maxCandidates {
		return ""
	}
	return diag.DidYouMean(name, maps.Keys(candidates))
}

const outsideSphinx = "no Sphinx project is known to build the page"

// unjudged are the other roles that refer to something. Python's are the API check's.
var unjudged = []string{"any", "option", "envvar", "keyword", "token", "eq", "confval", "cite"}

func (j *judgement) role(role rst.Role) {
	name := strings.TrimPrefix(role.Name, "std:")
	domain, _, inDomain := strings.Cut(name, ":")
	switch isJudged := name == "ref" || name == "numref" || name == "term" || name == "doc" || name == "download"; {
	case strings.HasPrefix(role.Target, "!"):
	case !isJudged && (inDomain && domain != "py" || slices.Contains(unjudged, name)):
		j.leave(role.At, "references of this kind are not judged")
	case !isJudged:
	case j.generator == nil:
		j.leave(role.At, outsideSphinx)
	case name == "download" && strings.Contains(role.Target, "://"):
		j.leave(role.At, "external URLs are not fetched")
	case (name == "download" || name == "doc") && j.moved && !strings.HasPrefix(role.Target, "/"):
		j.leave(role.At, "the page is built in another folder")
	case name == "download":
		j.settle(role.At, role.Target, "download.not_readable", j.generator.file(j.file, role.Target))
	case name == "doc":
		j.settle(role.At, role.Target, "ref.doc", j.document(j.file, role.Target).Unless(j.fromIntersphinx("doc", role.Target)))
	case name == "term":
		j.settle(role.At, role.Target, "ref.term", j.unlessBuilt(j.term(role.Target)))
	default:
		j.settle(role.At, role.Target, "ref."+name, j.unlessBuilt(j.label(role)))
	}
}

// unlessBuilt withdraws the fault of a name, if the project has pages or parts that only a build writes.
func (j *judgement) unlessBuilt(target site.Target) site.Target {
	if target.Fault != "" && slices.ContainsFunc(j.index().missing, j.isBuiltPage) {
		return site.Target{Unchecked: "a page that the build writes may define it"}
	}
	return target
}

func (g *generator) term(name string) site.Target {
	terms := g.index().terms
	if terms[rst.Normal(name)] {
		return site.Target{}
	}
	if reason := g.labelSupplier("term", name); reason != "" {
		return site.Target{Unchecked: reason}
	}
	return site.Target{Fault: "no glossary has this term" + suggest(name, terms)}
}

func (g *generator) label(role rst.Role) site.Target {
	labels := g.index().labels
	l, found := labels[rst.Normal(role.Target)]
	switch {
	case found && l.untitled && !role.Titled:
		return site.Target{Fault: "the label in `" + l.file + "` is not above a title, so the link has no text; write `text <" + role.Target + ">`"}
	case found:
		return site.Target{}
	}
	if reason := g.labelSupplier("label", role.Target); reason != "" {
		return site.Target{Unchecked: reason}
	}
	return site.Target{Fault: "no page defines this label" + cmp.Or(suggest(role.Target, labels), "; correct the name or add the label")}
}

func (j *judgement) toctree(n *rst.Node) {
	for _, entry := range n.Entries() {
		_, at := rst.SplitTitle(entry)
		switch target := at.Value(); {
		case target == "self":
		case strings.Contains(target, "://"):
			j.leave(at, "external URLs are not fetched")
		case j.generator == nil || j.moved:
			j.leave(at, outsideSphinx)
		case slices.Contains(builtIn, strings.TrimPrefix(j.fileFrom(j.file, target), site.AsPrefix(j.source))):
		case n.Has("glob") && at == entry && strings.ContainsAny(target, "*?["):
			j.settle(at, target, "toc.empty_glob", j.glob(j.file, target))
		default:
			name, _ := j.nameOf(target)
			page := j.document(j.file, name)
			if page.Wanted == "" { // the file is there
				j.settle(at, target, "toc.excluded", page)
			} else {
				j.settle(at, target, "toc.not_readable", page)
			}
		}
	}
}

func (g *generator) glob(from, target string) site.Target {
	file := g.fileFrom(from, target)
	pattern, _ := site.Below(g.source, file)
	for name, other := range g.documents() {
		if other != from && rst.Matches(pattern, name) {
			return site.Target{}
		}
	}
	fault := site.Target{Fault: "the pattern matches no page; correct it or remove it", Wanted: file + g.suffixes[0]}
	return fault.Unless(g.fileSupplier(path.Join(path.Dir(file), "any.page"+g.suffixes[0])))
}

// settle counts a reference as sound, unchecked or broken. Sphinx's name for that fault is warning.
func (j *judgement) settle(at source.Place, written, warning string, target site.Target) {
	switch {
	case target.Unchecked != "":
		j.leave(at, target.Unchecked)
	case target.Fault == "":
		j.verdict.Checked.Links++
	case strings.Contains(written, "|") || isTemplate(at.Locate().Excerpt):
		j.leave(at, "it holds template syntax")
	case target.Wanted != "" && j.isBuiltPage(target.Wanted):
		j.leave(at, "the target is generated, by `site.generated`, .gitignore or a build script")
	case j.generator != nil && j.suppresses(warning):
		j.leave(at, "conf.py suppresses the warning")
	default:
		j.verdict.Checked.Links++
		j.verdict.Findings = append(j.verdict.Findings,
			diag.Findingf(diag.BrokenReference, at.Locate(), strings.Clone(written), "broken reference `%s`: %s", written, target.Fault))
	}
}

func isTemplate(line string) bool {
	return strings.Contains(line, "{{") || strings.Contains(line, "{%")
}

// isBuiltPage tries each suffix of a page, since its name has none.
func (j *judgement) isBuiltPage(file string) bool {
	stem, isPage := j.nameOf(file)
	return j.isBuilt(file) || isPage && slices.ContainsFunc(j.suffixes, func(suffix string) bool { return j.isBuilt(stem + suffix) })
}

func (j *judgement) leave(at source.Place, reason string) {
	j.verdict.Unchecked = append(j.verdict.Unchecked, diag.UncheckedAt(at.Locate(), "reference", reason))
}
