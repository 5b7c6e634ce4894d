package shell

import (
	"os"
	"strings"
	"testing"

	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/run/pagetest"
	"nbcheck/internal/sandbox"
)

func TestMain(m *testing.M) {
	sandbox.RunChildIfAsked()
	os.Exit(m.Run())
}

var setup = pagetest.Setup{Engine: func(shared *engine.Shared) engine.Engine { return New(shared) }}

func TestPages(t *testing.T) { setup.Fixtures(t, "testdata") }

func TestFixRewritesOnlyTheOutput(t *testing.T) {
	const before = "- item\n\n  ```console\n  $ echo a; echo b\n  old\n\n  # Next.\n  $ echo c\n  $ true\n  gone\n  $ echo d\n  ```\n"
	const after = "- item\n\n  ```console\n  $ echo a; echo b\n  a\n  b\n\n  # Next.\n  $ echo c\n  c\n  $ true\n  $ echo d\n  d\n  ```\n"
	for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
		run := setup.Run(t, strings.ReplaceAll(before, "\n", lineEnd))[0]
		if got := pagetest.Fixed(run); got != strings.ReplaceAll(after, "\n", lineEnd) {
			t.Errorf("got %q", got)
		}
	}
}

func TestFixKeepsTheIndentation(t *testing.T) {
	const page = "```console\n\t$ echo new\n\told\n```\n"
	if got := pagetest.Fixed(setup.Run(t, page)[0]); got != strings.Replace(page, "old", "new", 1) {
		t.Errorf("got %q", got)
	}
}

func TestOutputNeverBecomesACommand(t *testing.T) {
	const page = "```console\n$ echo '$ rm x'\nold\n```\n"
	if run := setup.Run(t, page)[0]; run.Results[0].Status != outcome.Failed || pagetest.Fixed(run) != page {
		t.Errorf("%s, and the page became %q", run.Results[0].Status, pagetest.Fixed(run))
	}
}

func TestWithoutBash(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if result := setup.Run(t, "```sh\ntrue\n```\n")[0].Results[0]; result.Status != outcome.Unverified || result.Missing != "bash" {
		t.Errorf("got %+v", result)
	}
}
