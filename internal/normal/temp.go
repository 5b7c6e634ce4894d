package normal

import (
	"html"
	"index/suffixarray"
	"slices"
	"strings"
	"sync"

	"nbcheck/internal/lazy"
)

// TempFolder stands for the system's temporary folder.
const TempFolder = "$TMP"

const randomName = "[random]"

// tempNames masks the names that Python's tempfile, mktemp and Go's os.CreateTemp make. Any eight
// letters can be one of tempfile's, so it takes a known prefix to tell one from a name that was chosen.
type tempNames struct {
	prefixes func() []string           // of tempfile's names, the longest first
	numbered func() bool               // it makes names in Go's way: a number, at any place and depth
	code     func() *suffixarray.Index // what it spells out is not random
}

var (
	tempPath     = lazy.Regexp(`\$TMP[/\\][\w./\\\[\]-]+`)
	htmlTag      = lazy.Regexp(`<[^<>]*>`)
	pathElement  = lazy.Regexp(`[^/\\]+`)
	givenPrefix  = lazy.Regexp(`(?i)prefix\s*=\s*["']([\w.-]*)["']`)
	tempfileName = lazy.Regexp(`^[a-z0-9_]{8}`)
	mktempName   = lazy.Regexp(`^tmp\.([A-Za-z0-9]{10})`)
	goName       = lazy.Regexp(`(\d{6,})`)
	goTempCall   = lazy.Regexp(`\.(?:CreateTemp|MkdirTemp|TempFile|TempDir)\([^)]`)
	// A library's folder shows by its separator, and Go's by the number after its prefix. A file of
	// that shape, such as model_baseline.pkl, is far more often named by hand.
	libraryName = lazy.Regexp(`^(?:[\w-]*[-_]([a-z0-9_]{8})|[\w-]*?(\d{6,}))$`)
	compactDate = lazy.Regexp(`^(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])(?:[0-2]\d[0-5]\d(?:[0-5]\d)?)?$`)
	yearName    = lazy.Regexp(`^(?:19|20)\d\d_|_(?:19|20)\d\d$`)
)

// newTempNames reads a document only once a temporary path turns up. Its calls to make such paths are
// in its code, or somewhere in the text of a built page.
func newTempNames(code, page string) tempNames {
	calls := sync.OnceValue(func() string { return code + html.UnescapeString(htmlTag().ReplaceAllString(page, "")) })
	return tempNames{
		code:     sync.OnceValue(func() *suffixarray.Index { return suffixarray.New([]byte(code)) }),
		numbered: sync.OnceValue(func() bool { return goTempCall().MatchString(calls()) }),
		prefixes: sync.OnceValue(func() []string {
			prefixes := []string{"tmp"}
			if strings.Contains(calls(), "tempfile") {
				for _, match := range givenPrefix().FindAllStringSubmatch(calls(), -1) {
					prefixes = append(prefixes, match[1])
				}
			}
			slices.SortFunc(prefixes, func(a, b string) int { return len(b) - len(a) })
			return prefixes
		}),
	}
}

func (t tempNames) mask(text string) string {
	if !strings.Contains(text, TempFolder) {
		return text
	}
	return tempPath().ReplaceAllStringFunc(text, func(path string) string {
		depth := -1
		return pathElement().ReplaceAllStringFunc(path, func(name string) string {
			depth++
			start, end := t.randomPart(name, depth)
			part := name[start:end]
			if part == "" || strings.Contains(name, randomName) || compactDate().MatchString(part) || yearName().MatchString(part) || t.spells(part) {
				return name
			}
			return name[:start] + randomName + name[end:]
		})
	})
}

// randomPart finds what may be random in a name, at a depth below the temporary folder.
func (t tempNames) randomPart(name string, depth int) (start, end int) {
	for _, prefix := range t.prefixes() {
		if rest, found := strings.CutPrefix(name, prefix); found {
			part := tempfileName().FindString(rest)
			if part != "" && t.isSuffix(rest[len(part):]) && (part[0] != '_' || !t.builds(prefix+"_")) {
				return len(prefix), len(prefix) + len(part)
			}
		}
	}
	match := mktempName().FindStringSubmatchIndex(name)
	if match == nil && t.numbered() {
		match = goName().FindStringSubmatchIndex(name)
	}
	if match == nil && depth == 1 { // deeper names are the program's own
		start, end = firstGroup(libraryName().FindStringSubmatchIndex(strings.TrimRight(name, ".")))
		if start == 0 || !t.builds(name[:start]) {
			return start, end
		}
	}
	return firstGroup(match)
}

func firstGroup(match []int) (start, end int) {
	for i := 2; i < len(match); i += 2 {
		if match[i] >= 0 {
			return match[i], match[i+1]
		}
	}
	return 0, 0
}

func (t tempNames) spells(text string) bool { return len(t.code().Lookup([]byte(text), 1)) > 0 }

// isSuffix tells what was put after a random name from the rest of a longer word.
func (t tempNames) isSuffix(rest string) bool {
	return rest == "" || !isAlphanumeric(rest[0]) || t.spells(`"`+rest) || t.spells(`'`+rest)
}

// builds reports whether the code itself puts a value after the start of a name, as f"/tmp/run_{id}" does.
func (t tempNames) builds(start string) bool {
	return slices.ContainsFunc([]string{"{", "%", "$", `" +`, `' +`, `"+`, `'+`}, func(value string) bool { return t.spells(start + value) })
}
