package compare

import (
	"slices"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// alignWindow bounds the quadratic part of an alignment. A bound on size, unlike the library's
// deadline, gives the same answer on every machine.
const alignWindow = 2000

// Gap is a stretch where two sequences differ: Old[OldStart:OldEnd] became New[NewStart:NewEnd].
type Gap struct{ OldStart, OldEnd, NewStart, NewEnd int }

// Align returns the gaps between two sequences, in order. Everything outside them is equal.
func Align(before, after []string) []Gap {
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	var gaps []Gap
	i, j := 0, 0
	for range maxWindows {
		for i < len(before) && j < len(after) && before[i] == after[j] {
			i, j = i+1, j+1
		}
		endI, endJ := min(i+alignWindow, len(before)), min(j+alignWindow, len(after))
		found := alignExactly(before[i:endI], after[j:endJ], i, j)
		if endI == len(before) && endJ == len(after) {
			return append(gaps, found...)
		}
		// A gap that the window's edge cuts is aligned again, with what follows it.
		if n := len(found) - 1; n >= 0 && found[n].OldEnd == endI && found[n].NewEnd == endJ {
			if found[n].OldStart == i && found[n].NewStart == j {
				break
			}
			found, endI, endJ = found[:n], found[n].OldStart, found[n].NewStart
		}
		gaps, i, j = append(gaps, found...), endI, endJ
	}
	return append(gaps, Gap{i, len(before), j, len(after)})
}

// Stretches aligns two lists by their items' symbols, and visits them piece by piece: what is equal,
// then a gap, and so on.
func Stretches[T any](before, after []T, symbol func(T) string, visit func(before, after []T, equal bool)) {
	symbols := make([]string, 0, len(before)+len(after))
	for _, item := range slices.Concat(before, after) {
		symbols = append(symbols, symbol(item))
	}
	i, j := 0, 0
	for _, gap := range Align(symbols[:len(before)], symbols[len(before):]) {
		visit(before[i:gap.OldStart], after[j:gap.NewStart], true)
		visit(before[gap.OldStart:gap.OldEnd], after[gap.NewStart:gap.NewEnd], false)
		i, j = gap.OldEnd, gap.NewEnd
	}
	visit(before[i:], after[j:], true)
}

// maxWindows is how many windows are aligned before the rest counts as one gap.
const maxWindows = 8

// alignExactly aligns two short sequences that start at i and j of longer ones.
func alignExactly(before, after []string, i, j int) []Gap {
	symbols := make(map[string]rune, len(before))
	encode := func(items []string) []rune {
		runes := make([]rune, len(items))
		for k, item := range items {
			symbol, seen := symbols[item]
			if !seen {
				symbol = rune(len(symbols) + 1)
				symbols[item] = symbol
			}
			runes[k] = symbol
		}
		return runes
	}
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0
	var gaps []Gap
	open := false
	for _, edit := range differ.DiffMainRunes(encode(before), encode(after), false) {
		n := utf8.RuneCountInString(edit.Text)
		if edit.Type == diffmatchpatch.DiffEqual {
			i, j, open = i+n, j+n, open && n == 0
			continue
		}
		if !open {
			gaps, open = append(gaps, Gap{OldStart: i, NewStart: j}), true
		}
		if edit.Type == diffmatchpatch.DiffDelete {
			i += n
		} else {
			j += n
		}
		gaps[len(gaps)-1].OldEnd, gaps[len(gaps)-1].NewEnd = i, j
	}
	return gaps
}
