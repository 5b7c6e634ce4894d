package requirement

// This file is PEP 440's versions and specifiers. A test holds them against the packaging library.

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"nbcheck/internal/lazy"
)

var (
	versionPattern = lazy.Regexp(`(?i)^v?(?:(\d+)!)?(\d+(?:\.\d+)*)` +
		`(?:[-_.]?(alpha|a|beta|b|preview|pre|c|rc)[-_.]?(\d*))?(?:-(\d+)|[-_.]?(post|rev|r)[-_.]?(\d*))?(?:[-_.]?(dev)[-_.]?(\d*))?(?:\+([a-z0-9._-]*))?$`)
	clausePattern = lazy.Regexp(`^\s*(===|~=|==|!=|<=|>=|<|>)\s*(\S+)\s*$`)
)

type version struct {
	release        []int // the epoch first
	suffix         []int // orders the versions of one release
	pre, post, dev bool
	local          string
}

func parseVersion(text string) (v version, ok bool) {
	m := versionPattern().FindStringSubmatch(strings.ToLower(text))
	if m == nil {
		return v, false
	}
	number := func(digits string) int { n, _ := strconv.Atoi(digits); return n } // none is 0
	v = version{release: []int{number(m[1])}, pre: m[3] != "", post: m[5]+m[6] != "", dev: m[8] != "", local: m[10]}
	for part := range strings.SplitSeq(m[2], ".") {
		v.release = append(v.release, number(part))
	}
	phase, post, dev := math.MaxInt, -1, math.MaxInt
	if v.pre {
		phase = min(int(m[3][0]), 'c')
	} else if v.dev && !v.post {
		phase = 0
	}
	if v.post {
		post = number(m[5] + m[7])
	}
	if v.dev {
		dev = number(m[9])
	}
	v.suffix = []int{phase, number(m[4]), post, dev}
	return v, true
}

// first returns so many of the release's numbers, with zeros for those that it lacks.
func (v version) first(n int) []int { return slices.Concat(v.release, make([]int, n))[:n] }

// Allows reports whether a version meets specifiers such as ">=1.2, <2". What cannot be read is met.
func Allows(specifiers, installed string) bool {
	have, ok := parseVersion(installed)
	for clause := range strings.SplitSeq(specifiers, ",") {
		if m := clausePattern().FindStringSubmatch(clause); ok && m != nil && !have.meets(m[1], m[2]) {
			return false
		}
	}
	return true
}

func (v version) meets(operator, text string) bool {
	text, wildcard := strings.CutSuffix(text, ".*")
	want, ok := parseVersion(text)
	if !ok {
		return true
	}
	n := max(len(v.release), len(want.release))
	byRelease := slices.Compare(v.first(n), want.first(n))
	order := cmp.Or(byRelease, slices.Compare(v.suffix, want.suffix))
	begins := func(n int) bool { return slices.Equal(v.first(n), want.first(n)) }
	equal := wildcard && begins(len(want.release)) || order == 0 && (want.local == "" || want.local == v.local)
	return map[string]bool{
		"==": equal, "===": equal, "!=": !equal, "<=": order <= 0, ">=": order >= 0,
		"~=": order >= 0 && begins(len(want.release)-1),
		// A release's own pre-releases are not below it, nor its post-releases above.
		"<": order < 0 && (byRelease != 0 || want.pre || want.dev || !v.pre && !v.dev),
		">": order > 0 && (byRelease != 0 || want.post || !v.post),
	}[operator]
}
