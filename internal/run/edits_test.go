package run

import (
	"os"
	"strings"
	"testing"

	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
)

func TestAPageThatIsEditedDuringTheRunIsKept(t *testing.T) {
	const page, edited = "```pycon\n>>> 1\n2\n```\n", "```pycon\n>>> 1\n2\n```\n\nAn hour's work.\n"
	r, docs := open(t, engine.Rules{Updates: func(string) bool { return true }}, map[string]string{"page.md": page}, "page.md")
	err := r.Run(t.Context(), docs, func(*outcome.Run) error { return os.WriteFile(docs[0].Path, []byte(edited), 0o644) })
	if now, _ := os.ReadFile(docs[0].Path); string(now) != edited || err == nil || !strings.Contains(err.Error(), "edited during the run") {
		t.Errorf("the page became %q, with the error %v", now, err)
	}
}
