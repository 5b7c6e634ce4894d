package diag

import (
	"iter"
	"strings"
)

// LikelyName returns the name in code that another is very likely a slip for. It asks more than
// Nearest, since programs are full of distinct names that are alike: `item` and
// `Item`, `df1` and `df2`.
func LikelyName(name string, candidates iter.Seq[string]) (string, bool) {
	if len(name) < 4 {
		return "", false
	}
	const digits = "0123456789"
	alike := func(yield func(string) bool) {
		for candidate := range candidates {
			startsAlike := len(candidate) >= 3 && candidate[0] == name[0]
			if startsAlike && strings.TrimRight(candidate, digits) != strings.TrimRight(name, digits) && !yield(candidate) {
				return
			}
		}
	}
	return NearestWithin(name, alike, min(1+len(name)/10, 2))
}
