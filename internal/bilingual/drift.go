package bilingual

import (
	"fmt"

	"nbcheck/internal/diag"
	"nbcheck/internal/outline"
)

// judgeDrift compares a translation with its source. Code and links may rightly differ, as
// comments are translated and links localised, so only the structure is held to be equal.
func (c *Checker) judgeDrift(source, translation version) {
	original, translated := c.summaryOf(source.file), c.summaryOf(translation.file)
	if original.unreadable || translated.unreadable {
		c.count(translation.file, "translation", "it or its source cannot be read, so drift is not judged")
		return
	}
	start := diag.FileStart(c.project.Abs(translation.file))
	drifted := func(at diag.Location, notes []diag.Note, format string, args ...any) {
		if at.Path != start.Path {
			at = start
		}
		finding := diag.Findingf(diag.TranslationDrift, at, translation.locale, format, args...)
		finding.Notes = notes
		c.report(finding)
	}
	switch at, difference, note := compareHeadings(original.headings, translated.headings); {
	case difference != "":
		drifted(at, note, "the headings differ from those of `%s`: %s; bring the translation up to date", source.file, difference)
	case original.blocks != translated.blocks:
		drifted(start, nil, "the code blocks differ from those of `%s`: it has %d and the translation has %d; bring the translation up to date", source.file, original.blocks, translated.blocks)
	case original.wordy && original.prose == translated.prose && !c.isExempt(source, translation.locale):
		drifted(start, nil, "the text is an untranslated copy of `%s`; translate it, or delete it and exempt the page", source.file)
	}
	if stamp := translated.stamp; stamp.key != "" {
		if changed, unchecked := changedSince(c.project.Root, stamp, source.file); unchecked != "" {
			c.count(translation.file, "translation stamp", unchecked)
		} else if changed {
			drifted(stamp.at, nil, "`%s` has changed since `%s: %s`; bring the translation up to date, and then that value", source.file, stamp.key, stamp.value)
		}
	}
}

// compareHeadings finds the first place where two outlines part. The difference is empty if they do not.
func compareHeadings(original, translated []outline.Heading) (at diag.Location, difference string, notes []diag.Note) {
	i := 0
	for i < len(original) && i < len(translated) && original[i].Level == translated[i].Level {
		i++
	}
	if i < len(original) {
		notes = []diag.Note{{Location: original[i].At, Message: "the source's heading"}}
	}
	if len(translated) > 0 {
		at = translated[min(i, len(translated)-1)].At
	}
	switch {
	case len(original) > len(translated):
		difference = fmt.Sprintf("it has %d and the translation has %d, which lacks a section at or before `%s`", len(original), len(translated), original[i].Text)
	case len(original) < len(translated):
		difference = fmt.Sprintf("it has %d and the translation has %d, with an extra section at or before `%s`", len(original), len(translated), translated[i].Text)
	case i < len(original):
		difference = fmt.Sprintf("`%s` is at level %d, and `%s` at level %d", original[i].Text, original[i].Level, translated[i].Text, translated[i].Level)
	}
	return at, difference, notes
}
