package docsbuild

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
)

func in(kind Kind, settings string) Source {
	source := Source{Kind: kind, Name: "F", Dir: "/site"}
	if err := yaml.Unmarshal([]byte(settings), &source.Values); err != nil {
		panic(err)
	}
	return source
}

func describe(p Plan) string {
	parts := []string{p.NoRun(), p.NoEval, p.Dir, p.Kernel, p.DefaultKernel, strings.Join(p.Variables, " "), strings.Join(p.Unfollowed, "; ")}
	for text, holds := range map[string]bool{
		"may raise": p.MayRaise, "unverifiable": p.Unverifiable != "",
		fmt.Sprint("own ", p.Timeout): p.Timeout != 0, fmt.Sprint("default ", p.DefaultTimeout): p.DefaultTimeout != 0,
	} {
		if holds {
			parts = append(parts, text)
		}
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

func TestPlans(t *testing.T) {
	conf := func(key string, value any) Source {
		return Source{Kind: ConfPy, Name: "F", Dir: "/site", Values: map[string]any{key: value}}
	}
	check := func(file, want string, sources ...Source) {
		t.Helper()
		if got := describe(For("/site/"+file, sources)); got != want {
			t.Errorf("%s: got %q, want %q", file, got, want)
		}
	}
	check("a.qmd", "", in(QuartoProject, "execute: {enabled: false, freeze: true, error: true}"))
	check("a.qmd", "`execute.eval: false` in F", in(QuartoProject, "execute: {eval: false}"))
	check("a.qmd", "", in(QuartoProject, "execute: {eval: false}"), in(QuartoFolder, "eval: true"))
	check("a.md", "", in(QuartoProject, "execute: {eval: false}"))
	check("a.qmd", "`execute: false` in F", in(QuartoPage, "execute: false"))
	check("a.qmd", "", in(QuartoFolder, "execute: false"), in(QuartoPage, "execute: {enabled: true}"))
	check("a.qmd", "`execute.enabled: false` in F", in(QuartoFolder, "execute: {enabled: false}"), in(QuartoPage, "execute: {echo: true}"))
	check("a.qmd", "", in(QuartoFolder, "freeze: true"), in(QuartoPage, "freeze: auto"))
	check("a.qmd", "", in(QuartoFolder, "error: true"), in(QuartoPage, "execute: {error: false}"))
	check("a.qmd", "`format.*.eval: false` in F", in(QuartoPage, "format: {html: {eval: false}}"))
	check("a.qmd", "", in(QuartoPage, "format: {html: {eval: false}, pdf: default}"))
	check("a.qmd", "/site, tea", in(QuartoProject, "{project: {execute-dir: project}, jupyter: tea}"))
	check("a.qmd", "", in(QuartoPage, "julia: {exeflags: [--project=@., --threads=2]}"))
	check("a.qmd", "nbcheck does not follow `julia.exeflags` in F, unverifiable", in(QuartoPage, "julia: {exeflags: [--project=env]}"))
	check("a.Rmd", "", in(Bookdown, "new_session: yes"))
	check("a.Rmd", "/site, nbcheck does not share a session between chapters, as bookdown does without `new_session` in F, unverifiable", in(Bookdown, "new_session: false"))
	check("index.Rmd", "/site", in(Bookdown, "new_session: false"))
	check("vignettes/a.Rmd", "", in(Bookdown, "new_session: false"))
	check("a.Rmd", "`rmd_files` in F leaves it out", in(Bookdown, "rmd_files: {html: [index.Rmd]}"))
	check("more/a.Rmd", "", in(Bookdown, "{rmd_files: [index.Rmd], rmd_subdir: true}"))

	book := in(QuartoProject, "book: {chapters: [index.qmd, {part: Tea, chapters: [tea/a.qmd]}], appendices: [z.qmd]}")
	check("tea/a.qmd", "", book)
	check("z.qmd", "", book)
	check("404.qmd", "", book)
	check("a.qmd", "`book` in F leaves it out", book)

	contents := in(MySTProject, "project: {exclude: [old/a.md], toc: [{file: index.md}, {title: Old, children: [{pattern: old/*.md}]}]}")
	check("old/a.md", "", contents)
	check("a.md", "`project.toc` in F leaves it out", contents)
	check("index.md", "", contents, in(Metadata, "mystnb: {execution_allow_errors: true}"))
	check("index.md", "may raise", contents, in(ConfPy, "{}"), in(Metadata, "mystnb: {execution_allow_errors: true}"))
	check("a.ipynb", "`include_patterns` in F leaves it out", in(ConfPy, "include_patterns: [guide/**]"))

	render := in(QuartoProject, `project: {render: [index.qmd, "*.Rmd", "!old/"]}`)
	check("index.qmd", "", render)
	check("deep/a.Rmd", "", render)
	check("a.ipynb", "", render)
	check("deep/index.qmd", "`project.render` in F leaves it out", render)
	check("deep/old/a.ipynb", "`project.render` in F has !old/", render)

	check("a.ipynb", "", in(ConfPy, "{nb_execution_mode: 'off', nb_execution_allow_errors: true, nb_execution_timeout: 5}"))
	check("a.ipynb", "default 5s", in(ConfPy, "nb_execution_timeout: 5"))
	check("a.ipynb", "default 1000h0m0s", in(ConfPy, "nb_execution_timeout: 5"), in(Metadata, "mystnb: {execution_timeout: -1}"))
	check("a.ipynb", "own 2s", in(Metadata, "{mystnb: {execution_timeout: 1}, execution: {timeout: 2}}"))
	check("a.ipynb", "may raise", in(Metadata, "nbsphinx: {allow_errors: true}"))
	check("a.ipynb", "tea", in(ConfPy, "{nbsphinx_kernel_name: tea, nb_execution_in_temp: false}"))
	check("a.ipynb", "nbcheck does not follow `nbsphinx_execute_arguments` in F, unverifiable", in(ConfPy, "nbsphinx_execute_arguments: [--IPKernelApp.exec_lines=x=1]"))
	check("a.ipynb", "A=1, nbcheck does not follow `os.environ['B']` in F", conf("os.environ", map[string]any{"A": "1", "B": Computed{}}))

	sometimes := conf("nb_execution_excludepatterns", []any{Perhaps("gpu*")})
	check("a.ipynb", "", sometimes)
	check("gpu.ipynb", "nbcheck does not follow `nb_execution_excludepatterns` in F, unverifiable", sometimes)
	check("a.ipynb", "_config.yml, which has settings of its build, cannot be read, unverifiable", conf(Unreadable, "_config.yml"))
}

// The results are those of Python's PurePath("/site/slow/deep/a.ipynb").match.
func TestMatchesFromRight(t *testing.T) {
	for pattern, want := range map[string]bool{
		"a.ipynb": true, "*.ipynb": true, "deep/*": true, "slow/*/*": true, "slow/**/*.ipynb": true, "/site/*/*/*": true, "./a.*": true, "[ab].*": true,
		"slow/*": false, "slow/**": false, "deep": false, "a": false, "/slow/*/*": false, "{a,b}.ipynb": false, "[!a].*": false,
	} {
		if got := matchesFromRight(pattern, "", "/site/slow/deep/a.ipynb"); got != want {
			t.Errorf("%s: got %v", pattern, got)
		}
	}
}

// The results for one group are those of jupytext's paired_paths.
func TestTwins(t *testing.T) {
	for _, c := range []struct{ file, formats, want string }{
		{"a/b.ipynb", "ipynb,py:percent", "a/b.py"},
		{"a/notebooks/x/b.ipynb", "notebooks///ipynb,scripts///py", "a/scripts/x/b.py"},
		{"docs/nb/x/b.ipynb", "docs/nb///ipynb,docs/src///md", "docs/src/x/b.md"},
		{"a/notebooks/b.ipynb", "notebooks//ipynb,scripts//py", "a/scripts/b.py"},
		{"a/b.ipynb", "ipynb,scripts//py", "a/scripts/b.py"},
		{"a/scripts/b.py", "ipynb,scripts//py", "a/b.ipynb"},
		{"a/nb/b.ipynb", "ipynb,../scripts//py", "a/scripts/b.py"},
		{"a/scripts/b.py", "../nb//ipynb,../scripts//py", "a/nb/b.ipynb"},
		{"b.pct.py", "ipynb,.pct.py:percent,py:light", "b.ipynb b.py"},
		{"a/b.ipynb", "ipynb,nb_/md:myst,Rmd", "a/nb_b.md a/b.Rmd"},
		{"a/b_nb.py", "notebook,_nb.py", "a/b.ipynb"},
		{"other/b.ipynb", "notebooks///ipynb,scripts///py", ""},
		{"other/b.ipynb", "notebooks///ipynb,scripts///py;ipynb,md", "other/b.md"},
	} {
		if got := strings.Join(Twins(c.file, c.formats), " "); got != c.want {
			t.Errorf("%s under %s: got %q, want %q", c.file, c.formats, got, c.want)
		}
	}
}
