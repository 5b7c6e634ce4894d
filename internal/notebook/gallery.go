package notebook

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/disk"
	"nbcheck/internal/pyvalue"
	"nbcheck/internal/rst"
	"nbcheck/internal/source"
)

// A script of sphinx-gallery is a percent script whose prose is reStructuredText: its docstring,
// and the comments below each mark. A line of hashes is a mark too.

const gallerySettings = "sphinx_gallery_conf"

// galleryHeaders are the names of the file that each folder of a gallery must have.
var galleryHeaders = []string{"GALLERY_HEADER.rst", "README.rst", "README.txt", "README.md"}

// InGallery reports whether a project's galleries take the script at an absolute path.
func InGallery(conf *rst.Sphinx, path string) bool {
	settings := conf.Setting(gallerySettings)
	if settings.Kind != pyvalue.Dict && !conf.Uses("sphinx_gallery.gen_gallery") {
		return false
	}
	if ignored, _ := matchesSetting(settings.Get("ignore_pattern"), `__init__\.py`, path); ignored || path == conf.Conf {
		return false
	}
	folders, complete := settings.Get("examples_dirs").Strings()
	if len(folders) == 0 {
		folders = []string{"../examples"}
	}
	folder := filepath.Dir(path)
	isListed := slices.ContainsFunc(folders, func(listed string) bool { // a gallery has one level of sections
		return slices.Contains([]string{folder, filepath.Dir(folder)}, filepath.Join(conf.Root, listed))
	})
	mayBeListed := !complete && (strings.Contains(folder, "example") || strings.Contains(folder, "galler") || strings.Contains(folder, "tutorial"))
	return (isListed || mayBeListed) && slices.ContainsFunc(galleryHeaders, func(name string) bool { return disk.IsFile(filepath.Join(folder, name)) })
}

// matchesSetting searches a path for one of the gallery's regular expressions, if Go can read that.
func matchesSetting(setting pyvalue.Value, fallback, path string) (matches, known bool) {
	text, known := setting.Str(fallback)
	pattern, err := regexp.Compile(text)
	return err == nil && pattern.MatchString(filepath.ToSlash(path)), known && err == nil
}

// readGallery reports whether the text starts with the docstring that a gallery needs, and reads it if so.
func (r *reader) readGallery(text *source.Text) bool {
	docstring, found := leadingString(text.Value)
	if !found {
		return false
	}
	r.Format = Gallery
	r.readNotebookMetadata("", text)
	p := percentReader{reader: r, text: text}
	pattern := r.options.Dialect.Sphinx.Setting(gallerySettings).Get("filename_pattern")
	if matches, known := matchesSetting(pattern, "/plot", r.Path); known && !matches {
		p.shared.NoRun, p.shared.SkipReason = true, "the gallery's filename_pattern leaves it out"
	}
	marks := cellMarks(text.Value, 0, isGalleryMark)
	if !p.readCells(0, marks) {
		return true
	}
	prose := rst.NewReader(r.Path, len(text.Value), r.rstOptions())
	prose.Read(text.Slice(docstring.Start, docstring.End))
	for _, mark := range marks {
		span := diag.Span{Start: nextLine(text.Value, mark)}
		span.End = span.Start
		for _, line := range lines(text.Value, diag.Span{Start: span.Start, End: len(text.Value)}) {
			if line[0] != '#' || isGalleryMark(line) {
				break
			}
			span.End += len(line)
		}
		prose.Read(uncommented(text, span))
	}
	r.setRST(prose.Page)
	for _, n := range prose.Nodes {
		if n.Content != nil && n.Kind != rst.Comment && (n.Kind != rst.Directive || slices.Contains(codeDirectives, n.Name)) {
			r.countUnchecked(n.At.Locate(), "block", "a gallery shows the code in its prose as it is")
		}
	}
	return true
}

func isGalleryMark(line string) bool {
	return isCellMark(line) || strings.HasPrefix(line, strings.Repeat("#", 20))
}

// leadingString returns the content of the string with which a script starts, comments aside.
func leadingString(code string) (content diag.Span, found bool) {
	passed := 0
	for literal := range literals(code, Python) {
		if !isBlank(strings.TrimRight(code[passed:literal.Start], "rRuU")) {
			break
		}
		if !literal.comment {
			quote := len(openingQuote(code, literal.Start))
			return diag.Span{Start: literal.Start + quote, End: max(literal.End-quote, literal.Start+quote)}, quote == len(`"""`)
		}
		passed = literal.End
	}
	return content, false
}
