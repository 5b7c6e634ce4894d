package notebook

import (
	"strconv"
	"strings"
	"testing"
)

// outcome describes the first block's markers, or else the findings.
func outcome(doc *Document) []string {
	var messages []string
	for _, finding := range doc.Problems.Findings {
		messages = append(messages, finding.Message)
	}
	if messages != nil {
		return messages
	}
	return []string{strings.TrimSpace(describeMarkers(doc.Blocks[0].Markers))}
}

func TestOwnMarkers(t *testing.T) {
	for marker, want := range map[string]string{
		"skip":                                 "Skip",
		"skip needs a GPU, and is slow":        "Skip SkipReason=needs a GPU, and is slow",
		"skip: too slow":                       "Skip SkipReason=too slow",
		"skip-file a draft":                    "Skip SkipReason=a draft",
		"raises":                               "Raises",
		"raises KeyError":                      "Raises RaisesType=KeyError",
		"raises json.JSONDecodeError, network": "Raises RaisesType=json.JSONDecodeError Labels=[network]",
		"raises[KeyError]":                     "Raises RaisesType=KeyError",
		"raises on purpose":                    "Raises",
		"no-run":                               "NoRun",
		"no-run needs a GPU":                   "SkipReason=needs a GPU NoRun",
		"no-run slow":                          "NoRun Labels=[slow]",
		"fragment; fresh":                      "Fragment Fresh",
		"run":                                  "Run",
		"network -- fetches the data":          "Labels=[network]",
		"ignore[unbound-name, syntax-error]":   "Ignore=[unbound-name syntax-error]",
		"ignore[unbound-name] set by the host": "Ignore=[unbound-name]",
		"requires postgres, torch, slow":       "Requires=[postgres torch] Labels=[slow]",
		"requires env:TOKEN":                   "Requires=[env:TOKEN]",
		"requires torch (for the model)":       "Requires=[torch]",
		"requires torch pandas":                "Requires=[torch pandas]",
		"timeout 2m":                           "Timeout=2m0s",
		"timeout=30":                           "Timeout=30s",
		"rtol=1e-3 atol 0.5":                   "Rtol=0.001 Atol=0.5",
		"ignore-output":                        "IgnoreOutput",
		"check-output":                         "CheckOutput",

		"":                     "`nbcheck:` is followed by no marker…",
		"skp":                  "unknown marker `skp`; did you mean `skip`?",
		"no-test":              "unknown marker `no-test`; did you mean `skip` or `no-run`?",
		"no_run":               "unknown marker `no_run`; did you mean `no-run`?",
		"no-run netwrok":       "unknown marker `netwrok`; did you mean `network`?",
		"network cloud":        "unknown marker `cloud`; declare it under `markers` in nbcheck.yaml",
		"no-run, cloud":        "unknown marker `cloud`…",
		"-skip":                "unknown marker `-skip`; did you mean `skip`?",
		"ignore":               "`ignore` needs its rules in brackets…",
		"ignore[unbound-nmae]": "there is no rule `unbound-nmae` to ignore; did you mean `unbound-name`?",
		"requires":             "`requires` needs a name…",
		"timeout soon":         "`timeout` needs a duration…",
		"rtol=-1":              "`rtol` needs a number…",
	} {
		t.Run(marker, func(t *testing.T) {
			expectLines(t, outcome(read("a.ipynb", ipynb("{}", codeCell("1\n# nbcheck: "+marker, "{}")))), want)
			expectLines(t, outcome(read("a.ipynb", ipynb("{}", codeCell("1", `{"tags": [`+strconv.Quote("nbcheck: "+marker)+`]}`)))), want)
			expectLines(t, outcome(read("a.md", "<!-- nbcheck: "+marker+" -->\n\n```python\n1\n```\n")), want)
			expectLines(t, outcome(read("a.md", "```go\n// nbcheck: "+marker+"\n```\n")), want)
		})
	}
}

func TestTags(t *testing.T) {
	for tag, want := range map[string]string{
		"skip-execution":         "Skip SkipReason=marked skip-execution",
		"nbval-skip":             "Skip SkipReason=marked nbval-skip",
		"raises-exception":       "Raises",
		"nbval-raises-exception": "Raises",
		"nbval-ignore-output":    "IgnoreOutput",
		"nbval-check-output":     "CheckOutput",
		"skip":                   "Skip",
		"nbcheck-no-run":         "NoRun",
		"ignore[unbound-name]":   "Ignore=[unbound-name]",
		"requires torch":         "Requires=[torch]",
		"slow":                   "Labels=[slow]",
		"network":                "Labels=[network]",

		"parameters": "", "injected-parameters": "", "hide-input": "", "remove-output": "", "show": "", "output": "", "run": "", "praises": "",

		"skip_execution":    "unknown marker `skip_execution`; did you mean `skip-execution`?",
		"raise-exception":   "unknown marker `raise-exception`; did you mean `raises-exception`?",
		"slwo":              "unknown marker `slwo`; did you mean `slow`?",
		"nbcheck-something": "unknown marker `something`…",
	} {
		t.Run(tag, func(t *testing.T) {
			expectLines(t, outcome(read("a.ipynb", ipynb("{}", codeCell("1", `{"tags": ["`+tag+`"]}`)))), want)
			expectLines(t, outcome(read("a.py", `# %% tags=["`+tag+"\"]\n1\n")), want)
			expectLines(t, outcome(read("a.md", "```{code-cell} ipython3\n:tags: [\""+tag+"\"]\n1\n```\n")), want)
		})
	}
}

func TestCommentsInCode(t *testing.T) {
	for code, want := range map[string]string{
		"# NBVAL_SKIP":                                "Skip SkipReason=marked NBVAL_SKIP",
		"1\n  #NBVAL_RAISES_EXCEPTION":                "Raises",
		"# PYTEST_VALIDATE_IGNORE_OUTPUT":             "IgnoreOutput",
		"# NBVAL_IGNORE_OUTPUT\n# NBVAL_CHECK_OUTPUT": "CheckOutput",
		"x  # noqa: E501  # nbcheck: no-run":          "NoRun",
		"# NBCHECK: Skip":                             "Skip",

		"1  # NBVAL_SKIP":                 "",
		"s = '''\n# nbcheck: skip\n'''":   "",
		`s = "# nbcheck: skip"`:           "",
		"# nbcheck finds this":            "",
		"# nbcheck requires no Python":    "",
		"# write # nbcheck: skip to skip": "",

		"# NBVAL_SKP":       "unknown marker `NBVAL_SKP`; did you mean `NBVAL_SKIP`?",
		"# nbchek: skip":    "this comment is not read as a marker; did you mean `nbcheck: skip`?",
		"# nbcheck no-run":  "this comment is not read as a marker; did you mean `nbcheck: no-run`?",
		"# nbcheck: output": "`output` has no meaning here…",
	} {
		t.Run(code, func(t *testing.T) {
			expectLines(t, outcome(read("a.ipynb", ipynb("{}", codeCell(code, "{}")))), want)
		})
	}
	tagged := ipynb("{}", codeCell("# NBVAL_CHECK_OUTPUT", `{"tags": ["nbval-ignore-output"]}`))
	expectLines(t, outcome(read("a.ipynb", tagged)), "CheckOutput")
}

func TestInfoStringMarkers(t *testing.T) {
	for info, want := range map[string]string{
		"python notest":              "Skip SkipReason=marked notest",
		"{.python notest}":           "Skip SkipReason=marked notest",
		"{.python .notest}":          "Skip SkipReason=marked notest",
		"go,ignore":                  "Skip SkipReason=marked ignore",
		"go no_run":                  "NoRun",
		"go,should_panic":            "Raises",
		"go compile_fail":            "Raises",
		`python {test="skip"}`:       `Skip SkipReason=marked test="skip"`,
		`python {test="skip - old"}`: "Skip SkipReason=old",
		`python {test="xfail"}`:      "Raises",
		"python slow":                "Labels=[slow]",
		"{python, eval=FALSE}":       "SkipReason=eval: false NoRun",

		"python continuation": "Continues", "python showLineNumbers copy notes": "", `python title="do not ignore"`: "", `python lint="skip"`: "", "python fixture:db": "Fixtures=[db]",

		"python no-test":       "unknown marker `no-test`; did you mean `notest`?",
		"python notets":        "unknown marker `notets`; did you mean `notest`?",
		"python norun":         "unknown marker `norun`; did you mean `no_run`?",
		`python {test="skpi"}`: "unknown marker `skpi`; did you mean `skip`?",
		"pyhton":               "unknown fence language `pyhton`; did you mean `python`?",
	} {
		t.Run(info, func(t *testing.T) { expectLines(t, outcome(read("a.md", "```"+info+"\n1\n```\n")), want) })
	}
}

func TestOtherToolsComments(t *testing.T) {
	for comment, want := range map[string]string{
		"<!-- skip: next -->":                           "Skip SkipReason=marked skip: next",
		`<!--- skip: next "not yet" --->`:               "Skip SkipReason=not yet",
		"<!-- skip: next if(old) -->":                   "SkipReason=" + conditionalSkip + " NoRun",
		"<!-- clear-namespace -->":                      "Fresh",
		"<!--phmdoctest-skip-->":                        "Skip SkipReason=marked phmdoctest-skip",
		"<!--phmdoctest-mark.skipif<3.8-->":             "SkipReason=" + conditionalSkip + " NoRun",
		"<!--pytest.mark.skip-->":                       "Skip SkipReason=marked pytest.mark.skip",
		`<!--pytest.mark.skip(reason="old")-->`:         "Skip SkipReason=old",
		"<!--pytest.mark.xfail-->":                      "Raises",
		"<!--pytest.mark.slow-->":                       "Labels=[slow]",
		"<!--pytest-codeblocks:skipfile-->":             "Skip SkipReason=marked pytest-codeblocks:skipfile",
		"<!--pytest-codeblocks:importorskip(sympy)-->":  "Requires=[sympy]",
		"{/* pmd-metadata: notest */}":                  "Skip SkipReason=marked notest",
		"{/* nbcheck: no-run */}":                       "NoRun",
		"<!--\nnbcheck: no-run\nnbcheck: fragment\n-->": "NoRun Fragment",

		"<!-- code -->": "", "<!--pytest-codeblocks:cont-->": "Continues", "<!--phmdoctest-share-names-->": "", "<!-- skip: this is prose -->": "", "<!-- prettier-ignore -->": "",

		"<!-- skip: nxt -->":     "unknown marker `skip: nxt`; did you mean `skip: next`?",
		"<!--phmdoctest-skp-->":  "unknown marker `phmdoctest-skp`; did you mean `phmdoctest-skip`?",
		"<!-- nbcheck skip -->":  "this comment is not read as a marker…",
		"<!-- nb-check: skip-->": "this comment is not read as a marker…",
	} {
		name := "a.md"
		if comment[0] == '{' {
			name = "a.mdx"
		}
		t.Run(comment, func(t *testing.T) { expectLines(t, outcome(read(name, comment+"\n```python\n1\n```\n")), want) })
	}
}
