package site

import (
	"path"
	"strings"
)

// foreign is a generator whose URLs nbcheck does not model. A link to a file is still judged; one
// that is written as a URL counts as unchecked unless a source of that name exists.
type foreign struct {
	*Site
	foreignGenerator
	content string // the folder of the pages
}

const unknownGenerator = "the page is written for a site generator that nbcheck does not know"

// publishes leaves out the parts that other pages include.
func (f *foreign) publishes(file, _ string) bool {
	return !strings.Contains("/"+file, "/_includes/") && (f.name != "Quarto" || !strings.HasPrefix(path.Base(file), "_"))
}

// namesFile reports whether a link is to a source file under any generator. Raw HTML resolves
// against a URL, and themes supply files of their own.
func (l Link) namesFile() bool {
	return !l.isAbsolute() && !l.HTML && (l.Image && !strings.HasSuffix(l.Path, ".*") || isDocument(l.Path) || path.Ext(l.Path) == ".qmd")
}

// isAbsolute accepts the aliases that generators have for the top of their pages.
func (l Link) isAbsolute() bool { return strings.IndexAny(l.Path, "/@~") == 0 }

func (f *foreign) follow(from View, link Link) Target {
	byFile := followOnHost(f.files, from.File, link.Path)
	if byFile.Exists() || byFile.Doubt != "" && !link.isAbsolute() {
		return byFile
	}
	if fromTop := f.files.first(path.Join(f.content, link.Path)); fromTop != "" {
		return Target{File: fromTop}
	}
	beside := path.Join(path.Dir(from.File), link.Path)
	if readme := path.Join(path.Dir(beside), "README.md"); path.Base(beside) == "index.md" && f.files.isFile(readme) {
		return Target{File: readme}
	}
	address, _ := below(f.content, beside)
	if link.isAbsolute() {
		address = browse("", strings.TrimLeft(link.Path, "@~/"))
	}
	served := f.serve(address)
	if link.namesFile() && !served.Exists() && !f.mayClimbURL(from, link) {
		return byFile
	}
	return served
}

// mayClimbURL reports whether an image is found from a URL of another depth than its page's file.
// Jekyll leaves its path to the browser, and chooses URLs freely.
func (f *foreign) mayClimbURL(from View, link Link) bool {
	return f.name == "Jekyll" && link.Image && f.files.first(path.Join(f.content, inContent(".", link.Path)), path.Join(stem(from.File), link.Path)) != ""
}

func (f *foreign) serve(address string) Target {
	file := path.Join(f.content, f.routes, pageStem(address))
	page := strings.TrimSuffix(file, ".html")
	candidates := append(withExtensions(page, path.Join(page, "index"), path.Join(page, "README")),
		page+".ipynb", page+".qmd", page+".rst", path.Join(page, "index.rst"), file, path.Join(f.content, address), path.Join(f.dir, "public", address))
	if found := f.files.first(candidates...); found != "" {
		return Target{File: found, Loose: f.loose}
	}
	return Target{Doubt: "nbcheck does not know the URLs that " + f.name + " makes"}
}
