package normal

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"nbcheck/internal/lazy"
	"nbcheck/internal/object"
)

var modelReference = lazy.Regexp(`IPY_MODEL_[0-9a-f]{32}`)

// orderModels gives a page's widget models an order that does not rest on their random ids, by which
// a saved notebook sorts them: those that the page has shown come first, and each before its children.
func (d *ids) orderModels(members []member) {
	if len(members) < 2 || slices.ContainsFunc(members, isNoModel) {
		return
	}
	g := modelGraph{states: map[string]string{}, digests: map[string]string{}, places: map[string]int{}}
	isChild := map[string]int{}
	for _, m := range members {
		g.states[m.key] = d.canonicalJSON(m.value.Raw, false)
		for _, reference := range modelReference().FindAllString(g.states[m.key], -1) {
			isChild[modelID(reference)] = 1
		}
	}
	shown := func(m member) int { return cmp.Or(d.numbers[m.key], math.MaxInt) }
	slices.SortStableFunc(members, func(a, b member) int {
		return cmp.Or(cmp.Compare(shown(a), shown(b)), isChild[a.key]-isChild[b.key], cmp.Compare(g.digest(a.key), g.digest(b.key)))
	})
	for _, m := range members {
		g.place(m.key)
	}
	slices.SortFunc(members, func(a, b member) int { return g.places[a.key] - g.places[b.key] })
}

func isNoModel(m member) bool { return uuidAt(m.key, 0) == 0 || !m.value.Get("model_name").Exists() }

func modelID(reference string) string { return strings.TrimPrefix(reference, "IPY_MODEL_") }

// modelGraph knows widget models by id.
type modelGraph struct {
	states  map[string]string
	digests map[string]string
	places  map[string]int
}

// digest identifies a model by its state and its children's, whatever their ids.
func (g modelGraph) digest(id string) string {
	if _, known := g.digests[id]; !known {
		g.digests[id] = "" // for a child that refers back
		state := modelReference().ReplaceAllStringFunc(g.states[id], func(reference string) string { return g.digest(modelID(reference)) })
		g.digests[id] = object.Digest([]byte(state))
	}
	return g.digests[id]
}

func (g modelGraph) place(id string) {
	if g.places[id] == 0 {
		g.places[id] = len(g.places) + 1
		for _, reference := range modelReference().FindAllString(g.states[id], -1) {
			g.place(modelID(reference))
		}
	}
}
