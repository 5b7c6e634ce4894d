package engine

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"nbcheck/internal/lazy"
	"nbcheck/internal/notebook"
)

// These guess from a job's code what its workspace must allow. A wrong yes only costs time, and after
// a wrong no the block's reason names the sandbox.

var (
	tracer = lazy.Regexp(`\b(gdb|lldb|dlv|[sl]trace|py-spy|nbcheck)[ "']`)
	mapper = lazy.Regexp(`(ACCESS|PROT)_READ|(mmap_mode=|memmap\(.*)["']r["']`)
)

// Traces reports whether the job may trace or debug a process.
func (j *Job) Traces() bool { return j.mentions(tracer()) }

// Maps reports whether the job may map a file for reading.
func (j *Job) Maps() bool { return j.mentions(mapper()) }

func (j *Job) mentions(pattern *regexp.Regexp) bool {
	return slices.ContainsFunc(j.Blocks, func(block *notebook.Block) bool { return pattern.MatchString(block.Code.Value) })
}

// Named returns the files and folders that the job's strings and commands name, from its folder or the root.
func (j *Job) Named(root string) (paths []string) {
	var words []string
	for _, block := range j.Blocks {
		for _, text := range literalText(block) {
			words = append(append(words, text), strings.FieldsFunc(text, func(c rune) bool { return !isAlphanumeric(c) && !strings.ContainsRune("./*_-", c) })...)
		}
	}
	slices.Sort(words)
	words = slices.DeleteFunc(slices.Compact(words), func(word string) bool { return !strings.ContainsFunc(word, isAlphanumeric) })
	for _, dir := range slices.Compact([]string{j.Dir(), root}) {
		for _, word := range words {
			if _, err := os.Lstat(filepath.Join(dir, word)); err == nil {
				paths = append(paths, filepath.Join(dir, word))
			} else if strings.Contains(word, "*.") {
				matches, _ := fs.Glob(os.DirFS(dir), strings.TrimPrefix(word, "./")) // what is no glob names nothing
				for _, match := range matches {
					paths = append(paths, filepath.Join(dir, match))
				}
			}
		}
	}
	return paths
}

func isAlphanumeric(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) }

// literalText returns a block's commands, and what stands in quotes on its other lines.
func literalText(block *notebook.Block) (texts []string) {
	commands := block.Language.Input() == notebook.Shell || strings.HasPrefix(block.Code.Value, "%%")
	for line := range strings.Lines(block.Code.Value) {
		if commands || strings.IndexAny(strings.TrimSpace(line), "!%") == 0 {
			texts = append(texts, line)
		}
		for i, part := range strings.Split(strings.ReplaceAll(line, "'", `"`), `"`) {
			if i%2 == 1 {
				texts = append(texts, part)
			}
		}
	}
	return texts
}
