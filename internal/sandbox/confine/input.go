package confine

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// inputFolder, in the scratch folder, holds a file for each task of what it has used.
const inputFolder = "inputs"

// Input is a real file or folder on which code depended. It need not exist. Its path has no symbolic
// link but at its end: each link on the way is an input of its own.
type Input struct {
	Path  string
	Use   Use
	Names string // for Listed: a doublestar pattern for the names that mattered, or "" for all
}

// Use is what code learned of a file.
type Use byte

// The uses. Each of the later ones includes Examined.
const (
	Examined Use = 'e' // whether it exists, its type, a file's size and mode, and a link's target
	Read     Use = 'r' // a file's content
	Listed   Use = 'l' // the names and types of a folder's entries, but for those that are hidden
)

// narrowing is no use of a file. In a task's log, it gives its names to the listings before it.
const narrowing Use = 'n'

const inputEnd = "\x00\n"

func (i Input) encode() string { return string(i.Use) + i.Path + "\x00/" + i.Names + inputEnd }

func (s *Setup) inputFile(task int) string {
	return filepath.Join(s.Scratch, inputFolder, strconv.Itoa(task))
}

// Inputs returns what a task has used so far, if the Setup records that.
func (s *Setup) Inputs(task int) (inputs []Input, err error) {
	data, err := os.ReadFile(s.inputFile(task))
	for rest := string(data); ; {
		line, after, whole := strings.Cut(rest, inputEnd)
		if !whole { // a process that is still running may be adding one
			return inputs, err
		}
		path, names, _ := strings.Cut(line[1:], "\x00/")
		rest = after
		if use := Use(line[0]); use != narrowing {
			inputs = append(inputs, Input{path, use, names})
			continue
		}
		for i := range inputs {
			if inputs[i].Use == Listed {
				inputs[i].Names = names
			}
		}
	}
}
