package expect

import "testing"

func TestOptionsBeyondOutputChecker(t *testing.T) {
	for _, c := range []struct {
		want, got string
		flags     Flags
		same      bool
	}{
		{"a\n", "a  \n", 0, true},
		{"3.14\n", "3.14159\n", 0, false},
		{"3.14\n", "3.14159\n", number, true},
		{"3.16\n", "3.14159\n", number, false},
		{"[1.0, 2e3]\n", "[1.04, 2400.0]\n", number, true},
		{"1.0\n", "1.0 2.0\n", number, false},
		{"Error: a\n", "tea.Error: b\n", 0, false},
		{"Error: a\n", "tea.Error: b\n", ignoreExceptionDetail, true},
		{"Other: a\n", "tea.Error: a\n", ignoreExceptionDetail, false},
	} {
		if got := SameException(c.want, c.got, c.flags); got != c.same {
			t.Errorf("%q and %q under %b: same is %v", c.want, c.got, c.flags, got)
		}
	}
}
