package normal

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"

	"nbcheck/internal/compare"
	"nbcheck/internal/config"
	"nbcheck/internal/object"
	"nbcheck/internal/source"
)

// Rules is a project's rules, compiled. It is safe for concurrent use.
type Rules struct {
	keep, presets []string
	written       string // all but the replacements, for Digest
	masks         []mask
	cueBytes      []byteSet // of each of masks
	libraryMasks  []mask
	tempNames     tempNames
	replacements  []*Replacement
	secrets       []*Replacement
	ignoredLines  []*pattern
	dropped       []cascadia.Selector
}

// Compile checks a project's rules, and reads its sanitize files from the project's folder.
func Compile(settings config.SnapshotRules, project fs.FS) (*Rules, error) {
	r := &Rules{keep: settings.Keep, presets: settings.Presets, tempNames: newTempNames("", "")}
	r.masks, r.libraryMasks = chooseMasks(settings.Presets, settings.Keep)
	for _, m := range r.masks {
		r.cueBytes = append(r.cueBytes, bytesIn(m.cue))
	}
	r.written = fmt.Sprintf("%q", [][]string{settings.Drop, settings.Presets, settings.Keep, settings.IgnoreLines})
	for _, rule := range settings.Replace {
		if rule.Regex == "" {
			return nil, errors.New("an entry of `snapshot.replace` has no `regex`")
		}
		replacement, err := NewReplacement(rule.Regex, rule.With)
		if err != nil {
			return nil, fmt.Errorf("`snapshot.replace`: %w", err)
		}
		if rule.Secret {
			r.secrets = append(r.secrets, replacement)
		} else {
			r.replacements = append(r.replacements, replacement)
		}
	}
	for _, name := range settings.Sanitize {
		if err := r.readSanitizeFile(project, name); err != nil {
			return nil, fmt.Errorf("the sanitize file %s: %w", name, err)
		}
	}
	for _, source := range settings.IgnoreLines {
		ignored, err := compilePattern(source)
		if err != nil {
			return nil, fmt.Errorf("`snapshot.ignore-lines`: %w", err)
		}
		r.ignoredLines = append(r.ignoredLines, ignored)
	}
	for _, source := range settings.Drop {
		selector, err := cascadia.Compile(source)
		if err != nil {
			return nil, fmt.Errorf("`snapshot.drop`: `%s` is not a valid CSS selector: %w", source, err)
		}
		r.dropped = append(r.dropped, selector)
	}
	return r, nil
}

// For returns the rules for the outputs of a document with the given code, or for a built page.
func (r *Rules) For(code, page string) *Rules {
	own := *r
	own.tempNames = newTempNames(code, page)
	return &own
}

// edition must rise when a built-in rule changes. A baseline of an earlier one is then built again
// from its raw outputs before it is compared.
const edition, firstEdition = 4, 3

// Digest identifies the rules, wherever they were written.
func (r *Rules) Digest() string { return r.digest(edition) }

// HasDigest reports whether a digest is that of the same rules, in this release or an earlier one.
func (r *Rules) HasDigest(digest string) bool {
	for each := edition; each >= firstEdition; each-- {
		if r.digest(each) == digest {
			return true
		}
	}
	return false
}

func (r *Rules) digest(edition int) string {
	text := fmt.Append(nil, edition, r.written)
	for _, list := range [][]*Replacement{r.secrets, r.replacements} {
		for _, replacement := range list {
			text = fmt.Appendf(text, "%q%q%d", replacement.pattern.source, replacement.literals, replacement.groups)
		}
		text = append(text, '\n')
	}
	return object.Digest(text)
}

func (r *Rules) keeps(group string) bool { return slices.Contains(r.keep, group) }

// readSanitizeFile reads nbval's format, which looks like INI and is not: only a `regex: ` line
// directly above a `replace: ` line counts.
func (r *Rules) readSanitizeFile(project fs.FS, name string) error {
	content, err := fs.ReadFile(project, path.Clean(name))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrInvalid) {
		return errors.New("the project has no such file; give its path from the project's root")
	} else if err != nil {
		return err
	}
	lines := strings.Split(source.UnixLines(string(content)), "\n")
	before := len(r.replacements)
	for i := 1; i < len(lines); i++ {
		source, isRegex := strings.CutPrefix(lines[i-1], "regex: ")
		template, isReplace := strings.CutPrefix(lines[i], "replace: ")
		if !isRegex || !isReplace {
			continue
		}
		replacement, err := NewReplacement(source, template)
		if err != nil {
			return fmt.Errorf("line %d: %w", i, err)
		}
		r.replacements = append(r.replacements, replacement)
	}
	if len(r.replacements) == before {
		return errors.New("it holds no rule: a `regex: ` line must be directly followed by a `replace: ` line")
	}
	return nil
}

// Redactor returns a function that takes out of raw output what may be stored nowhere: the
// paths of this machine's folders, which get the given names, and what hide and the secret rules
// match. It reports a rule's failure in failed.
func (r *Rules) Redactor(folders map[string]string, hide func(string) string, failed *error) func(string) string {
	// One folder may be in another.
	paths := slices.SortedFunc(maps.Keys(folders), func(a, b string) int { return len(b) - len(a) })
	redact := func(text string) string {
		text = hide(text)
		for _, folder := range paths {
			text = replacePath(text, folder, folders[folder])
		}
		return replaceAll(r.secrets, text, failed)
	}
	return func(text string) string { return ThroughStyles(text, redact) }
}

// replacePath replaces a folder's path where it is neither the tail nor the stem of another.
func replacePath(text, folder, with string) string {
	if len(folder) < 2 || folder == with || !strings.Contains(text, folder) {
		return text
	}
	inName := func(c byte) bool { return isAlphanumeric(c) || c == '_' || c == '-' || c >= 0x80 }
	pieces := strings.Split(text, folder)
	var out strings.Builder
	out.WriteString(pieces[0])
	for i, after := range pieces[1:] {
		// An escape sequence ends in a letter, and is no part of a name.
		before := compare.StripEscapes(pieces[i][max(len(pieces[i])-24, 0):])
		if before != "" && inName(before[len(before)-1]) && !strings.HasSuffix(before, `\n`) || after != "" && inName(after[0]) {
			out.WriteString(folder)
		} else {
			out.WriteString(with)
		}
		out.WriteString(after)
	}
	return out.String()
}
