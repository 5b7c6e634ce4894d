package check

import (
	"slices"
	"strings"
	"testing"

	"nbcheck/internal/config"
	"nbcheck/internal/diag"
	"nbcheck/internal/notebook"
	"nbcheck/internal/policy"
	"nbcheck/internal/project"
	"nbcheck/internal/testenv"
)

func TestEveryStaticRuleHasACheck(t *testing.T) {
	for _, info := range diag.Rules {
		named := slices.ContainsFunc(checks, func(c check) bool { return slices.Contains(c.rules, info.Rule) })
		if info.IsStatic() && info.Group != "reading" && !named {
			t.Errorf("no check names %s, so --select %[1]s would check nothing", info.Rule)
		}
	}
}

func TestACheckThatPanicsFailsItsFile(t *testing.T) {
	cfg, err := config.Find(testenv.Tree(t, map[string]string{"a.md": "# A"}))
	if err != nil {
		t.Fatal(err)
	}
	p, err := project.Open(cfg)
	if err != nil {
		t.Fatal(err)
	}
	sound := checks
	t.Cleanup(func() { checks = sound })
	checks = []check{{rules: []diag.Rule{diag.UnboundName}, start: func(*Command) pass {
		return eachDocument(func(*notebook.Document) diag.Verdict { panic("out of tea") })
	}}}
	rules := policy.New(p, policy.Options{})
	verdict, err := (&Command{Scope: &project.Scope{Project: p, Jobs: 1, Loaded: rules.Learn}, Policy: rules}).Run()
	if err != nil || !slices.ContainsFunc(verdict.Findings, func(f diag.Finding) bool {
		return f.Severity == diag.Error && strings.Contains(f.Message, "out of tea")
	}) {
		t.Errorf("got %+v, %v", verdict.Findings, err)
	}
}
