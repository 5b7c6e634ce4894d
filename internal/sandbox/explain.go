package sandbox

// Explain says whether the sandbox caused the failure that text describes, and which setting would
// allow what was denied. Unverified means that another machine's sandbox would have allowed it.
func (r *Room) Explain(text string) (reason string, unverified bool) { return "", false }
