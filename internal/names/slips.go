package names

// Some free names are mistakes whatever the rest of their page leaves out, since their own block shows what was meant.

import (
	"cmp"
	"slices"
	"strings"

	"nbcheck/internal/lazy"
	"nbcheck/internal/notebook"
)

var (
	foreignLiterals = map[string]string{"true": "True", "false": "False", "null": "None"}
	moduleImport    = lazy.Regexp(`(?m)^[ \t>.]*import ([\w.]+)(?: as (\w+))?[ \t]*$`)
)

// meant returns what a block should have in place of a free name, or "".
func (ns *namespace) meant(m miss) string {
	if literal := foreignLiterals[m.name]; literal != "" && isArgument(m.occurrence) {
		return literal
	}
	return ns.asMember(m)
}

// isArgument reports whether a value stands in the brackets of some code. Alone in its block it may be JSON, and
// outside brackets a line of some config.
func isArgument(at occurrence) bool {
	above := at.Code.Value[:at.start]
	return strings.Count(above, "(")+strings.Count(above, "{") > strings.Count(above, ")")+strings.Count(above, "}") &&
		!at.is(called) && slices.ContainsFunc(at.events, func(e event) bool { return foreignLiterals[e.name] == "" })
}

// asMember returns a name as the member of a module that its block imports, if it is known to be one.
func (ns *namespace) asMember(m miss) string {
	if m.later.snippet != nil || !ns.isImportable(m.occurrence) {
		return ""
	}
	for _, match := range moduleImport().FindAllStringSubmatch(m.Code.Value, -1) {
		member, own := cmp.Or(match[2], match[1])+"."+m.name, ns.library.Packages()[match[1]]
		isUsed := func(block *notebook.Block) bool {
			return strings.Contains(block.Code.Value, member+"(") || strings.Contains(block.Code.Value, "@"+member+"\n")
		}
		if (own != nil && slices.Contains(own.Names(false), m.name) || slices.ContainsFunc(ns.Blocks, isUsed)) && !strings.Contains(ns.File.Value, "from "+match[1]) {
			return member
		}
	}
	return ""
}
