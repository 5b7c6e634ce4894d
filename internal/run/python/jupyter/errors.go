package jupyter

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"nbcheck/internal/compare"
	"nbcheck/internal/lazy"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
)

// This file reads the errors of kernels that nbcheck cannot see into. The protocol gives an error
// no line, and IRkernel and IJulia give all of theirs one name, so both are taken from the text.

// errorReaders tidy a language's error, and return the line of the cell that it arose at, or 0.
var errorReaders = map[notebook.Language]func(raised *outcome.Error, code string, count int64) (line int){
	notebook.R: readRError, notebook.Julia: readJuliaError,
}

// noteError takes a cell's error from a message.
func (c *cell) noteError(m message, failed bool) {
	result, block := c.result, c.result.Block
	if !failed || result.Error != nil && !m.content.Get("evalue").Exists() {
		return
	}
	var lines []string
	for _, line := range m.content.Get("traceback").Array() {
		lines = append(lines, line.Str)
	}
	raised := &outcome.Error{Type: m.content.Get("ename").Str, Text: strings.TrimSpace(compare.StripEscapes(m.content.Get("evalue").String()))}
	raised.Detail = strings.TrimSpace(strings.TrimPrefix(compare.StripEscapes(strings.Join(lines, "\n")), raised.Text))
	if raised.Type == "" {
		raised.Text = strings.TrimSuffix("the kernel reported an error: "+raised.Text, ": ")
	}
	if read := errorReaders[block.Language]; read != nil {
		if line := read(raised, block.Code.Value, c.count); line > 0 {
			raised.At = block.Code.LocateLine(line)
		}
	}
	result.Error = raised
}

var (
	juliaType = lazy.Regexp(`^(?:LoadError: )*(\w*(?:Error|Exception|Mismatch))\b:?\s*`) // a macro adds a LoadError
	// The frames of IJulia's own call, below the cell's.
	juliaEval = lazy.Regexp(`\n *\[\d+\] eval\(m::Module, e::Any\)\n.*$`)
)

// readJuliaError finds the innermost frame in the cell, which IJulia calls In[count].
func readJuliaError(raised *outcome.Error, _ string, count int64) (line int) {
	if found := regexp.MustCompile(fmt.Sprintf(`\bIn\[%d\]:(\d+)`, count)).FindStringSubmatch(raised.Text + "\n" + raised.Detail); found != nil {
		line, _ = strconv.Atoi(found[1])
	}
	raised.Detail = juliaEval().ReplaceAllString(raised.Detail, "")
	if raised.Type == "LoadError" {
		raised.Type, raised.Bases = "ErrorException", []string{"LoadError"} // error() alone does not print its type
		if found := juliaType().FindStringSubmatch(raised.Text); found != nil {
			raised.Type, raised.Text = found[1], raised.Text[len(found[0]):]
		}
	}
	return line
}

var (
	rError      = lazy.Regexp(`(?s)^Error(?: in (.*?[^:]))?:\s+(.*)`)
	rSyntax     = lazy.Regexp(`^<text>:(\d+):`)
	rMissing    = lazy.Regexp(`object '(.+)' not found`)
	rFrame      = lazy.Regexp(`(?m)^\d+\. (.*)`)
	rOwnFrames  = lazy.Regexp(`(?s)\n\d+\. \.handleSimpleError\(.*`)
	rFrameBreak = strings.NewReplacer("\n . ", "", "\n  . ", "")
)

// readRError looks in the cell for the calls, the name or the message that the error quotes, since R
// keeps no line for code at the top level.
func readRError(raised *outcome.Error, code string, _ int64) (line int) {
	parts := rError().FindStringSubmatch(raised.Text)
	if parts == nil {
		return 0
	}
	call, text := parts[1], parts[2]
	raised.Type, raised.Bases, raised.Text = "Error", []string{raised.Type}, text
	raised.Detail = strings.TrimSuffix(strings.TrimSpace(rOwnFrames().ReplaceAllString(raised.Detail, "")), "Traceback:")
	if found := rSyntax().FindStringSubmatch(text); found != nil {
		line, _ = strconv.Atoi(found[1])
		return min(line, strings.Count(strings.TrimSpace(code), "\n")+1) // code that is left open ends past its last line
	}
	if call != "" {
		raised.Text = text + " (in " + call + ")"
	}
	line = onlyLineWith(code, strings.Trim(call, "`"))
	for _, frame := range rFrame().FindAllStringSubmatch(rFrameBreak.Replace(raised.Detail), -1) {
		line = cmp.Or(line, onlyLineWith(code, frame[1]))
	}
	if found := rMissing().FindStringSubmatch(text); found != nil && line == 0 {
		use := regexp.MustCompile(`(?m)^(?:[^#\n]*[^\w.$#\n])?` + regexp.QuoteMeta(found[1]) + `(?:[^\w.]|$)`).FindStringIndex(code)
		if use != nil {
			return strings.Count(code[:use[0]], "\n") + 1
		}
	}
	return cmp.Or(line, onlyLineWith(code, strings.TrimSuffix(text, " is not TRUE")))
}

// unspaced makes code alike however it was laid out, as R prints a call in its own style.
var unspaced = strings.NewReplacer(" ", "", "\t", "", "'", `"`)

// onlyLineWith returns the line at which a part starts, or 0 unless the code has it exactly once.
func onlyLineWith(code, part string) int {
	code, part = unspaced.Replace(code), strings.ReplaceAll(unspaced.Replace(part), "\n", "")
	joined := strings.ReplaceAll(code, "\n", "")
	if part == "" || strings.Count(joined, part) != 1 {
		return 0
	}
	before, number := strings.Index(joined, part), 0
	for line := range strings.SplitSeq(code, "\n") {
		if before < 0 {
			break
		}
		before, number = before-len(line), number+1
	}
	return number
}
