package page

import (
	"testing"

	"nbcheck/internal/outcome"
	"nbcheck/internal/sandbox/confine"
)

func TestWhatLandlockCannotAllowIsUnverified(t *testing.T) {
	const wait = `import socket
try: socket.create_server(("127.0.0.1", 8000))
except OSError: pass
if socket.socket().connect_ex(("127.0.0.1", 8000)): raise RuntimeError("the server did not start")`
	blocks := []string{
		"try: open('/tmp/nbcheck-test-stray', 'w')\nexcept OSError as error: raise ValueError('cannot save') from error",
		"import subprocess\nsubprocess.run(['touch', '/tmp/nbcheck-test-stray'], check=True, capture_output=True)",
		wait,
	}
	page := ""
	for _, code := range append(blocks, "raise RuntimeError('its own')") {
		page += "```python\n" + code + "\n```\n"
	}
	s := setup(t)
	s.Backend = confine.Landlock
	for i, result := range s.Run(t, page)[0].Results {
		want := outcome.Unverified
		if i == len(blocks) {
			want = outcome.Failed
		}
		if result.Status != want {
			t.Errorf("block %d: %s (%s), want %s", i+1, result.Status, result.Reason, want)
		}
	}
}
