package diag

// Severity says whether a finding fails the command.
type Severity string

// The severities that config can give a rule.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Off     Severity = "off"
)

// Rule is the name of a kind of finding, as users write it.
type Rule string

// The rules.
const (
	Unreadable     Rule = "unreadable"
	SyntaxError    Rule = "syntax-error"
	InvalidData    Rule = "invalid-data"
	UnknownMarker  Rule = "unknown-marker"
	NotANotebook   Rule = "not-a-notebook"
	StoredOutputs  Rule = "stored-outputs"
	MissingInclude Rule = "missing-include"
	UnsyncedPair   Rule = "unsynced-pair"

	UnboundName         Rule = "unbound-name"
	UsedBeforeBound     Rule = "used-before-bound"
	MultipleDefinitions Rule = "multiple-definitions"
	DependencyCycle     Rule = "dependency-cycle"
	MissingImport       Rule = "missing-import"
	MissingMember       Rule = "missing-member"
	BadCall             Rule = "bad-call"

	BrokenLink      Rule = "broken-link"
	BrokenAnchor    Rule = "broken-anchor"
	BrokenReference Rule = "broken-reference"
	SplitURL        Rule = "split-url"

	MissingTranslation Rule = "missing-translation"
	OrphanTranslation  Rule = "orphan-translation"
	TranslationDrift   Rule = "translation-drift"

	ExecutionFailed    Rule = "execution-failed"
	OutputMismatch     Rule = "output-mismatch"
	ShellCommandFailed Rule = "shell-command-failed"
	BackgroundError    Rule = "background-error"
	DidNotRaise        Rule = "did-not-raise"

	SnapshotChanged  Rule = "snapshot-changed"
	SnapshotMissing  Rule = "snapshot-missing"
	SnapshotOrphan   Rule = "snapshot-orphan"
	SnapshotFlaky    Rule = "snapshot-flaky"
	SnapshotLarge    Rule = "snapshot-large"
	SnapshotUnbumped Rule = "snapshot-unbumped"

	NothingChecked Rule = "nothing-checked"
	CoverageTooLow Rule = "coverage-too-low"
	StaleAccepted  Rule = "stale-accepted"
)

// RuleInfo describes a rule.
type RuleInfo struct {
	Rule     Rule
	Group    string
	Severity Severity // the default
	Strict   bool     // a warning that becomes an error under --strict
	Summary  string
}

// IsStatic reports whether the rule is one of those that need no code to be run.
func (info RuleInfo) IsStatic() bool {
	return info.Group != "execution" && info.Group != "snapshots" && info.Group != "gates"
}

// Rules lists every rule, in the manual's order.
var Rules = []RuleInfo{
	{Unreadable, "reading", Error, false, "A file cannot be read as what its name says it is."},
	{SyntaxError, "reading", Error, false, "A code block does not parse."},
	{InvalidData, "reading", Warning, false, "A JSON, YAML or TOML block does not parse."},
	{UnknownMarker, "reading", Error, false, "A marker is misspelt or undeclared."},
	{NotANotebook, "reading", Error, false, "A file that should be a notebook is none, or has no cells."},
	{MissingInclude, "reading", Error, false, "A page includes a file or section that does not exist."},
	{UnsyncedPair, "reading", Warning, false, "The files of a paired notebook hold different code."},
	{StoredOutputs, "reading", Off, false, "A notebook was saved with its outputs."},

	{UnboundName, "names", Error, false, "Code reads a name that nothing binds."},
	{UsedBeforeBound, "names", Error, false, "Code reads a name before the block that binds it has run."},
	{MultipleDefinitions, "names", Error, false, "Two marimo cells bind the same name."},
	{DependencyCycle, "names", Error, false, "marimo cells depend on each other in a circle."},
	{MissingImport, "names", Error, false, "Code imports something that its package lacks."},
	{MissingMember, "names", Error, false, "Code uses a method or attribute that a class lacks."},
	{BadCall, "names", Error, false, "A call has an unknown keyword, lacks an argument, or has too many."},

	{BrokenLink, "links", Error, false, "A link points at a file or page that does not exist."},
	{BrokenAnchor, "links", Error, false, "A link points at an anchor that its page does not have."},
	{BrokenReference, "links", Error, false, "A reference of Sphinx or mkdocstrings has no target."},
	{SplitURL, "links", Error, false, "A link into the project's site was wrapped across two lines."},

	{MissingTranslation, "translations", Error, false, "A page has no translation in one of the locales."},
	{OrphanTranslation, "translations", Error, false, "A translation has no source page."},
	{TranslationDrift, "translations", Off, false, "A translation no longer follows its source."},

	{ExecutionFailed, "execution", Error, false, "A block raised, crashed, timed out or did not compile."},
	{OutputMismatch, "execution", Error, false, "A block printed something other than what its page shows."},
	{ShellCommandFailed, "execution", Warning, true, "A notebook's !command exited with an error."},
	{BackgroundError, "execution", Warning, true, "A thread or a widget callback raised."},
	{DidNotRaise, "execution", Warning, true, "A block that is marked or shown as raising did not raise."},

	{SnapshotChanged, "snapshots", Error, false, "An output differs from its baseline."},
	{SnapshotMissing, "snapshots", Error, false, "A document has no baseline."},
	{SnapshotOrphan, "snapshots", Error, false, "A baseline's document is gone."},
	{SnapshotFlaky, "snapshots", Error, false, "An output differs between two runs, so it cannot be recorded."},
	{SnapshotLarge, "snapshots", Warning, false, "A baseline's file is over the size threshold."},
	{SnapshotUnbumped, "snapshots", Error, false, "A baseline changed and its version was not raised."},

	{NothingChecked, "gates", Error, false, "A command found nothing to judge, or fewer blocks than --min-blocks."},
	{CoverageTooLow, "gates", Error, false, "Line coverage is under --fail-under."},
	{StaleAccepted, "gates", Warning, false, "An accepted finding no longer occurs."},
}

// Info returns the rule's description, and whether such a rule exists.
func (r Rule) Info() (RuleInfo, bool) {
	for _, info := range Rules {
		if info.Rule == r {
			return info, true
		}
	}
	return RuleInfo{}, false
}

// RuleNames lists the name of every rule.
func RuleNames() []string {
	names := make([]string, len(Rules))
	for i, info := range Rules {
		names[i] = string(info.Rule)
	}
	return names
}
