package run

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"nbcheck/internal/cache"
	"nbcheck/internal/notebook"
)

// unit is documents that run in order and share their files: a group, or one document.
type unit struct {
	docs    []*notebook.Document
	seconds float64

	plans []*plan      // one for each document, once they are to run
	draft *cache.Draft // nil unless it is to be cached
}

func (u *unit) hasJobs() bool {
	return slices.ContainsFunc(u.plans, func(p *plan) bool { return len(p.jobs) > 0 })
}

// unitsOf gathers documents, which are in path order, into units, the slowest first.
func unitsOf(docs []*notebook.Document, durations *Durations) []*unit {
	var units []*unit
	groups := map[string]*unit{}
	for _, doc := range docs {
		u := groups[doc.Settings.Group]
		if u == nil {
			u = &unit{}
			units = append(units, u)
			if doc.Settings.Group != "" {
				groups[doc.Settings.Group] = u
			}
		}
		u.docs = append(u.docs, doc)
		u.seconds += durations.estimate(doc)
	}
	slices.SortStableFunc(units, func(a, b *unit) int { return cmp.Compare(b.seconds, a.seconds) })
	return units
}

// Shard returns the documents of one of count shards, from 1, and a digest of the whole split.
// Each unit goes to the shard that has the least so far, so every machine computes the same split.
func Shard(docs []*notebook.Document, durations *Durations, index, count int) (mine []*notebook.Document, plan string) {
	loads := make([]float64, count)
	digest := sha256.New()
	for _, u := range unitsOf(docs, durations) {
		lightest := slices.Index(loads, slices.Min(loads))
		loads[lightest] += u.seconds
		for _, doc := range u.docs {
			fmt.Fprintf(digest, "%d %d %q\n", lightest, len(doc.Blocks), durations.key(doc.Path))
		}
		if lightest == index-1 {
			mine = append(mine, u.docs...)
		}
	}
	slices.SortFunc(mine, func(a, b *notebook.Document) int { return cmp.Compare(a.Path, b.Path) })
	return mine, fmt.Sprintf("%.8x", digest.Sum(nil))
}
