package project

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"nbcheck/internal/config"
	"nbcheck/internal/notebook"
)

func load(t *testing.T, p *Project, name string) *notebook.Document {
	t.Helper()
	files, err := p.Find([]string{filepath.Join(p.Root, name)}, FindOptions{})
	if err != nil || len(files) != 1 {
		t.Fatalf("found %v, and %v", files, err)
	}
	return p.Load(files[0])
}

func problems(doc *notebook.Document) string {
	var text []string
	for _, finding := range doc.Problems.Findings {
		text = append(text, fmt.Sprintf("%s: %s", finding.Rule, finding.Message))
	}
	return strings.Join(text, "\n")
}

func TestConfigReachesTheReader(t *testing.T) {
	p := open(t, map[string]string{
		"nbcheck.yaml": "globals: [a]\nnotebooks: [lab]\nmarkers: {slow: {}}\nlanguages: {python: [py]}\ndocuments: [{paths: [docs], globals: [b]}]",
		"docs/a.md":    "---\nnbcheck: {globals: [c]}\n---\n```py slow\n1\n```\n```python\n2\n```\n",
		"lab/a.py":     "1", "src/a.py": "1",
	})
	doc := load(t, p, "docs/a.md")
	expect(t, fmt.Sprint(doc.Settings.Globals, len(doc.Blocks), doc.Blocks[0].Markers.Labels), "[a b c] 1 [slow]")
	expect(t, problems(load(t, p, "lab/a.py")), "not-a-notebook: …")
	expect(t, problems(load(t, p, "src/a.py")), "")
}

func TestAnUnknownLanguageIsAConfigError(t *testing.T) {
	if _, err := Open(&config.Config{Reading: config.Reading{Languages: map[string][]string{"py": nil}}}); err == nil {
		t.Error("`py` was taken as a key")
	}
}

func TestChangelogs(t *testing.T) {
	for name, want := range map[string]bool{
		"CHANGELOG.md": true, "docs/changelog.es.md": true, "docs/en/release-notes.md": true, "pkg/HISTORY.md": true, "news.md": true,
		"changelog.d/12.md": true, "docs/changelog/index.md": true, "CHANGELOG-1.2.md": true, "docs/old_changelog.md": true, "docs/changelog-tea3.md": true,
		"docs/history.md": false, "docs/changelog-plugin.md": false, "README.md": false,
	} {
		files := map[string]string{name: "```python\n1\n```\n"}
		if doc := load(t, open(t, files), name); (len(doc.Blocks) == 0) != want || doc.Page == nil {
			t.Errorf("%s has %d blocks", name, len(doc.Blocks))
		}
		files["nbcheck.yaml"] = "changelogs: true"
		if doc := load(t, open(t, files), name); len(doc.Blocks) != 1 {
			t.Errorf("%s has no block although config asks", name)
		}
	}
}

func TestAnEncryptedFileIsUnchecked(t *testing.T) {
	p := open(t, map[string]string{"a.md": "\x00GITCRYPT\x00\x01", "a.ipynb": "\x00GITCRYPT\x00\x01", "b.md": "\x00\x01"})
	for _, name := range []string{"a.md", "a.ipynb"} {
		doc := load(t, p, name)
		expect(t, fmt.Sprint(problems(doc), len(doc.Problems.Unchecked)), "1")
	}
	expect(t, problems(load(t, p, "b.md")), "unreadable: the file holds NUL bytes…")
}

func TestIncludesThatStartElsewhere(t *testing.T) {
	p := open(t, map[string]string{
		"doc/conf.py": "extensions = []", "doc/index.rst": ".. include:: ../THANKS.rst\n", "doc/names.txt": "",
		"THANKS.rst":        ".. include:: names.txt\n\n.. include:: gone.txt\n",
		"news/template.rst": ".. include:: names.txt\n", "NOTES.rst": ".. include:: names.txt\n",
	})
	expect(t, problems(load(t, p, "THANKS.rst")), "")
	expect(t, problems(load(t, p, "news/template.rst")), "")
	expect(t, problems(load(t, p, "doc/index.rst")), "missing-include: there is no file gone.txt…")
	expect(t, problems(load(t, p, "NOTES.rst")), "missing-include: there is no file names.txt…")
}

func TestFilesThatCannotBeRead(t *testing.T) {
	p := open(t, nil, "huge.ipynb", "huge.md")
	for name, size := range map[string]int64{"huge.ipynb": maxNotebookSize + 1, "huge.md": maxTextSize + 1} {
		if err := os.Truncate(filepath.Join(p.Root, name), size); err != nil {
			t.Fatal(err)
		}
	}
	link(t, p, "broken.ipynb", "gone.ipynb")
	link(t, p, "loop.md", "loop.md")
	link(t, p, "device.md", os.DevNull)
	expect(t, found(t, p, FindOptions{}), "broken.ipynb huge.ipynb huge.md loop.md")
	expect(t, problems(load(t, p, "huge.ipynb")), "unreadable: the file is larger than 512 MiB…")
	expect(t, problems(load(t, p, "huge.md")), "unreadable: the file is larger than 32 MiB…")
	expect(t, problems(load(t, p, "broken.ipynb")), "unreadable: this is a broken symbolic link to gone.ipynb…")
	expect(t, problems(load(t, p, "loop.md")), "unreadable: this is a broken symbolic link…")
	expect(t, problems(load(t, p, "device.md")), "unreadable: this cannot be read: it is a pipe, a socket or a device…")
	expect(t, problems(p.Load(File{Path: filepath.Join(p.Root, "deleted.md")})), "unreadable: this cannot be read: no such file…")
}
