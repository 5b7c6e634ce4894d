// Package bilingual pairs pages across locales, and reports what is missing, orphaned or adrift.
// It never guesses a language from text: it checks only what exists and what is equal.
package bilingual

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"nbcheck/internal/config"
	"nbcheck/internal/diag"
	"nbcheck/internal/disk"
	"nbcheck/internal/notebook"
	"nbcheck/internal/project"
	"nbcheck/internal/site"
)

// Completeness says how much of the docs one locale has.
type Completeness struct {
	Locale     string `json:"locale"`
	Pages      int    `json:"pages"` // that need a translation
	Translated int    `json:"translated"`
}

// Checker collects documents, and judges the pairs that they belong to.
type Checker struct {
	project *project.Project
	drift   bool

	mutex      sync.Mutex
	given      []version
	catalogued []catalogPage
	summaries  map[string]*summary // by path from the root

	catalogs  disk.Memo[*catalog]
	sentences disk.Memo[[]string] // by page

	untranslated map[version]untranslated // by layout and locale
	verdict      diag.Verdict
	completeness map[string]Completeness
}

// version is one locale's file of a page.
type version struct {
	layout             *site.Layout
	file, page, locale string
}

// New returns a checker for a project's documents. With drift, it also compares each pair.
func New(p *project.Project, drift bool) *Checker {
	return &Checker{
		project: p, drift: drift, summaries: map[string]*summary{},
		untranslated: map[version]untranslated{}, completeness: map[string]Completeness{},
	}
}

// Add notes a document, if it is a page with locales. Aliases are its other paths, through
// symbolic links. It is safe for concurrent use, and keeps none of the document.
func (c *Checker) Add(doc *notebook.Document, aliases ...string) {
	if !doc.Format.Prose {
		return
	}
	c.addCatalogued(doc)
	for _, path := range append([]string{doc.Path}, aliases...) {
		v := version{file: c.project.Rel(path)}
		v.layout, v.page, v.locale = c.project.Sites.TranslationsOf(v.file)
		if v.layout == nil {
			continue
		}
		var summarised *summary
		if !v.layout.Inferred {
			summarised = summarise(doc, c.drift)
		}
		c.mutex.Lock()
		c.given, c.summaries[v.file] = append(c.given, v), summarised
		c.mutex.Unlock()
	}
}

// Finish judges every pair that an added document belongs to. With whole, those are all of the
// project's documents, and each locale's completeness is known.
func (c *Checker) Finish(whole bool) (diag.Verdict, []Completeness) {
	slices.SortFunc(c.given, func(a, b version) int { return strings.Compare(a.file, b.file) })
	judged := map[version]bool{}
	judge := func(source version, locale string) {
		if pair := (version{source.layout, source.file, source.page, locale}); !judged[pair] {
			judged[pair] = true
			c.judgePair(source, locale)
		}
	}
	for _, v := range c.given {
		switch {
		case v.layout.Site != nil && v.layout.Site.Unchecked != "":
			c.count(v.file, "translation", v.layout.Site.Unchecked)
		case v.layout.Inferred:
			if v.locale != v.layout.Source {
				c.count(v.file, "translation", "no config names its locale; set `translations` in "+config.FileName)
			}
		case v.locale == v.layout.Source:
			if c.needsTranslations(v) {
				for _, locale := range v.layout.Locales {
					judge(v, locale)
				}
			}
		case slices.Contains(v.layout.Locales, v.locale):
			if source, found := v.counterpart(v.layout.Source); !found {
				c.judgeOrphan(v)
			} else if c.needsTranslations(source) {
				judge(source, v.locale)
			}
		}
	}
	c.judgeCatalogs()
	if !whole {
		return c.verdict, nil
	}
	c.judgeConfig()
	return c.verdict, slices.SortedFunc(maps.Values(c.completeness), func(a, b Completeness) int { return strings.Compare(a.Locale, b.Locale) })
}

// judgeConfig reports settings that check nothing, since a wrong pattern would otherwise pass.
func (c *Checker) judgeConfig() {
	settings := c.project.Config.Translations
	at := diag.FileStart(cmp.Or(c.project.Config.Path, c.project.Abs(config.FileName)))
	layouts := slices.DeleteFunc(slices.Clone(c.project.Sites.Translations()), func(l *site.Layout) bool { return l.Inferred })
	if len(layouts)+len(c.catalogued) == 0 && (settings.Source != "" || settings.Layout != "" || settings.Dir != "") {
		c.report(diag.Findingf(diag.NothingChecked, at, "", "`translations` names no locale to translate into, and no site's config does; set `translations.locales`"))
	}
	for _, layout := range layouts {
		hasPage := slices.ContainsFunc(c.given, func(v version) bool { return v.layout == layout && v.locale == layout.Source })
		if layout.Site == nil && !hasPage {
			c.report(diag.Findingf(diag.NothingChecked, at, layout.Source, "no page is found in the source locale, at `%s`; correct `translations`", layout.Path(config.PagePlaceholder, layout.Source)))
		}
	}
}

// summaryOf returns what is known of a file, reading it if it was not among the documents.
func (c *Checker) summaryOf(file string) *summary {
	if c.summaries[file] == nil {
		c.summaries[file] = summarise(c.project.Load(project.File{Path: c.project.Abs(file)}), c.drift)
	}
	return c.summaries[file]
}

func (c *Checker) report(finding diag.Finding) {
	c.verdict.Findings = append(c.verdict.Findings, finding)
}

// count records that something about a file is unchecked.
func (c *Checker) count(file, what, reason string) {
	c.verdict.Unchecked = append(c.verdict.Unchecked, diag.UncheckedAt(diag.FileStart(c.project.Abs(file)), what, reason))
}
