package coverage

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
)

// Account says what became of one document's blocks, and of their Python statements.
type Account struct {
	Path     string `json:"path"`
	Blocks   Blocks `json:"blocks"`
	Cells    Count  `json:"cells"`
	NeverRan []Gap  `json:"never_ran,omitempty"`
}

// Blocks counts blocks. Each was run, skipped, blocked or unverified.
type Blocks struct {
	Total      int            `json:"total"`
	Checked    int            `json:"checked"` // judged by `nbcheck check`
	Run        int            `json:"run"`
	Compared   int            `json:"compared"` // its output was held against the page's
	Skipped    int            `json:"skipped"`
	Blocked    int            `json:"blocked"`
	Unverified int            `json:"unverified"`
	Reasons    map[string]int `json:"reasons,omitempty"` // by status and reason
}

// Gap is the lines of one block that never ran: lines of the cell in a notebook, else of the file.
type Gap struct {
	Cell   int      `json:"cell,omitempty"`
	Lines  []int    `json:"lines"`
	Ranges string   `json:"ranges"`
	Code   []string `json:"code"` // of each line
}

// Gaps lists the lines that never ran.
func (a Account) Gaps() string {
	var gaps []string
	for _, gap := range a.NeverRan {
		if gap.Cell > 0 {
			gap.Ranges = "cell " + strconv.Itoa(gap.Cell) + ": " + gap.Ranges
		}
		gaps = append(gaps, gap.Ranges)
	}
	return strings.Join(gaps, "; ")
}

func (b *Blocks) add(more Blocks) {
	b.Total += more.Total
	b.Checked += more.Checked
	b.Run += more.Run
	b.Compared += more.Compared
	b.Skipped += more.Skipped
	b.Blocked += more.Blocked
	b.Unverified += more.Unverified
	for reason, count := range more.Reasons {
		if b.Reasons == nil {
			b.Reasons = map[string]int{}
		}
		b.Reasons[reason] += count
	}
}

func blocksOf(result *outcome.Result) Blocks {
	b := Blocks{Total: 1}
	if result.Block.IsChecked() {
		b.Checked = 1
	}
	if result.Compared {
		b.Compared = 1
	}
	notRun := map[outcome.Status]*int{outcome.Skipped: &b.Skipped, outcome.Blocked: &b.Blocked, outcome.Unverified: &b.Unverified}
	if count := notRun[result.Status]; count != nil {
		*count, b.Reasons = 1, map[string]int{string(result.Status) + ": " + result.Reason: 1}
	} else {
		b.Run = 1
	}
	return b
}

// addLines takes the lines of a block that hold a statement, and whether each ran.
func (a *Account) addLines(block *notebook.Block, ran map[int]bool) {
	gap := Gap{Cell: block.Cell}
	var executed []int
	code := strings.Split(block.Code.Value, "\n")
	for _, line := range slices.Sorted(maps.Keys(ran)) {
		if line < 1 || line > len(code) {
			continue
		}
		shown := line
		if block.Cell == 0 {
			shown = block.Code.LocateLine(line).Line
		}
		if ran[line] {
			executed = append(executed, shown)
		} else {
			gap.Lines, gap.Code = append(gap.Lines, shown), append(gap.Code, code[line-1])
		}
	}
	a.Cells.add(Count{Statements: len(executed) + len(gap.Lines), Covered: len(executed)})
	if len(gap.Lines) > 0 {
		// Included code has the lines of its own file, which need not be in order.
		gap.Ranges = strings.Join(ranges(slices.Sorted(slices.Values(gap.Lines)), slices.Sorted(slices.Values(executed))), ", ")
		a.NeverRan = append(a.NeverRan, gap)
	}
}
