package docsbuild

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// An effect changes a plan as one setting asks.
type effect func(*Plan, setting)

// setting is a value that a source has, and the document that it is applied to.
type setting struct {
	Source
	key   string
	value any
	path  string
}

// text is a single value as YAML would spell it, and empty for any other.
func (s setting) text() string {
	switch s.value.(type) {
	case string, bool, int, float64:
		return fmt.Sprint(s.value)
	}
	return ""
}

func (s setting) is(word string) bool { return strings.EqualFold(s.text(), word) }

func (s setting) isComputed() bool { return s.value == Computed{} }

// texts returns the strings of a list, or a single one. They are complete unless some are computed.
func (s setting) texts() (texts []string, complete bool) {
	items, isList := s.value.([]any)
	if !isList {
		items = []any{s.value}
	}
	for _, item := range items {
		if text, isText := item.(string); isText {
			texts = append(texts, text)
		}
	}
	return texts, !slices.Contains(items, any(Computed{}))
}

// reasonIf returns the setting as the reason for something that holds.
func (s setting) reasonIf(holds bool) string {
	if !holds {
		return ""
	}
	return fmt.Sprintf("`%s: %s` in %s", s.key, s.text(), s.Name)
}

func evaluates(p *Plan, s setting) { p.NoEval = s.reasonIf(s.is("false")) }

func allowsErrors(p *Plan, s setting) { p.MayRaise = s.is("true") }

// offAt turns execution off at some values. Many projects turn it off as a whole only because their CI
// runs the notebooks, so that stops nothing.
func offAt(values ...string) effect {
	return func(p *Plan, s setting) {
		off := slices.ContainsFunc(values, s.is)
		if s.Kind&projectWide != 0 {
			p.buildRunsNothing = p.buildRunsNothing || off
		} else {
			p.off = cmp.Or(p.off, s.reasonIf(off))
		}
	}
}

// enables is Quarto's switch, which a nearer source can turn on again.
func enables(p *Plan, s setting) {
	if s.text() != "" {
		p.disabled = s.reasonIf(s.is("false") && s.Kind&projectWide == 0)
	}
}

func freezes(p *Plan, s setting) { p.frozen = s.reasonIf(s.is("true") && s.Kind&projectWide == 0) }

// noLimit stands for a time-out of -1 or None.
const noLimit = 1000 * time.Hour

func limitsTime(p *Plan, s setting) {
	seconds, _ := strconv.ParseFloat(s.text(), 64)
	limit := time.Duration(math.Min(seconds, noLimit.Seconds()) * float64(time.Second))
	switch {
	case s.isComputed():
		unfollowed(p, s)
	case s.value == nil || seconds < 0:
		p.Timeout, p.DefaultTimeout = 0, noLimit
	case s.Kind&own != 0:
		p.Timeout = limit
	default:
		p.DefaultTimeout = limit
	}
}

func replacesKernel(p *Plan, s setting) {
	if s.isComputed() {
		unfollowed(p, s)
	} else if name, _ := s.value.(string); name != "" {
		p.Kernel = name
	}
}

func namesDefaultKernel(p *Plan, s setting) {
	if name, isText := s.value.(string); isText {
		p.DefaultKernel = name
	}
}

// configuresKernel passes over the arguments that nbsphinx's manual suggests, which only style figures.
func configuresKernel(p *Plan, s setting) {
	arguments, complete := s.texts()
	if !complete || slices.ContainsFunc(arguments, func(argument string) bool { return !strings.HasPrefix(argument, "--InlineBackend.") }) {
		unverifiable(p, s)
	}
}

func runsInProject(p *Plan, s setting) {
	if s.is("project") {
		p.Dir = s.Dir
	}
}

// setsVariables passes on what conf.py puts in the environment, which its kernels inherit. Those that
// Python reads as it starts would come too late for a warm process.
func setsVariables(p *Plan, s setting) {
	variables, _ := s.value.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		s.key, s.value = "os.environ['"+name+"']", variables[name]
		switch text, known := s.value.(string); {
		case name == "PYTHONPATH":
			unverifiable(p, s)
		case known && !strings.HasPrefix(name, "PYTHON"):
			p.Variables = append(p.Variables, name+"="+text)
		default:
			unfollowed(p, s)
		}
	}
}

// unfollowed notes a setting under which the build may fail where nbcheck passes.
func unfollowed(p *Plan, s setting) {
	if s.value != nil && !s.is("false") {
		p.Unfollowed = append(p.Unfollowed, fmt.Sprintf("nbcheck does not follow `%s` in %s", s.key, s.Name))
	}
}

// unverifiable notes one under which it may also pass where nbcheck fails.
func unverifiable(p *Plan, s setting) {
	before := len(p.Unfollowed)
	unfollowed(p, s)
	if len(p.Unfollowed) > before {
		p.Unverifiable = p.Unfollowed[before]
	}
}

// matched says which of a setting's patterns takes the document, if one does.
func (s setting) matched(matches matcher) string {
	patterns, _ := s.texts()
	for _, pattern := range patterns {
		if matches(pattern, s.Dir, s.path) {
			return fmt.Sprintf("`%s` in %s has %s", s.key, s.Name, pattern)
		}
	}
	return ""
}

// mayMatch reports whether a pattern that is computed, or only sometimes there, may take the document.
func (s setting) mayMatch(matches matcher) bool {
	items, _ := s.value.([]any)
	_, complete := s.texts()
	return !complete || slices.ContainsFunc(items, func(item any) bool {
		pattern, sometimes := item.(Perhaps)
		return sometimes && matches(string(pattern), s.Dir, s.path)
	})
}

// excludes keeps the documents that patterns match from running.
func excludes(matches matcher) effect {
	return func(p *Plan, s setting) {
		p.excluded = cmp.Or(p.excluded, s.matched(matches))
		if p.excluded == "" && s.mayMatch(matches) {
			unverifiable(p, s)
		}
	}
}

// omits keeps them out of the build.
func omits(matches matcher) effect {
	return func(p *Plan, s setting) {
		p.Omitted = cmp.Or(p.Omitted, s.matched(matches))
		if p.Omitted == "" && s.mayMatch(matches) {
			unfollowed(p, s)
		}
	}
}

// buildsOnly keeps all others out.
func buildsOnly(matches matcher) effect {
	return func(p *Plan, s setting) {
		if patterns, _ := s.texts(); len(patterns) > 0 && s.matched(matches) == "" {
			p.Omitted = cmp.Or(p.Omitted, fmt.Sprintf("`%s` in %s leaves it out", s.key, s.Name))
		}
	}
}

// renders reads Quarto's list, in which "!" excludes. Quarto runs no .ipynb file unless it is told to, so
// a list that merely lacks one says nothing about running it.
func renders(p *Plan, s setting) {
	omits(func(pattern, dir, path string) bool {
		rest, negated := strings.CutPrefix(pattern, "!")
		return negated && matchesAtAnyDepth(rest, dir, path)
	})(p, s)
	if !strings.EqualFold(filepath.Ext(s.path), ".ipynb") {
		buildsOnly(matchesForQuarto)(p, s)
	}
}
