package site

import (
	"path"
	"slices"
	"strings"

	"nbcheck/internal/lazy"
	"nbcheck/internal/site/settings"
	"nbcheck/internal/source"

	"mvdan.cc/sh/v3/syntax"
)

const copiedByScript = "a build script puts the target in place"

// copied is a file or folder that a project's build script puts somewhere else, as with
// `cp README.md docs/index.md` before a build or `mv htmlcov site/coverage` after one. What another
// command writes is from "".
type copied struct{ from, to string }

// outputFolders are the usual names of the folder that a site is built into.
var outputFolders = []string{"site", "_site", "public", "build", "static", "html", "gh-pages", "output"}

// MayWrite reports whether one of the project's build scripts copies a missing file into place, or names it.
func (s *Sites) MayWrite(file string) bool {
	return s.files.isNamedByScript(file) || slices.ContainsFunc(s.files.copies(), func(c copied) bool { return s.files.supplies(c, file) })
}

// IsCopiedInto reports whether a build script copies a file's whole folder to below a folder of some name.
func (t *Tree) IsCopiedInto(file, name string) bool {
	return slices.ContainsFunc(t.copies(), func(c copied) bool {
		from := path.Clean("/" + c.from)[1:] // a script may run in its own folder
		return from != "" && from != file && Holds(from, file) && strings.Contains("/"+c.to, "/"+name+"/")
	})
}

// copiesIntoOutput reports whether a build script adds an address to a built site.
func (t *Tree) copiesIntoOutput(address string) bool {
	return slices.ContainsFunc(t.copies(), func(c copied) bool {
		if slices.Contains([]string{"site", "_site", "public"}, c.from) {
			return false // it moves the whole site
		}
		for name, rest, more := strings.Cut(c.to, "/"); more; name, rest, more = strings.Cut(rest, "/") {
			if slices.Contains(outputFolders, name) && t.supplies(copied{c.from, rest}, PageStem(address)) {
				return true
			}
		}
		return false
	})
}

// supplies reports whether a copy can create a file. A source that is not there is itself
// generated, and may hold anything.
func (t *Tree) supplies(c copied, file string) bool {
	rest, inside := strings.CutPrefix(file+"/", c.to+"/")
	return inside && (c.from == "" || t.kind(c.from) == absent || t.kind(path.Join(c.from, rest)) != absent)
}

// findCopies reads the commands of the project's build scripts.
func (t *Tree) findCopies() (all []copied) {
	for _, script := range t.scripts() {
		known := variables{}
		for _, code := range t.shellIn(script) {
			all = append(all, t.writtenBy(known.expand(code, script))...)
		}
	}
	for i, c := range all {
		all[i].to = t.placeOf(c.to)
	}
	return all
}

// placeOf maps a path in a scratch copy of the project, such as $TMP/src/docs/v2, to the project's own.
func (t *Tree) placeOf(file string) string {
	if strings.HasPrefix(file, "$") {
		for _, rest, more := strings.Cut(file, "/"); more; _, rest, more = strings.Cut(rest, "/") {
			if dir := path.Dir(rest); dir != "." && t.IsFolder(dir) && !t.Exists(rest) {
				return rest
			}
		}
	}
	return file
}

// shellIn returns what may be shell code in a file: each string of a config, or each line of a task file.
func (t *Tree) shellIn(file string) []string {
	content, _ := t.Read(file)
	if !mayWrite(content) {
		return nil
	}
	if slices.Contains(settings.Extensions, path.Ext(file)) {
		parsed, _ := settings.Parse(source.File(file, content))
		return settings.AllTexts(map[string]any(parsed.Values))
	}
	lines := strings.Split(strings.NewReplacer("\\\r\n", " ", "\\\n", " ").Replace(content), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimLeft(line, " \t@-")
	}
	return lines
}

var (
	copyCommands  = []string{"cp", "mv", "ln", "rsync"}
	outputOptions = []string{"-o", "--out", "--output", "--output-dir", "--output-directory"}
)

// mayWrite spares most scripts a parse.
func mayWrite(code string) bool {
	return slices.ContainsFunc(slices.Concat(copyCommands, outputOptions, []string{" >"}), func(word string) bool { return strings.Contains(code, word+" ") })
}

// workflowExpression matches what GitHub fills in before the shell sees a step.
var workflowExpression = lazy.Regexp(`\$\{\{.*?\}\}`)

// writtenBy returns what some shell code copies, redirects its output to, or names as its output.
func (t *Tree) writtenBy(code string) (all []copied) {
	if !mayWrite(code) {
		return nil
	}
	code = workflowExpression().ReplaceAllLiteralString(code, "$filled")
	program, err := syntax.NewParser().Parse(strings.NewReader(code), "")
	if err != nil {
		return nil
	}
	text := func(word *syntax.Word) string {
		return strings.Trim(code[word.Pos().Offset():word.End().Offset()], `"'`)
	}
	for node := range syntax.Preorder(program) {
		switch node := node.(type) {
		case *syntax.Redirect:
			if node.Op == syntax.RdrOut {
				all = append(all, copied{to: path.Clean(text(node.Word))})
			}
		case *syntax.CallExpr:
			var words []string
			for _, word := range node.Args {
				words = append(words, text(word))
			}
			all = append(all, t.writtenByCommand(words)...)
		}
	}
	return all
}

func (t *Tree) writtenByCommand(words []string) (all []copied) {
	operands := func(words []string) []string {
		return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word == "" || word[0] == '-' })
	}
	if command := slices.IndexFunc(words, func(word string) bool { return slices.Contains(copyCommands, word) }); command >= 0 {
		if paths := operands(words[command+1:]); len(paths) > 1 && words[command+1] == "-t" && words[command] != "rsync" {
			return t.copiesOf(paths[1:], paths[0]+"/")
		} else if len(paths) > 1 {
			return t.copiesOf(paths[:len(paths)-1], paths[len(paths)-1])
		}
	}
	option := slices.IndexFunc(words, func(word string) bool { return slices.Contains(outputOptions, word) })
	if option < 0 || option == len(words)-1 {
		return nil
	}
	output := path.Clean(words[option+1])
	if !t.IsFolder(output) && !slices.Contains(outputFolders, path.Base(output)) {
		return []copied{{to: output}}
	}
	// In a folder that holds more, a tool for API pages writes one for each package that it is given.
	for _, name := range operands(words[1:]) {
		all = append(all, copied{to: path.Join(output, path.Base(name))})
	}
	return all
}

func (t *Tree) copiesOf(sources []string, destination string) []copied {
	var all []copied
	to := path.Clean(destination)
	intoFolder := strings.HasSuffix(destination, "/") || t.IsFolder(to) || slices.Contains(outputFolders, path.Base(to))
	for _, source := range sources {
		switch from := path.Clean(source); {
		case strings.Contains(path.Base(from), "*"):
			all = append(all, copied{path.Dir(from), to})
		case strings.HasSuffix(source, "/.") || !intoFolder:
			all = append(all, copied{from, to})
		default:
			all = append(all, copied{from, path.Join(to, path.Base(from))})
		}
	}
	return all
}
