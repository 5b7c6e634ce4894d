package host

import (
	"fmt"
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
)

// exception is what py/nbcheck_errors.py says of one.
type exception struct {
	Type, Text              string
	LastWords               string `json:"last_words"` // of a failed command whose output was captured
	Bases, Notes            []string
	Frames                  []frame
	Cause, Context, Members []*exception
}

func (e *exception) line() string { return (&outcome.Error{Type: e.Type, Text: e.Text}).Line() }

type frame struct {
	Block      *int // indexes Doc.Blocks; nil outside the document
	File, Code string
	Cell, Line int // Cell is of another notebook, or 0
	Name       string
	Times      int
	Omitted    int // this stands for so many frames
}

// failure turns an exception into an error whose frames are at their real lines. It is placed at
// its innermost frame in a block, or if that is nil, anywhere in the document.
func (p *Process) failure(e *exception, within *notebook.Block) *outcome.Error {
	failure := &outcome.Error{Type: e.Type, Bases: e.Bases, Text: p.job.Workspace.Outside(e.Text)}
	for _, f := range e.Frames {
		if at, ok := p.locate(f); ok && (within == nil || p.job.Doc.Blocks[*f.Block] == within) {
			failure.At = at
		} else if doc := p.job.Doc; failure.At.Path == "" && (f.Name == "<module>" || f.Name == "") && p.job.Workspace.Outside(f.File) == doc.Path {
			failure.At = doc.File.LocateLine(f.Line) // while a module is imported
		}
	}
	failure.Detail = p.job.Workspace.Outside(p.traceback(e))
	failure.Causes = p.causes(e)
	return failure
}

// causes leaves out the members of a group of several, since no one of them is why it was raised.
func (p *Process) causes(e *exception) (lines []string) {
	if e.LastWords != "" {
		lines = append(lines, p.job.Workspace.Outside(e.LastWords))
	}
	earlier := slices.Concat(e.Cause, e.Context)
	if len(e.Members) == 1 {
		earlier = append(earlier, e.Members...)
	}
	for _, cause := range earlier {
		lines = append(append(lines, p.job.Workspace.Outside(cause.line())), p.causes(cause)...)
	}
	return lines
}

func (p *Process) locate(f frame) (diag.Location, bool) {
	blocks := p.job.Doc.Blocks
	if f.Block == nil || *f.Block < 0 || *f.Block >= len(blocks) {
		return diag.Location{}, false
	}
	return blocks[*f.Block].Code.LocateLine(f.Line), true
}

func (p *Process) traceback(e *exception) string {
	var text strings.Builder
	for _, cause := range e.Cause {
		text.WriteString(p.traceback(cause) + "\nThe above exception was the direct cause of the following exception:\n\n")
	}
	for _, earlier := range e.Context {
		text.WriteString(p.traceback(earlier) + "\nDuring handling of the above exception, another exception occurred:\n\n")
	}
	if len(e.Frames) > 0 {
		text.WriteString("Traceback (most recent call last):\n")
	}
	for _, f := range e.Frames {
		text.WriteString(p.frameText(f))
	}
	text.WriteString(e.line() + "\n")
	for _, note := range e.Notes {
		text.WriteString(note + "\n")
	}
	for i, member := range e.Members {
		fmt.Fprintf(&text, "  +--- %d\n", i+1)
		for line := range strings.Lines(p.traceback(member)) {
			text.WriteString("  | " + line)
		}
	}
	return text.String()
}

func (p *Process) frameText(f frame) string {
	if f.Omitted > 0 {
		return fmt.Sprintf("  [%d more frames]\n", f.Omitted)
	}
	file := p.host.Shown(p.job.Workspace.Outside(f.File))
	place := fmt.Sprintf("%s:%d", file, f.Line)
	if at, ok := p.locate(f); ok {
		place, f.Code = fmt.Sprintf("%s:%d", p.host.Shown(at.Path), at.Line), strings.TrimSpace(at.Excerpt)
		if at.Cell > 0 {
			place += fmt.Sprintf(" (cell %d, line %d)", at.Cell, at.CellLine)
		}
	} else if f.Cell > 0 {
		place = fmt.Sprintf("%s (cell %d, line %d)", file, f.Cell, f.Line)
	}
	text := "  " + place
	if f.Name != "" && f.Name != "<module>" {
		text += ", in " + f.Name
	}
	if f.Code != "" {
		text += "\n    " + f.Code
	}
	if f.Times > 1 {
		text += fmt.Sprintf("\n  [%d times in all]", f.Times)
	}
	return text + "\n"
}
