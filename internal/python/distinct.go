package python

import "slices"

// distinct is a set of words that allocates nothing while it is small, as nearly all are.
type distinct struct {
	count int
	few   [12]string
	more  map[string]bool
}

// add reports whether the word is new.
func (d *distinct) add(word string) bool {
	switch {
	case slices.Contains(d.few[:min(d.count, len(d.few))], word) || d.more[word]:
		return false
	case d.count < len(d.few):
		d.few[d.count] = word
	case d.more == nil:
		d.more = map[string]bool{word: true}
	default:
		d.more[word] = true
	}
	d.count++
	return true
}
