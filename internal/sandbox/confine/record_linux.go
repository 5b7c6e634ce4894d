package confine

import (
	"os"

	"golang.org/x/sys/unix"
)

// namesPrefix starts a path that names no file. Python's helpers look it up to say that, in the folders
// which their thread lists next, only the names that match the rest of the path matter.
const namesPrefix = "/run/nbcheck/names/"

// earlierPrefix says the same of all that the task has listed so far, as Python does while it starts.
const earlierPrefix = "/run/nbcheck/earlier/"

// inputLog writes a task's inputs as they occur, so that they can be read while it runs. The methods
// of a nil one do nothing.
type inputLog struct {
	file *os.File
	seen map[Input]bool
}

// newInputLog leaves no file if it fails, which tells the reader that the inputs are not known.
func newInputLog(path string) *inputLog {
	file, err := os.Create(path)
	if err != nil {
		return nil
	}
	return &inputLog{file, map[Input]bool{}}
}

func (l *inputLog) close() {
	if l != nil {
		l.file.Close()
	}
}

// record notes a call's use of a file.
func (c *call) record(n *node, use Use) {
	switch {
	case c.inputs == nil:
	case use == Listed && n.isFolder():
		c.inputs.write(n, Listed, c.thread.names)
	case n.kind == 0: // which it may be about to create
		c.inputs.add(n, Examined)
		c.inputs.add(n.parent, Examined)
	default:
		c.inputs.add(n, use)
	}
}

func (l *inputLog) add(n *node, use Use) {
	if use == Read && n.kind != unix.S_IFREG || use == Listed && !n.isFolder() {
		use = Examined
	}
	l.write(n, use, "")
}

func (l *inputLog) write(n *node, use Use, names string) {
	if l == nil || !n.volume.input {
		return
	}
	input := Input{n.source(), use, names}
	if l.seen[input] {
		return
	}
	l.seen[input] = true
	l.append(input)
}

func (l *inputLog) narrowEarlier(names string) {
	if l != nil {
		clear(l.seen)
		l.append(Input{Use: narrowing, Names: names})
	}
}

func (l *inputLog) append(input Input) {
	if _, err := l.file.WriteString(input.encode()); err != nil {
		_ = os.Remove(l.file.Name())
	}
}
