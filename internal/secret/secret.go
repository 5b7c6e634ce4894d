// Package secret reads the variables that are passed to executed code, and masks their values.
package secret

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"nbcheck/internal/normal"
)

// isSecret keeps values such as 1 or false from being masked in every output that holds them.
func isSecret(value string) bool {
	const shortest = 5
	return len(value) >= shortest && !strings.EqualFold(value, "false")
}

// Set is the variables of one command. The zero value masks nothing.
type Set struct {
	Environment []string // NAME=value
	masks       []mask
	falseValues []mask // no secrets, but baselines of the first release have them masked
}

type mask struct {
	spellings   *regexp.Regexp
	value, with string
}

// Load reads env files and the named variables. The process's own environment wins.
func Load(files, names []string) (*Set, error) {
	for _, name := range names {
		if name, _, hasValue := strings.Cut(name, "="); hasValue {
			return nil, fmt.Errorf("--env takes names without values: set %s in the environment, or use --env-file", name)
		}
	}
	s, values := &Set{}, map[string]string{}
	for _, path := range files {
		fromFile, err := readEnvFile(path)
		if err != nil {
			return nil, fmt.Errorf("--env-file: %w", err)
		}
		for name, value := range fromFile {
			values[name] = value
			s.hide(name, value)
		}
	}
	for _, name := range slices.Concat(names, slices.Collect(maps.Keys(values))) {
		if value, set := os.LookupEnv(name); set {
			values[name] = value
			s.hide(name, value)
		}
	}

	for name, value := range values {
		s.Environment = append(s.Environment, name+"="+value)
	}
	slices.Sort(s.Environment)
	return s, nil
}

// Hide adds what reaches code in other ways: variables, and the files of credentials that it may read.
func (s *Set) Hide(values map[string]string, files []string) (err error) {
	for name, value := range values {
		s.hide(name, value)
	}
	for _, path := range files {
		err = errors.Join(err, s.hideCredentials(path))
	}
	return err
}

func (s *Set) hide(name, whole string) {
	placeholder := "[$" + name + "]"
	if strings.EqualFold(whole, "false") {
		s.falseValues = append(s.falseValues, mask{value: whole, with: placeholder})
	}
	for _, value := range append(partsOf(whole), whole) {
		// The longest first, since one value may hold another.
		at, known := slices.BinarySearchFunc(s.masks, value, func(m mask, value string) int {
			return cmp.Or(len(value)-len(m.value), cmp.Compare(m.with, placeholder), cmp.Compare(m.value, value))
		})
		if isSecret(value) && !known {
			s.masks = slices.Insert(s.masks, at, mask{spellings(value), value, placeholder})
		}
	}
}

// partsOf returns what of a value is a secret by itself: each line of a key, or the password in a URL.
func partsOf(value string) []string {
	if address, err := url.Parse(value); err == nil && address.User != nil {
		password, _ := address.User.Password()
		return []string{password}
	}
	return strings.Split(value, "\n")
}

// spellings matches a value with any of its punctuation escaped as in Python, JSON, HTML or a URL.
func spellings(value string) *regexp.Regexp {
	entities := map[rune]string{'&': "amp", '<': "lt", '>': "gt", '"': "quot", '\'': "apos"}
	shortForms := map[rune]string{' ': `\+`, '\n': `\\+n`, '\r': `\\+r`, '\t': `\\+t`}
	var pattern strings.Builder
	for _, r := range value {
		if r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			pattern.WriteRune(r)
			continue
		}
		var inBytes, inUTF16 string
		for _, b := range []byte(string(r)) {
			inBytes += fmt.Sprintf(`(?:%%|\\+x)%02x`, b)
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			inUTF16 += fmt.Sprintf(`\\+u%04x`, unit)
		}
		forms := []string{inBytes, inUTF16, fmt.Sprintf(`\\+[xu]0*%x|&#x0*%[1]x;|&#0*%[1]d;`, r)}
		if name := entities[r]; name != "" {
			forms = append(forms, "&"+name+";")
		}
		if form := shortForms[r]; form != "" {
			forms = append(forms, form)
		}
		fmt.Fprintf(&pattern, `(?:(?i:%s)|\\*\x{%x})`, strings.Join(forms, "|"), r)
	}
	return regexp.MustCompile(pattern.String())
}

// Mask replaces each value in a text by its variable's name.
func (s *Set) Mask(text string) string {
	for _, m := range s.falseValues {
		text = strings.ReplaceAll(text, m.with, m.value)
	}
	if len(s.masks) == 0 {
		return text
	}
	return normal.ThroughStyles(text, s.maskPlain)
}

func (s *Set) maskPlain(text string) string {
	for _, m := range s.masks {
		text = m.spellings.ReplaceAllLiteralString(text, m.with)
	}
	for _, m := range s.masks {
		text = m.maskWrapped(m.maskCut(m.maskCut(text, "..."), "…"))
	}
	return text
}

// Reveals reports whether a text holds a secret that an earlier version of it did not.
func (s *Set) Reveals(before, after string) bool {
	return slices.ContainsFunc(s.masks, func(m mask) bool {
		one := Set{masks: []mask{m}}
		return one.Mask(after) != after && !strings.Contains(before, m.value)
	})
}
