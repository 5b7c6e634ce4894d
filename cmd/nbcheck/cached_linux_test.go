package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"nbcheck/internal/cli"
	"nbcheck/internal/outcome"
	"nbcheck/internal/testenv"
)

// The ways in which a document can depend on the file f. Each fails for some of what the test does to that.
var dependencies = []string{
	"python\nassert open('d/%s.py').read() == 'v = 1'",
	"python\nimport os; assert not os.path.exists('d/%s.py')",
	"python\nimport os; assert os.path.getsize('d/%s.py') == 5",
	"python\nimport os; assert '%s.py' in os.listdir('d')",
	"python\nimport sys; sys.path.append('d'); import %s as m; assert m.v == 1",
	"python\nimport ctypes; assert ctypes.CDLL(None).open(b'd/%s.py', 0) >= 0",
	"python\nimport subprocess; subprocess.run(['grep', '-q', '1', 'd/%s.py'], check=True)",
	"python\nimport os; assert open('link').read() != 'v = 2' or os.path.exists('d/%s.py')",
	"sh\ngrep -q 1 d/%s.py",
}

func TestCachedVerdictsAreThoseOfAFullRun(t *testing.T) {
	random := rand.New(rand.NewPCG(18, 18))
	names := []string{"a", "b", "c", "e"}
	files := map[string]string{"nbcheck.yaml": "shell: {run: true}", "d/a.py": "v = 1", "d/b.py": "v = 1", "d/c.py": "v = 1"}
	for i, code := range dependencies {
		files[fmt.Sprintf("%d.md", i)] = "```" + fmt.Sprintf(code, names[random.IntN(len(names))]) + "\n```\n"
	}
	t.Chdir(testenv.Tree(t, files))
	cache := t.TempDir()
	run := func(flags ...string) (statuses []outcome.Status, cached int) {
		var out bytes.Buffer
		cli.Main(append([]string{"run", "--format=json", "--python", testenv.Python(t)}, flags...), &out, io.Discard)
		var report struct{ Blocks []outcome.Block }
		if err := json.Unmarshal(out.Bytes(), &report); err != nil {
			t.Fatal(err)
		}
		for _, block := range report.Blocks {
			statuses = append(statuses, block.Status)
			if block.Cached {
				cached++
			}
		}
		return statuses, cached
	}

	hits, broken := 0, 0
	var before []outcome.Status
	for round := range 12 {
		for range 2 {
			if err := change(random, "d/"+names[random.IntN(len(names))]+".py"); err != nil {
				t.Fatal(err)
			}
		}
		got, cached := run("--cache-dir", cache)
		want, _ := run()
		if !slices.Equal(got, want) {
			t.Fatalf("round %d: got %v, and a full run gives %v", round, got, want)
		}
		for i, status := range before {
			if status == outcome.Passed && want[i] == outcome.Failed {
				broken++
			}
		}
		hits, before = hits+cached, want
	}
	if hits < 10 || broken < 5 {
		t.Errorf("%d blocks were cached and %d broke, which shows little", hits, broken)
	}
}

// change removes a file, points the link at it, or gives it new content under its old time.
func change(random *rand.Rand, path string) error {
	switch random.IntN(5) {
	case 0:
		return os.RemoveAll(path)
	case 1:
		if err := os.RemoveAll("link"); err != nil {
			return err
		}
		return os.Symlink(path, "link")
	}
	info, missing := os.Stat(path)
	err := os.WriteFile(path, []byte([]string{"v = 1", "v = 1", "v = 2", "v = 22"}[random.IntN(4)]), 0o666)
	if err != nil || missing != nil {
		return err
	}
	return os.Chtimes(path, info.ModTime(), info.ModTime())
}
