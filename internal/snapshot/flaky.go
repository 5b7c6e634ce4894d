package snapshot

import (
	"slices"
	"strings"

	"nbcheck/internal/compare"
	"nbcheck/internal/config"
	"nbcheck/internal/lazy"
	"nbcheck/internal/normal"
)

var (
	anyNumber = lazy.Regexp(`[-\s]*\d[\d.]*(?:e[-+]?\d+)?\s*`)
	anyWord   = lazy.Regexp(`[\pL\d.-]+`)
)

// flakyCauses is what may differ between two runs, the most specific first. Each has a test of
// whether two texts are the same apart from it.
var flakyCauses = []struct {
	explains func(a, b string) bool
	advice   string
}{
	{sameUnder("timestamps"), "it shows the time of day, so add `timestamps` to `snapshot.presets`"},
	{sameUnder("durations"), "it shows how long something took, so add `durations` to `snapshot.presets`"},
	{
		func(a, b string) bool { return compare.Text(a, b, compare.Tolerance{Relative: 1e-6, Absolute: 1e-12}) },
		"only the last digits of its floats moved, so mark it `rtol=1e-6, atol=1e-12`",
	},
	{
		func(a, b string) bool { return slices.Equal(sortedWords(a), sortedWords(b)) },
		"it has the same words in another order, so sort them",
	},
	{
		func(a, b string) bool {
			return anyNumber().ReplaceAllString(a, "0") == anyNumber().ReplaceAllString(b, "0")
		},
		"its numbers differ, so seed random ones (`python.seed`), add a rule under `snapshot.replace` for others",
	},
}

func sameUnder(preset string) func(a, b string) bool {
	return func(a, b string) bool {
		rules, _ := normal.Compile(config.SnapshotRules{Presets: []string{preset}}, nil) // nothing in them can be wrong
		return rules.New(nil).Text(a) == rules.New(nil).Text(b)
	}
}

func sortedWords(text string) []string {
	return slices.Sorted(slices.Values(anyWord().FindAllString(text, -1)))
}

// FlakyAdvice says what to do about an entry that differs between two runs, by what differed.
func (p *Pair) FlakyAdvice() string {
	var first, second strings.Builder
	for _, d := range p.Readable() {
		if d.TextChanged {
			first.WriteString(d.oldText + "\n")
			second.WriteString(d.newText + "\n")
		}
	}
	lastResort := ", or mark it `ignore-output`"
	if p.Entry().File() != "" {
		lastResort = ", or take it out of `outputs`"
	}
	if first.Len() == 0 {
		return "only a picture differs, so seed its random numbers (`python.seed`)" + lastResort
	}
	for _, cause := range flakyCauses {
		if cause.explains(first.String(), second.String()) {
			return cause.advice + lastResort
		}
	}
	return "seed its random choices, add a rule under `snapshot.replace`" + lastResort
}
