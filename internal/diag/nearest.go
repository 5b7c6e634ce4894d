package diag

import (
	"fmt"
	"iter"
	"strings"
)

// Nearest returns the candidate that word is most likely a slip for: the closest one, if at most
// a third of the word has to change. Ties go to the first in alphabetical order.
func Nearest(word string, candidates iter.Seq[string]) (string, bool) {
	return NearestWithin(word, candidates, (len([]rune(word))+1)/3)
}

// NearestWithin is Nearest with a given limit on the number of edits. Case is free.
func NearestWithin(word string, candidates iter.Seq[string], limit int) (string, bool) {
	target := []rune(strings.ToLower(word))
	best, found := "", false
	for candidate := range candidates {
		if candidate == word {
			continue
		}
		other := []rune(strings.ToLower(candidate))
		if max(len(other)-len(target), len(target)-len(other)) > limit {
			continue
		}
		d := editDistance(target, other)
		if d < limit || d == limit && (!found || candidate < best) {
			best, found, limit = candidate, true, d
		}
	}
	return best, found
}

// DidYouMean returns a suggestion to append to a message, or "" when nothing is near.
func DidYouMean(word string, candidates iter.Seq[string]) string {
	if near, ok := Nearest(word, candidates); ok {
		return fmt.Sprintf("; did you mean `%s`?", near)
	}
	return ""
}

// editDistance counts a swap of two neighbours as one edit, since that is the commonest typo.
func editDistance(a, b []rune) int {
	width := len(b) + 1
	rows := make([]int, 3*width)
	older, above, row := rows[:width], rows[width:2*width], rows[2*width:]
	for j := range above {
		above[j] = j
	}
	for i := 1; i <= len(a); i++ {
		row[0] = i
		for j := 1; j <= len(b); j++ {
			replace := above[j-1]
			if a[i-1] != b[j-1] {
				replace++
			}
			row[j] = min(replace, above[j]+1, row[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
		older, above, row = above, row, older
	}
	return above[len(b)]
}
