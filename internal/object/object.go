// Package object names images and other heavy content by digest. Text refers to an object by its
// name alone, which is also its file's name in a store.
package object

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"path"
	"strings"

	"nbcheck/internal/lazy"
)

var namePattern = lazy.Regexp(`sha256-[0-9a-f]{64}\.[a-z]{1,4}`)

// Digest identifies content.
func Digest(content []byte) string { return fmt.Sprintf("sha256-%x", sha256.Sum256(content)) }

// WithLineFeeds undoes what git does to a text file that it checks out with CRLF.
func WithLineFeeds(content []byte) []byte {
	return bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
}

// Holds reports whether content is what an object's name promises.
func Holds(name string, content []byte) bool {
	return strings.TrimSuffix(name, path.Ext(name)) == Digest(content)
}

// IsName reports whether text is exactly one object's name.
func IsName(text string) bool { return text != "" && namePattern().FindString(text) == text }

// Set holds objects by name.
type Set map[string][]byte

// Add stores content, and returns its name. The extension has a dot and up to four small letters.
func (s Set) Add(content []byte, extension string) string {
	name := Digest(content) + extension
	s[name] = content
	return name
}

// Split cuts text at the names of the set's objects. There is one more piece than there are names.
func (s Set) Split(text string) (pieces, names []string) {
	start := 0
	for _, at := range namePattern().FindAllStringIndex(text, -1) {
		if name := text[at[0]:at[1]]; s[name] != nil {
			pieces, names, start = append(pieces, text[start:at[0]]), append(names, name), at[1]
		}
	}
	return append(pieces, text[start:]), names
}

// Take adds the objects of another set that text names.
func (s Set) Take(from Set, text string) {
	_, names := from.Split(text)
	for _, name := range names {
		s[name] = from[name]
	}
}

// Expand replaces each object's name in text.
func (s Set) Expand(text string, replace func(name string) string) string {
	pieces, names := s.Split(text)
	for i, name := range names {
		pieces[i] += replace(name)
	}
	return strings.Join(pieces, "")
}

// binaryTypes pairs the MIME types that nbformat stores as base64 with their extensions. It is fixed,
// unlike the system's table, so that every machine gives an object the same name.
var binaryTypes = [...]struct{ mime, extension string }{
	{"image/png", ".png"}, {"image/jpeg", ".jpg"}, {"image/jpeg", ".jpeg"}, {"image/jpg", ".jpg"}, {"image/gif", ".gif"},
	{"image/webp", ".webp"}, {"image/bmp", ".bmp"}, {"image/avif", ".avif"}, {"application/pdf", ".pdf"},
}

// Opaque is the extension of binary content of any other type.
const Opaque = ".bin"

// Extension returns the extension for a binary MIME type, and whether it is a known one.
func Extension(mime string) (string, bool) {
	for _, known := range binaryTypes {
		if known.mime == mime {
			return known.extension, true
		}
	}
	return Opaque, false
}

// MIME returns the binary type that a name's extension stands for, or "".
func MIME(name string) string {
	for _, known := range binaryTypes {
		if strings.EqualFold(known.extension, path.Ext(name)) {
			return known.mime
		}
	}
	return ""
}

// IsImage reports whether a name is that of a raster image.
func IsImage(name string) bool { return strings.HasPrefix(MIME(name), "image/") }
