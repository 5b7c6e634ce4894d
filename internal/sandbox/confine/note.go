package confine

import (
	"os"
	"time"
)

// note says that a workspace has tried what its backend cannot do. The text of an error would prove
// nothing, since code can print any or catch it.
func (v *View) note(reason string) {
	_ = os.WriteFile(v.Outside(Notes), []byte(reason), 0o600)
	_ = os.Chtimes(v.Outside(Notes), time.Time{}, time.Now()) // the file system's own clock lags
}

// Noted returns what the backend could not do for the workspace since a time, or "".
func (v *View) Noted(since time.Time) string {
	if info, err := os.Stat(v.Outside(Notes)); err != nil || info.ModTime().Before(since) {
		return ""
	}
	reason, _ := os.ReadFile(v.Outside(Notes))
	return string(reason)
}
