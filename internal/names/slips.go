package names

// Some free names are mistakes whatever the rest of their page leaves out, since their own block shows what was meant.

import (
	"slices"
	"strings"

	"nbcheck/internal/lazy"
)

var (
	foreignLiterals = map[string]string{"true": "True", "false": "False", "null": "None"}
	moduleImport    = lazy.Regexp(`(?m)^[ \t>.]*import ([\w.]+)(?: as (\w+))?[ \t]*$`)
)

// meant returns what a block should have in place of a free name, or "".
func (ns *namespace) meant(m miss) string {
	if literal := foreignLiterals[m.name]; literal != "" {
		// Alone in its block it may be JSON, and outside brackets a line of some config.
		above := m.Code.Value[:m.start]
		isInBrackets := strings.Count(above, "(")+strings.Count(above, "{") > strings.Count(above, ")")+strings.Count(above, "}")
		if isInBrackets && slices.ContainsFunc(m.events, func(e event) bool { return foreignLiterals[e.name] == "" }) {
			return literal
		}
		return ""
	}
	if member := ns.asMember(m); member != "" {
		return member
	}
	return unreadNamesake(m.occurrence)
}

func isDefinition(code string, at int) bool {
	return strings.HasSuffix(code[:at], "def ") || strings.HasSuffix(code[:at], "class ")
}

// asMember returns a name as the member of a module that its block imports, if it is known to be one.
func (ns *namespace) asMember(m miss) string {
	if m.later.snippet != nil || !ns.isImportable(m.occurrence) {
		return ""
	}
	for _, match := range moduleImport().FindAllStringSubmatch(m.Code.Value, -1) {
		module, alias := match[1], match[1]
		if match[2] != "" {
			alias = match[2]
		}
		member, own := alias+"."+m.name, ns.library.Packages()[module]
		isMember := own != nil && slices.Contains(own.Names(false), m.name) || strings.Contains(ns.File.Value, member+"(") || strings.Contains(ns.File.Value, "@"+member+"\n")
		if isMember && !strings.Contains(ns.File.Value, "from "+module) {
			return member
		}
	}
	return ""
}

// unreadNamesake returns a variable that a block sets above a read and never uses, if the two differ only by
// words at the start or by a plural.
func unreadNamesake(at occurrence) string {
	var unread []string
	for _, e := range at.events {
		if e.kind == bind && e.start < at.start && !e.is(imported|inClass) && areNamesakes(e.name, at.name) &&
			strings.Contains(at.Code.Value[e.start:at.start], "\n") && !isDefinition(at.Code.Value, int(e.start)) {
			unread = append(unread, e.name)
		} else if e.kind == read {
			unread = slices.DeleteFunc(unread, func(name string) bool { return name == e.name })
		}
		if e.start == at.start && len(unread) == 0 { // what is bound from here on is the read's own statement, or later
			return ""
		}
	}
	if len(unread) == 0 {
		return ""
	}
	return unread[0]
}

func areNamesakes(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	return b == a+"s" || strings.HasSuffix(b, "_"+a)
}
