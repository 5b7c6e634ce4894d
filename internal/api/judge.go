package api

import (
	"cmp"
	"slices"

	"nbcheck/internal/library"
)

// judge puts one document's questions to one source of answers.
type judge struct {
	*analysis
	module       finder
	free         func(name string) *term // what a name that the document never binds stands for, or nil
	whyUnchecked excuser
	outcomes     map[*term]*outcome
}

type (
	// finder finds a top-level module. The zero Answer is for one that its source does not have.
	finder func(name string) library.Answer
	// excuser has the last word before a fault is reported: see library.Project.WhyUnchecked.
	excuser func(owner library.Object, name string, found bool) string
)

func newJudge(a *analysis, module finder, free func(string) *term, whyUnchecked excuser) *judge {
	type question struct {
		owner library.Info
		name  string
		found bool
	}
	reasons := map[question]string{}
	once := func(owner library.Object, name string, found bool) string {
		key := question{owner.Info(), name, found}
		if _, asked := reasons[key]; !asked {
			reasons[key] = whyUnchecked(owner, name, found)
		}
		return reasons[key]
	}
	return &judge{analysis: a, module: module, free: free, whyUnchecked: once, outcomes: map[*term]*outcome{}}
}

// outcome is what became of a term. With neither judged nor unchecked, it is about nothing that the source knows.
type outcome struct {
	object    library.Object
	judged    bool
	unchecked string
	fault     *fault

	// The object is this member of this owner, where that is how it was reached.
	owner library.Object
	name  string
	path  string // a module's dotted name
}

// isOfClass reports whether the object is a class, or was reached through one.
func (o *outcome) isOfClass() bool {
	return o.object.Info().Kind == library.Class || o.owner != nil && o.owner.Info().Kind == library.Class
}

// fault is a member that is missing, or a call that does not fit.
type fault struct {
	owner *outcome

	signature library.Signature
	misfit    library.Fault
	parameter string
}

func (j *judge) evaluate(t *term) *outcome {
	if t == nil {
		return new(outcome)
	}
	if j.outcomes[t] == nil {
		j.outcomes[t] = new(outcome) // for variables that are assigned from each other
		j.outcomes[t] = j.work(t)
	}
	return j.outcomes[t]
}

func (j *judge) work(t *term) *outcome {
	switch t.kind {
	case topLevel:
		answer := j.module(t.name)
		return &outcome{object: answer.Object, judged: answer.Object != nil, unchecked: answer.Unchecked, path: t.name}
	case anyValue, anyImport:
		if v := t.variable; !v.bound && v.name != "" {
			return j.evaluate(j.free(v.name))
		} else if t.kind == anyValue || v.agreed.isImport() {
			return j.evaluate(v.agreed)
		}
		return new(outcome)
	}
	of := j.evaluate(t.of)
	switch {
	case of.object == nil:
		return new(outcome)
	case t.kind == call:
		return j.call(t, of)
	case t.kind == entered:
		if method := of.object.Member(t.name).Object; method != nil {
			return &outcome{object: method.Call().Result}
		}
		return new(outcome)
	}
	return j.member(t, of)
}

const uncheckedAssigned = "the document sets it, or asks whether it is there"

func (j *judge) member(t *term, of *outcome) *outcome {
	var answer library.Answer
	if t.kind == submodule {
		answer = of.object.Submodule(t.name)
	} else {
		answer = of.object.Member(t.name)
	}
	result := &outcome{object: answer.Object, unchecked: answer.Unchecked, owner: of.object, name: t.name, path: of.path + "." + t.name}
	switch {
	case answer.Missing && (j.assigned[t.name] || j.isAltered(of.object)):
		result.unchecked = uncheckedAssigned
	case answer.Missing:
		result.unchecked = j.whyUnchecked(of.object, t.name, false)
	case j.assigned[t.name] && t.kind == member && result.object != nil && result.object.Info().Kind != library.Module:
		result.object = nil // it may have been replaced
	}
	result.judged = result.unchecked == "" && (answer.Missing || of.object.Info().Kind != library.Function)
	if result.judged && answer.Missing {
		result.fault = &fault{owner: of}
	}
	return result
}

// isAltered reports whether the document may set any attribute on an object, or on its class.
func (j *judge) isAltered(object library.Object) bool {
	return j.altersAny && object.Info().Kind != library.Module || slices.ContainsFunc(j.altered, func(t *term) bool {
		other := j.evaluate(t).object
		return other != nil && other.Info().Name == object.Info().Name
	})
}

func (j *judge) call(t *term, function *outcome) *outcome {
	known := function.object.Call()
	result := &outcome{object: known.Result, unchecked: known.Unchecked}
	var first *fault
	arguments := t.arguments
	if known.Wrapped { // so only a keyword that nothing takes is sure to fail
		arguments = library.Arguments{Unpacked: true, Keywords: slices.DeleteFunc(slices.Clone(arguments.Keywords), func(keyword string) bool {
			return slices.Contains(known.Intercepted, keyword)
		})}
	}
	for _, signature := range known.Signatures {
		switch misfit, parameter := signature.Fit(arguments); {
		case misfit == library.Absorbed:
			result.unchecked = "*args or **kwargs takes an argument"
			return result
		case misfit == library.Fits && t.arguments.Unpacked:
			result.unchecked = "it unpacks arguments, or leaves some out"
			return result
		case misfit == library.Fits:
			result.judged = true
			return result
		case first == nil:
			first = &fault{signature: signature, misfit: misfit, parameter: parameter}
		}
	}
	if first == nil {
		return result
	}
	if function.owner != nil {
		result.unchecked = j.whyUnchecked(function.owner, function.name, true)
	}
	if function.object.Info().Kind == library.Class {
		result.unchecked = cmp.Or(result.unchecked, j.whyUnchecked(function.object, "__init__", true))
	}
	if result.unchecked == "" {
		result.judged, result.fault = true, first
	}
	return result
}
