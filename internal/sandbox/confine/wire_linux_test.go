package confine

import (
	"os"
	"strings"
	"testing"
)

func TestMain(m *testing.M) {
	RunChildIfAsked()
	os.Exit(m.Run())
}

// A request can end exactly where the decoder's buffer does, which leaves its newline unread.
func TestWorkspaceStaysOpenWhateverItsRequestsLength(t *testing.T) {
	driver, err := Launch(Setup{Backend: None, Scratch: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer driver.Close()
	for length := range 512 {
		workspace, err := driver.Open(&View{Dir: strings.Repeat("x", length)})
		if err != nil {
			t.Fatal(err)
		}
		// It fails either way, and sooner than starting a program would.
		if _, err := workspace.Start(Program{From: -1}); err == nil || err.Error() != ErrNoFork.Error() {
			t.Errorf("length %d: %v", length, err)
		}
		workspace.Close()
	}
}
