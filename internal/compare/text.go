package compare

// Tolerance says how far two floats may be apart and still count as the same.
type Tolerance struct{ Relative, Absolute float64 }

// Text reports whether two texts are the same.
func Text(want, got string, _ Tolerance) bool { return want == got }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
