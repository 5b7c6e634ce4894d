package notebook

import (
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/lazy"
	"nbcheck/internal/source"
)

// This file compares the files of a paired notebook. Their formats differ in where cells end, in which
// comments are prose, in whether magics are commented out, and in whether a magic or a fence names a
// cell's language, so none of that counts.

var magicLine = lazy.Regexp(`^(?:# ?)*\s*((?:\w+\s*=\s*)?(?:%{1,3}[a-zA-Z]|[!?]\s*[a-zA-Z.~$/{]).*|\S+\?)$`)

// codeLine is a line that does something.
type codeLine struct {
	text string
	at   source.Place
}

func (d *Document) comparableLines() (all []codeLine) {
	for _, block := range d.Blocks {
		if d.Format.Fenced && !block.executable || block.Inline || block.Injected {
			continue
		}
		for at, line := range lines(block.Code.Value, whole(block.Code.Value)) {
			line = strings.TrimRight(line, " \t\n")
			text := strings.TrimLeft(line, " \t")
			if strings.ContainsAny(text, "%!?") && magicLine().MatchString(text) {
				text = magicLine().FindStringSubmatch(text)[1]
				if name, isCellMagic := strings.CutPrefix(strings.Fields(text)[0], "%%"); isCellMagic && slices.Contains(cellLanguages, name) {
					continue
				}
			} else if text == "" || text[0] == '#' {
				continue
			} else {
				text = line
			}
			all = append(all, codeLine{text, source.Place{In: block.Code, Start: at, End: at + len(line)}})
		}
	}
	return all
}

// FirstDifference returns where the code of two documents parts, in each.
func FirstDifference(a, b *Document) (inA, inB diag.Location, differ bool) {
	ours, theirs := a.comparableLines(), b.comparableLines()
	same := 0
	for same < min(len(ours), len(theirs)) && ours[same].text == theirs[same].text {
		same++
	}
	if same == len(ours) && same == len(theirs) {
		return inA, inB, false
	}
	locate := func(doc *Document, lines []codeLine) diag.Location {
		if len(lines) == 0 {
			return diag.FileStart(doc.Path)
		}
		return lines[min(same, len(lines)-1)].at.Locate()
	}
	return locate(a, ours), locate(b, theirs), true
}
