// Package source holds text together with a map back to the bytes on disk that it came from.
// JSON escapes, indented fences, includes and CRLF all shift offsets, so every reader derives its
// texts here, and a line and column are computed only for what is reported.
package source

import (
	"sort"
	"strings"
	"sync/atomic"
)

// Text is a file's content, or text derived from other Texts. It is safe for concurrent use.
type Text struct {
	Value string
	Cell  int // which of a notebook's cells this text is, from 1; else 0

	// A notebook has several texts a cell, and few are ever located, so the rest is kept small.
	from    *Text // of which this is a slice, at offset
	offset  int
	derive  func(*Builder)
	mapping atomic.Pointer[mapping]
	index   atomic.Pointer[lineIndex]
}

// mapping is where a text that is no slice comes from.
type mapping struct {
	path   string // only a file has one
	pieces []piece
}

func mapped(value string, m mapping) *Text {
	t := &Text{Value: value}
	t.mapping.Store(&m)
	return t
}

// piece says that the text from at, up to the next piece, stands at offset in from.
type piece struct {
	at, offset int
	from       *Text
	replaced   bool // all of it stands for that one offset
}

// File returns the text of the file at the absolute path.
func File(path, content string) *Text { return mapped(content, mapping{path: path}) }

// Deferred returns a text whose map is built by derive only if it is ever asked for.
// derive must build the same value.
func Deferred(value string, derive func(*Builder)) *Text {
	return &Text{Value: value, derive: derive}
}

// Slice returns part of t.
func (t *Text) Slice(start, end int) *Text {
	return &Text{Value: t.Value[start:end], from: t, offset: start}
}

// Origin returns the file in which the byte at offset stands, and where.
func (t *Text) Origin(offset int) (file *Text, fileOffset int) {
	for parent, at := t.parent(offset); parent != nil; parent, at = t.parent(offset) {
		t, offset = parent, at
	}
	return t, offset
}

// Path is the absolute path of a file's text, and empty for a derived one.
func (t *Text) Path() string {
	if m := t.mapping.Load(); m != nil {
		return m.path
	}
	return ""
}

// parent maps offset one step towards the disk.
func (t *Text) parent(offset int) (*Text, int) {
	if t.from != nil {
		return t.from, min(t.offset+offset, len(t.from.Value))
	}
	if t.mapping.Load() == nil {
		b := Builder{mapOnly: true}
		t.derive(&b)
		t.mapping.Store(&mapping{pieces: b.pieces})
	}
	pieces := t.mapping.Load().pieces
	if len(pieces) == 0 {
		return nil, 0
	}
	next := sort.Search(len(pieces), func(i int) bool { return pieces[i].at > offset })
	p := pieces[max(next-1, 0)]
	if p.replaced {
		return p.from, p.offset
	}
	return p.from, min(p.offset+offset-p.at, len(p.from.Value))
}

// Builder joins parts of other texts into a new one. Give it at least one part, even an empty
// one, so that the result has a place on disk.
type Builder struct {
	value   strings.Builder
	pieces  []piece
	length  int
	mapOnly bool // the value is known already
}

// Copy appends from.Value[start:end].
func (b *Builder) Copy(from *Text, start, end int) {
	if !b.continues(from, start) {
		b.pieces = append(b.pieces, piece{at: b.Len(), offset: start, from: from})
	}
	b.write(from.Value[start:end])
}

// Replace appends value, which stands for whatever is at offset in from.
func (b *Builder) Replace(from *Text, offset int, value string) {
	b.pieces = append(b.pieces, piece{at: b.Len(), offset: offset, from: from, replaced: true})
	b.write(value)
}

func (b *Builder) write(part string) {
	b.length += len(part)
	if !b.mapOnly {
		b.value.WriteString(part)
	}
}

// Len is the number of bytes built so far.
func (b *Builder) Len() int { return b.length }

// Text returns what was built.
func (b *Builder) Text() *Text { return mapped(b.value.String(), mapping{pieces: b.pieces}) }

func (b *Builder) continues(from *Text, start int) bool {
	if len(b.pieces) == 0 {
		return false
	}
	last := b.pieces[len(b.pieces)-1]
	return last.from == from && !last.replaced && last.offset+b.Len()-last.at == start
}
