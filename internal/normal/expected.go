package normal

import (
	"slices"
	"strings"
)

// This file is what commands other than `snapshot` take from a project's rules.

// Expected applies the user's rules and presets, and none of the built-in ones, to output that is
// held against what a page shows. A rule that fails leaves the text as it is.
func (r *Rules) Expected(text string) string {
	n := r.New(nil)
	n.Also(r.secrets)
	text = n.dropLines(n.replace(text))
	for _, m := range r.masks {
		if slices.Contains(r.presets, m.group) {
			text = mapLines(text, m.cue, m.apply)
		}
	}
	return text
}

// FindsSecret reports whether a secret rule matches a text, or cannot tell.
func (r *Rules) FindsSecret(text string) bool {
	var failed error
	return len(r.secrets) > 0 && (r.Redactor(nil, strings.Clone, &failed)(text) != text || failed != nil)
}

// HasSecrets reports whether there is any secret rule.
func (r *Rules) HasSecrets() bool { return len(r.secrets) > 0 }
