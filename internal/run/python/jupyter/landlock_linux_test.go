package jupyter

import (
	"fmt"
	"testing"

	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/sandbox"
	"nbcheck/internal/sandbox/confine"
	"nbcheck/internal/testenv"
)

// Under Landlock each workspace has a home and a project at paths of its own, which a fork must learn.
func TestUnderLandlock(t *testing.T) {
	root := testenv.Tree(t, map[string]string{
		"lib.py": "def fail():\n    raise OSError('no')\n",
		"nb.ipynb": pythonNotebook(`import matplotlib, os, sys, tempfile
folders = matplotlib.get_configdir(), matplotlib.get_cachedir(), get_ipython().profile_dir.location, tempfile.gettempdir(), "."
for folder in folders: open(os.path.join(folder, "written"), "w").close()
x = 1
%store x
print("nbcheck_preload" in sys.modules)
%%%
import lib; lib.fail()`),
	})
	for _, cold := range []bool{false, true} {
		b := newBench(t, root, func(shared *engine.Shared, policy *sandbox.Policy) {
			shared.Cold, policy.Backend = cold, confine.Landlock
		})
		run := b.run(b.read("nb.ipynb"))
		forked := map[bool]string{false: "True", true: "False"}[cold]
		b.want(fmt.Sprint("cold: ", cold), outcome.Printed(run.Results[0].Outputs, outcome.Stdout)+summary(run),
			"Stored 'x' (int)\n"+forked+"\npassed\nfailed [execution-failed 2:1 OSError: no]")
		for _, finding := range run.Results[1].Findings {
			b.want("traceback", finding.Detail, "...\n  lib.py:2, in fail\n...")
		}
	}
}

func TestAGroupSharesItsHomeUnderLandlock(t *testing.T) {
	wantSharedHome(newBench(t, testenv.Tree(t, group), func(_ *engine.Shared, policy *sandbox.Policy) { policy.Backend = confine.Landlock }))
}
