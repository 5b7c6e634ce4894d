package names

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"nbcheck/internal/diag"
)

// occurrence is an event in its block.
type occurrence struct {
	*snippet
	*event
}

// variable is what is known of a global name at the current step.
type variable struct {
	presence
	ever     bool       // something binds it, at some time
	shared   bool       // a function binds it, so it may come back whenever it is deleted
	resets   int        // how many the namespace had seen when it was bound
	maybe    string     // why it may be bound unseen
	probed   bool       // the code has asked whether it exists
	lost     occurrence // what took its value away, or only seemed to give it one
	forTypes occurrence // its binding that never runs
	body     []event    // of its def, until a call has been followed
	home     *snippet   // of that body
	waiting  []int      // the misses that its next binding will explain
}

// miss is a read that found no value.
type miss struct {
	occurrence
	lost  occurrence // the variable's, at that time
	later occurrence // the next binding
	call  occurrence // by which a function's body came to run
}

// namespace runs blocks' events in order, and reports the reads that would fail.
type namespace struct {
	*document
	graph     *graph // for a marimo cell, which also sees what the others bind
	maybeAny  string // why any name may be bound
	resets    int
	lastReset occurrence
	misses    []miss
	calls     int // how many are being followed, one within another
}

func (ns *namespace) variable(name string) *variable {
	v := ns.work.variables[name]
	if v == nil {
		v = ns.work.values.Next()
		ns.work.variables[name] = v
	}
	if v.resets != ns.resets {
		v.resets = ns.resets
		if v.bound {
			v.bound, v.shared, v.lost = false, false, ns.lastReset
		}
	}
	return v
}

func (ns *namespace) has(name string) bool {
	v := ns.work.variables[name]
	return v != nil && v.bound && v.resets == ns.resets
}

func (ns *namespace) run(c *snippet) {
	for i := range c.events {
		switch at := (occurrence{c, &c.events[i]}); at.kind {
		case read:
			ns.read(at, occurrence{})
		case bind, update, catch:
			ns.bind(at, i)
		case unbind, uncatch:
			if v := ns.variable(at.name); !c.silent && v.bound && !v.shared {
				v.apply(at.kind, at.context)
				v.lost, v.body = at, nil
			}
		case nearMiss:
			ns.variable(at.name).lost = at
		case maybeBind:
			ns.variable(at.name).maybe = at.detail
		case probe:
			ns.variable(at.name).probed = true
		case maybeBindAny:
			ns.maybeAny = cmp.Or(ns.maybeAny, at.detail)
		case unread:
			if !c.silent {
				ns.unchecked(at.location(), "magic", at.detail)
			}
		case reset:
			if !c.silent && !at.is(deferred|conditional) {
				ns.resets, ns.lastReset = ns.resets+1, at
			}
		case unboundLocal:
			if ns.page.Allows(at.Block) && elidedLines().MatchString(at.Code.Value[max(at.start-elisionReach, 0):at.start]) {
				ns.uncheckedName(at, "the code that is left out above it may bind it")
				break
			}
			ns.report(at, diag.UsedBeforeBound, at.name, fmt.Sprintf("`%s` %s", at.name, at.detail))
		}
	}
}

func (ns *namespace) bind(at occurrence, index int) {
	v := ns.variable(at.name)
	if at.is(neverRuns) {
		v.forTypes = at
		return
	}
	if at.kind == update && at.silent {
		v.bound = true
	}
	v.apply(at.kind, at.context)
	if at.kind == catch && !v.beforeCatch {
		return // the name is not for the code around the handler
	}
	v.ever, v.body, v.shared = true, nil, v.shared || at.is(deferred)
	if at.is(callable) && !at.is(deferred|conditional) {
		v.home, v.body = at.snippet, bodyOf(at.events[:index+1])
	}
	if at.kind != update {
		for _, i := range v.waiting {
			ns.misses[i].later = at
		}
		v.waiting = nil
	}
}

// bodyOf returns the events of the function that the last event binds.
func bodyOf(events []event) []event {
	def := len(events) - 1
	first := def
	for first > 0 && events[first-1].is(deferred) && events[first-1].start > events[def].start {
		first--
	}
	return events[first:def]
}

// read checks a read. One in a function's body is checked again, as if at top level, if a call to
// that function is sure to reach it.
func (ns *namespace) read(at, call occurrence) {
	v := ns.work.variables[at.name]
	switch {
	case at.silent || at.is(unevaluated):
	case v != nil && v.bound && v.resets == ns.resets:
		ns.page.Resolve(at.name)
		if v.body != nil && at.is(called) && !at.is(conditional) && (call.snippet != nil || !at.is(deferred)) {
			ns.call(v, cmp.Or(call, at))
		}
	case ns.graph.binds(at) || ns.provides(at.Block, at.name) || ns.servesTypes(at):
	case at.is(handled):
		ns.variable(at.name).probed = true
	default:
		ns.missed(at, call)
	}
}

// maxCallDepth is Python's own limit on recursion.
const maxCallDepth = 1000

// call follows a function's first call; later ones can only find more names bound.
func (ns *namespace) call(function *variable, call occurrence) {
	if ns.calls == maxCallDepth {
		return
	}
	ns.calls++
	defer func() { ns.calls-- }()
	body := function.body
	function.body = nil
	for i := range body {
		if e := &body[i]; e.kind == read && !e.is(conditional) {
			ns.read(occurrence{function.home, e}, call)
		}
	}
}

func (ns *namespace) missed(at, call occurrence) {
	v := ns.variable(at.name)
	if at.is(deferred) && call.snippet == nil {
		ns.misses = append(ns.misses, miss{occurrence: at})
	} else if reason := ns.whyUnchecked(at, v); reason != "" {
		ns.uncheckedName(at, reason)
	} else {
		v.waiting = append(v.waiting, len(ns.misses))
		ns.misses = append(ns.misses, miss{occurrence: at, lost: v.lost, call: call})
	}
}

// whyUnchecked says why a read that finds no value may be fine all the same, if it may.
func (ns *namespace) whyUnchecked(at occurrence, v *variable) string {
	reason := cmp.Or(v.maybe, ns.maybeAny, ns.graph.whyUnchecked(at.name))
	switch {
	case reason != "":
		return reason
	case v.probed && at.is(deferred|conditional):
		return "the code tests whether it exists"
	case isPython2Builtin(at.name) && (ns.isPython2() || at.is(conditional) && strings.Contains(at.Code.Value, "version_info")):
		return forPython2
	case ns.isBoundInProse(at.name):
		return "code in a text cell binds it, which runs in the script but not in Jupyter"
	case ns.mayAwaitStudent(at):
		return leftToStudent
	}
	return ""
}

// finish judges the misses, now that every binding is known.
func (ns *namespace) finish() {
	if ns == nil {
		return
	}
	for _, m := range ns.misses {
		v := ns.work.variables[m.name]
		switch {
		case ns.reported[m.name] || m.is(deferred|annotation) && ns.servesTypes(m.occurrence):
		case m.is(deferred) && m.call.snippet == nil && (v.ever || v.lost.event != nil && v.lost.kind == uncatch && v.lost.snippet == m.snippet):
		case m.is(swallowed) && (v.ever || UsualImport(m.name).Name == ""):
			ns.uncheckedName(m.occurrence, "in a `try` that catches every exception")
		case m.is(deferred) && m.call.snippet == nil:
			if reason := ns.whyUnchecked(m.occurrence, v); reason != "" {
				ns.uncheckedName(m.occurrence, reason)
			} else {
				ns.unbound(m.occurrence, v.lost)
			}
		case m.later.snippet == nil && v.ever && m.lost.snippet == nil:
			ns.onlyUpdated(m.occurrence)
		case m.later.snippet == nil:
			ns.unbound(m.occurrence, m.lost)
		case m.later.snippet == m.snippet && m.loop.holds(m.later.start):
		case m.is(annotation) && !ns.evaluatesAnnotations():
		case m.lost.snippet != nil && m.lost.kind != nearMiss:
			ns.unbound(m.occurrence, m.lost)
		default:
			ns.tooEarly(m)
		}
	}
}

// evaluatesAnnotations reports whether a forward reference in an annotation is known to fail.
func (d *document) evaluatesAnnotations() bool {
	if !d.Format.JSON {
		return false
	}
	var major, minor int
	_, err := fmt.Sscanf(gjson.GetBytes(d.Metadata(), "language_info.version").Str, "%d.%d", &major, &minor)
	return err != nil || major == 3 && minor < 14
}
