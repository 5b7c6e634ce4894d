package report

import (
	"bufio"
	"encoding/json"
	"io"
	"os"

	"golang.org/x/term"
)

// Formats lists the values of --format.
var Formats = []string{"text", "json", "github", "sarif", "junit"}

// Write prints a completed report in one of Formats.
func (r *Report) Write(to io.Writer, format string) error {
	w := bufio.NewWriterSize(to, 64<<10)
	var err error
	switch format {
	case "json":
		err = r.writeJSON(w)
	case "github":
		r.writeGitHub(w)
	case "sarif":
		err = WriteJSON(w, r.sarif())
	case "junit":
		err = r.writeJUnit(w)
	default:
		r.writeText(w, paletteFor(to))
	}
	if err != nil {
		return err
	}
	return w.Flush()
}

// WriteJSON prints a value as nbcheck prints all JSON.
func WriteJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(inertJSON{w})
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

func (r *Report) writeJSON(w io.Writer) error {
	whole := map[string]any{"findings": r.Findings, "unchecked": r.Unchecked, "summary": r.Summary}
	if r.Blocks != nil {
		whole["blocks"] = r.Blocks
	}
	if r.Notes != nil {
		whole["notes"] = r.Notes
	}
	if r.Shard != nil {
		whole["shard"] = r.Shard
	}
	for _, section := range r.Sections {
		whole[section.Key] = section.Value
	}
	return WriteJSON(w, whole)
}

// terminalWidth returns the width of the terminal that w is, or 0.
func terminalWidth(w io.Writer) int {
	file, isFile := w.(*os.File)
	if !isFile || os.Getenv("TERM") == "dumb" {
		return 0
	}
	width, _, _ := term.GetSize(int(file.Fd()))
	return width
}

// palette paints text with ANSI codes, or leaves it alone.
type palette bool

const (
	bold   = "1"
	faint  = "2"
	red    = "1;31"
	green  = "1;32"
	yellow = "1;33"
)

func paletteFor(w io.Writer) palette {
	return palette(os.Getenv("NO_COLOR") == "" && (os.Getenv("FORCE_COLOR") != "" || terminalWidth(w) > 0))
}

func (p palette) paint(code, text string) string {
	if !p {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}
