package snapshot

import (
	"cmp"
	"image"
	"maps"
	"slices"
	"strings"
	"unicode"

	"nbcheck/internal/compare"
	"nbcheck/internal/config"
	"nbcheck/internal/normal"
	"nbcheck/internal/object"
)

// Snapshots are compared entry by entry, and then output by output. An image stands in text as its
// digest, so two that look the same are first given one name, and the text is compared after that.

// Comparison is two snapshots of one document, entry by entry.
type Comparison struct {
	Pairs   []*Pair // in the new order, with each entry that is gone after the one that it followed
	Objects object.Set

	IgnoredImages int // under `images: ignore`
	settings      config.SnapshotRules
}

// Pair is one entry on both sides. A side that lacks it is nil.
type Pair struct {
	Old, New    *Entry
	Differences []Difference
	follows     *Entry // of an entry that is gone: the new entry before its place
}

// Difference is an output that changed. A side that lacks it is nil.
type Difference struct {
	Old, New    *Output
	TextChanged bool // apart from its images
	Images      []ImageChange

	oldText, newText string // with the same name for images that look the same
	tolerance        compare.Tolerance
}

// ImageChange is an image whose pixels changed.
type ImageChange struct {
	Old, New string // the objects' names
	Summary  string
}

// Picture draws a change, or returns nil. It is drawn on demand, since pixels take much memory.
func (c *Comparison) Picture(change ImageChange) image.Image {
	return c.compareImages(change.Old, change.New).Picture()
}

func (c *Comparison) compareImages(before, after string) *compare.ImageDifference {
	return compare.Images(c.Objects[before], c.Objects[after], c.settings.Images == config.SimilarImages)
}

// Compare holds a new snapshot against an old one, within the new one's tolerances.
func (b *Builder) Compare(before, after *Snapshot) *Comparison {
	c := &Comparison{Objects: object.Set{}, settings: b.settings}
	maps.Copy(c.Objects, before.Objects)
	maps.Copy(c.Objects, after.Objects)
	partner := match(before.Entries, after.Entries)
	// A file may be missing only because the block that writes it did not run.
	partial := slices.ContainsFunc(after.Entries, func(entry *Entry) bool { return entry.State == NotRun })

	gone := map[*Entry][]*Pair{}
	var last *Entry
	for _, entry := range before.Entries {
		if partner[entry] != nil {
			last = partner[entry]
		} else if !partial || entry.File() == "" {
			gone[last] = append(gone[last], &Pair{Old: entry, follows: last})
		}
	}
	c.Pairs = gone[nil]
	for _, entry := range after.Entries {
		c.Pairs = append(append(c.Pairs, &Pair{Old: partner[entry], New: entry}), gone[entry]...)
	}
	for _, pair := range c.Pairs {
		if pair.New == nil || pair.New.State == Ran {
			c.differ(pair, c.compared(pair.Old), c.compared(pair.New))
			c.IgnoredImages += c.ignoredImages(pair.New)
		}
	}
	return c
}

// Changes returns the pairs that differ.
func (c *Comparison) Changes() []*Pair {
	return slices.DeleteFunc(slices.Clone(c.Pairs), func(pair *Pair) bool { return len(pair.Differences) == 0 })
}

// KeepUnchanged returns the new snapshot with the old outputs of each entry that has not changed, so
// that noise within the tolerance, or on stderr, never shows in git. Words that the entry no longer
// prints there are not kept, since they may be a secret.
func (c *Comparison) KeepUnchanged() *Snapshot {
	kept := &Snapshot{Objects: c.Objects}
	for _, pair := range c.Pairs {
		if pair.New == nil {
			continue
		}
		entry, old := *pair.New, cmp.Or(pair.Old, &Entry{})
		if len(pair.Differences) == 0 && entry.State == Ran && hasWordsOf(entry.stderr(), old.stderr()) {
			entry.Outputs = old.Outputs
		}
		kept.Entries = append(kept.Entries, &entry)
	}
	return kept
}

// hasWordsOf reports whether a text has all the words of an earlier one. Numbers are no words.
func hasWordsOf(text, earlier string) bool {
	isBreak := func(r rune) bool { return !unicode.IsLetter(r) }
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(text, isBreak) {
		words[word] = true
	}
	return !slices.ContainsFunc(strings.FieldsFunc(earlier, isBreak), func(word string) bool { return !words[word] })
}

func (c *Comparison) compared(entry *Entry) []Output {
	switch {
	case entry == nil:
		return nil
	case c.settings.Stderr:
		return entry.Outputs
	}
	return entry.withoutStderr()
}

func (c *Comparison) ignores(mime string) bool {
	return c.settings.Images == config.IgnoreImages && strings.HasPrefix(mime, "image/")
}

func (c *Comparison) ignoredImages(entry *Entry) (count int) {
	if c.settings.Images != config.IgnoreImages {
		return 0
	}
	for _, output := range c.compared(entry) {
		_, names := c.Objects.Split(output.Text)
		if c.ignores(output.Type) {
			count++
		} else {
			count += len(slices.DeleteFunc(names, func(name string) bool { return !c.ignores(object.MIME(name)) }))
		}
	}
	return count
}

func (c *Comparison) differ(pair *Pair, before, after []Output) {
	add := func(before, after *Output) {
		if d := c.difference(before, after, pair.Entry().Tolerance); d.TextChanged || len(d.Images) > 0 {
			pair.Differences = append(pair.Differences, d)
		}
	}
	inOrder := func(before, after []Output, _ bool) {
		for len(before) > 0 || len(after) > 0 {
			switch {
			case len(before) > 0 && len(after) > 0 && before[0].Type == after[0].Type:
				add(&before[0], &after[0])
				before, after = before[1:], after[1:]
			case len(before) >= len(after):
				add(&before[0], nil)
				before = before[1:]
			default:
				add(nil, &after[0])
				after = after[1:]
			}
		}
	}
	if slices.EqualFunc(before, after, func(a, b Output) bool { return a.Type == b.Type }) {
		inOrder(before, after, false)
	} else {
		compare.Stretches(before, after, func(output Output) string { return output.Type + "\n" + output.Text }, inOrder)
	}
}

// difference compares the images in two outputs by their pixels, and the rest as text.
func (c *Comparison) difference(before, after *Output, tolerance compare.Tolerance) Difference {
	d := Difference{Old: before, New: after, TextChanged: true, tolerance: tolerance}
	d.oldText, d.newText = cmp.Or(before, &Output{}).Text, cmp.Or(after, &Output{}).Text
	if before == nil || after == nil {
		return d
	} else if d.oldText == d.newText || before.Type == after.Type && c.ignores(after.Type) {
		return Difference{}
	}
	_, oldNames := c.Objects.Split(d.oldText)
	pieces, newNames := c.Objects.Split(d.newText)
	if len(oldNames) == len(newNames) && len(newNames) > 0 {
		for i, name := range oldNames {
			pieces[i] += name
			if c.ignores(object.MIME(name)) {
				continue
			}
			if changed := c.compareImages(name, newNames[i]); changed != nil {
				d.Images = append(d.Images, ImageChange{name, newNames[i], changed.Summary})
			}
		}
		d.newText = strings.Join(pieces, "")
	}
	if !after.Markup || strings.HasPrefix(d.newText, "<pre") {
		d.tolerance.Padding = isLaidOutByFolder(d.newText) || isLaidOutByFolder(d.oldText)
	}
	d.TextChanged = !compare.Text(d.oldText, d.newText, d.tolerance)
	return d
}

// isLaidOutByFolder reports whether the length of a path, which differs from machine to machine, has
// decided the width of a column, or where a list wraps.
func isLaidOutByFolder(text string) bool {
	wraps := strings.Contains(text, ",\n ")
	for line := range strings.Lines(text) {
		hasFolder := strings.Contains(line, projectFolder) || strings.Contains(line, homeFolder) || strings.Contains(line, normal.TempFolder)
		if hasFolder && (wraps || strings.Contains(strings.TrimSpace(line), "  ") || strings.ContainsAny(line, "|│")) {
			return true
		}
	}
	return false
}

// Lines returns the difference in the text, with at most limit changed lines from each side.
func (d Difference) Lines(limit int) []compare.Line {
	return compare.Lines(d.oldText, d.newText, d.tolerance, limit)
}
