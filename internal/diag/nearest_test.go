package diag

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestNearest(t *testing.T) {
	candidates := []string{"height", "weight", "Índice", "width", "#1493"}
	for word, want := range map[string]string{"heigth": "height", "eight": "height", "índice": "Índice", "WIDTH": "width", "widths": "width", "size": "", "#1497": ""} {
		if got, _ := Nearest(word, slices.Values(candidates)); got != want {
			t.Errorf("%s: got %q, want %q", word, got, want)
		}
	}
}

func TestLeastEditsIsALowerBound(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(1, 0)), []rune("abAB_1qéÉ")
	word := func() string {
		letters := make([]rune, random.IntN(7))
		for i := range letters {
			letters[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(letters)
	}
	for range 5000 {
		a, b := word(), word()
		distance := editDistance([]rune(strings.ToLower(a)), []rune(strings.ToLower(b)))
		if least := tally(a).leastEdits(b, len([]rune(a))); least > distance {
			t.Fatalf("%q and %q are %d edits apart, not at least %d", a, b, distance, least)
		}
	}
}

func TestLikelyMemberIsNoOtherWord(t *testing.T) {
	members := []string{"Round", "drop_schema", "mutable", "Cauchy", "steep"}
	for word, want := range map[string]string{"Count": "", "move_schema": "", "is_mutable": "mutable", "cauchy": "Cauchy", "stepe": "steep"} {
		if want != "" {
			want = "; did you mean `" + want + "`?"
		}
		if got := LikelyMember(word, members); got != want {
			t.Errorf("%s: got %q, want %q", word, got, want)
		}
	}
}
