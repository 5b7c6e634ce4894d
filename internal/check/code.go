package check

import (
	"nbcheck/internal/api"
	"nbcheck/internal/diag"
	"nbcheck/internal/excerpt"
	"nbcheck/internal/gocode"
	"nbcheck/internal/notebook"
	"nbcheck/internal/project"
)

// startCode checks Python's names and APIs in one pass, since they share each block's tree, and Go
// with them, since the blocks of both languages show whether a page is written in excerpts.
func startCode(c *Command) pass {
	python := api.New(api.Options{Root: c.Root, Folders: c.Folders, Preamble: c.Config.Python.Preamble, Pages: c.pages})
	return eachDocument(func(doc *notebook.Document) diag.Verdict {
		page := excerpt.Of(doc)
		verdict := python.Check(doc, page)
		verdict.Merge(gocode.Check(doc, page))
		verdict.Merge(page.Verdict())
		verdict.Merge(notebook.CountUnchecked(doc))
		if page.HasExcerpts() {
			c.hasExcerpts.Store(true)
		} else if page != nil && verdict.Checked.Blocks > 0 {
			c.hasPrograms.Store(true)
		}
		return verdict
	})
}

// pages lists the whole project's, whatever the command covers.
func (c *Command) pages() (paths []string) {
	files, _ := c.Find(nil, project.FindOptions{}) // only a path that is named can fail
	for _, file := range files {
		if notebook.FormatOf(file.Path).Fenced {
			paths = append(paths, file.Path)
		}
	}
	return paths
}
