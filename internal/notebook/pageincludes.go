package notebook

import (
	"cmp"
	"path/filepath"
	"strings"

	"nbcheck/internal/disk"
	"nbcheck/internal/lazy"
	"nbcheck/internal/markdown"
)

// This file finds where a page's readers see code that nbcheck does not.

// The includes of Jinja, Liquid, Hugo, Quarto, mdBook, FastAPI, markdown-include and VitePress, a
// snippet that was not expanded, and MyST's directives.
var namedInclude = lazy.Regexp(`^(\{(%-?|\{[<%#]) *(include|readfile)|\{\*.*\*\}|\{!.*!\}|<<< |-+8<-+ |` + "[`:]{3,}" + `\{(literal)?include\})`)

func isInclude(line string) bool {
	return strings.IndexByte("{<-`:", line[0]) >= 0 && (strings.Contains(line, "{") || strings.Contains(line, "<-") || strings.HasPrefix(line, "<<<")) && namedInclude().MatchString(line)
}

const afterInclude = "after an include that nbcheck does not expand"

// markUncheckedNames marks a block that may use names from another file.
func (p *pageReader) markUncheckedNames(block *Block, start int) {
	switch m := &block.Markers; {
	case p.Page.Dialect.Flavor == markdown.Quarto && p.isQuartoPartial():
		// Quarto renders such a file only where it is included.
		block.UncheckedNames = "in a file that other pages include"
		m.NoRun, m.SkipReason = true, cmp.Or(m.SkipReason, "it runs in the pages that include it")
	case p.Page.Dialect.MDX && strings.HasPrefix(filepath.Base(p.Path), "_"): // a partial, by Docusaurus' convention
		block.UncheckedNames = "in a file that other pages include"
	case p.Format.Fenced && block.Language.Input() == Python && start > p.firstInclude():
		block.UncheckedNames = afterInclude
	}
}

// isQuartoPartial reports whether the page's name, or a folder's within its project, starts with "_".
func (p *pageReader) isQuartoPartial() bool {
	return strings.Contains("/"+disk.Rel(cmp.Or(p.Build.Root, filepath.Dir(p.Path)), p.Path), "/_")
}

// firstInclude returns where the first include outside a fence's code stands, or the page's end.
func firstInclude(page *markdown.Page) int {
	text := page.Text.Value
	for at, line := range lines(text, whole(text)) {
		line = strings.TrimLeft(line, "> \t")
		if line == "" || !isInclude(line) {
			continue
		}
		if fence := page.FenceAt(at); fence == nil || fence.Span.Start == at {
			return at
		}
	}
	return len(text)
}
