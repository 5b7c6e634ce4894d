package expect

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/moby/sys/atomicwriter"

	"nbcheck/internal/outcome"
	"nbcheck/internal/source"
)

// Apply rewrites files on disk, each whole or not at all.
func Apply(edits []outcome.Edit) error {
	byFile := map[string][]outcome.Edit{}
	for _, edit := range edits {
		byFile[edit.File.Path()] = append(byFile[edit.File.Path()], edit)
	}
	for path, theirs := range byFile {
		if err := rewrite(theirs[0].File, theirs); err != nil {
			return fmt.Errorf("cannot update %s: %w", path, err)
		}
	}
	return nil
}

func rewrite(file *source.Text, edits []outcome.Edit) error {
	path, err := filepath.EvalSymlinks(file.Path())
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if now, err := os.ReadFile(path); err != nil || string(now) != file.Value {
		return cmp.Or(err, errors.New("it was edited during the run"))
	}

	slices.SortStableFunc(edits, func(a, b outcome.Edit) int { return a.Span.Start - b.Span.Start })
	// Two pages that include one file give the same edit twice.
	edits = slices.CompactFunc(edits, func(a, b outcome.Edit) bool { return a.Span == b.Span && a.Text == b.Text })
	var content strings.Builder
	copied := 0
	for _, edit := range edits {
		if edit.Span.Start < copied {
			return errors.New("two pages include it and print different things")
		}
		content.WriteString(file.Value[copied:edit.Span.Start] + edit.Text)
		copied = edit.Span.End
	}
	content.WriteString(file.Value[copied:])
	return atomicwriter.WriteFile(path, []byte(content.String()), info.Mode().Perm())
}
