package links

import (
	"cmp"
	"slices"

	"nbcheck/internal/notebook"
	"nbcheck/internal/outline"
	"nbcheck/internal/project"
	"nbcheck/internal/site/anchor"
)

func (c *Checker) anchorsOf(doc *notebook.Document) *outline.Anchors {
	a := outline.AnchorsOf(doc)
	if a.Garbled && len(c.unknownExtensions(c.project.Sites.Of(c.project.Rel(doc.Path)))) > 0 {
		a.Unchecked = "the page has a fence that only an unknown extension could read"
	}
	return a
}

// anchorsIn returns a file's anchors, reading it if it was not among the documents.
func (c *Checker) anchorsIn(file string) *outline.Anchors {
	if c.anchors[file] == nil {
		c.anchors[file] = c.anchorsOf(c.project.Load(project.File{Path: c.project.Abs(file)}))
	}
	return c.anchors[file]
}

func (c *Checker) wordsOfIDs(file string) (words []string) {
	for _, id := range c.anchorsIn(file).All() {
		words = append(words, anchor.WordsOf(id))
	}
	return words
}

// lookUp searches a page and all that it imports. It says why, if they may have more ids than it saw.
func (c *Checker) lookUp(file, fragment string) (found bool, unchecked string) {
	files := []string{file}
	for i := 0; i < len(files); i++ {
		a := c.anchorsIn(files[i])
		if a.Has(fragment) {
			return true, ""
		}
		unchecked = cmp.Or(unchecked, a.MayHave(fragment))
		for _, imported := range a.Partials {
			if partial := c.project.Rel(imported); !slices.Contains(files, partial) {
				files = append(files, partial)
			}
		}
	}
	return false, unchecked
}
