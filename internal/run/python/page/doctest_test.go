package page

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"nbcheck/internal/python"
	"nbcheck/internal/run/expect"
	"nbcheck/internal/testenv"
)

// askDoctest has CPython's doctest answer for each question.
func askDoctest[Answer any](t *testing.T, expression string, questions any) []Answer {
	t.Helper()
	input, err := json.Marshal(questions)
	if err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), testenv.Python(t), "-c",
		"import doctest, json, sys; json.dump(["+expression+" for q in json.load(sys.stdin)], sys.stdout)")
	command.Stdin = bytes.NewReader(input)
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	var answers []Answer
	if err := json.Unmarshal(output, &answers); err != nil {
		t.Fatal(err)
	}
	return answers
}

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

func TestOutputsAreComparedAsByDoctest(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	lines := func(choices ...string) (text string) {
		for range random.IntN(3) {
			text += pick(random, choices...) + "\n"
		}
		return text
	}
	type question struct {
		Want, Got string
		Flags     []string
	}
	questions := make([]question, 20_000)
	for i := range questions {
		q := question{
			Want:  lines("a", "a b", "a  b", "a...", "...b", "a...b...", "...", "....", "1", "0", `\xe9\u20ac`, "é€", expect.BlankLine),
			Got:   lines("a", "a b", "a  b", " a", "b", "a.", "True", "False", "", "é€", expect.BlankLine),
			Flags: []string{},
		}
		for _, name := range []string{"ELLIPSIS", "NORMALIZE_WHITESPACE", "DONT_ACCEPT_TRUE_FOR_1", "DONT_ACCEPT_BLANKLINE"} {
			if random.IntN(2) == 0 {
				q.Flags = append(q.Flags, "+"+name)
			}
		}
		questions[i] = q
	}
	answers := askDoctest[bool](t,
		`doctest.OutputChecker().check_output(q["Want"], q["Got"], sum(getattr(doctest, f[1:]) for f in q["Flags"]))`, questions)
	accepted := 0
	for i, q := range questions {
		flags, _ := expect.FlagsOf(q.Flags, nil)
		if got := expect.SameOutput(q.Want, q.Got, flags); got != answers[i] {
			t.Fatalf("%+q: accepted is %v, but %v by doctest", q, got, answers[i])
		} else if got {
			accepted++
		}
	}
	if accepted < len(questions)/10 || accepted > len(questions)*9/10 {
		t.Errorf("%d of %d were accepted, which tests one side only", accepted, len(questions))
	}
}

func TestTranscriptsAreReadAsByDoctest(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	transcripts := make([]string, 2_000)
	for i := range transcripts {
		for range 1 + random.IntN(3) {
			example := pick(random, ">>> a\n", ">>> if a:\n...     b\n", ">>> if a:\n...     b\n...\n", ">>> # remark\n", ">>>\n",
				">>> a  # doctest: +SKIP\n", ">>> a  #doctest: +ELLIPSIS, -SKIP\n", ">>> '# doctest: +SKIP'\n") +
				pick(random, "", "\n", "out\n", "  out\nmore\n", "out\n\nprose\n",
					"Traceback (most recent call last):\n  frame\n...\na.Error: text\nmore\n")
			indent := pick(random, "", "  ")
			transcripts[i] += expect.MapLines(example, func(line string) string { return indent + line }) + "\n"
		}
	}
	answers := askDoctest[[][3]string](t, `[[e.source.rstrip(), e.want, e.exc_msg or ""]
		for e in doctest.DocTestParser().get_examples(q) if not e.options.get(doctest.SKIP)]`, transcripts)
	for i, transcript := range transcripts {
		examples := readTranscript(transcript, rules{})
		if len(examples) != len(answers[i]) {
			t.Fatalf("%q: %d examples, but %d by doctest", transcript, len(examples), len(answers[i]))
		}
		for j, e := range examples {
			_, _, raises := python.SplitTraceback(e.want)
			if got := [3]string{strings.TrimSpace(e.code), e.want, raises}; got != answers[i][j] {
				t.Fatalf("%q: read %q, but %q by doctest", transcript, got, answers[i][j])
			}
		}
	}
}
