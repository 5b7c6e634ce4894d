package names

import (
	"strings"

	"nbcheck/internal/python"
)

// guess lists what code that cannot be analysed may bind: each word, unless it is an attribute or
// is followed by what only a read can be.
func (s *summarizer) guess(code string, in setting, reason string) {
	if len(code) > python.MaxSize || strings.Contains(code, "import *") || strings.Contains(code, "%run ") {
		s.mark(maybeBindAny, in, "", reason)
		return
	}
	seen := map[string]bool{}
	for line := range strings.Lines(code) {
		imports, previous := strings.Contains(line, "import "), ""
		for start := 0; start < len(line); start++ {
			end := python.WordEnd(line, start)
			if end == start {
				continue
			}
			word := line[start:end]
			attribute := start > 0 && line[start-1] == '.'
			onlyRead := end < len(line) && strings.IndexByte(".([", line[end]) >= 0
			declared := imports || previous == "def" || previous == "class" || previous == "type" || !in.isPython()
			if !attribute && (declared || !onlyRead) && !seen[word] {
				seen[word] = true
				s.mark(maybeBind, in, word, reason)
			}
			previous, start = word, end
		}
	}
}

// isPython is false for the text of a magic that nbcheck does not know.
func (in setting) isPython() bool { return in.mode != 0 }
