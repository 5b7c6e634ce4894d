package normal

import (
	"regexp"
	"slices"
	"strings"
	"sync"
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

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

func newMask(group, cue, pattern, with string) mask {
	compiled := lazyPattern(pattern)
	return mask{group, cue, func(line string) string { return compiled().ReplaceAllString(line, with) }}
}

func defaultMasks() []mask {
	const duration = `\d[\d.e+]* ?(?:[nµμum]?s|min|h|d)\b(?: \d+(?:min|s|h))*`
	return []mask{
		// Outside a repr's brackets, only a number with the shape of a heap address is one.
		newMask(keepAddresses, "0x", `\b(at|@) 0x(?:(?:7[0-9a-fA-F]|5[5-9a-fA-F]|6[0-5]|[fF]{2}|[aA]{2})[0-9a-fA-F]{10}|0000[0-9A-F]{12})\b`, "$1 0x[address]"),
		{keepAddresses, "0x", addressesInReprs()},
		newMask(keepAddresses, ") at 0x", `\b(Generator|RandomState)(\(\w+\)) at 0x[0-9A-F]+\b`, "$1$2 at 0x[address]"),
		newMask(keepAddresses, " id='", `(<\w*Mock\b[^<>\n]* id=')\d+'`, "$1[address]'"),
		newMask(keepAddresses, "Thread", `(<\w*Thread\(.*?, (?:started|stopped)(?: daemon)?) \d+\)>`, "$1 [address])>"),
		newMask(keepIDs, "<DisplayHandle", `(<DisplayHandle display_id=)[0-9a-f]{32}>`, "$1[random]>"),
		newMask(keepAddresses, "0xc00", `\b0xc00[0-9a-f]{7}\b`, "0x[address]"),
		newMask(keepAddresses, ")(0x", `(\((?:\*|chan |func\()[^\n()]*\)*)\(0x[0-9a-f]{6,16}\)`, "$1(0x[address])"),

		newMask(keepTempPaths, "/tmp/", `(^|[^\w./$\]-]|file://)(?:/private|/var)?/tmp/`, "$1$$TMP/"),
		newMask(keepTempPaths, "/var/folders/", `(?:/private)?/var/folders/[\w+-]+/[\w+-]+/T/`, "$$TMP/"),
		newMask(keepTempPaths, `\Temp\`, `[A-Za-z]:\\+Users\\+[^\\\n]+\\+AppData\\+Local\\+Temp\\`, `$$TMP\`),
		newMask(keepTempPaths, "ipykernel_", `\bipykernel_\d+[/\\]+\d+\.py`, "ipykernel_[pid]/[cell].py"),
		newMask(keepTempPaths, "ipykernel_", `([/\\])ipykernel_\d+\b`, "${1}ipykernel_[pid]"),
		newMask(keepTempPaths, "marimo_", `([/\\])marimo_\d+\b`, "${1}marimo_[pid]"),
		newMask(keepTempPaths, "<ipython-input-", `<ipython-input-\d+-[0-9a-f]+>`, "<ipython-input>"),
		newMask(keepTempPaths, "-packages/", `(^|[\s"'(=])/[^\s"':]*/lib(?:64)?/python3[.\dt]*/(?:site|dist)-packages/`, "$1$$PACKAGES/"),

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
		newMask(presetDurations, "", `\b\d+(?:\.\d+)?(?:e-?\d+)? ?(?:[nµμum]?s|secs?|seconds?|milliseconds?|mins?|minutes?)\b`, "[time]"),
	}
}

// addressesInReprs masks the addresses that stand between angle brackets. There, `at` or a pointer's
// full width tells an address from a field that holds a constant.
func addressesInReprs() func(string) string {
	address := lazyPattern(`(\bat |@ ?)0x[0-9a-fA-F]{6,16}\b|([^:=] |\()0x(?:[0-9a-fA-F]{12}|0000[0-9A-F]{12})\b`)
	return func(line string) string {
		var out strings.Builder
		depth, start := 0, 0
		for i := range len(line) {
			if line[i] == '<' && i+1 < len(line) && (isAlphanumeric(line[i+1]) || line[i+1] == '_') {
				if depth++; depth == 1 {
					out.WriteString(line[start:i])
					start = i
				}
			} else if line[i] == '>' && depth > 0 {
				depth--
				out.WriteString(address().ReplaceAllString(line[start:i], "$1${2}0x[address]"))
				start = i
			}
		}
		return out.String() + line[start:]
	}
}

var (
	goPointer = lazyPattern(`\b0x[0-9a-f]{8,12}\b`)
	goHex     = lazyPattern(`0[xX]|%[-+# 0-9.]*#[-+ 0-9.]*[xXv]`)
)

// GoPointers masks the pointers that Go code has printed. Nothing in their shape tells them from
// hex constants, so it does that only for code that has no other way to print one.
func (n *Normaliser) GoPointers(printed, code string) string {
	if n.rules.keeps(keepAddresses) || !strings.Contains(printed, "0x") || goHex().MatchString(code) {
		return printed
	}
	return goPointer().ReplaceAllString(printed, "0x[address]")
}

// mask applies the built-in rules and the presets.
func (r *Rules) mask(text string) string {
	for _, m := range r.masks {
		if !strings.Contains(text, m.cue) {
			continue
		}
		var out strings.Builder
		out.Grow(len(text))
		for line := range strings.Lines(text) {
			if strings.Contains(line, m.cue) {
				line = m.apply(line)
			}
			out.WriteString(line)
		}
		text = out.String()
	}
	if r.keeps(keepTempPaths) {
		return text
	}
	return r.tempNames.mask(text)
}

func chooseMasks(presets, keep []string) []mask {
	return slices.Concat(
		slices.DeleteFunc(defaultMasks(), func(m mask) bool { return slices.Contains(keep, m.group) }),
		slices.DeleteFunc(presetMasks(), func(m mask) bool { return !slices.Contains(presets, m.group) }),
	)
}
