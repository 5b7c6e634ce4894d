package coverage

import (
	"cmp"
	"slices"
)

// maxPrecision bounds a figure's width, whatever a shard's report says.
const maxPrecision = 9

// Summarize adds up documents, which are in path order. python is nil where there is no Python source.
func Summarize(docs []*Document, python *Python) (*Summary, error) {
	s := &Summary{Documents: []Account{}, Files: []File{}, Unreached: []string{}}
	for _, doc := range docs {
		s.Documents = append(s.Documents, doc.Account)
		s.Blocks.add(doc.Blocks)
		s.Cells.add(doc.Cells)
		s.precision = min(max(s.precision, doc.Precision), maxPrecision)
	}
	files, err := goFiles(docs)
	if err != nil {
		return nil, err
	}
	if python != nil {
		files = append(files, python.files...)
	}
	slices.SortFunc(files, func(a, b File) int { return cmp.Compare(a.Path, b.Path) })
	for _, file := range files {
		s.Files = append(s.Files, file)
		s.Source.add(file.Count)
		if file.Statements > 0 && len(file.ReachedBy) == 0 {
			s.Unreached = append(s.Unreached, file.Path)
		}
	}
	if percent, _ := s.Total().Share(); s.Total().Covered > 0 && Fault(docs) == "" {
		s.Percent = &percent
	}
	return s, nil
}

// Fault says why some document's Python could not be measured, or is empty.
func Fault(docs []*Document) string {
	for _, doc := range docs {
		if doc.Fault != "" {
			return doc.Fault
		}
	}
	return ""
}
