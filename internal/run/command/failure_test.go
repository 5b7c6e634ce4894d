package command

import (
	"testing"

	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
)

func TestFailureFindsTheLineAndTheMessage(t *testing.T) {
	for _, c := range []struct {
		stream, printed, message string
		line                     int
	}{
		{outcome.Stderr, "a.md: In function 'main':\na.md:4:9: warning: unused variable\na.md:7:3: error: expected ';'\n", "a.md:7:3: error: expected ';'", 7},
		{outcome.Stderr, "/p/a.md:3\nthrow new Error('x')\n^\n\nError: x\n    at lib.js:9:1\n    at /p/a.md:5:1\n", "Error: x", 5},
		{outcome.Stderr, "Illegal division by zero at a.md line 6.\n", "Illegal division by zero at a.md line 6.", 6},
		{outcome.Stderr, "ERROR: LoadError: no tea\nStacktrace:\n [2] top-level scope\n   @ /p/a.md:8\n", "ERROR: LoadError: no tea", 8},
		{outcome.Stdout, "a.md(12,7): error TS2322: wrong type\n", "a.md(12,7): error TS2322: wrong type", 12},
		{outcome.Stdout, "\n/p/a.md\n  2:1  warning  unused\n  9:5  error  undefined\n", "9:5  error  undefined", 9},
		{outcome.Stderr, "data.md:3: bad\nit went wrong\n", "it went wrong", 0},
		{outcome.Stderr, "", "", 0},
	} {
		result := &outcome.Result{Block: new(notebook.Block), Outputs: []outcome.Output{{Type: outcome.Stream, Name: c.stream, Text: c.printed}}}
		if raised, line := failure(result, 1, "a.md"); raised.Text != c.message || line != c.line {
			t.Errorf("%q: got %q at line %d, want %q at %d", c.printed, raised.Text, line, c.message, c.line)
		}
	}
}
