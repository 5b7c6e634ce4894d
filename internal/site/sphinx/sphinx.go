// Package sphinx tells what Sphinx makes of a project's references and links, without building it.
//
// conf.py is parsed and never run, and extensions are never loaded. So a target that is not in the
// sources is broken only where nothing else could supply it: suppliers.go has those rules.
package sphinx

import (
	"path"
	"slices"
	"strings"
	"sync"

	"nbcheck/internal/lazy"
	"nbcheck/internal/markdown"
	"nbcheck/internal/pyvalue"
	"nbcheck/internal/rst"
	"nbcheck/internal/site"
)

// generator is one Sphinx project.
type generator struct {
	*site.Site
	conf     *rst.Sphinx
	code     string   // of conf.py, without the comments that sphinx-quickstart fills it with
	source   string   // the folder of the pages
	suffixes []string // of the files that are pages
	excluded []string // patterns, from the source folder
	harmless []string // extensions that nbcheck.yaml vouches for

	documents    func() map[string]string // the file of each page, by Sphinx's name for it
	index        func() *index
	unknown      func() string
	labelsInCode func() map[string]bool
	holdsPackage func() bool
	scripts      func() []string
	sharedParts  func() ([]*rst.Page, bool)
}

// telltales are settings of which a conf.py that is Sphinx's has one.
var telltales = []string{"extensions", "master_doc", "root_doc", "html_theme", "source_suffix"}

var commentLine = lazy.Regexp(`(?m)^[ \t]*#.*`)

// Load recognises a project by its conf.py.
func Load(at site.Folder) []*site.Site {
	if at.Taken || !at.Has("conf.py") || at.Has("_toc.yml") { // Jupyter Book writes its own
		return nil
	}
	file := path.Join(at.Dir, "conf.py")
	code, _ := at.Files.Read(file)
	settings, fault := pyvalue.Read(code)
	g := &generator{
		Site: at.NewSite(file, markdown.MyST), conf: &rst.Sphinx{Conf: at.Files.Abs(file), Settings: settings},
		code: commentLine().ReplaceAllString(code, ""), harmless: at.Config.Site.HarmlessExtensions,
	}
	g.findSuffixes()
	if !g.findSource() && !slices.ContainsFunc(telltales, func(name string) bool { return strings.Contains("\n"+code, "\n"+name) }) {
		return nil
	}
	if fault != nil {
		g.NotModelled("conf.py cannot be parsed", "conf.py cannot be parsed ("+fault.Message+"), so no reference is called broken")
	}
	g.conf.Root = g.Files.Abs(g.source)
	g.Generator, g.Dialect.Root, g.Dialect.Sphinx = g, g.conf.Root, g.conf
	g.Output = []string{path.Join(at.Dir, "_build")}
	if g.source != at.Dir || path.Base(at.Dir) == "source" {
		g.Output = append(g.Output, path.Join(path.Dir(g.source), "build"))
	}
	for _, setting := range [...]string{"html_theme_path", "templates_path", "html_static_path"} {
		folders, _ := g.conf.Setting(setting).Strings()
		for _, folder := range folders {
			g.Themes = append(g.Themes, g.Path(folder, ""))
		}
	}
	g.findExcluded()
	g.documents, g.index, g.unknown = sync.OnceValue(g.findDocuments), sync.OnceValue(g.readIndex), sync.OnceValue(g.findUnknown)
	g.labelsInCode, g.holdsPackage = sync.OnceValue(g.findLabelsInCode), sync.OnceValue(g.findPackage)
	g.scripts, g.sharedParts = sync.OnceValue(g.readScripts), sync.OnceValues(g.readSharedParts)
	g.Names = &site.Names{Builds: g.buildsFile, Judge: g.judge, MayWrite: g.fileSupplier}
	g.Names.Includes = func(file string) bool { return g.index().included[g.Files.Abs(file)] }
	g.AddLayout(site.PlainLayout(at.Files, g.source))
	g.findCatalogs()
	return []*site.Site{g.Site}
}

// parsers gives the suffixes that extensions add.
var parsers = map[string][]string{
	".md":     {"myst_parser", "myst_nb", "recommonmark", "m2r", "m2r2"},
	".ipynb":  {"myst_nb", "nbsphinx"},
	".nblink": {"nbsphinx_link"},
}

func (g *generator) findSuffixes() {
	listed, allListed := g.conf.Setting("source_suffix").Strings()
	_, allNamed := g.conf.Setting("extensions").Strings()
	g.suffixes = listed
	if len(listed) == 0 || !allListed {
		g.suffixes = append(g.suffixes, ".rst")
	}
	for _, suffix := range [...]string{".md", ".ipynb", ".nblink"} {
		if g.conf.Uses(parsers[suffix]...) || !allListed || !allNamed {
			g.suffixes = append(g.suffixes, suffix)
		}
	}
	for _, setting := range [...]string{"nb_custom_formats", "nbsphinx_custom_formats"} {
		custom, _ := g.conf.Setting(setting).Strings()
		g.suffixes = append(g.suffixes, custom...)
	}
}

// findSource looks for the root page. It is nearly always beside conf.py, but need not be.
func (g *generator) findSource() (found bool) {
	root, _ := g.conf.Setting("master_doc").Str("index")
	root, _ = g.conf.Setting("root_doc").Str(root)
	for _, folder := range [...]string{".", "source", "src", ".."} {
		g.source = path.Join(g.Dir, folder)
		for _, suffix := range slices.Concat(g.suffixes, []string{".md"}) {
			if !site.Escapes(g.source) && g.Files.IsFile(path.Join(g.source, root+suffix)) && (folder == "." || strings.Contains(g.code, "extensions")) {
				return true
			}
		}
	}
	g.source = g.Dir
	return false
}

// findExcluded takes only the patterns that are certain, since a page may be built under the others.
func (g *generator) findExcluded() {
	g.excluded = []string{"_build", "**/_sources"}
	for _, setting := range [...]string{"exclude_patterns", "templates_path", "html_static_path", "html_extra_path"} {
		for _, item := range g.conf.Setting(setting).Items {
			if item.Kind == pyvalue.String && !item.Maybe {
				g.excluded = append(g.excluded, item.Text)
			}
		}
	}
}

func (g *generator) isExcluded(page string) bool { return rst.Excludes(g.excluded, page) }

// nameOf returns Sphinx's name for a file below the source folder, if it has a page's suffix.
func (g *generator) nameOf(page string) (name string, isPage bool) {
	for _, suffix := range g.suffixes {
		if name, isPage := strings.CutSuffix(page, suffix); isPage {
			return name, true
		}
	}
	return page, false
}

func (g *generator) builds(page string) bool {
	_, isPage := g.nameOf(page)
	return isPage && !g.isExcluded(page)
}

// Publishes leaves out the pages that conf.py excludes, which are mostly parts of others. A document
// that is no page to Sphinx, such as Markdown without MyST, is read on the repository's host.
func (g *generator) Publishes(_, page string) bool { return !g.isExcluded(page) }

func (g *generator) findDocuments() map[string]string {
	documents := map[string]string{}
	for _, file := range g.Files.Walk(g.source) {
		page, _ := site.Below(g.source, file)
		if name, _ := g.nameOf(page); g.builds(page) && documents[name] == "" {
			documents[name] = file
		}
	}
	return documents
}

// fileFrom resolves a path in a page. With a leading slash it starts at the source folder.
func (g *generator) fileFrom(page, target string) string {
	if strings.HasPrefix(target, "/") {
		return path.Join(g.source, target)
	}
	return path.Join(path.Dir(page), target)
}

// buildsFile is builds for a path from the project's root.
func (g *generator) buildsFile(file string) bool {
	page, inside := site.Below(g.source, file)
	return inside && g.builds(page)
}
