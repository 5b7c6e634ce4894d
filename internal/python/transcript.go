package python

import "strings"

// Example is one statement of an interactive session.
type Example struct {
	Offset int    // of its first prompt in the transcript
	Code   string // as long as its lines in the transcript, with the prompts blanked
	Output string // the lines up to the next example
}

// Examples splits a transcript at its >>> prompts, as doctest does.
func Examples(transcript string) []Example {
	var examples []Example
	for pos := 0; pos < len(transcript); {
		start := pos
		var code strings.Builder
		for prompt := ">>>"; pos < len(transcript); prompt = "..." {
			line := lineAt(transcript, pos)
			size := promptSize(line, prompt)
			if size == 0 {
				break
			}
			code.WriteString(strings.Repeat(blank, size))
			code.WriteString(line[size:])
			pos += len(line)
		}
		output := pos
		for pos < len(transcript) && promptSize(lineAt(transcript, pos), ">>>") == 0 {
			pos += len(lineAt(transcript, pos))
		}
		if code.Len() > 0 {
			examples = append(examples, Example{Offset: start, Code: code.String(), Output: transcript[output:pos]})
		}
	}
	return examples
}

// JoinExamples makes one example of each run of them that has no output within it. Many pages write
// >>> before every line, also where a statement goes on.
func JoinExamples(examples []Example) []Example {
	var joined []Example
	for len(examples) > 0 {
		var code strings.Builder
		first, count := examples[0], 0
		for count < len(examples) && (count == 0 || examples[count-1].Output == "") {
			code.WriteString(examples[count].Code)
			count++
		}
		joined = append(joined, Example{Offset: first.Offset, Code: code.String(), Output: examples[count-1].Output})
		examples = examples[count:]
	}
	return joined
}

// maxUnprompted bounds the lines that WithUnprompted tries, each with a parse.
const maxUnprompted = 50

// WithUnprompted returns an example's code. If that leaves a bracket or a string open, it takes the
// lines that close it from the output, since many pages write no prompt there.
func WithUnprompted(example Example, mode Mode) string {
	if !mayBeOpen(example.Code) || Parses(example.Code, mode) {
		return example.Code
	}
	code, count := example.Code, 0
	for line := range strings.Lines(example.Output) {
		if code, count = code+line, count+1; count > maxUnprompted {
			break
		}
		if Parses(code, mode) {
			return code
		}
	}
	return example.Code
}

// mayBeOpen spares most examples a second parse.
func mayBeOpen(code string) bool {
	count := func(text string) int { return strings.Count(code, text) }
	return count("(")+count("[")+count("{") > count(")")+count("]")+count("}") || (count(`"""`)+count("'''"))%2 == 1
}

func lineAt(text string, start int) string { return text[start:min(lineEnd(text, start)+1, len(text))] }

// promptSize measures a line's indent, prompt and the space after it; it is 0 without that prompt.
func promptSize(line, prompt string) int {
	rest, found := strings.CutPrefix(strings.TrimLeft(line, " \t"), prompt)
	switch {
	case found && (rest == "" || rest == "\n"):
		return len(line) - len(rest)
	case found && (rest[0] == ' ' || rest[0] == '\t'):
		return len(line) - len(rest) + 1
	}
	return 0
}
