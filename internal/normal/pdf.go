package normal

import (
	"bytes"

	"nbcheck/internal/lazy"
)

var pdfStamps = lazy.Regexp(`/(?:Creation|Mod)Date ?\(D:\d{14}[^()\n]*\)|/ID ?\[ ?<[0-9A-Fa-f]+> ?<[0-9A-Fa-f]+> ?\]`)

// PDF blanks out when a PDF was written, and its random id. It keeps every offset in the file.
func PDF(content []byte) []byte {
	return pdfStamps().ReplaceAllFunc(content, func(stamp []byte) []byte { return bytes.Repeat([]byte(" "), len(stamp)) })
}
