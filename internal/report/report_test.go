package report

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"nbcheck/internal/diag"
	"nbcheck/internal/outcome"
)

// reportOf puts text in every field that a user controls.
func reportOf(text string) *Report {
	at := diag.Location{Path: "/p/" + text, Line: 3, Column: 2, Excerpt: strings.ReplaceAll(text, "\n", ""), Caret: diag.Span{Start: 1, End: 2}}
	r := &Report{Verdict: diag.Verdict{
		Findings: []diag.Finding{{
			Rule: diag.ExecutionFailed, Severity: diag.Error, Location: at, Subject: text, Message: text, Detail: text,
			Notes: []diag.Note{{Location: at, Message: text}},
		}},
		Unchecked: []diag.Unchecked{{What: "name", Reason: text, Count: 1, Path: at.Path}},
		Notes:     []string{text},
		Sections:  []diag.Section{{Key: "own", Tables: []diag.Table{{Title: text, Header: []string{text}, Rows: [][]string{{text}}}}}},
	}}
	r.Blocks = []outcome.Block{
		{Path: at.Path, Line: 1, Status: outcome.Failed, Reason: text},
		{Path: at.Path, Line: 9, Status: outcome.Skipped, Reason: text},
		{Path: at.Path, Line: 12, Status: outcome.Unverified, Reason: text},
	}
	r.Complete("/p")
	return r
}

func written(t *testing.T, r *Report, format string) string {
	t.Helper()
	var out strings.Builder
	if err := r.Write(&out, format); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestUsersTextStaysText(t *testing.T) {
	pieces := []string{
		"\n", "\r", "\r\n", "::error::x", " ", "\x1b[2J", "\x1b[31m", "\x1b]0;t\a", "\u009b", "#", "#[group]", "##vso[", "<script>",
		"]]>", "&", "%0A", ",", "\x00", "\xff", "\u202e", "é", "[a](b)", "\n\n# title",
	}
	random := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		text := ""
		for range 1 + random.IntN(6) {
			text += pieces[random.IntN(len(pieces))]
		}
		r := reportOf(text)
		for format, commands := range map[string]int{"text": 0, "github": 2} {
			out := written(t, r, format)
			if strings.ContainsAny(out, "\x1b\r\x00\u009b\u202e") || strings.Contains(out, "##[") || strings.Contains(out, "##vso[") {
				t.Fatalf("%s lets %q through:\n%q", format, text, out)
			}
			for line := range strings.Lines(out) {
				if strings.HasPrefix(strings.TrimSpace(line), "::") {
					commands--
				}
			}
			if commands != 0 {
				t.Fatalf("%s has a wrong number of workflow commands for %q:\n%s", format, text, out)
			}
		}
		// A blank line would end the HTML block, and let Markdown in.
		if summary := r.stepSummary(); strings.Contains(summary, "<script>") || strings.Count(summary, "\n\n") != 2+strings.Count(summary, "</table>") {
			t.Fatalf("the step summary lets %q through:\n%s", text, summary)
		}
		var suites junitSuites
		if err := xml.Unmarshal([]byte(written(t, r, "junit")), &suites); err != nil || suites.Tests != 3 || suites.Failures != 1 || strings.Count(written(t, r, "junit"), "<skipped ") != 2 {
			t.Fatalf("junit for %q: %v, %+v", text, err, suites.junitCounts)
		}
		if !json.Valid([]byte(written(t, r, "sarif"))) {
			t.Fatalf("sarif for %q is not JSON", text)
		}
	}
}

func TestSARIFReadsNoLinkOrPlaceholder(t *testing.T) {
	if got := sarifMessage(`{0} [a](b)`)["text"]; got != `{{0}} \[a\](b)` {
		t.Errorf("got %s", got)
	}
}

func TestAnInterruptedRunFailsInJUnit(t *testing.T) {
	r := &Report{Summary: Summary{Interrupted: true}}
	r.Complete("/p")
	if got := written(t, r, "junit"); !strings.Contains(got, `failures="1"`) {
		t.Errorf("got\n%s", got)
	}
}

func TestJSONIsInertAndKeepsItsValues(t *testing.T) {
	const value = "##[error] ##vso[task] \u009b31m \u202e \x7f é"
	var text strings.Builder
	var read string
	if err := writeJSON(&text, value); err != nil || json.Unmarshal([]byte(text.String()), &read) != nil || read != value || Inert(text.String()) != text.String() {
		t.Errorf("got %q, %v", text.String(), err)
	}
}

func TestCaretStandsUnderTheName(t *testing.T) {
	excerpt := "\t表 = np.x"
	start := strings.Index(excerpt, "np")
	r := &Report{Verdict: diag.Verdict{Findings: []diag.Finding{{
		Rule: diag.UnboundName, Severity: diag.Error, Message: "no",
		Location: diag.Location{Path: "/p/a.ipynb", Line: 31, Column: 6, Cell: 3, CellLine: 2, Excerpt: excerpt, Caret: diag.Span{Start: start, End: start + 2}},
	}}, Checked: diag.Checked{Files: 1}}}
	r.Complete("/p")
	want := "a.ipynb:31:6: cell 3: error[unbound-name]: no\n" +
		" 2 |     表 = np.x\n" +
		"   |          ^^\n\n" +
		"1 file: 1 error, 0 warnings\n"
	if got := written(t, r, "text"); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestWhatFailsACommand(t *testing.T) {
	unknown := []diag.Unchecked{{What: "extension", Reason: "unknown", Count: 1, Strict: true}}
	for name, c := range map[string]struct {
		report Report
		ok     bool
	}{
		"a warning":               {Report{Verdict: diag.Verdict{Findings: []diag.Finding{{Severity: diag.Warning}}}}, true},
		"an error":                {Report{Verdict: diag.Verdict{Findings: []diag.Finding{{Severity: diag.Error}}}}, false},
		"unverified":              {Report{Blocks: []outcome.Block{{Status: outcome.Unverified}}}, true},
		"unverified and required": {Report{Blocks: []outcome.Block{{Status: outcome.Unverified, Required: true}}}, false},
		"unchecked":               {Report{Verdict: diag.Verdict{Unchecked: unknown}}, true},
		"unchecked and strict":    {Report{Verdict: diag.Verdict{Unchecked: unknown}, Summary: Summary{Strict: true}}, false},
		"interrupted":             {Report{Summary: Summary{Interrupted: true}}, false},
	} {
		if c.report.Complete("/"); c.report.Summary.OK != c.ok {
			t.Errorf("%s: ok is %v", name, !c.ok)
		}
	}
}

func TestJoinRefusesAnIncompleteRun(t *testing.T) {
	part := func(index, count int, plan string) shardReport {
		return shardReport{Report: Report{Shard: &outcome.Shard{Index: index, Count: count, Plan: plan}}}
	}
	interrupted := part(2, 2, "a")
	interrupted.Summary.Interrupted = true
	for want, parts := range map[string]Shards{
		"shard 2/2 was interrupted":     {part(1, 2, "a"), interrupted},
		"shard 2/3 is missing":          {part(3, 3, "a"), part(1, 3, "a")},
		"shards 2/4 to 4/4 are missing": {part(1, 4, "a")},
		"shard 1/2 is repeated":         {part(1, 2, "a"), part(2, 2, "a"), part(1, 2, "a")},
		"shard 2/2 is from another run": {part(1, 2, "a"), part(2, 2, "b")},
		"found no shard's report":       nil,
	} {
		if err := checkShards(parts); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v, want only %q", err, want)
		}
	}
}

func TestSARIFRulesHaveWhatCodeScanningRequires(t *testing.T) {
	for _, name := range append(diag.RuleNames(), string(unverifiedRule)) {
		for _, key := range []string{"shortDescription", "fullDescription", "help"} {
			text := sarifRule(diag.Rule(name))[key].(object)["text"].(string)
			if text == "" || key != "help" && len(text) > 1024 {
				t.Errorf("%s of %s has %d bytes", key, name, len(text))
			}
		}
	}
}

func TestALongReportIsFolded(t *testing.T) {
	r := &Report{}
	add := func(count int, rule diag.Rule, subject string) {
		for i := range count {
			at := diag.FileStart(fmt.Sprintf("/p/%s%03d.md", subject, i))
			r.Findings = append(r.Findings, diag.Finding{Rule: rule, Severity: diag.Error, Location: at, Subject: subject, Message: "about " + subject})
		}
		r.Complete("/p")
	}
	add(8, diag.MissingTranslation, "es")
	add(2, diag.MissingTranslation, "fr")
	add(4, diag.BrokenLink, "few")
	text := written(t, r, "text")
	if strings.Count(text, "error[") != 1+2+4 || !strings.Contains(text, "`es` lacks 8 translations") ||
		!strings.Contains(text, "translations.partial") || strings.Contains(text, "by rule") {
		t.Errorf("got\n%s", text)
	}

	add(200, diag.BrokenLink, "many")
	text = written(t, r, "text")
	const ending = "  broken-link            204\n  missing-translation     10\n\n0 files: 214 errors, 0 warnings\n"
	if strings.Count(text, "error[") != 1+2+1+1 || !strings.Contains(text, "200 times in 200 files") || !strings.HasSuffix(text, ending) {
		t.Errorf("got\n%s", text)
	}
	if got := strings.Count(written(t, r, "github"), "::error"); got != 214 {
		t.Errorf("%d annotations", got)
	}
}

func TestShowUncheckedListsEachPlace(t *testing.T) {
	for show, want := range map[bool]string{false: "Not checked\n  3 links: far (a.md)\n", true: "  a.md:4: 2 links: far\n  a.md:9: 1 link: far\n"} {
		r := &Report{ShowUnchecked: show}
		for _, line := range []int{9, 4, 4} {
			r.Unchecked = append(r.Unchecked, diag.UncheckedAt(diag.Location{Path: "/p/a.md", Line: line}, "link", "far"))
		}
		r.Complete("/p")
		if got := written(t, r, "text"); !strings.Contains(got, want) || strings.Contains(got, "a.md:") != show {
			t.Errorf("got\n%s", got)
		}
	}
}
