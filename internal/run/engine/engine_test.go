package engine

import (
	"slices"
	"strings"
	"testing"
	"time"

	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
)

// page returns the one job of a page. A line "a = b" binds a and reads b.
func page(text string) (*Ledger, *Job) {
	doc := notebook.Read("/project/page.md", text, notebook.Options{})
	ledger := NewLedger(doc, Rules{Timeout: time.Minute}, func(block *notebook.Block) (binds, reads []string) {
		bound, read, _ := strings.Cut(block.Code.Value, "=")
		return strings.Fields(bound), strings.Fields(read)
	})
	return ledger, ledger.Job(doc.Blocks)
}

func fences(codes ...string) string {
	return "```python\n" + strings.Join(codes, "\n```\n```python\n") + "\n```\n"
}

// statuses runs a page in which a block that reads `fails` does, and one that reads `differs` prints
// something other than the page shows. The last block is left out.
func statuses(ledger *Ledger, job *Job) string {
	for _, block := range job.Blocks[:len(job.Blocks)-1] {
		if job.Begin(block) {
			result := &outcome.Result{Block: block}
			if strings.Contains(block.Code.Value, "fails") {
				result.Status = outcome.Failed
			} else if strings.Contains(block.Code.Value, "differs") {
				result.Mismatches = []outcome.Mismatch{{}}
			}
			job.Finish(result)
		}
	}
	ledger.Release(job, "left out")
	var got []string
	for _, result := range ledger.Run().Results {
		got = append(got, string(result.Status))
	}
	return strings.Join(got, " ")
}

func TestAFailureBlocksOnlyWhatNeedsIt(t *testing.T) {
	const fresh = "<!-- nbcheck: fresh -->\n"
	for text, want := range map[string]string{
		fences("a = fails", "b = a", "c = b", "d = 1", "a = d", "e = a"):   "failed blocked blocked passed passed passed",
		fences("a = fails", "a = differs", "b = a"):                        "failed failed passed",
		fences("a = fails") + fresh + fences("b = 1", "c = a"):             "failed passed passed",
		fences("a = fails") + fresh + "```sh\nls\n```\n" + fences("b = a"): "failed passed blocked",
		fences("a = fails") + "```go\nb = a\n```\n":                        "failed passed",
	} {
		if got := statuses(page(text + fences("forgotten"))); got != want+" unverified" {
			t.Errorf("%sgot  %s\nwant %s unverified", text, got, want)
		}
	}
}

func TestAfterAFailureEachBlockIsLookedAtOnce(t *testing.T) {
	ledger, job := page(fences(append([]string{"a = fails"}, slices.Repeat([]string{"b = print"}, 1000)...)...))
	uses, looks := ledger.uses, 0
	ledger.uses = func(block *notebook.Block) (binds, reads []string) {
		looks++
		return uses(block)
	}
	if statuses(ledger, job); looks > len(job.Blocks) {
		t.Errorf("%d looks at %d blocks", looks, len(job.Blocks))
	}
}

func printing(text, printed string) *outcome.Result {
	_, job := page(text)
	result := &outcome.Result{Block: job.Blocks[0], Outputs: []outcome.Output{{Type: outcome.Stream, Name: outcome.Stdout, Text: printed}}}
	job.Finish(result)
	return result
}

func TestATableIsComparedByCell(t *testing.T) {
	text := fences("show()") + "\n<!-- nbcheck: output -->\n| tea | cups |\n|:--|--:|\n| **green** | 3 |\n| earl grey | `12` |\n"
	for printed, want := range map[string]outcome.Status{
		"| tea | cups |\n|---|---|\n| green | 3 |\n| earl grey | 12 |\n": outcome.Passed,
		"tea,cups\ngreen,3\nearl grey,12\n":                              outcome.Passed,
		"tea\tcups\ngreen\t3\nearl grey\t12\n":                           outcome.Passed,
		"      tea  cups\n    green     3\nearl grey    12\n":            outcome.Passed,
		"┌─────┬────┐\n│ tea ┆ cups │\n╞═════╪════╡\n│ green ┆ 3 │\n│ earl grey ┆ 12 │\n└─────┴────┘\n": outcome.Passed,
		"tea,cups\ngreen,4\nearl grey,12\n": outcome.Failed,
		"tea,cups\ngreen,3\n":               outcome.Failed,
		"":                                  outcome.Failed,
	} {
		if got := printing(text, printed); got.Status != want || !got.Compared {
			t.Errorf("%q: %s, want %s", printed, got.Status, want)
		}
	}
}

func TestAFixTouchesOnlyTheOutput(t *testing.T) {
	const before = "- item\r\n\r\n  ```python\r\n  show()\r\n  ```\r\n\r\n  <!-- nbcheck: output -->\r\n"
	for _, c := range []struct{ shown, printed, want string }{
		{"  ```\r\n  old\r\n  ```\r\nend", "new\n\nlines\n", "  ```\r\n  new\r\n\r\n  lines\r\n  ```\r\nend"},
		{"  ```\r\n  ```\r\n", "new\n", "  ```\r\n  new\r\n  ```\r\n"},
		{"  | a | b |\r\n  |:--|--:|\r\n  | 1 | 2 |\r\n", "a,b\nx|y,20\n", "  | a | b |\r\n  |:--|--:|\r\n  | x\\|y | 20 |\r\n"},
		{"  |a|b|\r\n  |-|-|\r\n  | **1**   |   2 |\r\n  |`3`|4|", "a,b\n10,20\n3,4\n", "  |a|b|\r\n  |-|-|\r\n  | **10**  |  20 |\r\n  |`3`|4|"},
		{"  | a | b |\r\n  |:--|--:|", "a,b\nx|y,20\n", "  | a    | b   |\r\n  | :--- | --: |\r\n  | x\\|y | 20  |"},
		{"  ```\r\n  old\r\n  ```\r\n", "```\n", "  ```\r\n  old\r\n  ```\r\n"},
	} {
		for _, lineEnd := range []string{"\r\n", "\n", "\r"} {
			text, want := strings.ReplaceAll(before+c.shown, "\r\n", lineEnd), strings.ReplaceAll(before+c.want, "\r\n", lineEnd)
			if fix := printing(text, c.printed).Mismatches[0].Fix; fix != nil {
				text = text[:fix.Span.Start] + fix.Text + text[fix.Span.End:]
			}
			if text != want {
				t.Errorf("got  %q\nwant %q", text, want)
			}
		}
	}
}

func TestAFloodIsCutAndItsChangesStillShow(t *testing.T) {
	flood := func(middle string) (*Ledger, []outcome.Output) {
		ledger, job := page(fences("flood()"))
		collector := job.Collect(job.Blocks[0])
		for _, text := range []string{strings.Repeat("x", streamLimit+1), middle, strings.Repeat("y", keptTail), "the end"} {
			collector.Add(outcome.Output{Type: outcome.Stream, Name: outcome.Stdout, Text: text})
		}
		return ledger, collector.Outputs()
	}
	ledger, outputs := flood("a")
	_, others := flood("b")
	if len(outputs[0].Text) != streamLimit || !strings.HasSuffix(outputs[1].Text, "the end") || len(ledger.Run().Notes) != 1 {
		t.Errorf("kept %d bytes, with the notes %q", len(outputs[0].Text), ledger.Run().Notes)
	}
	if outputs[1].Text == others[1].Text {
		t.Error("a change in what was cut left no trace")
	}
}
