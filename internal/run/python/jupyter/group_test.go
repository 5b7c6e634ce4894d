package jupyter

import (
	"testing"

	"nbcheck/internal/sandbox"
	"nbcheck/internal/testenv"
)

// wantSharedHome runs two notebooks in one workspace, as a group's are. The second must find what the
// first left in the home folder, though its kernel and its imports were ready before.
func wantSharedHome(b *bench) {
	b.Helper()
	first, second := b.read("first.ipynb"), b.read("second.ipynb")
	b.prepare(first, second)
	workspace, err := b.host.Box.Workspace(sandbox.WorkspaceOptions{Name: "group"})
	if err != nil {
		b.Fatal(err)
	}
	defer workspace.Close()
	b.want("a group", summary(b.runIn(workspace, first))+summary(b.runIn(workspace, second)), "passed\npassed")
}

var group = map[string]string{
	"first.ipynb": pythonNotebook(`import matplotlib
open(matplotlib.get_configdir() + "/matplotlibrc", "w").write("lines.linewidth: 9")
kept = 2
%store kept`),
	"second.ipynb": pythonNotebook("import matplotlib\n%store -r kept\nassert (kept, matplotlib.rcParams['lines.linewidth']) == (2, 9)"),
}

func TestAGroupSharesItsHome(t *testing.T) { wantSharedHome(newBench(t, testenv.Tree(t, group), nil)) }
