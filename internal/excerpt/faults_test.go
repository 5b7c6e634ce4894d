package excerpt

import (
	"math/rand/v2"
	"testing"

	"nbcheck/internal/python"
)

func firstFault(code string) int {
	module, fault := python.Parse(code, 0)
	if fault != nil {
		return fault.Start
	}
	module.Release()
	return -1
}

func TestALostCommaIsNear(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	lines := []string{"a = {'b': 1,\n     'c': d}\n", "for a in b:\n    f(a, b)  # each\n", "def f(a, b): return [a, b]\n", "x = f(a=1,\n      b=2)\n"}
	for range 2000 {
		code := lines[random.IntN(len(lines))] + lines[random.IntN(len(lines))] + lines[random.IntN(len(lines))]
		at := random.IntN(len(code))
		if code[at] != ',' {
			continue
		}
		code = code[:at] + code[at+1:]
		if fault := firstFault(code); fault < 0 || DistanceOf(code, fault, firstFault) != Near {
			t.Errorf("%q, with its fault at %d, is not near", code, fault)
		}
	}
}

func TestOtherTextIsFar(t *testing.T) {
	for _, text := range []string{"rule trim:\n    input: 'wick'\n", "cdef class Lamp:\n    pass", "[12:00:01] lit at dusk", "::: {.card}", "a b c"} {
		if DistanceOf(text, firstFault(text), firstFault) != Far {
			t.Errorf("%q is not far", text)
		}
	}
}
