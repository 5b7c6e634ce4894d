package confine

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

// Refusal is something that a workspace tried, and that namespaces would have allowed. The Landlock
// backend records these, since the text of an error proves nothing: code can print any.
type Refusal string

// The refusals that need no argument.
const (
	Listened Refusal = "listened" // its latest bind was of a server on loopback
	Dialled  Refusal = "dialled"  // its latest refused connection was to such a server
	Strayed  Refusal = "strayed"  // it wrote in /tmp, or to the project's own path and not to its Copy
)

// StrayedTo is such a write, to a file with this path's last name.
func StrayedTo(path string) Refusal {
	sum := sha256.Sum256([]byte(filepath.Base(path)))
	return Refusal(hex.EncodeToString(sum[:]))
}

func listenedOn(port uint16) Refusal { return Refusal(strconv.Itoa(int(port))) }

// Recorded returns the path that a refusal was about, if any, and whether it has happened since a time.
func (v *View) Recorded(refusal Refusal, since time.Time) (path string, found bool) {
	info, err := os.Stat(v.recordOf(refusal))
	if err != nil || info.ModTime().Before(since) {
		return "", false
	}
	content, err := os.ReadFile(v.recordOf(refusal))
	return string(content), err == nil
}

// record and forget ignore failures: at worst, a block fails that would have been unverified.
func (v *View) record(path string, refusals ...Refusal) {
	_ = os.Mkdir(v.Outside(Refused), 0o700)
	for _, refusal := range refusals {
		_ = os.WriteFile(v.recordOf(refusal), []byte(path), 0o600)
		_ = os.Chtimes(v.recordOf(refusal), time.Time{}, time.Now()) // the file system's own clock lags
	}
}

func (v *View) forget(refusal Refusal) { _ = os.Remove(v.recordOf(refusal)) }

func (v *View) recordOf(refusal Refusal) string {
	return filepath.Join(v.Outside(Refused), string(refusal))
}
