package compare

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

const escape = '\x1b'

// Terminal returns what a terminal is left showing: no colours, and only the last of a progress
// bar's redraws.
func Terminal(text string) string {
	if !strings.Contains(text, "\x1b") && !strings.Contains(text, "\r") && !strings.Contains(text, "\b") { // faster than ContainsAny
		return text
	}
	s := screen{lines: [][]byte{nil}}
	for text != "" {
		plain := strings.IndexAny(text, "\x1b\r\b\n")
		if plain < 0 {
			plain = len(text)
		}
		if plain > 0 {
			s.write(text[:plain])
			text = text[plain:]
			continue
		}
		size := 1
		switch text[0] {
		case '\r':
			s.redraw = true
		case '\n':
			s.moveDown()
		case '\b':
			_, last := utf8.DecodeLastRune(s.lines[s.row])
			s.lines[s.row] = s.lines[s.row][:len(s.lines[s.row])-last]
		case escape:
			size = escapeLength(text)
			s.control(text[:size])
		}
		text = text[size:]
	}
	return s.String()
}

// screen is the lines that a program has drawn.
type screen struct {
	lines  [][]byte
	row    int
	redraw bool // the cursor is at the start of the row, so the next text replaces it
}

// write replaces a whole line, where a terminal would leave the tail of a longer one: which redraw
// was the longest depends on timing.
func (s *screen) write(text string) {
	if s.redraw {
		s.lines[s.row], s.redraw = s.lines[s.row][:0], false
	}
	s.lines[s.row] = append(s.lines[s.row], text...)
}

func (s *screen) moveDown() {
	s.row++
	if s.row == len(s.lines) {
		s.lines = append(s.lines, nil)
	}
	s.redraw = true
}

// control obeys the sequences that progress bars redraw with.
func (s *screen) control(sequence string) {
	if len(sequence) < 3 || sequence[1] != '[' {
		return
	}
	count, _ := strconv.Atoi(sequence[2 : len(sequence)-1])
	switch sequence[len(sequence)-1] {
	case 'A', 'F':
		s.row, s.redraw = max(s.row-max(count, 1), 0), true
	case 'G':
		s.redraw = s.redraw || count <= 1
	case 'K':
		if count > 0 || s.redraw {
			s.lines[s.row] = s.lines[s.row][:0]
		}
	}
}

func (s *screen) String() string {
	var out strings.Builder
	for i, line := range s.lines {
		if i > 0 {
			out.WriteByte('\n')
		}
		// A bar that clears itself leaves spaces, as many as it was wide.
		if i < s.row || !s.redraw || strings.Trim(string(line), " ") != "" {
			out.Write(line)
		}
	}
	return out.String()
}

// escapeLength measures the ECMA-48 sequence at the start of text.
func escapeLength(text string) int {
	skip := func(at int, low, high byte) int {
		for at < len(text) && low <= text[at] && text[at] <= high {
			at++
		}
		return at
	}
	if strings.HasPrefix(text, "\x1b]") {
		end := strings.IndexAny(text[1:], "\a\x1b\n") + 1
		if end > 0 && text[end] == '\a' {
			return end + 1
		}
		return max(end, 2) // a closing ESC \ is a sequence of its own
	}
	end := skip(1, 0x20, 0x2f)
	if strings.HasPrefix(text, "\x1b[") {
		end = skip(2, 0x20, 0x3f)
	}
	return min(skip(end, 0x30, 0x7e), end+1)
}

// StripEscapes removes colours and other escape sequences, and obeys none.
func StripEscapes(text string) string {
	var out strings.Builder
	for {
		at := strings.IndexByte(text, escape)
		if at < 0 {
			return out.String() + text
		}
		out.WriteString(text[:at])
		text = text[at+escapeLength(text[at:]):]
	}
}
