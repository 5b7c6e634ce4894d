package site

import (
	"path"
	"slices"
	"strings"
)

const copiedByScript = "a build script copies the target into place"

// copied is a file or folder that a project's build script puts somewhere else, as with
// `cp README.md docs/index.md` before a build or `mv htmlcov site/coverage` after one.
type copied struct{ from, to string }

// outputFolders are the usual names of the folder that a site is built into.
var outputFolders = []string{"site", "_site", "public", "build", "static", "html"}

// Copies reports whether one of the project's build scripts creates a file by copying.
func (s *Sites) Copies(file string) bool {
	return slices.ContainsFunc(s.files.copies(), func(c copied) bool { return s.files.supplies(c, file) })
}

// copiesIntoOutput reports whether a build script adds an address to a built site.
func (t *tree) copiesIntoOutput(address string) bool {
	return slices.ContainsFunc(t.copies(), func(c copied) bool {
		parts := strings.Split(c.to, "/")
		output := slices.IndexFunc(parts, func(name string) bool { return slices.Contains(outputFolders, name) })
		if output < 0 || output == len(parts)-1 || slices.Contains([]string{"site", "_site", "public"}, c.from) {
			return false // it moves the whole site, or is not about one
		}
		return t.supplies(copied{c.from, path.Join(parts[output+1:]...)}, pageStem(address))
	})
}

// supplies reports whether a copy can create a file. A source that is not there is itself
// generated, and may hold anything.
func (t *tree) supplies(c copied, file string) bool {
	rest, inside := strings.CutPrefix(file+"/", c.to+"/")
	return inside && (t.kind(c.from) == absent || t.kind(path.Join(c.from, rest)) != absent)
}

// findCopies reads the copying commands in the project's CI configs and task files.
func (t *tree) findCopies() []copied {
	scripts := []string{".gitlab-ci.yml", ".readthedocs.yaml", ".readthedocs.yml", "netlify.toml", "Makefile", "justfile"}
	for _, name := range t.names(".github/workflows") {
		scripts = append(scripts, ".github/workflows/"+name)
	}
	var all []copied
	for _, script := range scripts {
		content, _ := t.read(script)
		for command := range strings.FieldsFuncSeq(content, func(r rune) bool { return r == '\n' || r == ';' || r == '&' || r == '|' }) {
			if paths := copiedPaths(command); len(paths) > 1 {
				all = append(all, t.copiesOf(paths[:len(paths)-1], paths[len(paths)-1])...)
			}
		}
	}
	return all
}

// copiedPaths returns the sources and the destination of a command that copies; none for any other.
func copiedPaths(command string) []string {
	var paths []string
	copies := false
	for word := range strings.FieldsSeq(command) {
		switch word = strings.Trim(word, `"'@`); {
		case strings.HasPrefix(word, "#"):
			return paths
		case !copies:
			copies = word == "cp" || word == "mv" || word == "ln" || word == "rsync"
		case word != "" && word[0] != '-':
			paths = append(paths, word)
		}
	}
	return paths
}

func (t *tree) copiesOf(sources []string, destination string) []copied {
	var all []copied
	to := path.Clean(destination)
	intoFolder := strings.HasSuffix(destination, "/") || t.isFolder(to) || slices.Contains(outputFolders, path.Base(to))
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
