package installed

// Importing the scientific packages takes seconds, and gives the same answers until they change. So
// the answers are kept for each project and interpreter, with the size and time of every file and
// folder that the imports looked at. Any difference drops them all. Losing them costs only time.

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/moby/sys/atomicwriter"
)

// memory is what earlier commands were told.
type memory struct {
	Replies map[string]reply // by request
	Files   map[string]stamp

	path   string
	opened time.Time
}

// stamp is zero for a file that does not exist.
type stamp struct{ Size, Modified int64 }

func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}
	}
	return stamp{info.Size(), info.ModTime().UnixNano()}
}

// recall reads the memory that is kept in a folder under a key, if it still holds.
func recall(folder string, key ...any) *memory {
	m := &memory{path: filepath.Join(folder, fmt.Sprintf("%x.json", sha256.Sum256(fmt.Appendln(nil, key...)))), opened: time.Now()}
	content, err := os.ReadFile(m.path)
	holds := err == nil && json.Unmarshal(content, m) == nil && m.Replies != nil && m.Files != nil
	for path, was := range m.Files {
		holds = holds && stampOf(path) == was
	}
	if !holds {
		m.Replies, m.Files = map[string]reply{}, map[string]stamp{}
	}
	return m
}

// clockTick is how long after a change a file may change again and keep its time.
const clockTick = 2 * time.Second

// keep saves the replies, which rest on some more files, unless one of those has only just changed.
func (m *memory) keep(files []string) {
	for _, path := range files {
		if _, known := m.Files[path]; known {
			continue
		}
		m.Files[path] = stampOf(path)
		if time.Unix(0, m.Files[path].Modified).After(m.opened.Add(-clockTick)) {
			return
		}
	}
	if content, err := json.Marshal(m); err == nil {
		_ = atomicwriter.WriteFile(m.path, content, 0o600)
	}
}
