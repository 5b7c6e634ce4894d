package engine

import "nbcheck/internal/outcome"

// JudgeChange is for a block that passed, and whose output is not the recorded one. It reports
// whether that counts against the document, which it does not where yaegi ran the block.
func JudgeChange(result *outcome.Result) (counts bool) {
	if result.Interpreted {
		result.Status, result.Missing = outcome.Unverified, "go"
		result.Reason = "under yaegi its output is not the recorded one; install Go to tell whether it has changed"
	}
	return !result.Interpreted
}
