package gocode

import (
	"path/filepath"
	"testing"

	"nbcheck/internal/testenv"
)

var kitchen = map[string]string{
	"go.mod": "module example.com/oven\n\ngo 1.22\n",
	"oven.go": `package oven

import (
	"sync"

	"example.com/oven/parts"
	"example.org/other"
)

type Oven struct {
	sync.Mutex
	Watts int
	Door  *parts.Door
	Plug  other.Plug
}

type Smart struct{ other.Device }

type Heater interface {
	other.Switch
	Heat()
}

func New(watts int, plug other.Plug) *Oven       { return nil }
func Pair() (int, other.Plug)                    { return 0, nil }
func First[T any](items []T) T                   { return items[0] }
func (o *Oven) Bake(dough string, with ...string) {}
`,
	"vent_linux.go":   "package oven\n\nfunc Vent(fd int) {}\n",
	"vent_windows.go": "package oven\n\nfunc Vent(name string, handle uintptr) {}\n",
	"parts/door.go":   "package parts\n\ntype Door struct{}\n\nfunc (Door) Open() {}\n",
}

func TestDriftFromTheModule(t *testing.T) {
	path := filepath.Join(testenv.Tree(t, kitchen), "README.md")
	for name, test := range map[string]struct {
		blocks    []string
		unchecked int
	}{
		"sound":          {blocks: []string{"o := oven.New(oven.Pair())\no.Lock()\no.Bake(\"rye\", \"salt\")\no.Door.Open()\n(*oven.Oven).Bake(o, \"rye\")\n_ = oven.Oven{Watts: 1}"}},
		"method":         {blocks: []string{"o := oven.New(1, nil)\no.Roast() // want missing-member Roast"}},
		"later block":    {blocks: []string{"o := New(1, nil)", "o.Door.Shut() // want missing-member Shut"}},
		"two types":      {blocks: []string{"o := New(1, nil)", "o := New(1, nil).Door\no.Bake() // want missing-member Bake", "o.Bake(\"rye\")"}, unchecked: 1},
		"whole program":  {blocks: []string{"package main\n\nimport o \"example.com/oven\"\n\nfunc main() {\n\t_ = o.New(1, nil).Wats // want missing-member Wats\n}"}},
		"parameter":      {blocks: []string{"func use(o *oven.Oven) {\n\to.Bake() // want bad-call Bake\n}"}},
		"literal":        {blocks: []string{"_ = []*oven.Oven{{Volts: 1}} // want missing-member Volts"}},
		"counts":         {blocks: []string{"oven.New(1) // want bad-call New", "oven.First(nil, 2) // want bad-call First"}},
		"left out":       {blocks: []string{"oven.New( /* options */ )"}, unchecked: 1},
		"other module":   {blocks: []string{"oven.New(1, nil).Plug.Pull()"}, unchecked: 1},
		"embedded":       {blocks: []string{"var s oven.Smart\nvar h oven.Heater\ns.Pair()\nh.Off()"}, unchecked: 2},
		"systems":        {blocks: []string{"oven.Vent(1)\noven.Vent(\"a\", 2)"}, unchecked: 1},
		"second name":    {blocks: []string{"type Tray int", "type Rack Tray\ntype Stove Oven\n_ = oven.Pair"}},
		"page's method":  {blocks: []string{"func (o *Oven) Roast() {}", "New(1, nil).Roast()"}},
		"page's version": {blocks: []string{"func New() int { return 1 }\n_ = New()\n_ = oven.Pair"}},
	} {
		t.Run(name, func(t *testing.T) { checkWants(t, page(path, test.blocks...), test.unchecked) })
	}
}

func TestABareNameElsewhereMayBeAnotherPackages(t *testing.T) {
	checkWants(t, page(filepath.Join(testenv.Tree(t, kitchen), "docs", "grill.md"), "_ = Oven{Coals: 1}"), 0)
}
