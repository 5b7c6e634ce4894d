package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"nbcheck/internal/accepted"
	"nbcheck/internal/bilingual"
	"nbcheck/internal/diag"
	"nbcheck/internal/gocode"
	"nbcheck/internal/links"
	"nbcheck/internal/names"
	"nbcheck/internal/notebook"
	"nbcheck/internal/project"
	"nbcheck/internal/report"
)

// fragmentsForAdvice is how many faults in Markdown code suggest a project written in excerpts.
const fragmentsForAdvice = 5

func checkCommand(x *invocation) *cobra.Command {
	return &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Check names, syntax, imports, links and translations, executing nothing",
		Example: `  nbcheck check                          # the whole project
  nbcheck check analysis.ipynb docs/
  nbcheck check --select broken-link,broken-anchor
  nbcheck check --format sarif --output nbcheck.sarif`,
		RunE: func(_ *cobra.Command, paths []string) error { return x.check(paths) },
	}
}

func (x *invocation) check(paths []string) error {
	if err := x.open(paths); err != nil {
		return err
	}
	files, err := x.inspect()
	if err != nil {
		return err
	}
	if x.report.Summary.Files == 0 && x.walksFolders() {
		x.addFinding(diag.Findingf(diag.NothingChecked, x.projectLocation(), "",
			"found no notebook and no Markdown page; check the path, .gitignore and `exclude`"))
	}
	x.filter.apply(&x.report)
	x.reportStale(files)
	x.adviseAdoption()
	return x.publish()
}

// inspect runs the static checks that are on, and returns the files that it read. Each document is
// dropped once it is checked, so that memory does not grow with the project.
func (x *invocation) inspect() ([]project.File, error) {
	wantsCode := x.filter.wants(diag.SyntaxError, diag.UnboundName, diag.UsedBeforeBound, diag.MultipleDefinitions, diag.DependencyCycle, diag.MissingImport)
	wantsLinks := x.filter.wants(diag.BrokenLink, diag.BrokenAnchor, diag.SplitURL)
	wantsTranslations := x.filter.wants(diag.MissingTranslation, diag.OrphanTranslation, diag.TranslationDrift)

	files, err := x.find(project.FindOptions{Text: wantsLinks})
	if err != nil {
		return nil, err
	}
	python := names.New(x.config.Root, x.project.Folders, x.config.Python.Preamble)
	linked := links.New(x.project)
	translated := bilingual.New(x.project, x.filter.wants(diag.TranslationDrift))
	x.each(files, func(i int, doc *notebook.Document) {
		defer doc.Release()
		if wantsLinks {
			linked.Add(doc, files[i].Aliases...)
		}
		if wantsTranslations {
			translated.Add(doc, files[i].Aliases...)
		}
		if !isDocument(doc) {
			return
		}
		x.admit(doc)
		if wantsCode {
			x.add(python.Check(doc))
			x.add(gocode.Check(doc))
		}
		if x.filter.wants(diag.StoredOutputs) {
			x.add(notebook.CheckStoredOutputs(doc))
		}
	})

	whole := x.wholeProject()
	if wantsLinks {
		x.add(linked.Finish(whole))
	} else if wantsTranslations { // a site's config that cannot be read names no locales
		for _, site := range x.project.Sites.All() {
			x.add(site.Problems)
		}
	}
	if wantsTranslations {
		verdict, locales := translated.Finish(whole)
		x.add(verdict)
		x.addCompleteness(locales)
	}
	return files, nil
}

func (x *invocation) addCompleteness(locales []bilingual.Completeness) {
	if len(locales) == 0 {
		return
	}
	table := report.Table{Title: "Translations", Header: []string{"Locale", "Translated", "Pages", "Complete"}}
	for _, l := range locales {
		table.Rows = append(table.Rows, []string{l.Locale, strconv.Itoa(l.Translated), strconv.Itoa(l.Pages), report.Percent(l.Translated, l.Pages)})
	}
	x.report.AddSection("translations", locales, table)
}

// reportStale adds the accepted findings that this run would have met, and did not.
func (x *invocation) reportStale(files []project.File) {
	if !x.filter.wants(diag.StaleAccepted) {
		return
	}
	whole := x.wholeProject()
	stale := x.filter.accepted.Stale(func(key accepted.Key) bool {
		// One file's links and translations can depend on files that a partial run has not seen.
		info, _ := key.Rule.Info()
		local := info.Group == "names" || info.Group == "reading"
		path := filepath.Join(x.config.Root, key.Path)
		return x.filter.wants(key.Rule) && (whole || local && slices.ContainsFunc(files, func(f project.File) bool { return f.Path == path }))
	})
	for _, finding := range stale {
		finding.Severity = x.filter.severities[diag.StaleAccepted]
		x.report.Findings = append(x.report.Findings, finding)
	}
}

// adviseAdoption points a project whose pages are full of excerpts to `nbcheck init`.
func (x *invocation) adviseAdoption() {
	excerpts := 0
	for _, finding := range x.report.Findings {
		if finding.Cell == 0 && (finding.Rule == diag.UnboundName || finding.Rule == diag.SyntaxError) {
			excerpts++
		}
	}
	if excerpts < fragmentsForAdvice {
		return
	}
	if _, err := os.Stat(filepath.Join(x.config.Root, accepted.FileName)); err != nil {
		x.note(fmt.Sprintf("%d findings are in Markdown code, which may be fragments; `nbcheck init` accepts today's findings, so that only new ones fail", excerpts))
	}
}
