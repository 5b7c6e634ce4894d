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

func (s setting) has(item string) string {
	return fmt.Sprintf("`%s` in %s has %s", s.key, s.Name, item)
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

// addsArguments passes over a kernel's arguments, if each has one of some harmless starts.
func addsArguments(harmless ...string) effect {
	return func(p *Plan, s setting) {
		arguments, complete := s.texts()
		matters := func(argument string) bool {
			return !slices.ContainsFunc(harmless, func(start string) bool { return strings.HasPrefix(argument, start) })
		}
		if !complete || slices.ContainsFunc(arguments, matters) {
			unverifiable(p, s)
		}
	}
}

func runsInTemp(p *Plan, s setting) {
	p.InTemp = s.is("true")
	if s.isComputed() {
		unfollowed(p, s)
	}
}

// sharesSession is for bookdown, which by default runs all chapters in one R process, in the book's
// folder. The index comes first, so it owes nothing to the others.
func sharesSession(p *Plan, s setting) {
	isChapter := filepath.Dir(s.path) == s.Dir || s.Values["rmd_files"] != nil || s.Values["rmd_subdir"] != nil
	if s.is("true") || s.is("yes") || !isChapter {
		return
	}
	p.Dir = s.Dir
	if s.path != filepath.Join(s.Dir, "index.Rmd") {
		p.doubt(fmt.Sprintf("nbcheck does not share a session between chapters, as bookdown does without `%s` in %s", s.key, s.Name))
	}
}

// skipsFlags takes the names of nbdev's directives, such as `#| notest`, that keep a cell from running.
func skipsFlags(p *Plan, s setting) {
	flags, _ := s.texts()
	for flag := range strings.FieldsSeq(strings.Join(flags, " ")) {
		p.SkippedFlags = append(p.SkippedFlags, Skip{flag, s.has(flag)})
	}
}

// removesCells follows mkdocs-jupyter, which takes only the first tag, and removes its cells before it runs any.
func removesCells(p *Plan, s setting) {
	if tags, _ := s.texts(); len(tags) > 0 {
		p.SkippedTags = append(p.SkippedTags, Skip{tags[0], s.has(tags[0])})
	}
}

func runsInProject(p *Plan, s setting) {
	if s.is("project") {
		p.Dir = s.Dir
	}
}

// setsVariables passes on what a build puts in the environment, which its kernels inherit. Those that
// Python reads as it starts would come too late for a warm process.
func setsVariables(p *Plan, s setting) {
	variables, _ := s.value.(map[string]any)
	key := s.key
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		s.key, s.value = key+"['"+name+"']", variables[name]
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

// doubt notes why the build may pass where nbcheck fails.
func (p *Plan) doubt(reason string) {
	p.Unfollowed, p.Unverifiable = append(p.Unfollowed, reason), reason
}

// unverifiable notes one under which it may also pass where nbcheck fails.
func unverifiable(p *Plan, s setting) {
	before := len(p.Unfollowed)
	unfollowed(p, s)
	if len(p.Unfollowed) > before {
		p.Unverifiable = p.Unfollowed[before]
	}
}
