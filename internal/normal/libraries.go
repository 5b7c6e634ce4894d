package normal

import "strings"

// libraryMasks take out what would be data, if another part of the same output did not show which library
// wrote it. Their cue is that part, and they see a whole output before it is parsed.
func libraryMasks() []mask {
	// statsmodels stamps each summary with the clock, in text, HTML and LaTeX. One of its forms shows
	// only minutes, so that two runs agree and the next does not.
	const stamp = `(\b(?:Date|Time):(?: {2,}|\}? *& *|</t[dh]>\s*<t[dh]>\s*))` +
		`(?:\pL+\.?, (?:\d\d,? \pL+\.?,?|\pL+ \d\d) \d{4}|\d{4}-\d\d-\d\d \d\d:\d\d|\d\d:\d\d:\d\d)\b`
	return []mask{
		newMask(keepTimings, "No. Observations:", stamp, "$1[time]"),
		newMask(keepTimings, "No. of Equations:", stamp, "$1[time]"),
		{keepTimings, "_time", maskFitTimes},
		// scikit-learn's diagram of a search shows refit_time_, and the start of cv_results_.
		newMask(keepTimings, "fitted-att-type", `(?s)(refit_time_: float.{0,400}?"fitted-att-type">float</td>\s*<td>)[\d.e+-]+`, "$1[time]"),
		newMask(keepTimings, "fitted-att-type", `((?:'|&#x27;)(?:me|st)\.\.\.me(?:'|&#x27;): array\()[^()]*\)`, "$1[time])"),
		newMask(keepTimings, "ncalls  tottime  percall", `(?m)^( *\d+(?:/\d+)?)(?: +\d+\.\d{3}){4} |(\d function calls\b.* in) \d+\.\d+ seconds`, "$1$2 [time] "),
		// Panel tags a callback with a link's id().
		newMask(keepAddresses, `"CustomJS"`, `("tags": ?\[\[)\d{9,15},`, `$1"[address]",`),
		// Panel and bokeh count through a whole notebook, so a new cell would change those after it.
		newMask(keepIDs, "docs_json", `("name": ?"(?:[HV]?Spacer|Row|Column|\w+Box|Tabs|Accordion|Card|GridSpec))\d{5}"`, `$1[id]"`),
		newMask(keepIDs, "Bokeh Notebook handle", `(handle for <strong>In\[)\d+`, "${1}id"),
		newMask(keepIDs, `title="bokeh.`, `(>id&nbsp;=&nbsp;')p\d{4,}'`, "$1[id]'"),
	}
}

// maskByLibrary applies those masks to a whole output.
func (r *Rules) maskByLibrary(output string) string {
	for _, m := range r.libraryMasks {
		if strings.Contains(output, m.cue) {
			output = m.apply(output)
		}
	}
	return output
}
