package secret

import (
	"bytes"
	"encoding/json"
	"fmt"

	"nbcheck/internal/diag"
	"nbcheck/internal/outcome"
)

// MaskAll masks each of the texts in place.
func (s *Set) MaskAll(texts []string) {
	for i := range texts {
		s.mask(&texts[i])
	}
}

func (s *Set) mask(texts ...*string) {
	for _, text := range texts {
		*text = s.Mask(*text)
	}
}

// maskJSON masks inside a JSON value's strings, whichever way they were escaped.
func (s *Set) maskJSON(raw json.RawMessage) json.RawMessage {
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
			text := fmt.Sprint(v)
			if masked := s.Mask(text); masked != text {
				changed = true
				return masked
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
	value = walk(value)
	if changed {
		raw, _ = json.Marshal(value)
	}
	return raw
}

// MaskRun masks all of a run that can reach a report, a baseline or a page.
func (s *Set) MaskRun(run *outcome.Run) {
	if s.masks == nil {
		return
	}
	run.Widgets = s.maskJSON(run.Widgets)
	for path, content := range run.Files {
		run.Files[path] = []byte(s.Mask(string(content)))
	}
	s.MaskFindings(run.Findings)
	for _, result := range run.Results {
		s.mask(&result.Reason)
		s.MaskFindings(result.Findings)
		if result.Error != nil {
			s.mask(&result.Error.Text, &result.Error.Detail)
		}
		for i := range result.Outputs {
			s.MaskOutput(&result.Outputs[i])
		}
		for i := range result.Mismatches {
			mismatch := &result.Mismatches[i]
			s.mask(&mismatch.Want, &mismatch.Got)
			if mismatch.Fix != nil && s.Mask(mismatch.Fix.Text) != mismatch.Fix.Text {
				mismatch.Fix = nil
			}
		}
	}
}

// MaskOutput masks one output in place.
func (s *Set) MaskOutput(output *outcome.Output) {
	if s.masks == nil && s.falseValues == nil {
		return
	}
	s.mask(&output.Text, &output.ErrorName, &output.ErrorValue)
	s.MaskAll(output.Traceback)
	output.Metadata = s.maskJSON(output.Metadata)
	for mime, value := range output.Data {
		output.Data[mime] = s.maskJSON(value)
	}
}

// MaskFindings masks all that findings quote.
func (s *Set) MaskFindings(findings []diag.Finding) {
	for i := range findings {
		s.mask(&findings[i].Message, &findings[i].Detail, &findings[i].Excerpt, &findings[i].Subject)
		for j := range findings[i].Notes {
			s.mask(&findings[i].Notes[j].Message)
		}
	}
}
