package source

import "nbcheck/internal/diag"

// Place is a range of bytes in a text. Unlike a slice of the text, it takes no allocation.
type Place struct {
	In         *Text
	Start, End int
}

// Value returns the text at the place.
func (p Place) Value() string { return p.In.Value[p.Start:p.End] }

// Locate returns where the place stands on disk.
func (p Place) Locate() diag.Location { return p.In.Locate(p.Start, p.End) }

// Text returns the place as a text of its own.
func (p Place) Text() *Text { return p.In.Slice(p.Start, p.End) }

// Path returns the file in which the place starts.
func (p Place) Path() string {
	file, _ := p.In.Origin(p.Start)
	return file.Path()
}
