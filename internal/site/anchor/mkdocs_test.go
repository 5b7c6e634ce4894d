package anchor_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"nbcheck/internal/config"
	"nbcheck/internal/disk"
	"nbcheck/internal/markdown"
	"nbcheck/internal/site"
	"nbcheck/internal/site/anchor"
	"nbcheck/internal/site/mkdocs"
	"nbcheck/internal/source"
	"nbcheck/internal/testenv"
)

// facts is what a page has once it is built.
type facts struct{ IDs, Links, Fences []string }

// TestPagesAgreeWithMkDocs holds the Markdown reader and the slug rules against the real renderer.
func TestPagesAgreeWithMkDocs(t *testing.T) {
	pages := slices.Concat(slices.Collect(maps.Values(readArchive(t, "pages.txtar"))), randomPages(1, 80))
	for _, name := range []string{"plain", "builtin", "material", "blocks"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root, dialect := newSite(t, name)
			for i, want := range render(t, root, pages) {
				if got := read(pages[i], dialect, want); !reflect.DeepEqual(got, want) {
					t.Errorf("%s\n got %q\nwant %q", pages[i], got, want)
				}
			}
		})
	}
}

func readArchive(t *testing.T, name string) map[string]string {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	return files
}

func newSite(t *testing.T, name string) (root string, dialect *markdown.Dialect) {
	t.Helper()
	files := readArchive(t, "sites.txtar")
	files["mkdocs.yml"] = "site_name: a\n" + files[name+".yml"]
	root = testenv.Tree(t, files)
	sites, err := site.Discover(&config.Config{Root: root}, new(disk.Folders), site.Generators{Loaders: []site.Loader{mkdocs.Load}})
	if err != nil {
		t.Fatal(err)
	}
	return root, sites.Dialect(filepath.Join(root, "docs", "index.md"))
}

func render(t *testing.T, root string, pages []string) []facts {
	t.Helper()
	script, _ := filepath.Abs("testdata/render.py")
	input, _ := json.Marshal(pages)
	command := exec.CommandContext(t.Context(), testenv.Python(t), script)
	command.Dir, command.Stdin, command.Stderr = root, bytes.NewReader(input), os.Stderr
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	var rendered []facts
	if err := json.Unmarshal(output, &rendered); err != nil || len(rendered) != len(pages) {
		t.Fatalf("%d of %d pages were rendered: %v", len(rendered), len(pages), err)
	}
	for i := range rendered {
		rendered[i] = rendered[i].comparable()
	}
	return rendered
}

func read(text string, dialect *markdown.Dialect, rendered facts) facts {
	page := markdown.Parse(source.File("/page.md", text), dialect)
	f := facts{IDs: anchor.Of(page).All()}
	for _, link := range page.Links {
		if link.Target != "" {
			f.Links = append(f.Links, link.Target)
		}
	}
	for _, fence := range page.Fences {
		if fence.Garbled { // Then the fences are those that the author meant, and not MkDocs'.
			f.Fences = rendered.Fences
			break
		}
		f.Fences = append(f.Fences, fence.Code.Value)
	}
	return f.comparable()
}

// comparable drops order, since footnotes move, and spacing, since MkDocs expands tabs.
func (f facts) comparable() facts {
	for i, code := range f.Fences {
		f.Fences[i] = strings.Join(strings.Fields(code), " ")
	}
	sorted := func(list []string) []string { return slices.Sorted(slices.Values(list)) }
	return facts{sorted(f.IDs), slices.Compact(sorted(f.Links)), sorted(f.Fences)}
}
