package api

// The imports that a project's pages show say what a name means on a page that does not import it.

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"nbcheck/internal/disk"
	"nbcheck/internal/lazy"
	"nbcheck/internal/library"
	"nbcheck/internal/markdown/scan"
	"nbcheck/internal/names"
	"nbcheck/internal/project"
	"nbcheck/internal/python"
	"nbcheck/internal/source"
)

// shownImports counts the imports that bind each name.
type shownImports map[string]map[names.Import]int

// readImports reads some pages, and the packages' own docstrings for their aliases.
func readImports(pages []project.File, packages map[string]library.Object) shownImports {
	shown := shownImports{}
	read := func(path string, onlyAliases bool) {
		for line := range importLines(textOf(path)) {
			for _, each := range parseImports(strings.Clone(line)) {
				if onlyAliases && each.As == "" {
					continue
				}
				if shown[each.Binds()] == nil {
					shown[each.Binds()] = map[names.Import]int{}
				}
				shown[each.Binds()][each]++
			}
		}
	}
	for _, page := range pages {
		read(page.Path, false)
	}
	for _, module := range packages {
		read(module.Info().Path, true)
	}
	return shown
}

// textOf is empty for a file that cannot be read, of which its own check tells.
func textOf(path string) string {
	text, _ := disk.ReadFile(path, python.MaxSize)
	return source.WithUnixLines(source.File(path, text)).Value
}

// importLines iterates over the lines of a text that may be imports. A list in brackets is one line.
func importLines(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := strings.Index(text, "import "); at >= 0; at = strings.Index(text, "import ") {
			line, end := "", "\n"
			if strings.HasPrefix(text[at:], "import (") {
				end = ")"
			}
			line, text, _ = strings.Cut(text[scan.LineStart(text, at):], end)
			if !yield(line) {
				return
			}
		}
	}
}

// padding may stand around an imported name: a bracket, or a transcript's prompt.
const padding = " \t\n(."

// parseImports returns nothing for a line that is not one whole import of Python's.
func parseImports(line string) (imports []names.Import) {
	line, _, _ = strings.Cut(strings.TrimLeft(line, " \t>"), "#")
	head, list, _ := strings.Cut(line, "import ")
	from, isFrom := strings.CutPrefix(strings.TrimSpace(head), "from ")
	if from = strings.TrimSpace(from); head != "" && (!isFrom || !isDotted(from)) {
		return nil
	}
	for part := range strings.SplitSeq(strings.Trim(list, padding+","), ",") {
		name, alias, isAliased := strings.Cut(part, " as ")
		each := names.Import{From: from, Name: strings.Trim(name, padding), As: strings.Trim(alias, padding)}
		if !isDotted(each.Name) || isAliased && !isDotted(each.As) {
			return nil
		}
		imports = append(imports, each)
	}
	return imports
}

func isDotted(name string) bool {
	for word := range strings.SplitSeq(name, ".") {
		if word == "" || python.WordEnd(word, 0) < len(word) {
			return false
		}
	}
	return true
}

// commonest returns the import that most often binds a name, and its share of them.
func (s shownImports) commonest(name string) (best names.Import, share float64) {
	counts, total := s[name], 0
	byText := func(a, b names.Import) int { return strings.Compare(a.String(), b.String()) }
	for _, each := range slices.SortedFunc(maps.Keys(counts), byText) {
		if total += counts[each]; counts[each] > counts[best] {
			best = each
		}
	}
	return best, float64(counts[best]) / float64(max(total, 1))
}

// aliased returns the module that an alias stands for in nearly all imports, or else by common use.
func (s shownImports) aliased(alias string) string {
	best, share := s.commonest(alias)
	if share < 0.9 || len(alias) == 1 { // a single letter is as often a variable
		best = names.UsualImport(alias)
	}
	if best.As == "" {
		return ""
	}
	return strings.TrimPrefix(best.From+"."+best.Name, ".")
}

// ImportOf returns the import that most often binds a name, unless it is of the reader's own code.
func (c *Checker) ImportOf(name string) names.Import {
	best, _ := c.shown().commonest(name)
	top, _, _ := strings.Cut(best.Module(), ".")
	if isPlaceholder(top) || slices.Contains(readersModules, top) || slices.Contains(commonVariables, top) {
		return names.Import{}
	}
	return best
}

// neighbours is how many pages on each side of one show its project's habits.
const neighbours = 20

// Assume reports whether, of the pages around one that use a name, clearly more lack its import than have it.
func (c *Checker) Assume(name, page string) bool {
	pages, balance := c.pages(), 0
	at, _ := slices.BinarySearchFunc(pages, page, func(file project.File, path string) int { return strings.Compare(file.Path, path) })
	for _, other := range pages[max(at-neighbours, 0):min(at+neighbours, len(pages))] {
		if other.Path != page {
			balance += c.habits.Get(name+" "+other.Path, func(string) int { return habitOf(other.Path, name) })
		}
	}
	return balance > 1
}

// habitOf is -1 if a page imports a name, 1 if it only uses that as code would, and else 0.
func habitOf(page, name string) int {
	text := textOf(page)
	for line := range importLines(text) {
		if strings.Contains(line, name) && slices.ContainsFunc(parseImports(line), func(each names.Import) bool { return each.Binds() == name }) {
			return -1
		}
	}
	for before, after, found := strings.Cut(text, name); found; before, after, found = strings.Cut(after, name) {
		if strings.TrimRight(before, " \t\n(=@") != before && followsName().MatchString(after) {
			return 1
		}
	}
	return 0
}

var followsName = lazy.Regexp(`^(\.\w|\(|\):)`)
