package run

import (
	"cmp"
	"fmt"
	"go/build/constraint"
	"slices"
	"strconv"
	"strings"

	"nbcheck/internal/config"
	"nbcheck/internal/diag"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
)

// doctestMarker is carried by what a runner of doctests would take, unless the config declares that name.
const doctestMarker = "doctest"

// Selection decides which blocks a command runs.
type Selection struct {
	config     *config.Config
	enabled    []string
	expression string
	matches    func(markers []string) bool
}

// NewSelection takes a marker expression, which may be empty, and the opt-in markers and services
// that flags have enabled.
func NewSelection(cfg *config.Config, expression string, enabled []string) (*Selection, error) {
	s := &Selection{config: cfg, enabled: enabled, expression: expression}
	var err error
	s.matches, err = parseExpression(expression, append(cfg.MarkerNames(), doctestMarker))
	return s, err
}

// String tells selections apart.
func (s *Selection) String() string {
	return fmt.Sprintf("%q %q", strings.Fields(s.expression), s.enabled)
}

// Switches lists what a flag can enable: the opt-in markers and the services.
func Switches(cfg *config.Config) []string {
	names := slices.DeleteFunc(cfg.MarkerNames(), func(name string) bool { return !optIn(cfg, name) })
	for name, requirement := range cfg.Requires {
		if requirement.Address != "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func optIn(cfg *config.Config, marker string) bool {
	return marker == config.NetworkMarker || cfg.Markers[marker].OptIn
}

// parseExpression reads pytest's marker expressions. They are Go's build constraints in other words.
func parseExpression(expression string, declared []string) (func([]string) bool, error) {
	words := strings.Fields(strings.NewReplacer("(", " ( ", ")", " ) ").Replace(expression))
	if len(words) == 0 {
		return func([]string) bool { return true }, nil
	}
	operators := map[string]string{"not": "!", "and": "&&", "or": "||", "(": "(", ")": ")"}
	for i, word := range words {
		index := slices.Index(declared, word)
		if operators[word] == "" && index < 0 {
			return nil, fmt.Errorf("-m: the marker `%s` is not declared in %s%s", word, config.FileName, diag.DidYouMean(word, slices.Values(declared)))
		}
		words[i] = cmp.Or(operators[word], strconv.Itoa(index))
	}
	// Go refuses a double negation.
	parsed, err := constraint.Parse("//go:build " + strings.ReplaceAll(strings.Join(words, " "), "! ! ", ""))
	if err != nil {
		return nil, fmt.Errorf("-m: cannot read %q; write markers with not, and, or and brackets", expression)
	}
	return func(markers []string) bool {
		return parsed.Eval(func(tag string) bool {
			index, _ := strconv.Atoi(tag)
			return slices.Contains(markers, declared[index])
		})
	}, nil
}

// Exclusion returns the result of a block that is not to run, and nil for one that is.
func (s *Selection) Exclusion(doc *notebook.Document, block *notebook.Block) *outcome.Result {
	if reason := s.authorsReason(doc, block); reason != "" {
		return &outcome.Result{Block: block, Status: outcome.Skipped, Reason: reason}
	}
	markers := markersOf(doc, block)
	isDoctest := block.Test != nil || block.Docstring != nil || doc.EveryPrompt && block.Language == notebook.PyCon
	if _, declared := s.config.Markers[doctestMarker]; isDoctest && !declared {
		markers = append(markers, doctestMarker)
	}
	if reason := s.commandsReason(markers); reason != "" {
		return &outcome.Result{Block: block, Status: outcome.Skipped, Reason: reason, Deselected: true}
	}
	if doc.EngineOf(block) == "" {
		return &outcome.Result{
			Block: block, Status: outcome.Unverified, Missing: string(block.Language),
			Reason: fmt.Sprintf("nothing here runs its language, %s; add it to `runners`, or mark it `no-run`", block.Language),
		}
	}
	if block.Markers.Template {
		return &outcome.Result{
			Block: block, Status: outcome.Unverified, Missing: "template",
			Reason: "it holds template syntax, which only the site's generator can fill in; mark it `no-run`",
		}
	}
	return nil
}

func (s *Selection) authorsReason(doc *notebook.Document, block *notebook.Block) string {
	markers := block.Markers
	switch {
	case markers.Skip:
		return cmp.Or(markers.SkipReason, "marked `skip`")
	case markers.NoRun:
		return cmp.Or(markers.SkipReason, "marked `no-run`")
	case markers.Fragment:
		return "marked `fragment`"
	case doc.EngineOf(block) == notebook.ShellEngine && !markers.Run && !s.config.Shell.Run:
		return "shell blocks run only when marked `run`"
	}
	return ""
}

func (s *Selection) commandsReason(markers []string) string {
	for _, marker := range markers {
		if optIn(s.config, marker) && !slices.Contains(s.enabled, marker) {
			return fmt.Sprintf("marked `%s`, which runs only under --run-%[1]s", marker)
		}
	}
	if !s.matches(markers) {
		return fmt.Sprintf("not selected by -m %q", s.expression)
	}
	return ""
}

func markersOf(doc *notebook.Document, block *notebook.Block) []string {
	return slices.Concat(doc.Settings.Markers, block.Markers.Labels)
}
