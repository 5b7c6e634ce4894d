package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"nbcheck/internal/compare"
	"nbcheck/internal/outcome"
)

// Progress tells how a run is going: one line a finished document and, in a terminal, a live
// line below them. It is safe for concurrent use.
type Progress struct {
	w       io.Writer
	width   int // 0 in a log
	colours palette

	mu          sync.Mutex
	total, done int
	running     []string
	began       time.Time
	redraw      *time.Timer
}

// NewProgress returns a Progress that writes to w.
func NewProgress(w io.Writer) *Progress {
	return &Progress{w: w, width: terminalWidth(w), colours: paletteFor(w), began: time.Now()}
}

// Expect adds to the number of documents that will run.
func (p *Progress) Expect(documents int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.total += documents
}

// Say prints one line.
func (p *Progress) Say(line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.print(inertLine(line) + "\n")
}

// Start notes that a document is running.
func (p *Progress) Start(name string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.running = append(p.running, name)
	p.print("")
}

// Finish prints a document's line.
func (p *Progress) Finish(name string, run *outcome.Run) {
	counts := map[outcome.Status]int{}
	for _, result := range run.Results {
		counts[result.Status]++
	}
	word, colour := outcome.Passed, green
	switch {
	case run.Cached:
		word = "cached"
	case counts[outcome.Failed] > 0:
		word, colour = outcome.Failed, red
	case counts[outcome.Unverified] > 0:
		word, colour = outcome.Unverified, yellow
	case counts[outcome.Passed] == 0:
		word, colour = outcome.Skipped, faint
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	p.done++
	p.running = slices.DeleteFunc(p.running, func(other string) bool { return other == name })
	p.print(fmt.Sprintf("%s %s%s (%.2fs)\n",
		p.colours.paint(colour, fmt.Sprintf("%-10s", word)), inertLine(name), statusCounts(counts), run.Duration.Seconds()))
}

// print writes finished lines above the live one, which stays only while something runs.
func (p *Progress) print(lines string) {
	if p.width == 0 {
		fmt.Fprint(p.w, lines)
		return
	}
	if p.redraw != nil {
		p.redraw.Stop()
	}
	var live []rune
	if len(p.running) > 0 {
		live = []rune(inertLine(fmt.Sprintf("[%d/%d %ds] %s", p.done, p.total, int(time.Since(p.began).Seconds()), strings.Join(p.running, ", "))))
		for compare.Width(string(live)) >= p.width {
			live = live[:len(live)-1]
		}
		p.redraw = time.AfterFunc(time.Second, func() {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.print("")
		})
	}
	fmt.Fprintf(p.w, "\r\x1b[K%s%s", lines, string(live))
}
