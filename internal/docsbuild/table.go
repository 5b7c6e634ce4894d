package docsbuild

import (
	"path/filepath"
	"strings"
)

// This file is the table of settings. Each row was read in its tool's source: Quarto 1.9, MyST-NB 1.4,
// Jupyter Book 1.0, mystmd 1.8, nbsphinx 0.9 and mkdocs-jupyter 0.25.

// Kind is a place in which settings stand.
type Kind uint16

// The kinds.
const (
	QuartoProject Kind = 1 << iota // _quarto.yml
	QuartoFolder                   // _metadata.yml
	QuartoPage                     // the front matter of a .qmd page, or in a notebook's first cell
	ConfPy                         // of a Sphinx project that builds notebooks
	JupyterBook                    // _config.yml
	MySTProject                    // myst.yml
	MkDocsJupyter                  // the plugin's options in mkdocs.yml
	Metadata                       // a notebook's own, or a page's front matter

	quarto      = QuartoProject | QuartoFolder | QuartoPage
	own         = QuartoPage | Metadata
	projectWide = QuartoProject | ConfPy | JupyterBook | MySTProject | MkDocsJupyter
)

// builds reports whether the tool that reads a kind of settings takes a file of this type for a notebook.
func (k Kind) builds(path string) bool {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".ipynb", ".rmd":
		return true
	case ".qmd":
		return k&(quarto|Metadata) != 0
	case ".py":
		return k&(ConfPy|MkDocsJupyter|Metadata) != 0
	}
	return k&quarto == 0
}

// A row says what one setting does.
type row struct {
	in     Kind
	key    string // its path, with dots; * stands for every key, if all agree
	effect effect
}

// rows are applied in order, so of two spellings the later wins. Allowing errors has no row for
// a whole project: those are the errors that nobody sees.
var rows = []row{
	{quarto, "eval", evaluates},
	{quarto | Metadata, "execute.eval", evaluates},
	{quarto, "format.*.eval", evaluates},
	{quarto, "format.*.execute.eval", evaluates},
	{quarto, "knitr.opts_chunk.eval", evaluates},
	{quarto &^ QuartoProject, "error", allowsErrors},
	{QuartoFolder | own, "execute.error", allowsErrors},
	{quarto &^ QuartoProject, "format.*.error", allowsErrors},
	{quarto &^ QuartoProject, "format.*.execute.error", allowsErrors},
	{quarto &^ QuartoProject, "knitr.opts_chunk.error", allowsErrors},
	{quarto, "execute", enables},
	{quarto | Metadata, "execute.enabled", enables},
	{quarto, "freeze", freezes},
	{quarto | Metadata, "execute.freeze", freezes},
	{quarto, "jupyter", namesDefaultKernel},
	{quarto, "jupyter.kernel", namesDefaultKernel},
	{quarto, "jupyter.kernelspec.name", namesDefaultKernel},
	{QuartoProject, "project.execute-dir", runsInProject},
	{QuartoProject, "project.render", renders},
	{QuartoProject, "profile", unfollowed},
	{quarto, "ipynb-filters", unverifiable},
	{quarto, "knitr.opts_knit.root.dir", unverifiable},
	{quarto, "julia.exeflags", unverifiable},
	{quarto, "julia.env", unverifiable},
	{QuartoPage, "metadata-files", unverifiable},
	{QuartoPage, "params", unverifiable},
	{QuartoPage, "server", unverifiable},
	{QuartoPage, "runtime", unverifiable}, // R Markdown's Shiny
	{QuartoPage, "engine", offAt("markdown")},
	{QuartoPage, "skip_exec", offAt("true")}, // nbdev's

	// MyST-NB, with the names that it had before 0.14.
	{ConfPy, "jupyter_execute_notebooks", offAt("off")},
	{ConfPy, "nb_execution_mode", offAt("off")},
	{ConfPy, "execution_excludepatterns", excludes(matchesFromRight)},
	{ConfPy, "nb_execution_excludepatterns", excludes(matchesFromRight)},
	{ConfPy, "execution_timeout", limitsTime},
	{ConfPy, "nb_execution_timeout", limitsTime},
	{ConfPy, "execution_in_temp", unfollowed},
	{ConfPy, "nb_execution_in_temp", unfollowed},
	{ConfPy, "nb_kernel_rgx_aliases", unfollowed},
	{ConfPy, "nb_metadata_key", unverifiable},
	{Metadata, "mystnb.execution_mode", offAt("off")},
	{Metadata, "mystnb.execution_allow_errors", allowsErrors},
	{Metadata, "mystnb.execution_timeout", limitsTime},
	{Metadata, "mystnb.execution_in_temp", unfollowed},
	{Metadata, "execution.allow_errors", allowsErrors}, // these two win there, and are nbmake's too
	{Metadata, "execution.timeout", limitsTime},

	{JupyterBook, "execute.execute_notebooks", offAt("off", "false")},
	{JupyterBook, "execute.exclude_patterns", excludes(matchesFromRight)},
	{JupyterBook, "execute.timeout", limitsTime},
	{JupyterBook, "execute.run_in_temp", unfollowed},
	{JupyterBook, "only_build_toc_files", buildsOnly(isInContents)},
	{JupyterBook | ConfPy, "exclude_patterns", omits(matchesForSphinx)},

	{ConfPy, "os.environ", setsVariables},

	{MySTProject, "project.exclude", omits(matchesFromFolder)},
	{MySTProject, "project.kernelspec.name", namesDefaultKernel},
	{Metadata, "skip_execution", offAt("true")}, // its older name
	{Metadata, "execute.skip", offAt("true")},

	{ConfPy, "nbsphinx_execute", offAt("never")},
	{ConfPy, "nbsphinx_timeout", limitsTime},
	{ConfPy, "nbsphinx_kernel_name", replacesKernel},
	{ConfPy, "nbsphinx_execute_arguments", configuresKernel},
	{Metadata, "nbsphinx.execute", offAt("never")},
	{Metadata, "nbsphinx.allow_errors", allowsErrors},
	{Metadata, "nbsphinx.timeout", limitsTime},

	{MkDocsJupyter, "execute_ignore", excludes(matchesFromRight)},
	{MkDocsJupyter, "ignore", omits(matchesFromRight)},
	{MkDocsJupyter, "include", buildsOnly(matchesFromRight)},
	{MkDocsJupyter, "kernel_name", replacesKernel},
}
