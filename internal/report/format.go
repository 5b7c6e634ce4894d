package report

import (
	"bufio"
	"cmp"
	"io"
	"os"

	"nbcheck/internal/plainjson"

	"golang.org/x/term"
)

// Formats lists the values of --format.
var Formats = []string{"text", "json", "github", "sarif", "junit"}

// Write prints a completed report in one of Formats.
func (r *Report) Write(to io.Writer, format string) error {
	w := bufio.NewWriterSize(to, 64<<10)
	var err error
	switch format {
	case "text":
		r.writeText(w, paletteFor(to))
	case "json":
		err = r.writeJSON(w)
	case "github":
		r.writeGitHub(w)
	case "sarif":
		err = writeJSON(w, r.sarif())
	case "junit":
		err = r.writeJUnit(w)
	}
	return cmp.Or(err, w.Flush())
}

func writeJSON(w io.Writer, value any) error {
	encoded, err := plainjson.Indented(value, "", "  ")
	if err == nil {
		_, err = w.Write(inertJSON(encoded))
	}
	return err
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
	return writeJSON(w, whole)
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
