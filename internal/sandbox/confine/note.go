package confine

import (
	"os"
	"time"
)

// These parts are files, which code cannot write, in which a backend notes what it could not do. The
// text of an error would prove nothing, since code can print any or catch it.
const (
	Refused   Part = "refused"   // what programs often do without, so that it matters only if they fail
	Distorted Part = "distorted" // what may have changed any result
)

func (v *View) note(kind Part, reason string) {
	_ = os.WriteFile(v.Outside(kind), []byte(reason), 0o600)
	_ = os.Chtimes(v.Outside(kind), time.Time{}, time.Now()) // the file system's own clock lags
}

func (v *View) refuse(what string) {
	v.note(Refused, "the sandbox cannot "+what+" here, for want of user namespaces")
}

// Noted returns the latest note of a kind since a time, or "".
func (v *View) Noted(kind Part, since time.Time) string {
	if info, err := os.Stat(v.Outside(kind)); err != nil || info.ModTime().Before(since) {
		return ""
	}
	reason, _ := os.ReadFile(v.Outside(kind))
	return string(reason)
}
