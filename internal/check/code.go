package check

import (
	"nbcheck/internal/api"
	"nbcheck/internal/diag"
	"nbcheck/internal/excerpt"
	"nbcheck/internal/gocode"
	"nbcheck/internal/notebook"
)

// startCode checks Python's names and APIs in one pass, since they share each block's tree, and Go
// with them, since the blocks of both languages show whether a page is written in excerpts.
func startCode(c *Command) pass {
	python := api.New(c.Project, c.installed)
	documents := eachDocument(func(doc *notebook.Document) diag.Verdict {
		page, excuse := excerpt.Of(doc, python.IsProposal), python.Excuse(doc)
		verdict := python.Check(doc, page)
		verdict.Merge(gocode.Check(doc, page, excuse))
		verdict.Merge(page.Verdict(excuse))
		verdict.Merge(notebook.CountUnchecked(doc))
		if page.HasExcerpts() {
			c.hasExcerpts.Store(true)
		} else if page != nil && verdict.Checked.Blocks > 0 {
			c.hasPrograms.Store(true)
		}
		return verdict
	})
	return pass{add: func(doc *notebook.Document, aliases []string) diag.Verdict {
		if doc.HasDocstringExamples() {
			return python.CheckDocstrings(doc)
		}
		return documents.add(doc, aliases)
	}}
}
