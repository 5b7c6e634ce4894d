package main

import (
	"os"
	"testing"

	"gopkg.in/yaml.v3"

	"nbcheck/internal/testenv"
)

// TestActionKeepsExitCodes runs the last step of the GitHub Action as a runner would.
func TestActionKeepsExitCodes(t *testing.T) {
	var action struct {
		Runs struct{ Steps []struct{ Run string } }
	}
	content, err := os.ReadFile("../../action.yml")
	if err == nil {
		err = yaml.Unmarshal(content, &action)
	}
	if err != nil {
		t.Fatal(err)
	}
	runScripts(t, testenv.Tree(t, map[string]string{"action.txtar": `
env RUNNER_TEMP=$HOME
env ARGS='check "good page.md"'
exits 0 bash -eo pipefail step.sh
env ARGS=check
exits 1 bash -eo pipefail step.sh
stdout '^::error file=bad.md,line=1,col=8,title=broken-link::bad.md:1:8: '
env ARGS='check *.md $(touch${IFS}x)'
exits 2 bash -eo pipefail step.sh
stderr '\*.md does not exist'
! exists x
env ARGS='check "unclosed'
exits 2 bash -eo pipefail step.sh
-- good page.md --
# Good
-- bad.md --
[gone](gone.md)
-- step.sh --
` + action.Runs.Steps[len(action.Runs.Steps)-1].Run}))
}
