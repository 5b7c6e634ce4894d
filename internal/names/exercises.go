package names

// A course's notebook has gaps that the student fills. Until then its later cells lack names, and the
// cell with the gap may not parse.

import (
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/lazy"
	"nbcheck/internal/markdown/scan"
	"nbcheck/internal/notebook"
)

const leftToStudent = "an exercise leaves code to the student"

var (
	asksForCode = lazy.Regexp(`(?i)^#\W*(exercise\b|load \S*solution|fill\b.* in\b|.*\b(your (code|solution|answer|turn)|(code|solution|answer)( goes)? here|you (write|fill|implement))\b)`)
	// Finished notebooks have these too, so they count only where code is plainly missing.
	toDo = lazy.Regexp(`(?i)\bto.?do\b`)
	// gap is an assignment or an argument with no value, perhaps in a comment, or dots under a comment.
	gap = lazy.Regexp(`(?m)^[ \t#]*\w+ *= *(#.*)?$|\w *= *[,)]|#.*\n\s*\.\.\.$`)
)

// isExercise reports whether a block asks its reader to write code.
func (d *document) isExercise(block *notebook.Block, isBroken bool) bool {
	isEmpty := true
	for range block.CodeLines() {
		isEmpty = false
		break
	}
	for _, comment := range block.CommentedLines() {
		if asksForCode().MatchString(comment) || toDo().MatchString(comment) && (isBroken || isEmpty || gap().MatchString(block.Code.Value)) {
			return true
		}
	}
	// One value that is missing may be a slip.
	hasGap := func(other *notebook.Block) bool { return other != block && gap().MatchString(other.Code.Value) }
	if isBroken && gap().MatchString(block.Code.Value) && slices.ContainsFunc(d.Blocks, hasGap) {
		return true
	}
	return (isBroken || isEmpty) && strings.Contains(strings.ToLower(filepath.Base(d.Path)), "exercise")
}

// endsInGap reports whether a block's syntax error is an assignment with no value.
func endsInGap(c *snippet) bool {
	return strings.HasSuffix(strings.TrimRight(c.Code.Value[:min(c.fault.Start, len(c.Code.Value))], " \t"), "=") && gap().MatchString(c.Code.Value)
}

// answerBlank matches a value or a line such as <YOUR CODE>, <a few words> or <>.
var answerBlank = lazy.Regexp(`(?im)(?:^|[=(,]|return) *< *(?:your [^<>\n]*|fill[^<>\n]*|\pL+ \pL+ [^<>\n=]*|\.\.\.|)>`)

// awaitsAnswer reports whether the syntax error of a notebook's cell is in a line with such a blank.
func awaitsAnswer(c *snippet) bool {
	code, at := c.Code.Value, min(c.fault.Start, len(c.Code.Value))
	return answerBlank().MatchString(code[scan.LineStart(code, at):scan.LineEnd(code, at)])
}

// hasBlanks reports whether a block has a name to fill in. IPython's own go up to three underscores.
func (c *snippet) hasBlanks() bool {
	return slices.ContainsFunc(c.events, func(e event) bool { return len(e.name) > 3 && strings.Trim(e.name, "_") == "" })
}

// mayAwaitStudent reports whether the answer to an exercise could bind a name in time for a read.
func (d *document) mayAwaitStudent(at occurrence) bool {
	if d.page.Allows(at.Block) || UsualImport(at.name).Name != "" {
		return false
	}
	if strings.HasPrefix(strings.ToLower(at.name), "your_") && !d.Format.Fenced {
		return true
	}
	if d.afterExercise == nil {
		d.afterExercise = map[*notebook.Block]bool{}
		first := slices.IndexFunc(d.Blocks, func(block *notebook.Block) bool { return d.isExercise(block, false) })
		for i := first; i >= 0 && i < len(d.Blocks); i++ {
			d.afterExercise[d.Blocks[i]] = true
		}
	}
	return d.afterExercise[at.Block] || at.is(deferred) && len(d.afterExercise) > 0 || d.isAskedFor(at)
}

// exerciseLabel matches the heading or the bold word that starts an exercise in prose.
var exerciseLabel = lazy.Regexp(`(?i)(\*\*|## )exercise\b`)

// isAskedFor reports whether the text of the last exercise above a read speaks of the function or class that it calls.
func (d *document) isAskedFor(at occurrence) bool {
	if !at.is(called) {
		return false
	}
	file, start := at.Code.Origin(0)
	above := file.Value[max(start-exerciseReach, 0):start]
	labels := exerciseLabel().FindAllStringIndex(above, -1)
	return len(labels) > 0 && strings.Contains(above[labels[len(labels)-1][1]:], at.name)
}

const exerciseReach = 8 << 10 // bytes
