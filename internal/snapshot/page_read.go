package snapshot

import (
	"errors"
	"fmt"
	"html"
	"strings"
)

// maxPartDepth is how deeply Page nests parts: a script, in a style sheet, in a heavy output.
const maxPartDepth = 3

// Snapshot reads back what Snapshot.Page wrote.
func (p Page) Snapshot() (*Snapshot, error) {
	_, rest, found := strings.Cut(string(p.HTML), bodyMark)
	if !found {
		return nil, errors.New("it is not a page of outputs")
	}
	s := &Snapshot{Objects: p.Objects}
	var entry *Entry
	for rest != "" {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		switch {
		case entry == nil && strings.HasPrefix(line, "<section"):
			entry = &Entry{State: State(attribute(line, "data-state"))}
		case entry != nil && line == "</section>":
			s.Entries, entry = append(s.Entries, entry), nil
		case entry != nil && (strings.HasPrefix(line, "<pre ") || strings.HasPrefix(line, "<div ")):
			var body string
			body, rest, found = strings.Cut(rest, "</"+line[1:4]+">"+endMark)
			if !found {
				return nil, errors.New("it ends within an output")
			}
			output, err := p.output(line, body)
			if err != nil {
				return nil, err
			}
			entry.Outputs = append(entry.Outputs, output)
		default:
			return nil, fmt.Errorf("it has the stray line `%.60s`", line)
		}
	}
	if entry != nil || len(s.Entries) != len(p.Keys) {
		return nil, fmt.Errorf("it has %d cells, and its manifest lists %d", len(s.Entries), len(p.Keys))
	}
	for i, key := range p.Keys {
		s.Entries[i].Key = key
	}
	return s, nil
}

func (p Page) output(startTag, body string) (Output, error) {
	output := Output{Type: attribute(startTag, "data-type"), Markup: startTag[1] == 'd', Alternative: strings.HasSuffix(startTag, " hidden>")}
	body, err := p.withParts(body, maxPartDepth)
	if output.Markup {
		output.Text = strings.TrimSuffix(unescapeMarks(body), "\n")
	} else {
		output.Text = strings.ReplaceAll(strings.ReplaceAll(unescapeMarks(body), "&lt;", "<"), "&amp;", "&")
	}
	return output, err
}

func (p Page) withParts(body string, depth int) (string, error) {
	pieces := strings.Split(body, partMark)
	for i, piece := range pieces[1:] {
		name, _, _ := strings.Cut(piece, "-->")
		_, after, closed := strings.Cut(piece, partEnd)
		_, part, found := strings.Cut(string(p.Objects[name]), beginMark)
		if !closed || !found || depth == 0 {
			return "", fmt.Errorf("its manifest does not list the part `%.80s`", name)
		}
		part, err := p.withParts(strings.TrimSuffix(part, endMark), depth-1)
		if err != nil {
			return "", err
		}
		pieces[i+1] = part + after
	}
	return strings.Join(pieces, ""), nil
}

func attribute(startTag, name string) string {
	_, value, _ := strings.Cut(startTag, " "+name+`="`)
	value, _, _ = strings.Cut(value, `"`)
	return html.UnescapeString(value)
}
