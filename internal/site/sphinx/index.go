package sphinx

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"nbcheck/internal/markdown"
	"nbcheck/internal/notebook"
	"nbcheck/internal/rst"
	"nbcheck/internal/site"
	"nbcheck/internal/source"
)

// index is what the pages of a project define for each other. It is read apart from the check's own
// pass, so that a check of one file has it too, and only once a page refers to another.
type index struct {
	labels   map[string]label // by normal name
	terms    map[string]bool
	included map[string]bool // absolute paths
	missing  []string        // the files that pages include or list, and which only a build could have
	stubs    []string        // the folders in which autosummary writes pages

	takesDocstrings  bool
	describesObjects bool   // Python's or another domain's
	unchecked        string // why the built project may have more labels
}

type label struct {
	file     string
	untitled bool
}

// builtIn are the pages that Sphinx makes itself, each of which is a label too.
var builtIn = []string{"genindex", "modindex", "py-modindex", "search"}

func (g *generator) readIndex() *index {
	x := &index{labels: map[string]label{}, terms: map[string]bool{}, included: map[string]bool{}}
	for _, name := range builtIn {
		x.labels[name] = label{}
	}
	documents := g.documents()
	for _, name := range slices.Sorted(maps.Keys(documents)) {
		file := documents[name]
		content, err := g.Files.Read(file)
		text := source.File(g.Files.Abs(file), content)
		switch suffix := path.Ext(file); {
		case err != nil:
			x.unchecked = "a page cannot be read"
		case suffix == ".rst" || suffix == ".txt" || suffix == ".rest":
			g.addPage(x, name, rst.Parse(text, g.Dialect.RST()))
		case suffix == ".md":
			g.addPage(x, name, markdown.Parse(text, g.Dialect).Sphinx)
		case suffix == ".ipynb" && g.isMyST(file):
			for _, cell := range g.cellsOf(notebook.Read(text.Path(), content, notebook.Options{})) {
				g.addPage(x, name, cell)
			}
		default:
			x.unchecked = "a notebook may define it"
		}
	}
	return x
}

// cellsOf reads a notebook's Markdown cells as MyST.
func (g *generator) cellsOf(doc *notebook.Document) (cells []*rst.Page) {
	for _, cell := range doc.Prose {
		cells = append(cells, markdown.Parse(cell, g.Dialect).Sphinx)
	}
	return cells
}

func (g *generator) addPage(x *index, name string, page *rst.Page) {
	if page == nil {
		x.unchecked = "a page cannot be read"
		return
	}
	file := g.documents()[name]
	if page.Unchecked != rst.MissingInclude {
		x.unchecked = cmp.Or(x.unchecked, page.Unchecked)
	}
	for _, paths := range page.Sought {
		x.missing = append(x.missing, g.Files.Rel(paths[0]))
	}
	for _, included := range page.Included {
		x.included[included] = true
	}
	prefix, labelsSections := "", g.conf.Uses("sphinx.ext.autosectionlabel")
	if prefixed, _ := g.conf.Setting("autosectionlabel_prefix_document").Truth(false); prefixed {
		prefix = name + ":"
	}
	for _, target := range page.Targets {
		switch target.Kind {
		case rst.Label:
			x.addLabel(target.Name, label{file, target.Untitled})
		case rst.Term:
			x.terms[strings.Clone(rst.Normal(target.Name))] = true
		}
	}
	for _, n := range page.Nodes {
		switch folder, writesStubs := n.Option("toctree"); {
		case n.Kind == rst.Section && labelsSections:
			x.addLabel(prefix+n.At.Value(), label{file: file})
			x.addLabel(prefix+n.Name, label{file: file})
		case n.Kind == rst.Directive && n.Name == "toctree":
			for _, entry := range n.Entries() {
				_, at := rst.SplitTitle(entry)
				stem, _ := g.nameOf(g.fileFrom(file, at.Value()))
				if name, _ := site.Below(g.source, stem); g.documents()[name] == "" {
					x.missing = append(x.missing, stem+g.suffixes[0])
				}
			}
		case n.Kind != rst.Directive || !rst.Generates(n.Name) || n.Name == "raw":
		case strings.HasPrefix(n.Name, "auto"):
			x.takesDocstrings = true
			if writesStubs {
				x.stubs = append(x.stubs, g.fileFrom(file, folder))
			}
			fallthrough
		default:
			x.describesObjects = true
		}
	}
}

func (x *index) addLabel(name string, l label) {
	name = strings.Clone(rst.Normal(name))
	if other, repeated := x.labels[name]; !repeated || other.untitled {
		x.labels[name] = l
	}
}

// readSharedParts returns the texts that conf.py adds to every page, and whether those are all.
func (g *generator) readSharedParts() (parts []*rst.Page, complete bool) {
	complete = true
	for _, setting := range [...]string{"rst_prolog", "rst_epilog"} {
		text, known := g.conf.Setting(setting).Str("")
		page := rst.Parse(source.File(g.conf.Conf, text), g.Dialect.RST())
		complete = complete && known && page.Unchecked == ""
		parts = append(parts, page)
	}
	return parts, complete
}
