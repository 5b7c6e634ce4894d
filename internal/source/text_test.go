package source

import (
	"math/rand/v2"
	"strings"
	"testing"

	"nbcheck/internal/diag"
)

func TestLocate(t *testing.T) {
	file := File("/p/a.ipynb", "\uFEFF{\r\n \"é\": \"x = 1\\n\\tnp.sum\"}")
	first := strings.Index(file.Value, "x = 1")
	cell := Deferred("x = 1\n\tnp.sum", func(b *Builder) {
		b.Copy(file, first, first+5)
		b.Replace(file, first+5, "\n")
		b.Replace(file, first+7, "\t")
		b.Copy(file, first+9, first+15)
	})
	cell.Cell = 3

	want := diag.Location{Path: "/p/a.ipynb", Line: 2, Column: 17, Cell: 3, CellLine: 2, Excerpt: "\tnp.sum", Caret: diag.Span{Start: 1, End: 3}}
	if got := cell.Slice(6, 13).Locate(1, 3); got != want {
		t.Errorf("in a cell: got %+v, want %+v", got, want)
	}
	want = diag.Location{Path: "/p/a.ipynb", Line: 1, Column: 1, Excerpt: "{", Caret: diag.Span{End: 1}}
	if got := file.Locate(3, 4); got != want {
		t.Errorf("after a byte order mark: got %+v, want %+v", got, want)
	}
}

func TestExcerptOfALongLine(t *testing.T) {
	padding := strings.Repeat("é", 5000)
	at := File("/a", padding+" name "+padding).Locate(len(padding)+1, len(padding)+5)
	if len(at.Excerpt) > 2*excerptReach || at.Excerpt[at.Caret.Start:at.Caret.End] != "name" || at.Column != 5002 {
		t.Errorf("got %+v", at)
	}
}

func TestEveryCopiedByteMapsToItself(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	content := make([]byte, 250)
	for i := range content {
		content[i] = byte(i)
	}
	for range 200 {
		text := File("/a", string(content))
		for range 3 {
			var b Builder
			for range 1 + random.IntN(5) {
				start := random.IntN(len(text.Value) + 1)
				b.Copy(text, start, start+random.IntN(len(text.Value)-start+1))
			}
			text = b.Text()
		}
		for i := range len(text.Value) {
			if _, offset := text.Origin(i); offset != int(text.Value[i]) {
				t.Fatalf("byte %d came from %d, but maps to %d", i, text.Value[i], offset)
			}
		}
	}
}

func TestColumnsOnALongLine(t *testing.T) {
	const first, unit = "\uFEFFé\n", "a€"
	file := File("/a", first+strings.Repeat(unit, 3*stride))
	for i := range 3*stride + 1 {
		if at := file.Locate(len(first)+i*len(unit), 0); at.Line != 2 || at.Column != 2*i+1 {
			t.Fatalf("unit %d is at %d:%d", i, at.Line, at.Column)
		}
	}
}

func TestLineEndHasOneColumn(t *testing.T) {
	for _, end := range []string{"\n", "\r\n", "\r"} {
		text := WithUnixLines(File("/tea.py", "a = 1"+end+"b = 1 +"+end))
		if at := text.Locate(len(text.Value)-1, len(text.Value)); at.Line != 2 || at.Column != 8 {
			t.Errorf("with %q, the line ends at %d:%d, want 2:8", end, at.Line, at.Column)
		}
	}
}
