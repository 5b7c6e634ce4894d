// Package policy decides which findings count, and how much: it applies severities, ignores and
// the project's accepted findings. Checks and engines report everything and know none of this.
package policy

import (
	"cmp"
	"path/filepath"
	"slices"
	"sync"

	"nbcheck/internal/diag"
	"nbcheck/internal/policy/accepted"
	"nbcheck/internal/project"
)

// Options is what a command adds to the project's config.
type Options struct {
	Select, Ignore []string // names of rules
	Strict         bool
}

// Policy judges the findings of one command.
type Policy struct {
	Strict bool

	project    *project.Project
	severities map[diag.Rule]diag.Severity
	accepted   *accepted.List

	mu      sync.Mutex
	ignores map[string][]ignore // by file
}

// New returns a policy that has accepted nothing yet.
func New(p *project.Project, options Options) *Policy {
	policy := &Policy{Strict: options.Strict, project: p, accepted: &accepted.List{}, severities: map[diag.Rule]diag.Severity{}, ignores: map[string][]ignore{}}
	for _, info := range diag.Rules {
		policy.severities[info.Rule] = options.severity(info, p.Config.Rules[info.Rule])
	}
	return policy
}

func (o Options) severity(info diag.RuleInfo, configured diag.Severity) diag.Severity {
	severity := info.Severity
	if o.Strict && info.Strict {
		severity = diag.Error
	}
	severity = cmp.Or(configured, severity)
	selected := slices.Contains(o.Select, string(info.Rule))
	// A run that failed must not pass because the user asked about some other rule.
	failsRun := !info.IsStatic() && info.Severity == diag.Error
	switch {
	case slices.Contains(o.Ignore, string(info.Rule)):
		return diag.Off
	case selected && severity == diag.Off:
		return diag.Error
	case !selected && len(o.Select) > 0 && !failsRun:
		return diag.Off
	}
	return severity
}

// AcceptedPath is the project's file of accepted findings.
func (p *Policy) AcceptedPath() string { return filepath.Join(p.project.Root, accepted.FileName) }

// LoadAccepted reads that file, if there is one.
func (p *Policy) LoadAccepted() (err error) {
	p.accepted, err = accepted.Load(p.AcceptedPath())
	return err
}

// Wants reports whether any of the rules is on, so that work for none can be left out.
func (p *Policy) Wants(rules ...diag.Rule) bool {
	return slices.ContainsFunc(rules, func(rule diag.Rule) bool { return p.severities[rule] != diag.Off })
}

// Severity returns a finding's severity, which is Off where it is ignored.
func (p *Policy) Severity(finding diag.Finding) diag.Severity {
	if p.isIgnored(finding) {
		return diag.Off
	}
	return p.severities[finding.Rule]
}

// Fails reports, before Apply, whether a finding is sure to fail the command.
func (p *Policy) Fails(finding diag.Finding) bool {
	return p.Severity(finding) == diag.Error && !p.accepted.Has(p.Key(finding))
}

// Key returns the entry that accepts a finding.
func (p *Policy) Key(finding diag.Finding) accepted.Key {
	return accepted.KeyOf(finding, p.project.Rel(finding.Path))
}

// hiddenBy names what goes unjudged behind a finding of these rules, so that dropping one is no pass.
var hiddenBy = map[diag.Rule]string{diag.Unreadable: "file", diag.SyntaxError: "block"}

// Apply leaves in a verdict only the findings that count, each with its severity.
func (p *Policy) Apply(verdict *diag.Verdict) {
	// In order, so that of equal findings it is always the first that are accepted.
	findings := diag.Sorted(verdict.Findings)
	verdict.Findings = findings[:0]
	for _, finding := range findings {
		finding.Severity = p.Severity(finding)
		isAccepted := p.accepted.Take(p.Key(finding))
		if finding.Severity != diag.Off && !isAccepted {
			verdict.Findings = append(verdict.Findings, finding)
			continue
		}
		if finding.Severity != diag.Off {
			verdict.Accepted++
		}
		if what := hiddenBy[finding.Rule]; what != "" {
			verdict.Unchecked = append(verdict.Unchecked, diag.UncheckedAt(finding.Location, what, "`"+string(finding.Rule)+"` is turned off or accepted there"))
		}
	}
}

// Stale returns, after Apply, the accepted findings that no longer occur. covered says whether the
// command would have met one.
func (p *Policy) Stale(covered func(accepted.Key) bool) []diag.Finding {
	if !p.Wants(diag.StaleAccepted) {
		return nil
	}
	stale := p.accepted.Stale(func(key accepted.Key) bool { return p.Wants(key.Rule) && covered(key) })
	for i := range stale {
		stale[i].Severity = p.severities[diag.StaleAccepted]
	}
	return stale
}
