package shell

import (
	"cmp"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"nbcheck/internal/diag"
	"nbcheck/internal/lazy"
	"nbcheck/internal/notebook"
	"nbcheck/internal/source"
)

// exchange is one command of a transcript, and the output that is shown under it.
type exchange struct {
	start   int // of its prompt
	command *source.Text
	shown   diag.Span // whole lines of the block, without the blank lines and remarks before the next command
	end     int       // of those too
}

// anyPrompt matches a prompt and its sign, after a virtual environment's name, user@host:folder, a
// folder or the shell's release if there is one.
// `#` and `>` are no prompts, since remarks and output start with them.
var anyPrompt = lazy.Regexp(`^(?:\(\S+\) )?(?:\[?[\w.-]+@[\w.-]+[: ][^$%\s]*\]? ?|~[^$%\s]* ?|/[\w./-]*|(?:ba)?sh-[\d.]+)?([$%❯])(?: +|$)`)

// promptOf returns the prompt with the given sign that a line starts with, if it does.
func promptOf(line, sign string) string {
	if m := anyPrompt().FindStringSubmatch(strings.TrimSuffix(line, "\n")); m != nil && m[1] == sign {
		return m[0]
	}
	return ""
}

// opening returns the indentation and the prompt's sign of the first line that is not a remark.
// The sign is empty if that has no prompt.
func opening(code string) (indentation, sign string) {
	for line := range strings.Lines(code) {
		if text := strings.TrimSpace(line); text != "" && text[0] != '#' {
			if m := anyPrompt().FindStringSubmatch(text); m != nil {
				return line[:strings.Index(line, text)], m[1]
			}
			break
		}
	}
	return "", ""
}

// transcript is a block that is read as a terminal session.
type transcript struct {
	block     *notebook.Block
	code      *source.Text // without the indentation of its first prompt
	sign      string       // of its prompts: a line with another is output
	exchanges []exchange
}

// readTranscript splits a block at its prompts. A command goes on for as long as the shell would
// ask for more, with or without the `> ` that it would ask with.
func readTranscript(block *notebook.Block) transcript {
	indentation, sign := opening(block.Code.Value)
	code, sign := unindented(block.Code, indentation), cmp.Or(sign, "$")
	var all []exchange
	text := code.Value
	for at := 0; at < len(text); {
		line := firstLine(text[at:])
		typed := promptOf(line, sign)
		if typed == "" {
			at += len(line)
			if len(all) > 0 {
				all[len(all)-1].end = at
			}
			continue
		}
		start := at
		var command source.Builder
		command.Copy(code, at+len(typed), at+len(line))
		prompted := false
		for first := at + len(line); ; {
			at += len(line)
			if at == len(text) || !incomplete(command.Text().Value) {
				break
			}
			line = firstLine(text[at:])
			asked := strings.HasPrefix(line, "> ") || strings.TrimSpace(line) == ">"
			prompted = prompted || asked && at == first
			skip := 0
			if prompted && asked {
				skip = min(len("> "), len(strings.TrimSuffix(line, "\n")))
			}
			command.Copy(code, at+skip, at+len(line))
		}
		all = append(all, exchange{start: start, command: command.Text(), shown: diag.Span{Start: at}, end: at})
	}
	for i, e := range all {
		all[i].shown.End = e.shown.Start + len(withoutRemarks(text[e.shown.Start:e.end]))
	}
	return transcript{block, code, sign, all}
}

func unindented(code *source.Text, indentation string) *source.Text {
	if indentation == "" {
		return code
	}
	var b source.Builder
	end := 0
	for line := range strings.Lines(code.Value) {
		end += len(line)
		b.Copy(code, end-len(strings.TrimPrefix(line, indentation)), end)
	}
	return b.Text()
}

func firstLine(text string) string { return strings.SplitAfterN(text, "\n", 2)[0] }

func incomplete(command string) bool {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return syntax.IsIncomplete(err)
	}
	for node := range syntax.Preorder(file) {
		if r, ok := node.(*syntax.Redirect); ok && (r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc) && !r.ClosePos.IsValid() {
			return true
		}
	}
	line := strings.TrimSuffix(command, "\n")
	return (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1
}

// withoutRemarks drops the blank lines and `# ` lines that end an output.
func withoutRemarks(output string) string {
	for output != "" {
		start := strings.LastIndexByte(strings.TrimSuffix(output, "\n"), '\n') + 1
		if line := strings.TrimSpace(output[start:]); line != "" && line != "#" && !strings.HasPrefix(line, "# ") {
			break
		}
		output = output[:start]
	}
	return output
}
