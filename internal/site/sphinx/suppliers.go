package sphinx

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"nbcheck/internal/config"
	"nbcheck/internal/lazy"
	"nbcheck/internal/pyvalue"
	"nbcheck/internal/rst"
	"nbcheck/internal/site"
)

// This file tells what, beyond the sources, could supply a label, a page or a file.

// harmless are extensions that make no label and no page, or none but those that the index knows
// of. A name stands for its submodules too.
var harmless = strings.Fields(`sphinx.ext myst_parser myst_nb nbsphinx nbsphinx_link recommonmark numpydoc IPython matplotlib.sphinxext
	sphinx_autodoc_typehints sphinx_copybutton sphinx_design sphinx_favicon sphinx_inline_tabs sphinx_issues sphinx_last_updated_by_git
	sphinx_panels sphinx_prompt sphinx_reredirects sphinx_search sphinx_sitemap sphinx_tabs sphinx_togglebutton sphinx_codeautolink
	sphinx_removed_in sphinxext.opengraph sphinxext.rediraffe notfound hoverxref jupyter_sphinx pytest_doctestplus pallets_sphinx_themes
	sphinxcontrib.jquery sphinxcontrib.log_cabinet sphinxcontrib.mermaid sphinxcontrib.spelling sphinxcontrib.towncrier
	sphinxcontrib.video sphinxcontrib.youtube sphinxcontrib_trio alabaster furo pydata_sphinx_theme sphinx_book_theme sphinx_rtd_theme
	autodocsumm sphinx-prompt sphinx_autosummary_accessors sphinx_gallery sphinx_immaterial sphinx_markdown_builder sphinx_paramlinks
	sphinx_remove_toctrees sphinx_substitution_extensions sphinx_thebe sphinx_tippy sphinx_toggleprompt versionwarning
	sphinxcontrib.bibtex sphinxcontrib.googleanalytics sphinxcontrib.inkscapeconverter sphinxcontrib.katex sphinxcontrib.plantuml
	sphinxcontrib.programoutput sphinxcontrib.rsvgconverter`)

// hooks are signs that conf.py takes part in the build.
var hooks = lazy.Regexp(`\.connect\(|add_directive|setup_extension|add_transform|subprocess|os\.system|shutil|write\w*\(|symlink|(?m:^\w+\.(?:auto)?(?:gen|convert|build|make|create)\w*\()`)

// idleHook matches a handler of an event that only picks or words the objects, or comes after references are resolved.
var idleHook = lazy.Regexp(`\.connect\(\s*["'](\w+-skip-member|autodoc-process-(signature|bases)|html-page-context)["']`)

// findUnknown names what may add anything to the build, or returns "".
func (g *generator) findUnknown() string {
	extensions, complete := g.conf.Setting("extensions").Strings()
	for _, name := range extensions {
		isHarmless := slices.ContainsFunc(harmless, func(known string) bool { return name == known || strings.HasPrefix(name, known+".") })
		if !isHarmless && !slices.Contains(g.harmless, name) {
			return "the extension `" + name + "` may supply it; if it makes no labels or pages, list it under `site.harmless-extensions` in " + config.FileName
		}
	}
	if !complete {
		return "conf.py computes its extensions, one of which may supply it"
	}
	if hooks().MatchString(idleHook().ReplaceAllString(g.code, "")) {
		return "conf.py has code that may supply it"
	}
	scripts := []string{g.Config, path.Join(g.Dir, "Makefile"), path.Join(g.Dir, "../Makefile"), "Makefile", ".readthedocs.yaml", ".readthedocs.yml", "tox.ini", "noxfile.py", "pyproject.toml"}
	for _, script := range slices.Concat(scripts, g.Files.Glob(".github/workflows/*")) {
		if text, _ := g.Files.Read(script); strings.Contains(text, "apidoc") {
			return "sphinx-apidoc may write it"
		}
	}
	return ""
}

// fromIntersphinx says why another project may supply a reference of a kind: label, term or doc.
func (g *generator) fromIntersphinx(kind, target string) string {
	mapped, known := g.conf.Setting("intersphinx_mapping").Truth(false)
	if known && !mapped && (g.unknown() == "" || !strings.Contains(target, ":")) { // an extension may fill the mapping
		return ""
	}
	// A kind that is disabled can still be had with its project's name before it.
	setting := g.conf.Setting("intersphinx_disabled_reftypes")
	disabled, _ := setting.Strings()
	if setting.Kind == pyvalue.Unset || g.conf.Settings.Open && setting.Kind == pyvalue.Unknown {
		disabled = []string{"std:doc"}
	}
	isDisabled := slices.ContainsFunc(disabled, func(name string) bool { return name == "*" || name == "std:*" || name == "std:"+kind })
	if isDisabled && !strings.Contains(target, ":") {
		return ""
	}
	return "another project may supply it, through intersphinx"
}

// labelSupplier says why a label or a term that no page defines may exist all the same.
func (g *generator) labelSupplier(kind, target string) string {
	return cmp.Or(g.Unchecked, g.fromIntersphinx(kind, target), g.index().unchecked, g.fromCode(kind, target), g.unknown())
}

// fromCode says why a docstring or a gallery's script may define a label, a term or a citation.
func (g *generator) fromCode(kind, target string) string {
	name, hasGallery := rst.Normal(target), g.conf.Uses("sphinx_gallery.gen_gallery")
	_, title, _ := strings.Cut(name, ":") // autosectionlabel may put the page's name before it
	switch {
	case hasGallery && strings.HasPrefix(name, "sphx_glr_"):
		return byGallery
	case !hasGallery && !g.index().takesDocstrings:
		return ""
	case g.labelsInCode()[name], title != "" && g.labelsInCode()[title], kind == "term" && g.labelsInCode()[glossary],
		g.index().takesDocstrings && !g.holdsPackage():
		return "a docstring that autodoc brings in, or a gallery's script, may define it"
	}
	return ""
}

const byGallery = "sphinx-gallery may write it"

// findPackage tells a project from a repository of docs alone, whose docstrings are elsewhere.
func (g *generator) findPackage() bool {
	return slices.ContainsFunc([]string{"pyproject.toml", "setup.py", "setup.cfg", "*/__init__.py", "src/*/__init__.py"},
		func(pattern string) bool { return len(g.Files.Glob(pattern)) > 0 })
}

// glossary stands for all terms among the labels in code.
const glossary = "glossary::"

// labelInCode matches a label of reStructuredText's or MyST's, the name of a figure or a table, a citation, or a glossary.
var labelInCode = lazy.Regexp(`\.\. +_\x60?([^\n\x60]+?)\x60? ?:(?:\s|\\n|$)|\(([\w.:-]+)\)=\s|:(?:name|label): +(\S+)|\.\. +\[(\S+)\]|\.\. +(glossary::)`)

// titleInCode matches the line of a title, in a string or in a comment.
var titleInCode = lazy.Regexp(`^[ \t#]*(?:r?"""|r?''')?(\S.*)`)

func isUnderline(line string) bool {
	line = strings.TrimRight(line, "\r\n")
	above := strings.TrimRight(line, `-=~^*+#"'.:_`)
	return len(line)-len(above) >= 3 && strings.TrimLeft(above, " \t#") == ""
}

// docstringFiles are the endings of the files in which docstrings and galleries are written.
var docstringFiles = []string{".py", ".pyi", ".pyx", ".pxi", ".c", ".cc", ".cpp", ".h", ".rs", ".rst", ".txt", ".md"}

// findLabelsInCode searches the whole project, since only importing it would tell where a docstring is from.
func (g *generator) findLabelsInCode() map[string]bool {
	labels, labelsTitles := map[string]bool{}, g.conf.Uses("sphinx.ext.autosectionlabel")
	add := func(pattern *regexp.Regexp, text string) {
		for _, match := range pattern.FindAllStringSubmatch(text, -1) {
			labels[strings.Clone(rst.Normal(strings.Join(match[1:], "")))] = true
		}
	}
	for _, file := range g.Files.Walk(".") {
		if !slices.Contains(docstringFiles, path.Ext(file)) || g.buildsFile(file) || strings.Contains(file, "/site-packages/") {
			continue
		}
		code, _ := g.Files.Read(file)
		above := ""
		for line := range strings.Lines(code) {
			if slices.ContainsFunc([]string{".. _", ".. [", ")=", ":name:", ":label:", glossary}, func(sign string) bool { return strings.Contains(line, sign) }) {
				add(labelInCode(), line)
			}
			if labelsTitles && isUnderline(line) {
				add(titleInCode(), strings.ReplaceAll(above, "`", ""))
			}
			above = line
		}
	}
	return labels
}

// isInGallery reports whether sphinx-gallery may write a file.
func (g *generator) isInGallery(file string) bool {
	settings := g.conf.Setting("sphinx_gallery_conf")
	folders, known := settings.Get("gallery_dirs").Strings()
	references, alsoKnown := settings.Get("backreferences_dir").Strings()
	if len(folders) == 0 {
		folders = []string{"auto_examples"}
	}
	holds := func(folder string) bool { return site.Holds(path.Join(g.source, folder), file) }
	isComputed := (!known || !alsoKnown) && !g.Files.IsFolder(path.Dir(file))
	return g.conf.Uses("sphinx_gallery.gen_gallery") &&
		(isComputed || slices.ContainsFunc(append(folders, references...), holds) || site.Stem(path.Base(file)) == "sg_execution_times")
}

// fileSupplier says why the build may write a file that is missing. A project that keeps a
// .gitignore lists there what its build writes, which is judged elsewhere. So there, only a file
// in a folder that is missing too, or one that conf.py or an extension beside it names, is left to an unknown supplier.
func (g *generator) fileSupplier(file string) string {
	isStub := func(folder string) bool {
		_, inside := site.Below(folder, file)
		return inside && (strings.Contains(path.Base(site.Stem(file)), ".") || !g.Files.IsFolder(folder))
	}
	switch {
	case g.Unchecked != "":
		return g.Unchecked
	case site.Escapes(file):
		return "files outside the project are not read"
	case slices.ContainsFunc(append(site.WithExtensions(site.Stem(file)), site.Stem(file), file), g.Files.InEmptySubmodule): // a page's name may have any suffix
		return site.NotCheckedOut
	case slices.ContainsFunc(g.index().stubs, isStub):
		return "autosummary may write it"
	case g.isInGallery(file):
		return byGallery
	case derivedName().MatchString(file), strings.Contains(g.code, "=globals()"): // conf.py hands itself to a tool
	case g.Files.IsFile(".gitignore") && g.Files.IsFolder(path.Dir(file)) && !g.namesInScript(path.Base(file)) && !g.fillsFolder(path.Dir(file)):
		return ""
	}
	return g.unknown()
}

// fillsFolder reports whether conf.py names a folder that holds no page yet.
func (g *generator) fillsFolder(folder string) bool {
	isPage := func(name string) bool { _, is := g.nameOf(name); return is }
	return strings.Contains(g.code, path.Base(folder)) && !slices.ContainsFunc(g.Files.Names(folder), isPage)
}

// derivedName matches the files that extensions make of others: pages for language models, and rst.linker's copies.
var derivedName = lazy.Regexp(`\bllms[\w-]*\.txt$|\.html\.md$| \(links\)\.\w+$`)

// namesInScript reports whether conf.py, or a script beside it, names a file. A page may have any suffix.
func (g *generator) namesInScript(name string) bool {
	names := []string{name}
	if stem, isPage := g.nameOf(name); isPage {
		names = append(names, stem+".md", stem+".rst", stem+".ipynb")
	}
	return slices.ContainsFunc(g.scripts(), func(code string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.Contains(code, name) })
	})
}

// readScripts returns the code of conf.py, and of the scripts and extensions beside it.
func (g *generator) readScripts() (scripts []string) {
	for _, file := range slices.Concat(g.Files.Glob(path.Join(g.Dir, "*.py")), g.Files.Glob(path.Join(g.Dir, "*ext*/*.py"))) {
		code, _ := g.Files.Read(file)
		scripts = append(scripts, code)
	}
	return scripts
}

// suppresses reports whether conf.py silences a kind of warning, such as "ref.doc".
func (g *generator) suppresses(warning string) bool {
	family, _, _ := strings.Cut(warning, ".")
	silenced, _ := g.conf.Setting("suppress_warnings").Strings()
	return slices.ContainsFunc(silenced, func(name string) bool { return name == warning || name == family || name == family+".*" })
}
