package program

import (
	"slices"
	"testing"

	"nbcheck/internal/gocode"
	"nbcheck/internal/notebook"
)

// FuzzPage holds that no pair of blocks crashes the check or the plan.
func FuzzPage(f *testing.F) {
	f.Add("type T struct{ a int }\nfunc (t T) M() int { return t.a }\nx := T{1}", "func g() { x.M() }\ndefer g()\n// Output: 1")
	f.Add("package main\nimport f \"fmt\"\nvar a, b = 1, 2\nfunc main() { f.Println(a) }", "func Example() {\n// Output:\n}\nreturn b")
	f.Fuzz(func(_ *testing.T, first, second string) {
		doc := notebook.Read("/page.md", "```go\n"+first+"\n```\n```go\n"+second+"\n```\n", notebook.Options{})
		gocode.Check(doc, nil, func(*notebook.Block, int) string { return "" })
		blocks := slices.DeleteFunc(slices.Clone(doc.Blocks), func(b *notebook.Block) bool { return b.Language != notebook.Go })
		Plan(gocode.Read(doc), blocks, func(*notebook.Block) bool { return false })
	})
}
