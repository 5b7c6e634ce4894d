package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"nbcheck/internal/coverage"
	"nbcheck/internal/diag"
	"nbcheck/internal/outcome"
	"nbcheck/internal/report"
)

// shortestSecret keeps values such as 1 or true from being masked in every output that holds them.
const shortestSecret = 5

// secrets is the variables that flags pass to executed code. A nil one masks nothing.
type secrets struct {
	environment []string
	masks       []mask
}

type mask struct {
	spellings *regexp.Regexp
	with      string
}

// loadSecrets reads env files and the named variables. The process's own environment wins.
func loadSecrets(files, names []string) (*secrets, error) {
	for _, name := range names {
		if name, _, hasValue := strings.Cut(name, "="); hasValue {
			return nil, fmt.Errorf("--env takes names without values: set %s in the environment, or use --env-file", name)
		}
	}
	values := map[string]string{}
	var hidden [][2]string
	for _, path := range files {
		fromFile, err := readEnvFile(path)
		if err != nil {
			return nil, fmt.Errorf("--env-file: %w", err)
		}
		for name, value := range fromFile {
			values[name], hidden = value, append(hidden, [2]string{name, value})
		}
	}
	for _, name := range slices.Concat(names, slices.Collect(maps.Keys(values))) {
		if value, set := os.LookupEnv(name); set {
			values[name], hidden = value, append(hidden, [2]string{name, value})
		}
	}

	s := &secrets{}
	for name, value := range values {
		s.environment = append(s.environment, name+"="+value)
	}
	slices.Sort(s.environment)
	for _, variable := range hidden {
		if lines := strings.Split(variable[1], "\n"); len(lines) > 1 {
			for _, line := range lines {
				hidden = append(hidden, [2]string{variable[0], line})
			}
		}
	}
	// The longest first, since one value may hold another.
	slices.SortFunc(hidden, func(a, b [2]string) int { return cmp.Or(len(b[1])-len(a[1]), slices.Compare(a[:], b[:])) })
	for _, variable := range slices.Compact(hidden) {
		if len(variable[1]) >= shortestSecret {
			s.masks = append(s.masks, mask{spellings(variable[1]), "[$" + variable[0] + "]"})
		}
	}
	return s, nil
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

func (s *secrets) masked(text string) string {
	if s != nil {
		for _, m := range s.masks {
			text = m.spellings.ReplaceAllLiteralString(text, m.with)
		}
	}
	return text
}

func (s *secrets) mask(texts ...*string) {
	for _, text := range texts {
		*text = s.masked(*text)
	}
}

// maskJSON masks inside a JSON value's strings, whichever way they were escaped.
func (s *secrets) maskJSON(raw json.RawMessage) json.RawMessage {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil {
		return raw
	}
	changed := false
	var walk func(any) any
	walk = func(value any) any {
		switch v := value.(type) {
		case string, json.Number:
			if text := fmt.Sprint(v); s.masked(text) != text {
				changed = true
				return s.masked(text)
			}
		case []any:
			for i := range v {
				v[i] = walk(v[i])
			}
		case map[string]any:
			masked := make(map[string]any, len(v))
			for key, item := range v {
				masked[walk(key).(string)] = walk(item)
			}
			return masked
		}
		return value
	}
	if value = walk(value); changed {
		raw, _ = json.Marshal(value)
	}
	return raw
}

// maskRun masks all of a run that can reach a report, a baseline or a page.
func (s *secrets) maskRun(run *outcome.Run) {
	if s == nil || s.masks == nil {
		return
	}
	run.Widgets = s.maskJSON(run.Widgets)
	for path, content := range run.Files {
		run.Files[path] = []byte(s.masked(string(content)))
	}
	s.maskFindings(run.Findings)
	for _, result := range run.Results {
		s.mask(&result.Reason)
		s.maskFindings(result.Findings)
		if result.Error != nil {
			s.mask(&result.Error.Text, &result.Error.Detail)
		}
		for i := range result.Outputs {
			output := &result.Outputs[i]
			s.mask(&output.Text, &output.ErrorValue)
			output.Metadata = s.maskJSON(output.Metadata)
			for mime, value := range output.Data {
				output.Data[mime] = s.maskJSON(value)
			}
		}
		for i := range result.Mismatches {
			mismatch := &result.Mismatches[i]
			s.mask(&mismatch.Want, &mismatch.Got)
			if mismatch.Fix != nil && s.masked(mismatch.Fix.Text) != mismatch.Fix.Text {
				mismatch.Fix = nil
			}
		}
	}
}

func (s *secrets) maskFindings(findings []diag.Finding) {
	for i := range findings {
		s.mask(&findings[i].Message, &findings[i].Detail, &findings[i].Excerpt, &findings[i].Subject)
		for j := range findings[i].Notes {
			s.mask(&findings[i].Notes[j].Message)
		}
	}
}

// maskReport masks what commands added after the run, such as a diff against stored outputs.
func (s *secrets) maskReport(r *report.Report) {
	s.maskFindings(r.Findings)
	for i := range r.Notes {
		s.mask(&r.Notes[i])
	}
}

// maskCoverage masks the lines of code that a coverage report quotes.
func (s *secrets) maskCoverage(doc *coverage.Document) {
	for _, gap := range doc.NeverRan {
		for i := range gap.Code {
			s.mask(&gap.Code[i])
		}
	}
}
