package normal

import (
	"math"
	"slices"
	"strings"

	"nbcheck/internal/lazy"
)

// The groups of built-in rules that `keep` turns off, and that `presets` turns on.
const (
	keepIDs       = "ids"
	keepAddresses = "addresses"
	keepTempPaths = "temp-paths"
	keepTimings   = "timings"

	presetNumPy      = "numpy-scalar"
	presetTimestamps = "timestamps"
	presetDurations  = "durations"
)

// mask is a built-in rule. It is tried only on lines that hold its cue, which keeps large outputs fast.
type mask struct {
	group string
	cue   string
	apply func(line string) string
}

func newMask(group, cue, pattern, with string) mask {
	compiled := lazy.Regexp(pattern)
	return mask{group, cue, func(line string) string { return compiled().ReplaceAllString(line, with) }}
}

func defaultMasks() []mask {
	const duration = `\d[\d.e+]* ?(?:[nµμum]?s|min|h|d)\b(?: \d+(?:min|s|h))*`
	return []mask{
		// Outside a repr's brackets, only a number with the shape of a heap address is one.
		newMask(keepAddresses, "0x", `\b(at|@) 0x`+heapAddress, "$1 "+maskedAddress),
		{keepAddresses, "0x", addressesInReprs()},
		// reprlib and scikit-learn cut a long repr in the middle.
		newMask(keepAddresses, "...", `(\w\.\.\.)(?:(?:a?t)? 0x`+pointer+`|0?x`+heapAddress+`)`, "${1}"+maskedAddress),
		newMask(keepAddresses, ") at 0x", `\b(Generator|RandomState)(\(\w+\)) at 0x[0-9A-F]+\b`, "$1$2 at "+maskedAddress),
		newMask(keepAddresses, ": 0x", `((?:<|&lt;)(?:environment|bytecode|pointer): )0x[0-9a-f]{8,16}\b`, "${1}"+maskedAddress), // R's
		newMask(keepAddresses, " id='", `(<\w*Mock\b[^<>\n]* id=')\d+'`, "$1[address]'"),
		newMask(keepAddresses, "Thread", `(<\w*Thread\(.*?, (?:started|stopped)(?: daemon)?) \d+\)>`, "$1 [address])>"),
		newMask(keepIDs, "'Task-", `(<Task \w+ name='Task-)\d+'`, "$1[id]'"), // the kernel's own tasks are counted too
		newMask(keepIDs, " pid=", `(<\w*Process name='[^'\n]*' pid=)\d+ parent=\d+`, "$1[pid] parent=[pid]"),
		newMask(keepIDs, "(id='p", `(\(id=')p\d{4,}(', \.\.\.\))`, "$1[id]$2"), // bokeh's
		newMask(keepIDs, "<DisplayHandle", `(<DisplayHandle display_id=)[0-9a-f]{32}>`, "$1[random]>"),
		newMask(keepAddresses, "0xc00", `\b0xc00[0-9a-f]{7}\b`, maskedAddress),
		newMask(keepAddresses, ")(0x", `(\((?:\*|chan |func\()[^\n()]*\)*)\(0x[0-9a-f]{6,16}\)`, "$1("+maskedAddress+")"),

		newMask(keepTempPaths, "/tmp/", `(^|[^\w./$\]-]|file://)(?:/private|/var)?/tmp/`, "$1$$TMP/"),
		newMask(keepTempPaths, "/var/folders/", `(?:/private)?/var/folders/[\w+-]+/[\w+-]+/T/`, "$$TMP/"),
		newMask(keepTempPaths, `\Temp\`, `[A-Za-z]:\\+Users\\+[^\\\n]+\\+AppData\\+Local\\+Temp\\`, `$$TMP\`),
		newMask(keepTempPaths, "ipykernel_", `\bipykernel_\d+[/\\]+\d+\.py`, "ipykernel_[pid]/[cell].py"),
		newMask(keepTempPaths, "ipykernel_", `([/\\])ipykernel_\d+\b`, "${1}ipykernel_[pid]"),
		newMask(keepTempPaths, "marimo_", `([/\\])marimo_\d+\b`, "${1}marimo_[pid]"),
		newMask(keepTempPaths, "<ipython-input-", `<ipython-input-\d+-[0-9a-f]+>`, "<ipython-input>"),
		newMask(keepTempPaths, "-packages", `(^|[\s"'(=])(?:/|\$[A-Z]+|\./)[^\s"':]*/lib(?:64)?/python3[.\dt]*/(?:site|dist)-packages\b`, "$1$$PACKAGES"),

		newMask(keepTimings, "CPU times: ", `CPU times: (?:user|total:) \d.*?total: `+duration+`|CPU times: total: `+duration, "CPU times: [time]"),
		newMask(keepTimings, "Wall time: ", `Wall time: +`+duration, "Wall time: [time]"),
		newMask(keepTimings, " per loop", duration+` (?:±|\+-) `+duration+` per loop \(mean (?:±|\+-) std\. dev\. of \d+ runs?, [\d,]+ loops? each\)`, "[time] per loop"),
		newMask(keepTimings, " per loop", `\d+ loops?, best of \d+: \S+ \S+ per loop`, "[time] per loop"),
		newMask(keepTimings, "The slowest run took", `^The slowest run took [\d.]+ times longer than the fastest\. This could mean.*\n?`, ""),
		newMask(keepTimings, "Compiler", `^Compiler(?: time| ): [\d.]+ \S+\n?`, ""),
		newMask(keepTimings, "Parser   :", `^Parser   : [\d.]+ \S+\n?`, ""),
		// tqdm's elapsed time and rate, and Keras's.
		newMask(keepTimings, "/s", `\[[\d:]{5,}(?:(?:<|&lt;)[\d:?]+)?,[\s\x{2007}]*[\d.?]+[\s\x{2007}]?\w*/s\b`, "[[time]"),
		newMask(keepTimings, "s/", `\[[\d:]{5,}(?:(?:<|&lt;)[\d:?]+)?,[\s\x{2007}]*[\d.]+s/\w+`, "[[time]"),
		newMask(keepTimings, "s/step", `\b\d+s(?: -)? \d+[mu]?s/(?:step|epoch - \d+[mu]?s/step)`, "[time]/step"),
		// tqdm's bar takes what room those leave.
		newMask(keepTimings, "[[time]", `(\d%\|)[█▉▊▋▌▍▎▏#\d ]+\|`, "$1[bar]|"),
		// rich's and pip's times and rates, dask's, scikit-learn's and joblib's.
		{keepTimings, "━ ", figuresAfterBar()},
		newMask(keepTimings, "% Completed | ", `(% Completed \|) +`+duration+` *`, "$1 [time]"),
		newMask(keepTimings, "total", `^(\[(?:CV|Pipeline|ColumnTransformer|FeatureUnion|Voting|Chain)\b.*\btotal(?: time)?=) *`+duration, "$1[time]"),
		newMask(keepTimings, "| elapsed:", `(\belapsed:|\bremaining:) +`+duration, "$1 [time]"),
	}
}

// figuresAfterBar masks the clocks and rates that follow a bar of heavy strokes.
func figuresAfterBar() func(string) string {
	figure := lazy.Regexp(`\b\d+:\d\d:\d\d\b|\b[\d.]+ (?:[kKMG]i?B|bytes|it)/s\b`)
	return func(line string) string {
		end := strings.LastIndex(line, "━ ")
		if !strings.HasSuffix(line[:end], "━━━") || strings.ContainsAny(line[end:], "│┃") { // a bar in a table's cell is a chart
			return line
		}
		return line[:end] + figure().ReplaceAllString(line[end:], "[time]")
	}
}

func presetMasks() []mask {
	const scalar = `\bnp\.(?:u?int(?:8|16|32|64|p|c|_)|float(?:16|32|64|128)|u?longlong|str_|bytes_)`
	return []mask{
		newMask(presetNumPy, "np.", scalar+`\((b?'(?:[^'\\\n]|\\.)*'|b?"(?:[^"\\\n]|\\.)*"|[^()\n]*)\)`, "$1"),
		newMask(presetNumPy, "np.complex", `\bnp\.complex(?:64|128)\(([^()\n]+[^()\ne][+-][^()\n]+|\d[+-][^()\n]+)\)`, "($1)"),
		newMask(presetNumPy, "np.complex", `\bnp\.complex(?:64|128)\(([^()\n]+)\)`, "$1"),
		newMask(presetNumPy, "np.", `\bnp\.(True|False)_\b`, "$1"),
		newMask(presetTimestamps, ":", `\b\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z|[+-]\d\d:?\d\d)?`, "[timestamp]"),
		newMask(presetTimestamps, "[", `\[(?:\d\d/\d\d/\d\d )?\d\d:\d\d:\d\d\]`, "[timestamp]"), // rich's log
		newMask(presetDurations, "", `\b\d+(?:\.\d+)?(?:e-?\d+)? ?(?:[nµμum]?s|secs?|seconds?|milliseconds?|mins?|minutes?)\b`, "[time]"),
	}
}

// mask applies the built-in rules and the presets.
func (r *Rules) mask(text string) string {
	present := bytesIn(text)
	for i, m := range r.masks {
		if present.covers(r.cueBytes[i]) && strings.Contains(text, m.cue) {
			text = mapLines(text, m.cue, m.apply)
			present = bytesIn(text)
		}
	}
	if r.keeps(keepTempPaths) {
		return text
	}
	return r.tempNames.mask(text)
}

// byteSet rules out most cues at a glance, which counts where a page has a million short texts.
type byteSet [4]uint64

func bytesIn(text string) (set byteSet) {
	const long = 256 // from here on, searching for each cue is faster
	if len(text) >= long {
		return byteSet{math.MaxUint64, math.MaxUint64, math.MaxUint64, math.MaxUint64}
	}
	for i := range len(text) {
		set[text[i]/64] |= 1 << (text[i] % 64)
	}
	return set
}

func (s byteSet) covers(other byteSet) bool {
	return other[0]&^s[0]|other[1]&^s[1]|other[2]&^s[2]|other[3]&^s[3] == 0
}

func chooseMasks(presets, keep []string) (masks, byLibrary []mask) {
	isKept := func(m mask) bool { return slices.Contains(keep, m.group) }
	chosen := slices.DeleteFunc(presetMasks(), func(m mask) bool { return !slices.Contains(presets, m.group) })
	return append(slices.DeleteFunc(defaultMasks(), isKept), chosen...), slices.DeleteFunc(libraryMasks(), isKept)
}
