package engine

import (
	"path/filepath"
	"strings"
	"testing"

	"nbcheck/internal/disk"
	"nbcheck/internal/notebook"
	"nbcheck/internal/source"
	"nbcheck/internal/testenv"
)

func TestNamed(t *testing.T) {
	root := testenv.Tree(t, map[string]string{"docs/a.csv": "", "docs/b.csv": "", "docs/my file": "", "docs/out/x": "", "data/x": ""})
	for _, test := range []struct {
		language   notebook.Language
		code, want string
	}{
		{notebook.Python, "data = out = '.'.join('/')", ""},
		{notebook.Python, `open("a.csv"); open('my file'); open("missing")`, "docs/a.csv docs/my file"},
		{notebook.Python, `f"out/{name}"; ROOT / "data"`, "docs/out data"},
		{notebook.Python, `glob("*.csv"); open("../data/x")`, "docs/a.csv docs/b.csv data/x"},
		{notebook.Python, "if x:\n    !git mv out new", "docs/out"},
		{notebook.Shell, "mv out new", "docs/out"},
	} {
		job := &Job{
			Doc:    &notebook.Document{Path: filepath.Join(root, "docs/page.md")},
			Blocks: []*notebook.Block{{Language: test.language, Code: &source.Text{Value: test.code}}},
		}
		var got []string
		for _, path := range job.Named(root) {
			got = append(got, disk.Rel(root, path))
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%s\nnames %q, want %s", test.code, got, test.want)
		}
	}
}
