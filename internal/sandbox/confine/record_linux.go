package confine

import (
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// These start paths that name no file. Python's helpers look them up to say that only the names which
// match the rest of the path matter, in the folders that their thread lists next, or that the task has listed.
const (
	laterListings   = "/run/nbcheck/names/"
	earlierListings = "/run/nbcheck/earlier/"
)

// heedHint reports whether a path was such a hint.
func (c *call) heedHint(path string) bool {
	if c.inputs == nil {
		return false
	}
	if names, found := strings.CutPrefix(path, earlierListings); found {
		clear(c.inputs.seen)
		c.inputs.append(Input{Use: narrowing, Names: names})
		return true
	}
	names, found := strings.CutPrefix(path, laterListings)
	if found {
		c.thread.names = names
	}
	return found
}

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

// recordAll notes all that is in a file or folder that moves, since its use at the new path names no input.
func (c *call) recordAll(n *node) {
	if c.inputs == nil || n.name == "" {
		return
	}
	c.inputs.add(n, Read)
	if n.isFolder() {
		c.inputs.add(n, Listed)
		for _, entry := range c.files().entries(n) {
			c.recordAll(entry)
		}
	}
}

func (l *inputLog) add(n *node, use Use) {
	if use == Read && n.kind != unix.S_IFREG || use == Listed && !n.isFolder() {
		use = Examined
	}
	l.write(n, use, "")
}

func (l *inputLog) write(n *node, use Use, names string) {
	var input Input
	switch {
	case l == nil:
		return
	case n.volume.input:
		input = Input{n.source(), use, names}
	case n.volume.scaffold && n.kind == 0 && !Within(n.path, "/dev", "/run/nbcheck"): // such as a folder on PATH, which is shown once it exists
		input = Input{Path: n.path, Use: Examined}
	default:
		return
	}
	if !l.seen[input] {
		l.append(input)
	}
}

func (l *inputLog) append(input Input) {
	l.seen[input] = true
	if _, err := l.file.WriteString(input.encode()); err != nil {
		_ = os.Remove(l.file.Name())
	}
}
