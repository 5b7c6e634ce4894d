package shell

import (
	"slices"
	"strings"

	"nbcheck/internal/outcome"
	"nbcheck/internal/run/expect"
)

// showsOutput is false of a block that is only a list of commands.
func (t transcript) showsOutput() bool {
	return slices.ContainsFunc(t.exchanges, func(e exchange) bool { return e.shown.End > e.shown.Start })
}

// showsFailure reports whether the page means the i-th command to fail: the next one reads its
// status, or the page spells out the last line that it printed, which is where a command complains.
func (t transcript) showsFailure(i int, got string) bool {
	if i+1 < len(t.exchanges) && strings.Contains(t.exchanges[i+1].command.Value, "$?") {
		return true
	}
	e := t.exchanges[i]
	want := strings.TrimSpace(t.code.Value[e.shown.Start:e.shown.End])
	lastLine := want[strings.LastIndexByte(want, '\n')+1:]
	return lastLine != "" && !strings.Contains(lastLine, "...") && len(t.compare(e, got)) == 0
}

// compare holds what a command printed against the page. Lines that look like remarks may be either.
func (t transcript) compare(e exchange, got string) []outcome.Mismatch {
	code := t.code
	want, end := code.Value[e.shown.Start:e.shown.End], e.shown.End
	if expect.Shows(t.block, want, got) || expect.Shows(t.block, want, expandTabs(got)) {
		return nil
	}
	for line := range strings.Lines(code.Value[end:e.end]) {
		end += len(line)
		if expect.Shows(t.block, code.Value[e.shown.Start:end], got) {
			return nil
		}
	}
	line, _ := code.LineAt(e.shown.Start)
	mismatch := outcome.Mismatch{At: code.LocateLine(line), Want: want, Got: got}
	if want == "" {
		mismatch.At = e.command.LocateLine(1)
	}
	if slices.ContainsFunc(strings.Split(got, "\n"), func(line string) bool { return promptOf(line, t.sign) != "" }) {
		mismatch.Advice = "write `...` for the line that looks like a prompt, since it would be run"
	} else {
		mismatch.Fix = expect.Rewrite(code, e.shown.Start, e.shown.End, expect.Margin(code, e.start), got)
	}
	return []outcome.Mismatch{mismatch}
}

// expandTabs returns text as it is copied from a terminal.
func expandTabs(text string) string {
	const tabWidth = 8
	var out strings.Builder
	column := 0
	for _, r := range text {
		switch r {
		case '\t':
			out.WriteString(strings.Repeat(" ", tabWidth-column%tabWidth))
			column = 0
			continue
		case '\n':
			column = 0
		default:
			column++
		}
		out.WriteRune(r)
	}
	return out.String()
}
