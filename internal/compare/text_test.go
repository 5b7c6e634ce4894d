package compare

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestText(t *testing.T) {
	standard, loose := Tolerance{Relative: LastDigits}, Tolerance{Relative: 0.1}
	for _, c := range []struct {
		want, got string
		tolerance Tolerance
		same      bool
	}{
		{"0.3", "0.30000000000000004", standard, true},
		{"0.3", "0.30000000000000004", Tolerance{}, false},
		{"0.3", "0.31", standard, false},
		{"0.123456", "0.123457", standard, false},
		{"1e-07", "1.0000000000000001e-07", standard, true},
		{"0.0", "-0.0", standard, true},
		{"0.0", "1e-17", standard, false},
		{"0.0", "1e-17", Tolerance{Absolute: 1e-15}, true},
		{"[1. 2.]", "[1.   2.01]", loose, true},
		{"a   n\n--- -\n0.3 2", "a                   n\n------------------- -\n0.30000000000000004 2", standard, true},
		{"<td>2.5</td>", "<td>2.51</td>", loose, true},
		{`{"a": 2.5}`, `{"a": 2.9}`, loose, false},
		{"[0.3, 0.5]", "[0.30000000000000004,\n 0.5]", standard, true},
		{"[0.3, 0.5]", "[0.3,\n 0.5]", standard, false},
		{"a  b", "a b", loose, false},
		{"0.5 ab", "0.51 a b", loose, false},
		{"1.10", "1.1", standard, false},
		{"v1.10", "v1.11", loose, false},
		{"version 1.10", "version 1.11", loose, false},
		{"1.10.2", "1.11.2", loose, false},
		{"1000000000000001", "1000000000000002", loose, false},
		{"1", "1.0", loose, false},
		{"2024-01-01", "2024-01-02", loose, false},
		{"12:00:01.50", "12:00:01.51", loose, false},
		{"0x1e5", "0x1e6", loose, false},
		{"3.14159265358979323846264338", "3.14159265358979323846264339", standard, false},
		{"3.14159265358979323846264338", "3.14159265358979323846264339", loose, true},
		{"2.999999999999999889e-01", "3.000000000000000444e-01", standard, true},
		{"0.29999999999999998890", "0.30000000000000004441", standard, true},
		{"1234567890123456.0", "1234567890123457.0", standard, false},
		{"1234567890123.45", "1234567890123.95", standard, false},
		{"1700000000.123", "1700000000.124", standard, false},
		{"1700000000.123456", "1700000000.124456", standard, false},
		{"1.700000000123456001e+09", "1.700000000124455929e+09", standard, false},
		{"1700000000123.4567", "1700000000124.4567", standard, false},
		{"1700000000.123456", "1700000000.1234572", standard, true},
		{"12345678901234.568", "12345678901234.57", standard, true},
		{"1.2345678901234568e+18", "1.234567890123457e+18", standard, true},
		{"nan", "0.5", loose, false},
		{"é 0.5", "è 0.5", loose, false},
	} {
		if Text(c.want, c.got, c.tolerance) != c.same || Text(c.got, c.want, c.tolerance) != c.same {
			t.Errorf("%q and %q within %v: want same = %v", c.want, c.got, c.tolerance, c.same)
		}
	}
}

func TestPrinted(t *testing.T) {
	for _, c := range []struct {
		want, got string
		same      bool
	}{
		{"a\nb", "\na  \r\nb\n\n", true},
		{"ok", "\x1b[32mok\x1b[0m", true},
		{"100%", "5%\r100%", true},
		{"a\n...\nb", "a\nb", true},
		{"a ... z", "a to z", true},
		{"a\n...\nb", "a\nc", false},
		{"a b", "a  b", false},
	} {
		if Printed(c.want, c.got) != c.same {
			t.Errorf("%q and %q: want same = %v", c.want, c.got, c.same)
		}
	}
}

func TestDiffMarksWords(t *testing.T) {
	got := DiffWithin("a\nmean 0.3\nsum 12.5 kg\n", "a\nmean 0.30000000000000004\nsum 13.5 kg\n", Tolerance{Relative: LastDigits})
	if want := "  a\n  mean 0.3\n- sum 12.5 kg\n      ^^^^\n+ sum 13.5 kg\n      ^^^^"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestDiffOfLargeTextsIsShort(t *testing.T) {
	var before, after strings.Builder
	for i := range 100_000 {
		fmt.Fprintln(&before, "old", i)
		fmt.Fprintln(&after, "new", -i)
	}
	if diff := Diff(before.String(), after.String()); len(diff) > 4000 || !strings.HasSuffix(diff, "not shown: 199960") {
		t.Errorf("the diff has %d bytes, and ends %q", len(diff), diff[len(diff)-40:])
	}
}

func TestGapsTurnOneSequenceIntoTheOther(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 200 {
		before := make([]string, random.IntN(30)+round/199*5*alignWindow)
		for i := range before {
			before[i] = fmt.Sprint(random.IntN(len(before)))
		}
		after := slices.Clone(before)
		for range 5 {
			at := random.IntN(len(after) + 1)
			after = slices.Replace(after, at, min(at+random.IntN(3), len(after)), []string{"x", "1"}[:random.IntN(3)]...)
		}
		patched := slices.Clone(before)
		for _, gap := range slices.Backward(Align(before, after)) {
			patched = slices.Replace(patched, gap.OldStart, gap.OldEnd, after[gap.NewStart:gap.NewEnd]...)
		}
		if !slices.Equal(patched, after) {
			t.Fatalf("round %d: the gaps do not give the second sequence", round)
		}
	}
}
