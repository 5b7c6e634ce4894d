package snapshot

import (
	"fmt"
	"slices"
	"strings"

	"nbcheck/internal/normal"
	"nbcheck/internal/notebook"
)

// nbregRules is what pytest-notebook's metadata asks for one cell. Its paths lead into the
// notebook's JSON, from the top or from the cell, and `*` stands for any index.
type nbregRules struct {
	cell         int // from 0
	ignored      []string
	paths        []string // of the replacements
	replacements []*normal.Replacement
}

func compileNbreg(block *notebook.Block) (nbregRules, error) {
	if block == nil {
		return nbregRules{}, nil
	}
	rules := nbregRules{cell: block.Cell - 1, ignored: block.Markers.DiffIgnore}
	for _, rule := range block.Markers.DiffReplace {
		replacement, err := normal.NewReplacement(rule[1], rule[2])
		if err != nil {
			return rules, fmt.Errorf("nbreg's diff_replace: %w", err)
		}
		rules.paths, rules.replacements = append(rules.paths, rule[0]), append(rules.replacements, replacement)
	}
	return rules, nil
}

// apply gives n the replacements for one field of an output, and reports whether the field counts.
func (r nbregRules) apply(n *normal.Normaliser, output int, field string) bool {
	covers := func(path string) bool {
		target := strings.Split(fmt.Sprintf("cells/%d/outputs/%d/%s", r.cell, output, field), "/")
		steps := strings.Split(strings.Trim(path, "/"), "/")
		if steps[0] == "" {
			return true
		} else if steps[0] != "cells" {
			target = target[2:]
		}
		return len(steps) <= len(target) &&
			slices.EqualFunc(steps, target[:len(steps)], func(step, name string) bool { return step == "*" || step == name })
	}
	var replacements []*normal.Replacement
	for i, path := range r.paths {
		if covers(path) {
			replacements = append(replacements, r.replacements[i])
		}
	}
	n.Also(replacements)
	return !slices.ContainsFunc(r.ignored, covers)
}
