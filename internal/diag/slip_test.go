package diag

import (
	"slices"
	"testing"
)

func TestLikelyName(t *testing.T) {
	names := []string{"item", "total", "model1", "tokenized_datasets", "x"}
	for name, want := range map[string]string{
		"totl": "total", "tokenised_dataset": "tokenized_datasets",
		"Item": "", "model2": "", "X": "", "subtotal": "",
	} {
		if got, _ := LikelyName(name, slices.Values(names)); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
