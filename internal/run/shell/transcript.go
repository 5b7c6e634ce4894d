package shell

import (
	"regexp"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"nbcheck/internal/diag"
	"nbcheck/internal/source"
)

// exchange is one command of a transcript, and the output that is shown under it.
type exchange struct {
	start   int // of its prompt
	command *source.Text
	shown   diag.Span // whole lines of the block, without the blank lines and remarks before the next command
	end     int       // of those too
}

// prompt matches `$ `, after a virtual environment's name or user@host:folder if there is one.
var prompt = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\(\S+\) )?(?:\[?[\w.-]+@[\w.-]+[: ][^$\s]*\]? ?)?\$(?: +|$)`)
})

// isTranscript reports whether the first line that is not a remark has a prompt.
func isTranscript(code string) bool {
	for line := range strings.Lines(code) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			return prompt().MatchString(line)
		}
	}
	return false
}

// readTranscript splits a block at its prompts. A command goes on for as long as the shell would
// ask for more, with or without the `> ` that it would ask with.
func readTranscript(code *source.Text) []exchange {
	var all []exchange
	text := code.Value
	for at := 0; at < len(text); {
		line := firstLine(text[at:])
		typed := prompt().FindString(strings.TrimSuffix(line, "\n"))
		if typed == "" {
			if at += len(line); len(all) > 0 {
				all[len(all)-1].end = at
			}
			continue
		}
		start := at
		var command source.Builder
		command.Copy(code, at+len(typed), at+len(line))
		prompted := false
		for first := at + len(line); ; {
			if at += len(line); at == len(text) || !incomplete(command.Text().Value) {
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
	return all
}

func firstLine(text string) string {
	for line := range strings.Lines(text) {
		return line
	}
	return ""
}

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
