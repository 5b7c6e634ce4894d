package marimo

import (
	"cmp"
	"fmt"
	"hash/crc32"

	"nbcheck/internal/lazy"
	"nbcheck/internal/names"
	"nbcheck/internal/notebook"
)

// cellIDs returns the id by which marimo knows each cell. Ids show in the outputs of UI elements,
// so they follow from a cell's first name: a snapshot must outlast the adding or moving of cells.
func cellIDs(blocks []*notebook.Block) []string {
	ids := make([]string, len(blocks))
	repeats := map[uint32]int{}
	for i, block := range blocks {
		binds, _, _ := names.Uses(block)
		sum := crc32.ChecksumIEEE([]byte(cmp.Or(append(binds, block.Code.Value)...)))
		ids[i] = fmt.Sprintf("c%08x%d", sum, repeats[sum])
		if block.Setup && i == 0 {
			ids[i] = "setup"
		}
		repeats[sum]++
	}
	return ids
}

var privateName = lazy.Regexp(`\b_cell_(c[0-9a-f]{9,}|setup)_`)

// unmangle gives a cell's private names as their author wrote them.
func unmangle(text string) string { return privateName().ReplaceAllString(text, "_") }
