package snapshot

import (
	"fmt"
	"slices"
	"strconv"

	"nbcheck/internal/compare"
)

// A baseline has no line numbers, so cells are paired in two passes: those whose code is the same,
// wherever they moved, and then the edited ones, by their outputs and their neighbours.

// matching says which old cell each new one is, so that a cell that was inserted, moved or edited
// is the only one that differs.
type matching struct {
	before, after []*Cell
	partner       map[*Cell]*Cell // both ways
}

func match(before, after []*Cell) map[*Cell]*Cell {
	m := matching{before, after, map[*Cell]*Cell{}}
	m.byCode()
	m.byPlace()
	return m.partner
}

func (m *matching) join(before, after []*Cell) {
	for i := range min(len(before), len(after)) {
		m.partner[before[i]], m.partner[after[i]] = after[i], before[i]
	}
}

func (m *matching) unmatched(cells []*Cell) []*Cell {
	return slices.DeleteFunc(slices.Clone(cells), func(cell *Cell) bool { return m.partner[cell] != nil })
}

// byCode matches cells with the same code. Where a document repeats one, order decides, unless the
// number of repeats has changed.
func (m *matching) byCode() {
	group := func(cells []*Cell) map[string][]*Cell {
		groups := map[string][]*Cell{}
		for _, cell := range cells {
			groups[cell.Key] = append(groups[cell.Key], cell)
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

// byPlace matches the cells whose code was edited.
func (m *matching) byPlace() {
	blocks := func(cells []*Cell) []*Cell {
		return slices.DeleteFunc(withOutput(cells), func(cell *Cell) bool { return cell.File() != "" })
	}
	if before, after := blocks(m.before), blocks(m.after); len(m.unmatched(before)) > 0 && len(m.unmatched(after)) > 0 {
		m.align(before, after)
	}
}

// align matches cells with equal outputs, in order, and then those that lie between the same two.
func (m *matching) align(before, after []*Cell) {
	known := map[*Cell]string{}
	for i, cell := range before {
		if other := m.partner[cell]; other != nil {
			known[cell], known[other] = strconv.Itoa(i), strconv.Itoa(i)
		}
	}
	symbol := func(cell *Cell) string {
		if known[cell] != "" {
			return known[cell]
		}
		return fmt.Sprint(cell.State, cell.withoutStderr())
	}
	compare.Stretches(before, after, symbol, func(before, after []*Cell, _ bool) {
		m.join(m.unmatched(before), m.unmatched(after))
	})
}

func withOutput(cells []*Cell) []*Cell {
	return slices.DeleteFunc(slices.Clone(cells), (*Cell).isSilent)
}
