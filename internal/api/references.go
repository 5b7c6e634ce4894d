package api

// A reference names an object in prose or asks for its documentation: mkdocstrings' `::: pkg.Name`
// and `[text][pkg.Name]`, autodoc's directives, and Sphinx's Python roles.

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/excerpt"
	"nbcheck/internal/library"
	"nbcheck/internal/notebook"
	"nbcheck/internal/project"
)

// resolution is what became of a dotted name. The zero value is for one that is not the project's.
type resolution struct {
	found     bool
	unchecked string

	owner *outcome // that lacks the word
	words []string // the whole name
	word  int
}

func (d *document) checkReferences() {
	for _, ref := range d.APIReferences() {
		result := d.resolveReference(ref)
		if result.owner != nil {
			result.unchecked = d.excuseReference(ref, result)
		}
		switch {
		case result.found, ref.Of != "" && result.word < len(result.words)-1: // its directive is reported
		case result.unchecked != "":
			d.leave(diag.UncheckedAt(ref.At.Locate(), "reference", result.unchecked))
		case result.owner != nil:
			d.verdict.Findings = append(d.verdict.Findings, diag.Finding{
				Rule: diag.BrokenReference, Location: ref.At.Locate(), Subject: strings.Clone(ref.Target),
				Message: d.lacks(result.owner, result.words[result.word], false),
			})
		}
	}
}

// resolveReference tries a target by itself, in the current class, and in the current module.
func (d *document) resolveReference(ref notebook.APIReference) (best resolution) {
	for _, scope := range [][]string{nil, {ref.Module, ref.Class}, {ref.Module}, {ref.Class}} {
		if slices.Contains(scope, "") {
			continue
		}
		words := strings.Split(strings.Join(append(scope, strings.TrimPrefix(ref.Of+".", ".")+ref.Target), "."), ".")
		if slices.Contains(words, "") {
			continue
		}
		result := d.resolve(words)
		if result.owner != nil && scope != nil && !isMeantInScope(ref, result) {
			continue
		}
		if result.found {
			return result
		}
		result.unchecked = cmp.Or(best.unchecked, result.unchecked)
		if best.owner == nil {
			best = result
		}
		best.unchecked = result.unchecked
	}
	if best.unchecked != "" {
		best.owner = nil
	}
	return best
}

// isMeantInScope reports whether a target that the current module or class lacks was to be found there.
// A role may as well name a builtin or another project's module, unless it starts at one of our classes.
func isMeantInScope(ref notebook.APIReference, result resolution) bool {
	first := len(result.words) - strings.Count(ref.Target, ".") - 1
	if result.word > first {
		return ref.Imported || result.owner.object.Info().Kind == library.Class
	}
	return ref.Imported && result.word == len(result.words)-1
}

func (d *document) resolve(words []string) resolution {
	top := d.ours(words[0]).Object
	if top == nil {
		return resolution{}
	}
	return d.descend(top, words, 1)
}

// descend follows a name from one of its words. Where a package has a module and a function of one
// name, either may be meant.
func (d *document) descend(owner library.Object, words []string, i int) resolution {
	if owner == nil || i == len(words) {
		return resolution{found: true}
	}
	answer := owner.Member(words[i])
	if module := owner.Submodule(words[i]).Object; module != nil && module != answer.Object {
		if inModule := d.descend(module, words, i+1); inModule.found || answer.Object == nil || answer.Object.Info().Kind == library.Function {
			return inModule
		}
	}
	if answer.Missing {
		return resolution{owner: &outcome{object: owner, path: strings.Join(words[:i], ".")}, words: words, word: i}
	}
	if answer.Unchecked != "" {
		return resolution{unchecked: answer.Unchecked}
	}
	return d.descend(answer.Object, words, i+1)
}

// excuseReference returns why a reference to nothing is no error, or "".
func (d *document) excuseReference(ref notebook.APIReference, result resolution) string {
	name := strings.Join(result.words, ".")
	switch {
	case isPlaceholder(result.words[result.word]):
		return excerpt.UncheckedPlaceholder
	case strings.Contains(ref.Target, "{"), d.Page != nil && strings.Contains(ref.Target, "`"):
		return "a template or other markup stands in its name"
	case d.isDated(d.Path), !ref.Imported && d.isReferenceToAnotherVersion(ref.At):
		return uncheckedVersion
	case !ref.Imported && (d.declared()[name] || isIgnoredBySphinx(d.Document, ref.Target)):
		return "the docs describe it by hand, or conf.py ignores it"
	case !ref.Imported && describesInDocstring(result.owner.object, result.words[result.word]):
		return "a docstring describes it by hand"
	}
	return d.source.WhyUnchecked(d.folder, []string{name}, result.owner.object, result.words[result.word], false)
}

// describesInDocstring reports whether an object's file has a directive such as `.. attribute:: name`.
func describesInDocstring(owner library.Object, name string) bool {
	return regexp.MustCompile(`:: ` + regexp.QuoteMeta(name) + `\b`).MatchString(textOf(owner.Info().Path))
}

func isIgnoredBySphinx(doc *notebook.Document, target string) bool {
	for _, entry := range doc.Sphinx.Setting("nitpick_ignore").Items {
		if pair, _ := entry.Strings(); slices.Contains(pair, target) {
			return true
		}
	}
	return false
}

// declaredObjects gathers what the project's pages describe by hand, to which a reference leads
// whether or not the code has it.
func declaredObjects(p *project.Project, pages []project.File) map[string]bool {
	declared := map[string]bool{}
	for _, page := range pages {
		doc := p.Load(page)
		for _, name := range doc.DeclaredObjects() {
			declared[strings.Clone(name)] = true
		}
		doc.Release()
	}
	return declared
}
