package notebook

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/source"
)

// This file accounts for the code that no static check judges, so that none passes in silence.

// plainText has the names of fences that hold no code.
var plainText = []string{"text", "txt", "plain", "plaintext", "none", "nohighlight", "output", "stdout", "log"}

// addListing keeps a fence that is no block: data, or code in a language without a checker.
func (p *pageReader) addListing(in info, code, opening *source.Text) {
	isDirective := in.executable && !p.isQuarto() || in.directive != "" && in.language == ""
	if isDirective || slices.Contains(plainText, in.language) || isBlank(code.Value) {
		return
	}
	listing := newBlock(Block{Code: code, Start: opening, Language: p.anyLanguageNamed(in.language), Written: in.language, Markers: p.next})
	if in.directive != "" {
		cutMySTOptions(listing)
	}
	if p.skipping != "" || p.Settings.Skip != "" || slices.ContainsFunc(in.words, func(word string) bool { return word == "skip" || word == "notest" }) {
		listing.Markers.Skip = true
	}
	p.Listings = append(p.Listings, listing)
}

// ImportsElsewhere reports whether a fence with no language has Python's import of a name.
func (d *Document) ImportsElsewhere(name string) bool {
	return d.hasListingLine(false, `(>>> )?(from \S+ )?import (.* )?`, name, `\b`)
}

// DeclaresElsewhere reports whether a fence in another language seems to declare a name, as
// `fn light(` does. A tool may then make it for the page's blocks.
func (d *Document) DeclaresElsewhere(name string) bool {
	return d.hasListingLine(true, `([a-z]+ )+`, name, ` ?[({<]`)
}

// hasListingLine looks in the fences that have a language, or in those that have none, for a line
// that starts with a name between two patterns.
func (d *Document) hasListingLine(hasLanguage bool, before, name, after string) bool {
	return slices.ContainsFunc(d.Listings, func(listing *Block) bool {
		code := listing.Code.Value
		return (listing.Written != "") == hasLanguage && strings.Contains(code, " "+name) &&
			regexp.MustCompile(`(?m)^`+before+regexp.QuoteMeta(name)+after).MatchString(code)
	})
}

// whyUnchecked returns why a static check does not judge both a block's syntax and its names, or "".
func (b *Block) whyUnchecked() string {
	switch m := &b.Markers; {
	case b.Language.Checker() == "":
		return "no static check reads its language"
	case m.Template:
		return "it holds template syntax"
	case m.Skip && m.SkipReason == ipythonTranscript:
		return "IPython transcripts are not read"
	case m.Skip, m.Raises, m.Fragment:
		return "it is marked `skip`, `raises` or `fragment`"
	case m.MayRaise:
		return "its notebook or directive allows errors"
	}
	return ""
}

// IsChecked reports whether a static check judges both the block's syntax and its names.
func (b *Block) IsChecked() bool { return b.whyUnchecked() == "" }

// CountUnchecked counts the blocks and listings that the static checks pass over.
func CountUnchecked(doc *Document) (verdict diag.Verdict) {
	for _, block := range slices.Concat(doc.Blocks, doc.Listings) {
		reason, what := block.whyUnchecked(), "block"
		if reason == "" {
			continue
		}
		if block.Language.Checker() == "" {
			what = cmp.Or(string(block.Language), block.Written, "unlabelled") + " block"
		}
		verdict.Unchecked = append(verdict.Unchecked, diag.UncheckedAt(block.Location(), what, reason))
	}
	return verdict
}
