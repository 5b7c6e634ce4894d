// Package program puts a page's resolved Go blocks together into programs. Blocks are grouped
// (plan.go), and each group's source is written from their items and maps back to the page (emit.go).
package program

import (
	"sort"

	"nbcheck/internal/diag"
	"nbcheck/internal/lazy"
	"nbcheck/internal/notebook"
	"nbcheck/internal/source"
)

// DriverPath is the import path by which a program of several blocks gets its driver.
const DriverPath = "nbcheck/driver"

// Program is the source of a main package.
type Program struct {
	Source *source.Text
	// Driven is set if it runs its blocks' parts on request. Otherwise it is one block's own
	// program.
	Driven  bool
	Blocks  []*notebook.Block // those that it runs
	Imports []Import
	Embeds  []string // the patterns of its //go:embed comments
	Depth   int      // how many blocks stand one inside another

	numbers map[*notebook.Block]int // where each is in Blocks
	owners  []owner
}

// Import is a package that a program imports.
type Import struct {
	Path   string
	Blocks []*notebook.Block // those that need it
}

// owner says that the source from an offset on was written for a block.
type owner struct {
	from  int
	block *notebook.Block
}

// Locate returns the block and the place on the page for a line and a column of the source. With
// column 0, the place is the whole line.
func (p *Program) Locate(line, column int) (*notebook.Block, diag.Location) {
	offset := min(p.Source.LineStart(line)+max(column-1, 0), len(p.Source.Value))
	block := p.owners[sort.Search(len(p.owners), func(i int) bool { return p.owners[i].from > offset })-1].block
	if column == 0 {
		return block, p.Source.LocateLine(line)
	}
	return block, p.Source.Locate(offset, offset+1)
}

// PartNumber is the number by which a driven program knows one of a block's parts.
func (p *Program) PartNumber(block *notebook.Block, part int) int {
	return part*len(p.Blocks) + p.numbers[block]
}

// renameMark joins a name to a number where a program holds two declarations of it. It is a letter
// that looks like a dot, and that no page uses.
const renameMark = "ᐧ"

var renamed = lazy.Regexp(renameMark + `\d+`)

// PageNames turns the names in a program's output or errors back into those on the page.
func PageNames(text string) string { return renamed().ReplaceAllString(text, "") }
