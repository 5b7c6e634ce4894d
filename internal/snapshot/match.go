package snapshot

import (
	"fmt"
	"slices"
	"strconv"

	"nbcheck/internal/compare"
)

// A baseline has no line numbers, so entries are paired in two passes: those whose code is the same,
// wherever they moved, and then the edited ones, by their outputs and their neighbours.

// matching says which old entry each new one is, so that an entry that was inserted, moved or edited
// is the only one that differs.
type matching struct {
	before, after []*Entry
	partner       map[*Entry]*Entry // both ways
}

func match(before, after []*Entry) map[*Entry]*Entry {
	m := matching{before, after, map[*Entry]*Entry{}}
	m.byCode()
	m.byPlace()
	return m.partner
}

func (m *matching) join(before, after []*Entry) {
	for i := range min(len(before), len(after)) {
		m.partner[before[i]], m.partner[after[i]] = after[i], before[i]
	}
}

func (m *matching) unmatched(entries []*Entry) []*Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(entry *Entry) bool { return m.partner[entry] != nil })
}

// byCode matches entries with the same code. Where a document repeats one, order decides, unless the
// number of repeats has changed.
func (m *matching) byCode() {
	group := func(entries []*Entry) map[string][]*Entry {
		groups := map[string][]*Entry{}
		for _, entry := range entries {
			groups[entry.Key] = append(groups[entry.Key], entry)
		}
		return groups
	}
	groups := group(m.after)
	for key, before := range group(m.before) {
		after := groups[key]
		if len(before) != len(after) {
			m.align(withOutput(before), withOutput(after))
		}
		m.join(m.unmatched(before), m.unmatched(after))
	}
}

// byPlace matches the entries whose code was edited.
func (m *matching) byPlace() {
	blocks := func(entries []*Entry) []*Entry {
		return slices.DeleteFunc(withOutput(entries), func(entry *Entry) bool { return entry.File() != "" })
	}
	if before, after := blocks(m.before), blocks(m.after); len(m.unmatched(before)) > 0 && len(m.unmatched(after)) > 0 {
		m.align(before, after)
	}
}

// align matches entries with equal outputs, in order, and then those that lie between the same two.
func (m *matching) align(before, after []*Entry) {
	known := map[*Entry]string{}
	for i, entry := range before {
		if other := m.partner[entry]; other != nil {
			known[entry], known[other] = strconv.Itoa(i), strconv.Itoa(i)
		}
	}
	symbol := func(entry *Entry) string {
		if known[entry] != "" {
			return known[entry]
		}
		return fmt.Sprint(entry.State, entry.withoutStderr())
	}
	compare.Stretches(before, after, symbol, func(before, after []*Entry, _ bool) {
		m.join(m.unmatched(before), m.unmatched(after))
	})
}

func withOutput(entries []*Entry) []*Entry {
	return slices.DeleteFunc(slices.Clone(entries), (*Entry).isSilent)
}
