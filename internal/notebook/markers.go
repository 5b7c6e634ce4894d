package notebook

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"nbcheck/internal/config"
	"nbcheck/internal/diag"
	"nbcheck/internal/source"
)

// This file reads nbcheck's own markers: what follows `nbcheck:` in a comment or a tag.

var markerWords = []string{
	"skip", "skip-file", "raises", "no-run", "fragment", "run", "fresh", "continuation", "output", "hidden",
	"ignore", "requires", "timeout", "ignore-output", "check-output", "rtol", "atol",
}

const markerSeparators = " \t\n,;"

// markerParser holds what is left to read of one marker's text.
type markerParser struct {
	*reader
	markers *Markers
	where   *source.Text // holds the text, to locate findings
	rest    string
}

// cutMarkerPrefix returns what follows `nbcheck:` at the start of a comment.
func cutMarkerPrefix(comment string) (rest string, found bool) {
	name, rest, found := strings.Cut(comment, ":")
	return rest, found && strings.EqualFold(strings.TrimSpace(name), "nbcheck")
}

// readMarkers applies the markers in text, and reports whether `output` was among them.
func (r *reader) readMarkers(m *Markers, text string, where *source.Text) (output bool) {
	p := markerParser{r, m, where, strings.TrimSpace(text)}
	if p.rest == "" {
		r.badMarker(where, "nbcheck", "`nbcheck:` is followed by no marker; add one, such as `skip REASON`")
	}
	for previous := ""; p.peek() != ""; {
		if p.atRemark(previous) {
			if m.NoRun {
				m.SkipReason = p.reason()
			}
			break
		}
		word := p.next()
		previous = strings.ToLower(word)
		switch previous {
		case "output":
			output = true
		case "nbcheck": // a comment with a marker on each line
		default:
			if !p.apply(word) {
				return output
			}
		}
		p.rest = strings.TrimPrefix(p.rest, ":")
	}
	return output
}

// atRemark reports whether what follows a marker is its author's explanation. After a marker that
// people like to explain, any word that is not meant as a marker starts one.
func (p *markerParser) atRemark(previous string) bool {
	word := p.peek()
	switch previous {
	case "":
		return false
	case "no-run", "fragment", "raises", "ignore", "ignore-output":
		_, near := nearMiss(word, p.markerNames())
		if !near && !p.isMarker(word) && word != "nbcheck" && !strings.ContainsAny(p.gap(), ",;") {
			return true
		}
	}
	return startsRemark(word)
}

func startsRemark(word string) bool { return strings.ContainsAny(word, "(#–—") || word[0] == '-' }

func (p *markerParser) gap() string {
	return p.rest[:len(p.rest)-len(strings.TrimLeft(p.rest, markerSeparators))]
}

func (p *markerParser) peek() string {
	rest := p.rest[len(p.gap()):]
	if end := strings.IndexAny(rest, markerSeparators+"[=:"); end >= 0 {
		return rest[:max(end, 1)]
	}
	return rest
}

func (p *markerParser) next() string {
	word := p.peek()
	p.rest = p.rest[len(p.gap())+len(word):]
	return word
}

// argument reads the value in `name value`, `name=value` or `name: value`.
func (p *markerParser) argument() string {
	rest := strings.TrimLeft(p.rest, markerSeparators+"=:")
	end := strings.IndexAny(rest+" ", markerSeparators)
	p.rest = rest[end:]
	return strings.Trim(rest[:end], `"'`)
}

// reason reads all that is left.
func (p *markerParser) reason() string {
	reason := strings.Join(strings.Fields(strings.TrimLeft(p.rest, markerSeparators+"=:-–—")), " ")
	p.rest = ""
	return reason
}

// apply reads one marker, and reports whether it was sound.
func (p *markerParser) apply(word string) bool {
	m := p.markers
	flags := map[string]*bool{"no-run": &m.NoRun, "fragment": &m.Fragment, "run": &m.Run, "fresh": &m.Fresh, "continuation": &m.Continues}
	if flag := flags[strings.ToLower(word)]; flag != nil {
		*flag = true
		return true
	}
	switch strings.ToLower(word) {
	case "skip":
		m.Skip, m.SkipReason = true, p.reason()
	case "skip-file":
		p.skipFile(p.reason())
	case "raises":
		m.Raises = true
		if ahead := *p; !strings.ContainsAny(p.gap(), ",;") && isExceptionName(strings.TrimSuffix(ahead.argument(), ":")) {
			m.RaisesType = strings.TrimSuffix(p.argument(), ":")
		} else if list, found := p.bracketed(); found {
			m.RaisesType = strings.TrimSpace(list)
		}
	case "ignore-output":
		m.IgnoreOutput, m.CheckOutput = true, false
	case "check-output":
		m.IgnoreOutput, m.CheckOutput = false, true
	case "ignore":
		return p.ignore()
	case "requires":
		return p.requires()
	case "timeout":
		return p.timeout()
	case "rtol":
		return p.tolerance(word, &m.Rtol)
	case "atol":
		return p.tolerance(word, &m.Atol)
	case "hidden":
		return p.badMarker(p.where, word, "`hidden` starts a Markdown comment that holds code: put `<!-- nbcheck: hidden python` on a line, and the code below it")
	default:
		if !p.isDeclared(word) {
			return p.unknownMarker(p.where, word)
		}
		m.Labels = append(slices.Clip(m.Labels), word)
	}
	return true
}

func isExceptionName(word string) bool {
	return word != "" && word[0] != '[' && (unicode.IsUpper(rune(word[0])) || strings.Contains(strings.Trim(word, "."), "."))
}

func (p *markerParser) bracketed() (list string, found bool) {
	rest, opened := strings.CutPrefix(strings.TrimLeft(p.rest, " "), "[")
	list, rest, closed := strings.Cut(rest, "]")
	if opened && closed {
		p.rest = rest
	}
	return list, opened && closed
}

func (p *markerParser) ignore() bool {
	list, found := p.bracketed()
	if !found || isBlank(list) {
		return p.badMarker(p.where, "ignore", "`ignore` needs its rules in brackets, as in `ignore[unbound-name]`; `skip` passes over the whole block")
	}
	for _, name := range splitList(list) {
		if _, exists := diag.Rule(name).Info(); !exists {
			p.badMarker(p.where, name, "there is no rule `%s` to ignore%s", name, diag.DidYouMean(name, slices.Values(diag.RuleNames())))
			continue
		}
		p.markers.Ignore = append(slices.Clip(p.markers.Ignore), diag.Rule(name))
	}
	return true
}

func (p *markerParser) requires() bool {
	for {
		name := p.argument()
		if name == "" {
			return p.badMarker(p.where, "requires", "`requires` needs a name, as in `requires postgres`")
		}
		p.markers.Requires = append(slices.Clip(p.markers.Requires), name)
		if word := p.peek(); word == "" || startsRemark(word) || p.isMarker(word) || strings.ContainsAny(p.gap(), ";\n") {
			return true
		}
	}
}

func (p *markerParser) timeout() bool {
	value := p.argument()
	if _, err := strconv.ParseFloat(value, 64); err == nil {
		value += "s"
	}
	timeout, err := time.ParseDuration(value)
	if err != nil || timeout <= 0 {
		return p.badMarker(p.where, "timeout", "`timeout` needs a duration, as in `timeout 90s`")
	}
	p.markers.Timeout = timeout
	return true
}

func (p *markerParser) tolerance(name string, into **float64) bool {
	value, err := strconv.ParseFloat(p.argument(), 64)
	if err != nil || value < 0 || math.IsNaN(value) {
		return p.badMarker(p.where, name, "`%s` needs a number of at least 0, as in `%[1]s=1e-6`", name)
	}
	*into = &value
	return true
}

func (r *reader) isDeclared(name string) bool {
	_, declared := r.options.Markers[name]
	return declared || name == config.NetworkMarker
}

func (r *reader) isMarker(word string) bool {
	return slices.Contains(markerWords, word) || r.isDeclared(word)
}

func (r *reader) declaredNames() []string {
	return slices.AppendSeq([]string{config.NetworkMarker}, maps.Keys(r.options.Markers))
}

func (r *reader) markerNames() []string { return append(r.declaredNames(), markerWords...) }

func (r *reader) unknownMarker(where *source.Text, word string) bool {
	advice := diag.DidYouMean(word, slices.Values(r.markerNames()))
	if fold(word) == "notest" {
		advice = "; did you mean `skip` or `no-run`?"
	}
	if advice == "" {
		advice = "; declare it under `markers` in " + config.FileName
	}
	return r.badMarker(where, word, "unknown marker `%s`%s", word, advice)
}

// badMarker reports a marker at the word within where. It returns false, for callers to pass on.
func (r *reader) badMarker(where *source.Text, word, format string, args ...any) bool {
	at := max(strings.Index(where.Value, word), 0)
	r.report(diag.UnknownMarker, where.Locate(at, at+len(word)), strings.Clone(word), format, args...)
	return false
}

// nearMiss returns the marker that word is surely a slip for. It is for places that nbcheck shares
// with other tools, so it is stricter than a suggestion: the shorter the word, the fewer the edits.
func nearMiss(word string, markers []string) (string, bool) {
	if slices.Contains(markers, word) {
		return "", false
	}
	folded := fold(word)
	if i := slices.IndexFunc(markers, func(marker string) bool { return fold(marker) == folded }); i >= 0 {
		return markers[i], true
	}
	edits := min(len(word)/6, 2)
	if marker, found := diag.NearestWithin(word, slices.Values(markers), max(edits, 1)); found && (edits > 0 && strings.EqualFold(marker[:1], word[:1]) || isAnagram(word, marker)) {
		return marker, true
	}
	return "", false
}

func fold(word string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(word, "-", ""), "_", ""))
}

func isAnagram(a, b string) bool {
	return slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b))))
}
