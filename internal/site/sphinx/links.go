package sphinx

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"nbcheck/internal/lazy"
	"nbcheck/internal/rst"
	"nbcheck/internal/site"
)

// Follow resolves an image by its file, a Markdown link as MyST does, and any other as a browser does.
func (g *generator) Follow(from site.View, link site.Link) site.Target {
	switch {
	case link.Label != "":
		return g.followLabel(from.File, link.Label)
	case link.HTML:
		return g.followURL(from, link.Path)
	case link.Image:
		return g.file(from.File, link.Path)
	}
	if external, _ := g.conf.Setting("myst_all_links_external").Truth(false); external || !g.isMyST(from.File) {
		return g.followURL(from, link.Path)
	}
	file := g.fileFrom(from.File, link.Path)
	switch page := g.document(from.File, link.Path); {
	case g.Files.Exists(file):
		return site.Target{File: g.Files.First(file)}
	case page.Exists():
		return page
	case strings.HasSuffix(link.Path, ".html"):
		return g.followURL(from, link.Path)
	case site.IsDocument(file) || path.Ext(file) == ".rst" || strings.HasPrefix(link.Path, ".") || strings.Contains(link.Path, "/") && path.Ext(file) != "":
		return g.file(from.File, link.Path)
	case g.defines(link.Path):
		return site.Target{}
	}
	return g.file(from.File, link.Path).Unless(g.nameSupplier(link.Path))
}

// isMyST reports whether MyST, and no other parser, may read a page's Markdown.
func (g *generator) isMyST(file string) bool {
	if path.Ext(file) == ".ipynb" {
		return !g.conf.Uses("nbsphinx")
	}
	return site.IsMarkdown(file) && !g.conf.Uses("recommonmark", "m2r", "m2r2")
}

// followLabel resolves MyST's "#name", which is an anchor of the page or else any name in the project.
func (g *generator) followLabel(page, name string) site.Target {
	if l, found := g.index().labels[rst.Normal(name)]; found && l.file != "" && rst.ID(name) == name {
		return site.Target{File: l.file}
	}
	if g.defines(name) || g.document(page, name).Exists() {
		return site.Target{File: page, AnchorsUnchecked: "it names a target on another page"}
	}
	return site.Target{File: page, AnchorsUnchecked: g.nameSupplier(name)}
}

func (g *generator) defines(name string) bool {
	_, isLabel := g.index().labels[rst.Normal(name)]
	return isLabel || g.index().terms[rst.Normal(name)]
}

// nameSupplier says why a name that is no label or term may be found all the same. An object's has no hyphen or slash.
func (g *generator) nameSupplier(name string) string {
	if g.index().describesObjects && !strings.ContainsAny(name, "-/") {
		return "it may name an object that a page describes"
	}
	return g.labelSupplier("label", name)
}

// followURL resolves a link that Sphinx copies into the page as it is.
func (g *generator) followURL(from site.View, link string) site.Target {
	if strings.HasPrefix(link, "/") {
		return site.Target{Unchecked: "a path from the root of the site's host"}
	}
	file := g.fileFrom(from.File, link)
	address, inside := site.Below(g.source, file)
	switch {
	case g.Files.IsFile(file) && strings.HasPrefix(address, "_static/"):
		return site.Target{}
	case g.Files.IsFile(file) && (!inside || !site.IsDocument(file)):
		return site.Target{Unchecked: "it names a file of the repository, which the built site may lack"}
	case g.Files.IsFile(file):
		return site.Target{File: file, AnchorsUnchecked: "the link is to a page's source"}
	case g.dropsSuffix(from.File, file) && g.documents()[site.Stem(address)] != "":
		return site.Target{File: g.documents()[site.Stem(address)], AnchorsUnchecked: "the link is to a page's source"}
	case file == g.source:
		address = ""
	case !inside && (site.IsDocument(file) || path.Ext(file) == ".rst"):
		return g.file(from.File, link)
	}
	served := site.Target{Unchecked: "it leads above the built site"}
	if inside || file == g.source {
		served = g.Serve(address)
	}
	// Under the dirhtml builder a page is a folder, so its links start one level deeper.
	if deeper := g.documents()[path.Join(site.Stem(from.Page), link)]; !served.Exists() && deeper != "" {
		return site.Target{File: deeper}
	}
	return served
}

// dropsSuffix reports whether a page's link to a file leads to any page of that name, whatever its suffix.
func (g *generator) dropsSuffix(page, file string) bool {
	_, isPage := g.nameOf(file)
	return path.Ext(file) == ".ipynb" || isPage && g.conf.Uses("nbsphinx") ||
		path.Ext(file) == ".md" && site.IsMarkdown(page) && g.conf.Uses("recommonmark")
}

func (g *generator) Serve(address string) site.Target {
	name := strings.TrimSuffix(strings.TrimSuffix(address, "/"), ".html")
	switch file := cmp.Or(g.documents()[name], g.documents()[path.Join(name, "index")]); {
	case file != "":
		return site.Target{File: file}
	case slices.Contains(builtIn, name):
		return site.Target{}
	case strings.HasPrefix(address, "_") || g.conf.Setting("html_extra_path").Items != nil || g.conf.Setting("html_additional_pages").Items != nil:
		return site.Target{Unchecked: "Sphinx may copy it into the built site"}
	case g.URL != nil:
		return site.Target{Unchecked: "the site's host may add versions, languages and redirects"}
	case strings.HasSuffix(address, "/index.html") && !g.Files.IsFolder(path.Join(g.source, path.Dir(address))):
		return site.Target{Unchecked: "it may be another build, copied into the site"}
	case strings.HasSuffix(address, ".html") && strings.Contains(g.code, path.Base(address)):
		return site.Target{Unchecked: "conf.py names it, and so may write it"}
	case strings.HasSuffix(address, ".html"):
		return g.document("", "/"+name)
	}
	return g.file("", "/"+address)
}

// file resolves the path of an image or a download. An image's may end in ".*".
func (g *generator) file(from, target string) site.Target {
	file := g.fileFrom(from, target)
	if stem, isPattern := strings.CutSuffix(path.Base(file), "*"); isPattern {
		if slices.ContainsFunc(g.Files.Names(path.Dir(file)), func(name string) bool { return strings.HasPrefix(name, stem) }) {
			return site.Target{}
		}
		file = strings.TrimSuffix(file, "*") + "png"
	}
	if g.Files.IsFile(file) {
		return site.Target{File: file}
	}
	return g.Files.Missing(file).Unless(g.fileSupplier(file))
}

// document resolves the name of a page, which has no suffix.
func (g *generator) document(from, target string) site.Target {
	stem := g.fileFrom(from, target)
	if page, inside := site.Below(g.source, from); inside && strings.HasPrefix(target, "../") { // Sphinx stops at the top
		stem = path.Join(g.source, path.Join("/", path.Dir(page), target))
	}
	name, _ := site.Below(g.source, stem)
	if file := g.documents()[name]; file != "" {
		return site.Target{File: file}
	}
	fault := site.Target{Fault: "there is no page `" + name + "`", Wanted: stem + g.suffixes[0]}
	bare, hasSuffix := g.nameOf(name)
	switch file := g.Files.First(stem+g.suffixes[0], stem+".rst", stem+".md", stem+".ipynb"); {
	case hasSuffix && g.documents()[bare] != "":
		return site.Target{Fault: fault.Fault + "; leave out the suffix"}
	case file != "" && g.isExcluded(strings.TrimPrefix(file, site.AsPrefix(g.source))):
		return site.Target{Fault: "conf.py excludes `" + file + "`"}
	case file != "":
		return site.Target{Fault: "Sphinx does not read `" + file + "`, by conf.py's extensions and its source folder"}.Unless(g.unknown())
	}
	fault.Fault += cmp.Or(suggest(name, g.documents()), "; correct the name or create the page")
	return fault.Unless(g.fileSupplier(fault.Wanted))
}

// ownID matches the ids that docutils, Sphinx and its themes make without a target.
var ownID = lazy.Regexp(`^(id\d+|main-content|(index|footnote|footnote-reference|toc-entry|equation|term)-.+)$`)

func (g *generator) MayAddAnchor(file, fragment string, _ []string) string {
	if path.Ext(file) == ".ipynb" {
		return "Sphinx makes a notebook's anchors by its own rule"
	}
	if ownID().MatchString(fragment) {
		return "Sphinx may make such an anchor itself"
	}
	if g.conf.Setting("myst_heading_slug_func").Text != "" {
		return "conf.py has its own rule for anchors"
	}
	return ""
}
