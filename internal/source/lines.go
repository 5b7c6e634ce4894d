package source

import "strings"

// UnixLines returns a string without a byte order mark, and with "\n" for "\r\n" and "\r".
func UnixLines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(strings.TrimPrefix(text, ByteOrderMark), "\r\n", "\n"), "\r", "\n")
}

// WithUnixLines is UnixLines for a text, which still maps back to its file.
func WithUnixLines(text *Text) *Text {
	value := text.Value
	start := len(value) - len(strings.TrimPrefix(value, ByteOrderMark))
	if strings.IndexByte(value, '\r') < 0 {
		if start == 0 {
			return text
		}
		return text.Slice(start, len(value))
	}
	return Deferred(UnixLines(value), func(b *Builder) {
		for {
			length := strings.IndexByte(value[start:], '\r')
			if length < 0 {
				b.Copy(text, start, len(value))
				return
			}
			b.Copy(text, start, start+length)
			start += length + 1
			if !strings.HasPrefix(value[start:], "\n") {
				b.Replace(text, start-1, "\n")
			}
		}
	})
}
