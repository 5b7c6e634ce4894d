package diag

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Nearest returns the candidate that word is most likely a slip for: the closest one, if at most
// a third of the word has to change. Ties go to the first in alphabetical order. No number is near another.
func Nearest(word string, candidates iter.Seq[string]) (string, bool) {
	if !strings.ContainsFunc(word, unicode.IsLetter) {
		return "", false
	}
	return NearestWithin(word, candidates, (len([]rune(word))+1)/3)
}

// NearestWithin is Nearest with a given limit on the number of edits. Case is free.
func NearestWithin(word string, candidates iter.Seq[string], limit int) (string, bool) {
	target := []rune(strings.ToLower(word))
	letters := tally(word)
	best, found := "", false
	for candidate := range candidates {
		if candidate == word || letters.leastEdits(candidate, len(target)) > limit {
			continue
		}
		other := []rune(strings.ToLower(candidate))
		d := editDistance(target, other)
		if d < limit || d == limit && (!found || candidate < best) {
			best, found, limit = candidate, true, d
		}
	}
	return best, found
}

// letters counts a word's characters, in so few classes that it is quick to copy.
type letters [32]int32

func classOf(r rune) rune {
	if r >= utf8.RuneSelf {
		r = unicode.ToLower(r)
	}
	return r & 31 // which is blind to case in ASCII
}

func tally(word string) (counts letters) {
	for _, r := range word {
		counts[classOf(r)]++
	}
	return counts
}

// leastEdits bounds the distance from below: each character that the two words do not share costs
// an edit. It rules out nearly every candidate, in a small part of the time.
func (l letters) leastEdits(other string, length int) int {
	shared, size := 0, 0
	for _, r := range other {
		class := classOf(r)
		l[class]--
		if l[class] >= 0 {
			shared++
		}
		size++
	}
	return max(length, size) - shared
}

// DidYouMean returns a suggestion to append to a message, or "" when nothing is near.
func DidYouMean(word string, candidates iter.Seq[string]) string {
	if near, ok := Nearest(word, candidates); ok {
		return fmt.Sprintf("; did you mean `%s`?", near)
	}
	return ""
}

// LikelyMember is DidYouMean among a library's names, of which many differ by a word and mean other things.
// So at most a fifth may change, unless one name holds the other.
func LikelyMember(word string, members []string) string {
	return DidYouMean(word, func(yield func(string) bool) {
		for _, member := range members {
			_, isClose := NearestWithin(word, slices.Values([]string{member}), max(len(word)/5, 1))
			if (isClose || strings.Contains(word, member) || strings.Contains(member, word)) && !yield(member) {
				return
			}
		}
	})
}

// OtherMembers ends a message about a member that a type lacks: with the nearest, or with all if they are few.
func OtherMembers(word string, members []string) string {
	const few = 10
	members = slices.Compact(slices.Sorted(slices.Values(members)))
	if near := LikelyMember(word, members); near != "" || len(members) == 0 || len(members) > few {
		return near
	}
	return "; it has `" + strings.Join(members, "`, `") + "`"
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
