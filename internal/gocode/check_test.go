package gocode

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"nbcheck/internal/notebook"
	"nbcheck/internal/testenv"
)

// page makes a Markdown page of Go blocks. One that starts with a marker's comment has it above.
func page(path string, blocks ...string) *notebook.Document {
	var text strings.Builder
	for _, code := range blocks {
		if marker, rest, _ := strings.Cut(code, "\n"); strings.HasPrefix(marker, "<!--") {
			text.WriteString(marker + "\n")
			code = rest
		}
		text.WriteString("```go\n" + code + "\n```\n\n")
	}
	return notebook.Read(path, text.String(), notebook.Options{})
}

// checkWants holds the findings against the page's `// want RULE SUBJECT` comments.
func checkWants(t *testing.T, doc *notebook.Document, unchecked int) {
	t.Helper()
	var want, got []string
	for i, line := range strings.Split(doc.File.Value, "\n") {
		if _, wanted, ok := strings.Cut(line, "// want "); ok {
			want = append(want, fmt.Sprint(i+1, " ", wanted))
		}
	}
	verdict := Check(doc, nil, noExemption)
	for _, f := range verdict.Findings {
		got = append(got, strings.TrimSpace(fmt.Sprint(f.Line, " ", f.Rule, " ", f.Subject)))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q\n%+v", got, want, verdict.Findings)
	}
	count := 0
	for _, u := range verdict.Unchecked {
		count += u.Count
	}
	if count != unchecked {
		t.Errorf("%d unchecked, want %d: %+v", count, unchecked, verdict.Unchecked)
	}
}

func TestCheck(t *testing.T) {
	const program = "package main\n\nimport \"fmt\"\n\n"
	for name, test := range map[string]struct {
		blocks    []string
		unchecked int
	}{
		"program":          {blocks: []string{program + "func main() { fmt.Println(min(1, 2), helper()) }\nfunc helper() int { return 1 }"}},
		"typo":             {blocks: []string{"total := 1", "fmt.Println(totl) // want unbound-name totl", "fmt.Println(totl)"}},
		"missing import":   {blocks: []string{`import "strings"`, program + "func main() {\n\tfmt.Println(strings.ToUpper(\"a\")) // want unbound-name strings\n}"}},
		"missing member":   {blocks: []string{"fmt.Printline(1) // want unbound-name fmt.Printline", "http.Gett(\"\") // want unbound-name http.Gett"}},
		"usual variable":   {blocks: []string{`_ = path.String()`}, unchecked: 1},
		"method":           {blocks: []string{"Light(\n\tlamp a.Lamp,\n) error {\n}"}, unchecked: 1},
		"borrowed name":    {blocks: []string{`errors.Wrapf(nil, "a")`}, unchecked: 1},
		"rival packages":   {blocks: []string{"rand.IntN(2)", "rand.Intn(2)", "_ = rand.Reader", "template.HTML(\"\")"}},
		"unused":           {blocks: []string{"import \"os\"\nx := 1\nvar y int"}},
		"mixture":          {blocks: []string{"x := double(2)\nfunc double(n int) int { return 2 * n }\ntype T struct{ A int }\nfunc (t T) M() {}\nT{A: x}.M()"}},
		"literal call":     {blocks: []string{"func() int { return 1 }()\nfunc(a int) { _ = a }(1)"}},
		"clauses":          {blocks: []string{"for i := 0; i < 3; i++ {\n}\nif v := 1; v > 0 {\n}\nprintln(v) // want unbound-name v"}},
		"inner scope":      {blocks: []string{"func f() { inner := 1; _ = inner }", "println(inner) // want unbound-name inner"}},
		"order":            {blocks: []string{"println(x) // want used-before-bound x", "x := 1"}},
		"self":             {blocks: []string{"x := x + 1 // want unbound-name x"}},
		"declared later":   {blocks: []string{"println(f())", "func f() int { return n }", "var n = 1"}},
		"redeclared":       {blocks: []string{"x := 1\ntype T int", "x := x + 1\ntype T string", "var x = x\nvar _ T"}},
		"fields":           {blocks: []string{"type T struct{ name string; sync.Mutex }", "_ = T{name: value} // want unbound-name value"}},
		"embedded":         {blocks: []string{"type T struct {\n\tBase // want unbound-name Base\n}"}},
		"generic":          {blocks: []string{"type S[T any] []T", "func (s *S[T]) Push(v T) { *s = append(*s, v) }"}},
		"type switch":      {blocks: []string{"var a any", "switch v := a.(type) {\ncase int:\n\tprintln(v)\n}"}},
		"labels":           {blocks: []string{"outer:\nfor {\n\tbreak outer\n}"}},
		"return":           {blocks: []string{"_, err := os.Open(\"a\")\nif err != nil {\n\treturn nil, err\n}"}},
		"third party":      {blocks: []string{"import (\n\"gopkg.in/yaml.v3\"\n\"example.com/go-thing/v2\"\n)", "yaml.Marshal(thing.New())", "other.New() // want unbound-name other"}},
		"misnamed package": {blocks: []string{`import "example.com/client_golang"`, "prometheus.New(\n\tcount, // want unbound-name count\n)"}, unchecked: 1},
		"dot import":       {blocks: []string{"import . \"example.com/dsl\"\nDescribe()", "<!-- nbcheck: fresh -->\nimport . \"math\"\nSqrt(2)\nSqr(2) // want unbound-name Sqr"}, unchecked: 1},
		"shown package":    {blocks: []string{"package greet\nfunc Hello() {}", "greet.Hello()"}},
		"elisions":         {blocks: []string{"func f() {\n\t...\n}", "x := T{...}", "g(a, ...)", "y := 1\n…", "f()\nprintln(x, y)"}, unchecked: 4},
		"variadic":         {blocks: []string{"func f(a ...int) {\n\tf(a...)\n\t_ = [...]int{1}\n\tx := := 1 // want syntax-error\n}"}},
		"quotations":       {blocks: []string{"func Open(name string) (*File, error)", "Name string `json:\"name\"`", "case 1:\n\tf()", "A: 1,", "require a.b/c v1.0.0"}, unchecked: 5},
		"signatures":       {blocks: []string{"r.Int() int64\nr.Get(path string) Result", "fmt.Println(a b) // want syntax-error"}, unchecked: 1},
		"callback":         {blocks: []string{"Each(func(key string))", "Find(func(key string) bool) (int, error)", "Render(o *Options) (string, error)", "Each(func(key string) {}) // want unbound-name Each"}, unchecked: 3},
		"broken binds":     {blocks: []string{"import \"a.b/c\"\nx, y := 1 2 // want syntax-error\nvar (\n\tz int\n)", "c.F(x, y, z)"}},
		"unclosed":         {blocks: []string{"func f() {\n\tprintln(1) // want syntax-error", "if true {\n\tprintln(1) // want syntax-error"}},
		"stray brace":      {blocks: []string{"println(1)\n} // want syntax-error"}},
		"late import":      {blocks: []string{"package main\nfunc main() {}\nimport \"os\" // want syntax-error"}},
		"outside main":     {blocks: []string{"package main\nfunc main() {}\nx := 1 // want syntax-error"}},
		"markers":          {blocks: []string{"<!-- nbcheck: skip -->\na := b", "<!-- nbcheck: fragment -->\nc := d", "println(a, c)", "<!-- nbcheck: fragment -->\n1 2 // want syntax-error"}},
		"fresh":            {blocks: []string{"x := 1", "<!-- nbcheck: fresh -->\nprintln(x) // want unbound-name x"}},
		"deep":             {blocks: []string{"_ = " + strings.Repeat("(", 1e5) + " // want syntax-error"}},
	} {
		t.Run(name, func(t *testing.T) {
			checkWants(t, page(filepath.Join(t.TempDir(), "page.md"), test.blocks...), test.unchecked)
		})
	}
}

func TestCheckKnowsTheModule(t *testing.T) {
	root := testenv.Tree(t, map[string]string{
		"go.mod":           "module example.com/go-shop\ngo 1.22\nrequire gopkg.in/yaml.v3 v3.0.1\n",
		"shop.go":          "package store\nfunc Open() {}\n",
		"parser/parser.go": "package parser\nfunc Read() {}\n",
	})
	checkWants(t, page(filepath.Join(root, "README.md"),
		"store.Open()\nOpen()\nparser.Read()\nyaml.Marshal(1)",
		"import \"example.com/go-shop\"\nstore.Close() // want unbound-name store.Close\nShut() // want unbound-name Shut",
		"import . \"example.com/go-shop/parser\"\nRead()\nWrite() // want unbound-name Write",
	), 0)
}

func TestCheckFindsThePackagesAroundAPage(t *testing.T) {
	root := testenv.Tree(t, map[string]string{
		"go.work":                 "go 1.22\nuse ./shop\nuse ./bank\n",
		"shop/go.mod":             "module example.com/shop\n",
		"shop/shop.go":            "package shop\nimport \"golang.org/x/text/language\"\nvar Tag language.Tag\n",
		"shop/lists/queue/new.go": "package queue\nfunc New() {}\n",
		"bank/go.mod":             "module example.com/bank\n",
		"bank/bank.go":            "package bank\nfunc Pay() {}\n",
	})
	for _, dir := range []string{".", "shop"} {
		checkWants(t, page(filepath.Join(root, dir, "README.md"),
			"shop.Tag = language.Turkish\nqueue.New()\nbank.Pay()",
			"queue.Old() // want unbound-name queue.Old\nbank.Play() // want unbound-name bank.Play\nlanguages.New() // want unbound-name languages",
		), 0)
	}
}

func TestUses(t *testing.T) {
	doc := page("/page.md", "import \"os\"\nx := y + 1\nfunc f(a int) T { return T{a: x, b: os.Args} }\nfunc main() {}")
	binds, reads := Uses(doc.Blocks[0])
	if !slices.Equal(binds, []string{"x", "f"}) || !slices.Equal(reads, []string{"T", "int", "y"}) {
		t.Errorf("binds %q, reads %q", binds, reads)
	}
}

func noExemption(*notebook.Block, int) string { return "" }
