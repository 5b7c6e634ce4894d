package normal

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"testing"

	"nbcheck/internal/testenv"
)

func TestReplacementsAgreeWithPython(t *testing.T) {
	cases := [][3]string{
		{`(?P<a>\d)(\w)`, `\2\g<a>\g<0>`, "1x 2é"},
		{`(?P<q>['"]).*?(?P=q)`, "S", `'a"b' "c"`},
		{`(?<=at )0x\w+(?!>)`, "$1", "at 0xab, at 0xcd>"},
		{`\d{,2}\Z`, "N", "1234\n56"},
		{`[][]|[a[]`, `\n`, "a[b]"},
		{`(a)|(b)`, `<\1|\2>`, "ab"},
		{`(?im)^x.$`, `\\`, "Xa\nxb\nxcc"},
		{`x*`, "-", "axxb"},
		{`\_\<\/`, `\.`, "_</"},
		{`(\w)(?P<n>\d)(?P=n)(\w)\1`, `\3\g<n>\2\1`, "a11ba a12ba"},
		{`[^]\]a[]+|[\_]`, ``, "b]a[c_"},
		{`\[(?P<n>a)\]`, `\t\1\\n`, "[a]"},
		{`(?s)a.b`, `\g<0>1`, "a\nb"},
	}
	input, _ := json.Marshal(cases)
	python := exec.Command(testenv.Python(t), "-W", "ignore", "-c", "import json,re,sys; print(json.dumps([re.sub(*c) for c in json.load(sys.stdin)]))")
	python.Stdin = bytes.NewReader(input)
	out, err := python.Output()
	var want []string
	if err != nil || json.Unmarshal(out, &want) != nil {
		t.Fatal(err, string(out))
	}
	for i, c := range cases {
		replacement, err := NewReplacement(c[0], c[1])
		if err != nil {
			t.Errorf("%q: %v", c, err)
		} else if got, _ := replacement.Apply(c[2]); got != want[i] {
			t.Errorf("%q: got %q, Python gives %q", c, got, want[i])
		}
	}
}
