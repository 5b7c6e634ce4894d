package page

import (
	"math/rand/v2"
	"testing"

	"nbcheck/internal/run/expect"
)

func TestFloatsAreComparedAsByDoctestplus(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	spellings := [][]string{{"1.", " 1.0", "1.000001", "1.0e+00"}, {"-0.", "0.0", "1e-09"}, {"1.1"}, {"nan", " nan"}, {"2", "2"}}
	type question struct{ Want, Got string }
	questions := make([]question, 3_000)
	for i := range questions {
		q := question{"[", "["}
		for range 1 + random.IntN(3) {
			shown := random.IntN(len(spellings))
			printed := shown
			if random.IntN(4) == 0 {
				printed = random.IntN(len(spellings))
			}
			q.Want, q.Got = q.Want+pick(random, spellings[shown]...)+", ", q.Got+pick(random, spellings[printed]...)+", "
		}
		questions[i] = question{q.Want + "]\n", q.Got + "]\n"}
	}
	answers := askDoctest[bool](t, `bool((plus := __import__("pytest_doctestplus.output_checker").output_checker)
		.OutputChecker().check_output(q["Want"], q["Got"], plus.FLOAT_CMP))`, questions)
	flags, _ := expect.FlagsOf([]string{"+FLOAT_CMP"}, nil)
	for i, q := range questions {
		if got := expect.SameOutput(q.Want, q.Got, flags); got != answers[i] {
			t.Fatalf("%+q: accepted is %v, but %v by doctestplus", q, got, answers[i])
		}
	}
}
