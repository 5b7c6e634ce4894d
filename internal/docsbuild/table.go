package docsbuild

import (
	"path/filepath"
	"strings"
)

// This file is the table of settings. Each row was read in its tool's source: Quarto 1.9, MyST-NB 1.4,
// Jupyter Book 1.0, mystmd 1.8, nbsphinx 0.9, mkdocs-jupyter 0.25 and nbdev 3.

// Kind is a place in which settings stand.
type Kind uint16

// The kinds.
const (
	QuartoProject  Kind = 1 << iota // _quarto.yml
	QuartoFolder                    // _metadata.yml
	QuartoPage                      // the front matter of a .qmd page, or in a notebook's first cell
	ConfPy                          // of a Sphinx project that builds notebooks
	JupyterBook                     // _config.yml
	MySTProject                     // myst.yml
	MkDocsJupyter                   // the plugin's options in mkdocs.yml
	Nbdev                           // [tool.nbdev] in pyproject.toml, or settings.ini
	Bookdown                        // _bookdown.yml, or the defaults of a book without one
	Metadata                        // a notebook's own, or a page's front matter
	sphinxMetadata                  // the same, unless only mystmd builds it, which passes over other tools' keys

	quarto      = QuartoProject | QuartoFolder | QuartoPage
	own         = QuartoPage | Metadata
	projectWide = QuartoProject | ConfPy | JupyterBook | MySTProject | MkDocsJupyter
)

// builds reports whether the tool that reads a kind of settings takes a file of this type for a notebook.
func (k Kind) builds(path string) bool {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".ipynb":
		return k != Bookdown
	case ".rmd":
		return k != Nbdev
	case ".qmd":
		return k&(quarto|Metadata) != 0
	case ".py":
		return k&(ConfPy|MkDocsJupyter|Metadata) != 0
	}
	return k&(quarto|Nbdev|Bookdown) == 0
}

// The settings that make notebooks of other files, by their suffixes.
const mystFormats, nbsphinxFormats = "nb_custom_formats", "nbsphinx_custom_formats"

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
	{QuartoProject, "book", rendersChapters},
	{QuartoProject, "_environment", setsVariables},
	{QuartoProject, "profile", unfollowed},
	{quarto, "ipynb-filters", unverifiable},
	{quarto, "knitr.opts_knit.root.dir", unverifiable},
	{quarto, "julia.exeflags", addsArguments("--project=@.", "--threads", "--color")},
	{quarto, "julia.env", unverifiable},
	{QuartoPage, "metadata-files", unverifiable},
	{QuartoPage, "knit", unfollowed},
	{QuartoPage, "server", unverifiable},
	{QuartoPage, "runtime", unverifiable}, // R Markdown's Shiny
	{QuartoPage, "engine", offAt("markdown")},

	{Bookdown, "rmd_files", bindsChapters},
	{Bookdown, "new_session", sharesSession},
	{Bookdown, "before_chapter_script", unverifiable},

	{Nbdev, "nbs_path", testsFolder},
	{Nbdev, "tst_flags", skipsFlags},
	{QuartoPage, "skip_exec", offAt("true")},
	{Metadata, "nbdev.skip_exec", offAt("true")},
	{Metadata, "nbdev.eval", evaluates},

	// MyST-NB, with the names that it had before 0.14.
	{ConfPy, "jupyter_execute_notebooks", offAt("off")},
	{ConfPy, "nb_execution_mode", offAt("off")},
	{ConfPy, "execution_excludepatterns", excludes(matchesFromRight)},
	{ConfPy, "nb_execution_excludepatterns", excludes(matchesFromRight)},
	{ConfPy, "execution_timeout", limitsTime},
	{ConfPy, "nb_execution_timeout", limitsTime},
	{ConfPy, "execution_in_temp", runsInTemp},
	{ConfPy, "nb_execution_in_temp", runsInTemp},
	{ConfPy, "nb_kernel_rgx_aliases", unfollowed},
	{ConfPy, "nb_metadata_key", unverifiable},
	{sphinxMetadata, "mystnb.execution_mode", offAt("off")},
	{sphinxMetadata, "mystnb.execution_allow_errors", allowsErrors},
	{sphinxMetadata, "mystnb.execution_timeout", limitsTime},
	{sphinxMetadata, "mystnb.execution_in_temp", runsInTemp},
	{Metadata, "execution.allow_errors", allowsErrors}, // these two win there, and are nbmake's too
	{Metadata, "execution.timeout", limitsTime},

	{JupyterBook, "execute.execute_notebooks", offAt("off", "false")},
	{JupyterBook, "execute.exclude_patterns", excludes(matchesFromRight)},
	{JupyterBook, "execute.timeout", limitsTime},
	{JupyterBook, "execute.run_in_temp", runsInTemp},
	{JupyterBook, "only_build_toc_files", buildsListed(isInContents)},
	{JupyterBook | ConfPy, "exclude_patterns", omits(matchesForSphinx)},

	{ConfPy, "include_patterns", buildsOnly(matchesForSphinx)},
	{ConfPy, "os.environ", setsVariables},
	{ConfPy, mystFormats, converts},
	{ConfPy, nbsphinxFormats, converts},

	{MySTProject, "project.exclude", omits(matchesFromFolder)},
	{MySTProject, "_toc.yml", buildsContents},
	{MySTProject, "project.toc", buildsContents},
	{own, "skip_execution", offAt("true")}, // its older name
	{own, "execute.skip", offAt("true")},

	{ConfPy, "nbsphinx_execute", offAt("never")},
	{ConfPy, "nbsphinx_timeout", limitsTime},
	{ConfPy, "nbsphinx_kernel_name", replacesKernel},
	{ConfPy, "nbsphinx_execute_arguments", addsArguments("--InlineBackend.")}, // which only style figures,
	{sphinxMetadata, "nbsphinx.execute", offAt("never")},
	{sphinxMetadata, "nbsphinx.allow_errors", allowsErrors},
	{sphinxMetadata, "nbsphinx.timeout", limitsTime},

	{MkDocsJupyter, "execute", runsScripts},
	{MkDocsJupyter, "execute_ignore", excludes(matchesFromRight)},
	{MkDocsJupyter, "ignore", omits(matchesFromRight)},
	{MkDocsJupyter, "include", buildsOnly(matchesFromRight)},
	{MkDocsJupyter, Unpublished, leavesOut},
	{MkDocsJupyter, "kernel_name", replacesKernel},
	{MkDocsJupyter, "remove_tag_config.remove_cell_tags", removesCells},
}
