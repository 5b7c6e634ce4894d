package names

import (
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/excerpt"
	"nbcheck/internal/notebook"
)

// free reports a name that is read without a value, or leaves that to its page if it may be an excerpt's.
func (ns *namespace) free(m miss, rule diag.Rule, explain func() (string, []diag.Note)) {
	// No reader supplies a name that the page itself deletes, or that the same block imports below.
	importedBelow := m.later.snippet != nil && m.later.is(imported)
	if !ns.page.Allows(m.Block) || m.lost.snippet != nil && m.lost.kind != nearMiss || importedBelow && m.later.snippet == m.snippet && !m.Language.IsTranscript() {
		ns.reportOnce(m.occurrence, rule, explain)
		return
	}
	if ns.silenced(m.occurrence, rule) || !firstTime(&ns.reported, m.name) {
		return
	}
	name := excerpt.Name{Finding: diag.Finding{Rule: rule, Location: m.location(), Subject: strings.Clone(m.name)}}
	name.Message, name.Notes = explain()
	if m.later.snippet == nil || importedBelow {
		name.Import = usualModule(m.name)
		name.Importable = importedBelow || ns.isImportable(m.occurrence)
		name.Misspelt = ns.likelyName(m.occurrence, ns.candidates) != ""
		name.Own = ns.isOwn(m.name)
	}
	ns.page.Add(name)
}

// usualModule returns the module from which a name is most often imported, if it is well known.
func usualModule(name string) string {
	if words := strings.Fields(usualImports()[name]); len(words) > 1 {
		return words[1]
	}
	return ""
}

// isImportable reports whether a name is used as a class is, or, on a page that has imports, as a
// module or a function is.
func (d *document) isImportable(at occurrence) bool {
	if first := at.name[0]; 'A' <= first && first <= 'Z' {
		return strings.ToUpper(at.name) != at.name
	}
	hasAttribute := strings.HasPrefix(at.Code.Value[at.end:], ".")
	return (at.is(called) || hasAttribute) && (d.shows("import ") || strings.Contains(at.Code.Value, "print("))
}

// shows reports whether any block's code holds a text. A page has few names that need to ask.
func (d *document) shows(text string) bool {
	return len(d.reported) <= maxSuggestions && slices.ContainsFunc(d.Blocks, func(block *notebook.Block) bool {
		return strings.Contains(block.Code.Value, text)
	})
}

// isOwn reports whether a name is one of the project's packages, its usual alias, or a name at its top.
func (d *document) isOwn(name string) bool {
	module, _, _ := strings.Cut(usualModule(name), ".")
	for own, object := range d.packages() {
		if own == name || own == module {
			return true
		}
		if module == "" && !d.shows("from "+own) && !d.shows("import "+own) && slices.Contains(object.Names(false), name) {
			return true
		}
	}
	return false
}
