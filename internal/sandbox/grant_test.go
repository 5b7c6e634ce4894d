package sandbox

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"nbcheck/internal/config"
	"nbcheck/internal/sandbox/confine"
)

func TestUntrustedConfigCanOnlyLowerLimits(t *testing.T) {
	g, err := grant(Policy{Config: config.Sandbox{Memory: "1 GB", FileSize: "5GiB", Processes: 513}}, "")
	if want := (confine.Limits{Memory: 1e9, FileSize: defaultFileSize, Processes: defaultProcesses}); err != nil || g.limits != want || len(g.notes) != 1 {
		t.Errorf("got %+v, %v", g, err)
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	project := t.TempDir()
	for want, settings := range map[string]config.Sandbox{
		`sandbox.memory: "lots"`:  {Memory: "lots"},
		`sandbox.file-size: "0"`:  {FileSize: "0"},
		`sandbox.processes: "-1"`: {Processes: -1},
		`sandbox.env: "A["`:       {Env: []string{"A["}},
		"out overlaps":            {Write: []string{"out"}},
		"overlaps the project":    {Write: []string{".."}},
	} {
		if _, err := grant(Policy{Project: project, Config: settings, Trust: true}, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestKeepDoesNotFollowTheProjectsLinks(t *testing.T) {
	project := t.TempDir()
	policy := Policy{Project: project, Keep: filepath.Join(project, "kept", "run")}
	_, before := grant(policy, "")
	if err := os.Symlink(t.TempDir(), filepath.Join(project, "kept")); err != nil {
		t.Fatal(err)
	}
	if _, after := grant(policy, ""); before != nil || after == nil {
		t.Errorf("without the link: %v; with it: %v", before, after)
	}
}
