package project

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"nbcheck/internal/config/gitignore"
	"nbcheck/internal/disk"
	"nbcheck/internal/lazy"
	"nbcheck/internal/site"
)

// This file knows the documents that are in a project, and are not its docs.

// Tests keep documents that are wrong on purpose. Docs have chapters called "tests" and "fixtures"
// too, so those names count only outside the docs.
var (
	testDataFolder  = lazy.Regexp(`^(test[-_]?(data|files|fixtures|inputs|cases)|__(fixtures?|tests?|snapshots|mocks|testfixtures)__)$`)
	testFolder      = lazy.Regexp(`^_?((\w+[-_])?(tests|fixtures)|tests[-_]\w+|test_\w+|test|e2e)$`)
	benchmarkFolder = lazy.Regexp(`^_?bench(marks?|marking)?$`)
	docsFolders     = []string{"doc", "docs", "documentation", "content", "examples", "notebooks", "tutorials"}

	vendorFolder  = lazy.Regexp(`^_?(vendor(ed)?|third[-_]?party|3rd[-_]?party|extern(al)?|deps|pods|bower_components)$`)
	archiveFolder = lazy.Regexp(`(^|[-_])(archive[ds]?|obsolete|attic)$|^old[-_](docs?|stuffs?|(web)?site)$`)
)

const byTool = "written by a tool"

// WhyNotDocs says why a file is passed over, unless the user has named it or its folder; or "".
// A hook names every file, so under ForceExclude that does not count.
func (s *Scope) WhyNotDocs(file File) string {
	relative := s.Rel(file.Path)
	folder, kind := s.folderApart(relative)
	if folder == "" && s.isWrittenByTool(relative) {
		folder, kind = path.Dir(relative), byTool
	}
	if folder == "" || kind != byTool && path.Dir(relative) == folder && site.IsReadme(relative) {
		return ""
	}
	isNamed := slices.ContainsFunc(s.Paths, func(given string) bool {
		return disk.Holds(s.Abs(folder), s.Absolute(given)) && disk.Holds(s.Absolute(given), file.Path)
	})
	if isNamed && !s.ForceExclude {
		return ""
	}
	return "it is " + kind + "; name its folder to check it"
}

// IsApart reports whether a file, by its path from the root, is in a folder that holds no docs.
func (p *Project) IsApart(file string) bool {
	folder, _ := p.folderApart(file)
	return folder != ""
}

// folderApart returns the outermost folder around a file that holds no docs, and what it holds instead.
func (p *Project) folderApart(file string) (folder, kind string) {
	if !filepath.IsLocal(file) {
		return "", ""
	}
	parts, inDocs := strings.Split(path.Dir(file), "/"), false
	for i, part := range parts {
		part = strings.ToLower(part)
		inDocs = inDocs || slices.Contains(docsFolders, part)
		folder = path.Join(parts[:i+1]...)
		switch {
		case testDataFolder().MatchString(part):
			return folder, "a test fixture"
		case p.Sites.IsTheme(folder):
			return folder, "part of a site's theme"
		case i == 1 && (parts[0] == ".github" || parts[0] == ".gitlab") && strings.Contains(part, "template"):
			kind = "a form for issues or pull requests"
		case !inDocs && testFolder().MatchString(part), i > 0 && parts[i-1] == "resources" && strings.HasSuffix(part, "test"):
			kind = "a test fixture"
		case !inDocs && i > 0 && benchmarkFolder().MatchString(parts[i-1]) && site.IsMarkdown(file):
			kind = "a benchmark's input"
		case i > 0 && vendorFolder().MatchString(parts[i-1]) && p.firstFile(p.Abs(folder), []string{"LICENSE"}) != "":
			return folder, "a copy of another project's"
		case !inDocs && vendorFolder().MatchString(part):
			kind = "a copy of another project's"
		case p.isSuperseded(folder) && p.Sites.Of(file) != nil:
			kind = "for an earlier release"
		case part == "revdep" && hasSibling(p.Abs(folder), "DESCRIPTION"): // R's reports on a package's dependents
			kind = byTool
		case archiveFolder().MatchString(part):
			kind = "archived"
		default:
			continue
		}
		if owner := p.Sites.Of(file); owner == nil || site.Holds(folder, owner.Config) || !p.Sites.Publishes(file) {
			return folder, kind
		}
	}
	return "", ""
}

var versionFolder = lazy.Regexp(`^(?:docs?[-_])?(?:v|version[-_]?v?)(\d+)\.(\d+)(?:\.(\d+))?\b`)

// isSuperseded reports whether a folder is named for a version, and stands beside the current docs or a later version.
func (p *Project) isSuperseded(folder string) bool { return p.superseded.Get(folder, p.findSuperseded) }

func (p *Project) findSuperseded(folder string) bool {
	own := versionOf(path.Base(folder))
	if own == nil {
		return false
	}
	entries, _ := p.Folders.List(p.Abs(path.Dir(folder)))
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return entry.IsDir() && (entry.Name() == "docs" || slices.Compare(versionOf(entry.Name()), own) > 0)
	})
}

func versionOf(name string) (numbers []int) {
	if match := versionFolder().FindStringSubmatch(name); match != nil {
		for _, digits := range match[1:] {
			number, _ := strconv.Atoi(digits) // too many digits give the largest number
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// IsOldVersion reports whether the file at an absolute path is in a copy of the docs for an earlier release.
func (p *Project) IsOldVersion(file string) bool {
	file = p.Rel(file)
	for dir := path.Dir(file); dir != "." && filepath.IsLocal(dir); dir = path.Dir(dir) {
		isArchived := archiveFolder().MatchString(path.Base(path.Dir(dir))) && versionOf("v"+strings.TrimPrefix(path.Base(dir), "v")) != nil
		if isArchived || p.isSuperseded(dir) {
			return true
		}
	}
	site := p.Sites.Of(file)
	if site == nil {
		return false
	}
	layout, _, _ := site.Owns(file)
	return layout != nil && layout.Old
}

// NamesOldVersion reports whether the user has asked for a file by its name, or by that of an earlier release's folder.
func (s *Scope) NamesOldVersion(file string) bool {
	return !s.ForceExclude && slices.ContainsFunc(s.Paths, func(given string) bool {
		return disk.Holds(s.Absolute(given), file) && s.IsOldVersion(filepath.Join(s.Absolute(given), filepath.Base(file)))
	})
}

// isWrittenByTool reports whether .gitattributes says so of a Markdown file outside any site.
// Projects mark notebooks so only to keep them out of diffs.
func (p *Project) isWrittenByTool(file string) bool {
	if !site.IsMarkdown(file) || site.IsReadme(file) || path.Dir(file) == "." || p.Sites.Of(file) != nil {
		return false
	}
	marked, _ := p.generated().Match(file, false)
	return marked
}

// readGenerated returns the patterns to which the root's .gitattributes gives linguist-generated.
func (p *Project) readGenerated() gitignore.Patterns {
	content, _ := disk.ReadFile(p.Abs(".gitattributes"), maxTextSize) // most projects have none
	var patterns []string
	for line := range strings.Lines(content) {
		if words := strings.Fields(line); slices.Contains(words, "linguist-generated") || slices.Contains(words, "linguist-generated=true") {
			patterns = append(patterns, words[0])
		} else if strings.Contains(line, "linguist-generated") {
			patterns = append(patterns, "!"+words[0])
		}
	}
	return gitignore.Parse(strings.Join(patterns, "\n"))
}
