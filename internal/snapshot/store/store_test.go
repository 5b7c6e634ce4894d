package store

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"nbcheck/internal/config"
	"nbcheck/internal/object"
	"nbcheck/internal/snapshot"
)

func open(t *testing.T, root string, settings config.Snapshot) *Store {
	t.Helper()
	s, err := Open(&config.Config{Root: root, Snapshot: settings}, true)
	must(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// baseline has a page, an image and raw outputs that all differ by version.
func baseline(t *testing.T, document string, version int) *Baseline {
	t.Helper()
	objects := object.Set{}
	image := objects.Add(fmt.Append(nil, document, version), ".png")
	s := snapshot.Snapshot{Objects: objects, Entries: []*snapshot.Entry{{Key: "a", Outputs: []snapshot.Output{{Type: "image/png", Text: image, Markup: true}}}}}
	b, err := NewBaseline(Manifest{Document: document, Version: version}, s.Page(document), &snapshot.Raw{Entries: []snapshot.RawEntry{{Key: image}}})
	must(t, err)
	return b
}

// wholeVersion fails unless the store has all of one version of a baseline.
func wholeVersion(t *testing.T, s *Store, document string) int {
	t.Helper()
	b, err := s.Load(t.Context(), document)
	must(t, err)
	if b == nil || string(b.HTML) != string(baseline(t, document, b.Version).HTML) || len(b.Content) != 2 {
		t.Fatalf("%s is not whole: %+v", document, b)
	}
	return b.Version
}

func TestAKillLeavesAWholeBaseline(t *testing.T) {
	const variable = "NBCHECK_TEST_SAVE_IN"
	if root := os.Getenv(variable); root != "" {
		s := open(t, root, config.Snapshot{})
		for version := 1; ; version++ {
			must(t, s.Save(t.Context(), baseline(t, "a.md", version)))
			fmt.Println("saved")
			must(t, s.Sweep())
		}
	}
	root := t.TempDir()
	s := open(t, root, config.Snapshot{})
	for round := range 40 {
		writer := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		writer.Env = append(os.Environ(), variable+"="+root)
		out, err := writer.StdoutPipe()
		must(t, err)
		must(t, writer.Start())
		line, _ := bufio.NewReader(out).ReadString('\n')
		time.Sleep(time.Duration(round) * 170 * time.Microsecond)
		must(t, writer.Process.Kill())
		if _ = writer.Wait(); line != "saved\n" {
			t.Fatalf("the writer said %q", line)
		}
		wholeVersion(t, s, "a.md")
	}
	must(t, s.Save(t.Context(), baseline(t, "a.md", 1)))
	must(t, s.Sweep())
	if files, _, _ := s.folder.walk(); len(files) != 5 {
		t.Errorf("kills left files behind: %q", files)
	}
}

func TestASaveThatStopsAfterItsManifestHasTakenEffect(t *testing.T) {
	root := t.TempDir()
	s := open(t, root, config.Snapshot{})
	must(t, os.MkdirAll(filepath.Join(root, s.Path(PageFile("a.md")), "in the way"), 0o777))
	if s.Save(t.Context(), baseline(t, "a.md", 2)) == nil {
		t.Fatal("the page was written")
	}
	must(t, s.Sweep())
	wholeVersion(t, s, "a.md")
}

func TestDamageIsNamed(t *testing.T) {
	b := baseline(t, "docs/a.md", 1)
	manifest, page := ManifestFile(b.Document), PageFile(b.Document)
	for _, c := range []struct{ file, content, want string }{
		{manifest, "{\n<<<<<<< ours\n", "merge conflict"},
		{manifest, "", "not valid"},
		{manifest, strings.Replace(string(b.encode()), b.Raw, "../../secret", 1), "lacks a version or a digest"},
		{manifest, `{"format": 2, "version": "new"}`, "upgrade nbcheck"},
		{page, string(b.HTML) + "<<<<<<< ours\n", "merge conflict"},
		{page, string(b.HTML[:len(b.HTML)-20]), "ends within an output"},
		{ObjectFile(b.Objects[0]), "other pixels", "does not match its digest"},
		{page, "\ufeff" + strings.ReplaceAll(string(b.HTML), "\n", "\r\n"), ""},
		{ObjectFile(b.Raw), strings.ReplaceAll(string(b.Content[b.Raw]), "\n", "\r\n"), ""},
	} {
		s := open(t, t.TempDir(), config.Snapshot{})
		must(t, s.Save(t.Context(), b))
		must(t, s.folder.write(c.file, []byte(c.content)))
		loaded, err := s.Load(t.Context(), b.Document)
		if err == nil {
			_, err = loaded.Snapshot()
		}
		if c.want == "" && (err != nil || loaded.Edited()) || c.want != "" && !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: got %v, want %q", c.file, err, c.want)
		}
	}
}

func TestNoWriteLeavesTheProject(t *testing.T) {
	root, outside := t.TempDir(), t.TempDir()
	must(t, os.Symlink(outside, filepath.Join(root, config.DefaultSnapshotFolder)))
	if open(t, root, config.Snapshot{}).Save(t.Context(), baseline(t, "a.md", 1)) == nil {
		t.Error("a link led the store out of the project")
	}
	for _, folder := range []string{"..", ".", outside, "gs://bucket", "s3://"} {
		if _, err := Open(&config.Config{Root: root, Snapshot: config.Snapshot{Store: folder}}, true); err == nil {
			t.Errorf("%s was taken as a store", folder)
		}
	}
	draft, err := open(t, root, config.Snapshot{}).Draft("a")
	must(t, err)
	if draft.Import(map[string][]byte{"../../../nbcheck.yaml": nil}) == nil {
		t.Error("a shard's file left its slot")
	}
}
