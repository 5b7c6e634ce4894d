package names

import (
	"strings"

	"nbcheck/internal/python"
)

// typeChecking names the constant that is true only for a type checker.
const typeChecking = "TYPE_CHECKING"

// branchTraits says what the tests of an `if`, `and` or `or` make of one of its parts, if they ask
// for a type checker.
func (u *unit) branchTraits(choice, part *python.Node) traits {
	if !u.asksTypeChecking {
		return 0
	}
	if choice.Kind == python.If && part == choice.First.Next && u.LastWord(choice.First) == typeChecking && !u.setsTypeChecking {
		return forTypes | neverRuns
	}
	return u.errorHandling(choice, func() traits {
		for test := range choice.Children() {
			if test.Kind != python.Block && test.Kind != python.Else && strings.Contains(u.Text(test), typeChecking) {
				return forTypes
			}
		}
		return 0
	})
}

// noteAssignment looks out for code that may make the constant true.
func (u *unit) noteAssignment(target *python.Node) {
	if u.asksTypeChecking && u.LastWord(target) == typeChecking && u.Text(target.Parent.Last()) != "False" {
		u.setsTypeChecking = true
	}
}

// typeBinding returns where a name is bound for a type checker alone, if it is.
func (ns *namespace) typeBinding(name string) occurrence {
	if ns.graph != nil && ns.graph.definitions[name].snippet != nil && ns.graph.definitions[name].is(neverRuns) {
		return ns.graph.definitions[name]
	}
	if v := ns.work.variables[name]; v != nil {
		return v.forTypes
	}
	return occurrence{}
}

// servesTypes reports whether a read may do with a binding that never runs. Such a binding is also
// how people tell their editor of a name that the platform provides.
func (ns *namespace) servesTypes(at occurrence) bool {
	return ns.typeBinding(at.name).snippet != nil &&
		(at.is(forTypes) || isPlatformName(at.name) || at.is(annotation) && (at.is(deferred|conditional) || !ns.evaluatesAnnotations()))
}
