package coverage

import (
	"bytes"
	_ "embed"
	"html/template"
	"os"
	"strings"
)

//go:embed index.html
var indexTemplate string

// PythonPages is the folder, beside the index, of coverage.py's own pages.
const PythonPages = "python"

// listing is a Go file's text. coverage.py shows Python's, and Go's own reporter makes no index.
type listing struct {
	Path  string
	Lines []listedLine
}

type listedLine struct {
	Number      int
	Text, Class string
}

// Index returns the first page of the HTML report.
func (s *Summary) Index(root string, hasPythonPages bool) ([]byte, error) {
	project, err := os.OpenRoot(root)
	if err != nil {
		return nil, err
	}
	defer project.Close()
	var listings []listing
	for _, file := range s.Files {
		// A module may reach above the project, and what lies there stays out of the report.
		if text, err := project.ReadFile(file.Path); err == nil && file.Language == "go" && strings.HasSuffix(file.Path, ".go") {
			listings = append(listings, file.listing(string(text)))
		}
	}

	page := template.Must(template.New("").Parse(indexTemplate))
	var out bytes.Buffer
	err = page.Execute(&out, map[string]any{"Summary": s, "Listings": listings, "Python": hasPythonPages, "PythonPages": PythonPages})
	return out.Bytes(), err
}

func (f File) listing(text string) listing {
	l := listing{Path: f.Path}
	for line := range strings.Lines(text) {
		entry := listedLine{Number: len(l.Lines) + 1, Text: strings.TrimRight(line, "\r\n")}
		if has(f.Executed, entry.Number) {
			entry.Class = "ran"
		} else if has(f.Missing, entry.Number) {
			entry.Class = "missed"
		}
		l.Lines = append(l.Lines, entry)
	}
	return l
}
