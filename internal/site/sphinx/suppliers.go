package sphinx

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"nbcheck/internal/config"
	"nbcheck/internal/pyvalue"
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
	sphinxcontrib.video sphinxcontrib.youtube sphinxcontrib_trio alabaster furo pydata_sphinx_theme sphinx_book_theme sphinx_rtd_theme`)

// hooks are signs that conf.py takes part in the build.
var hooks = []string{".connect(", "add_directive", "setup_extension", "add_transform", "subprocess", "os.system", "shutil", "write", "symlink"}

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
	if slices.ContainsFunc(hooks, func(sign string) bool { return strings.Contains(g.code, sign) }) {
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
	return cmp.Or(g.Unchecked, g.fromIntersphinx(kind, target), g.index().unchecked, g.unknown())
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
	case slices.ContainsFunc(g.index().stubs, isStub):
		return "autosummary may write it"
	case g.Files.IsFile(".gitignore") && g.Files.IsFolder(path.Dir(file)) && !g.namesInScript(path.Base(file)):
		return ""
	}
	return g.unknown()
}

func (g *generator) namesInScript(name string) bool {
	return slices.ContainsFunc(slices.Concat(g.Files.Glob(path.Join(g.Dir, "*.py")), g.Files.Glob(path.Join(g.Dir, "*ext*/*.py"))), func(script string) bool {
		code, _ := g.Files.Read(script)
		return strings.Contains(code, name)
	})
}

// suppresses reports whether conf.py silences a kind of warning, such as "ref.doc".
func (g *generator) suppresses(warning string) bool {
	family, _, _ := strings.Cut(warning, ".")
	silenced, _ := g.conf.Setting("suppress_warnings").Strings()
	return slices.ContainsFunc(silenced, func(name string) bool { return name == warning || name == family || name == family+".*" })
}
