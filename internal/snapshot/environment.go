package snapshot

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Moved says in a sentence which of the recorded versions are others now, or returns "". Where
// present is all that is installed, and not only what one run loaded, one that it lacks is gone.
func Moved(recorded, present map[string]string, isComplete bool) string {
	const mostNamed = 8
	var moved []string
	for _, name := range slices.Sorted(maps.Keys(recorded)) {
		switch now, found := present[name]; {
		case found && now != recorded[name]:
			moved = append(moved, fmt.Sprintf("%s %s is now %s", name, recorded[name], now))
		case !found && isComplete:
			moved = append(moved, fmt.Sprintf("%s %s is gone", name, recorded[name]))
		}
	}
	if len(moved) > mostNamed {
		moved = append(moved[:mostNamed], fmt.Sprintf("and %d more", len(moved)-mostNamed))
	}
	return strings.Join(moved, ", ")
}

// KeptEnvironment returns the record for a baseline whose outputs a run has confirmed. A run with
// other versions leaves it alone, so that two machines do not take turns at rewriting it. One with
// the same versions adds the packages that are loaded now.
func KeptEnvironment(recorded, loaded map[string]string) map[string]string {
	if Moved(recorded, loaded, false) != "" {
		return recorded
	}
	kept := map[string]string{}
	maps.Copy(kept, recorded)
	maps.Copy(kept, loaded)
	return kept
}
