package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/joho/godotenv"

	"nbcheck/internal/diag"
	"nbcheck/internal/outcome"
	"nbcheck/internal/report"
)

// shortestSecret keeps values such as 1 or true from being masked in every output that holds them.
const shortestSecret = 5

// secrets is the variables that flags pass to executed code. A nil one masks nothing.
type secrets struct {
	environment []string
	masks       *strings.Replacer
}

// loadSecrets reads env files and the named variables. The process's own environment wins.
func loadSecrets(files, names []string) (*secrets, error) {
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
	// The longest first, since one value may hold another.
	slices.SortFunc(hidden, func(a, b [2]string) int { return cmp.Or(len(b[1])-len(a[1]), cmp.Compare(a[0], b[0])) })
	var pairs []string
	for _, variable := range hidden {
		for _, spelling := range spellings(variable[1]) {
			if len(spelling) >= shortestSecret {
				pairs = append(pairs, spelling, "[$"+variable[0]+"]")
			}
		}
	}
	if len(pairs) > 0 {
		s.masks = strings.NewReplacer(pairs...)
	}
	return s, nil
}

// readEnvFile keeps godotenv from expanding $NAME by hiding the dollar signs from it.
func readEnvFile(path string) (map[string]string, error) {
	const hiddenDollar = "\uFDD0" // a noncharacter
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	values, err := godotenv.Unmarshal(strings.ReplaceAll(strings.TrimPrefix(string(data), "\uFEFF"), "$", hiddenDollar))
	if _, nameless := values[""]; err != nil || nameless {
		// godotenv's own message quotes the file.
		return nil, fmt.Errorf("%s has a line that is not NAME=value, or a quote that is not closed", path)
	}
	for name, value := range values {
		values[name] = strings.ReplaceAll(value, hiddenDollar, "$")
	}
	return values, nil
}

// spellings lists the forms in which a value is commonly printed.
func spellings(value string) []string {
	quoted, _ := json.Marshal(value)
	escaped := strings.NewReplacer(`\`, `\\`, "\n", `\n`).Replace(value)
	forms := []string{
		value, escaped, strings.ReplaceAll(escaped, `"`, `\"`), strings.ReplaceAll(escaped, `'`, `\'`),
		string(quoted[1 : len(quoted)-1]), html.EscapeString(value), url.QueryEscape(value),
		// As Python's html.escape has it, with and without quotes.
		strings.NewReplacer("&#39;", "&#x27;", "&#34;", "&quot;").Replace(html.EscapeString(value)),
		strings.NewReplacer("&#39;", "'", "&#34;", `"`).Replace(html.EscapeString(value)),
	}
	return append(forms, strings.Split(value, "\n")...)
}

func (s *secrets) mask(texts ...*string) {
	if s == nil || s.masks == nil {
		return
	}
	for _, text := range texts {
		*text = s.masks.Replace(*text)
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
			if text := fmt.Sprint(v); s.masks.Replace(text) != text {
				changed = true
				return s.masks.Replace(text)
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
		run.Files[path] = []byte(s.masks.Replace(string(content)))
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
			if mismatch.Fix != nil && s.masks.Replace(mismatch.Fix.Text) != mismatch.Fix.Text {
				mismatch.Fix = nil
			}
		}
	}
}

func (s *secrets) maskFindings(findings []diag.Finding) {
	for i := range findings {
		s.mask(&findings[i].Message, &findings[i].Detail, &findings[i].Excerpt, &findings[i].Subject)
	}
}

// maskReport masks what commands added after the run, such as a diff against stored outputs.
func (s *secrets) maskReport(r *report.Report) {
	s.maskFindings(r.Findings)
	for i := range r.Notes {
		s.mask(&r.Notes[i])
	}
}
