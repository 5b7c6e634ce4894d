package bilingual

import (
	"path"
	"slices"
	"strings"

	"nbcheck/internal/config"
	"nbcheck/internal/diag"
	"nbcheck/internal/notebook"
	"nbcheck/internal/site"
)

// counterpart finds another locale's file of a page.
func (v version) counterpart(locale string) (version, bool) {
	file := v.layout.Counterpart(v.file, locale)
	page, _, _ := v.layout.Split(file)
	return version{v.layout, file, page, locale}, file != ""
}

// needsTranslations reports whether a file in the source locale is a page that readers see.
func (c *Checker) needsTranslations(source version) bool {
	isHidden := strings.HasPrefix(source.page, ".") || strings.Contains(source.page, "/.") // such as .github's templates
	if isHidden || !c.project.Sites.Publishes(source.file) || c.project.Excluded(c.project.Abs(source.file)) {
		return false
	}
	if locale, unlisted := source.layout.Unlisted(source.page); unlisted {
		c.count(source.file, "translation", "`"+locale+"` is not among the site's locales")
		return false
	}
	return true
}

// isExempt matches the globs of config against a page's name, and against its path from the root.
func (c *Checker) isExempt(v version, locale string) bool {
	settings := c.project.Config.Translations
	globs := slices.Concat(settings.Exempt, settings.ExemptByLocale[locale])
	return config.Matches(globs, v.file) || v.page != "" && config.Matches(globs, v.page)
}

const builtTranslation = "it is downloaded or generated, by `site.generated`, .gitignore or a build script"

// judgePair judges a source page's translation into one locale.
func (c *Checker) judgePair(source version, locale string) {
	original := c.summaryOf(source.file)
	translation, found := source.counterpart(locale)
	var lack string
	switch {
	case !found:
		lack = "; create `" + source.layout.Path(source.page, locale) + "`"
	case !c.project.Sites.Publishes(translation.file):
		lack = ", since `" + translation.file + "` is a draft or is excluded; publish it"
	case c.summaryOf(translation.file).empty && !original.empty:
		lack = ", since `" + translation.file + "` is empty; write it"
	case c.drift:
		c.judgeDrift(source, translation)
	}
	if source.layout.Optional || original.exempt || c.isExempt(source, locale) {
		return
	}
	if !found && c.project.IsBuilt(source.layout.Path(source.page, locale)) {
		c.count(source.file, "translation", builtTranslation)
		return
	}
	c.tally(source.file, locale, lack)
}

// tally counts a page that needs a translation. The lack is the rest of a message, or "" if it has one.
func (c *Checker) tally(file, locale, lack string) {
	count := c.completeness[locale]
	count.Locale, count.Pages = locale, count.Pages+1
	if lack == "" {
		count.Translated++
	} else if !slices.Contains(c.project.Config.Translations.Partial, locale) {
		c.report(diag.Findingf(diag.MissingTranslation, diag.FileStart(c.project.Abs(file)), locale, "`%s` has no `%s` translation%s", file, locale, lack))
	}
	c.completeness[locale] = count
}

// judgeOrphan reports a translation that has no source.
func (c *Checker) judgeOrphan(v version) {
	if !c.project.Sites.Publishes(v.file) || c.isExempt(v, v.locale) {
		return
	}
	wanted := v.layout.Path(v.page, v.layout.Source)
	if c.project.IsBuilt(wanted) {
		c.count(v.file, "translation", "its source is generated")
		return
	}
	if name := path.Base(v.file); site.IsReadme(name) && c.project.Sites.Files().IsFile(name) {
		c.count(v.file, "translation", "its source may be the project's README")
		return
	}
	advice := "; delete it, restore the source, or list it under `translations.exempt`"
	if page, found := c.probableSource(v); found {
		advice = "; if it translates `" + v.layout.Find(page, v.layout.Source) + "`, rename it to `" + v.layout.Path(page, v.locale) + "`"
	}
	c.report(diag.Findingf(diag.OrphanTranslation, diag.FileStart(c.project.Abs(v.file)), v.locale, "this `%s` translation has no source, since `%s` does not exist%s", v.locale, wanted, advice))
}

// maxCandidates keeps many orphans in a large site from taking quadratic time.
const maxCandidates = 500

// probableSource picks, among the pages that a locale lacks, the one that an orphan was probably
// written for: one that moved, one with a near name, or the only one in its folder.
func (c *Checker) probableSource(orphan version) (string, bool) {
	lacking := c.lacking(orphan.layout, orphan.locale)
	name := path.Base(orphan.page)
	moved := lacking.byName[name]
	if isIndex := strings.Contains(name, "index.") || strings.HasPrefix(name, "README."); len(moved) > 0 && (!isIndex || len(moved) == 1) && len(moved) <= maxCandidates {
		return diag.NearestWithin(orphan.page, slices.Values(moved), len(orphan.page)+len(moved[0]))
	}
	beside := lacking.byFolder[path.Dir(orphan.page)]
	if len(beside) == 0 || len(beside) > maxCandidates {
		return "", false
	}
	bare := strings.TrimSuffix(name, path.Ext(name))
	if page, found := diag.NearestWithin(orphan.page, slices.Values(beside), (len(bare)+1)/3); found {
		return page, true
	}
	grown := slices.IndexFunc(beside, func(page string) bool {
		other := strings.TrimSuffix(path.Base(page), path.Ext(page))
		return strings.Contains(other, bare) || strings.Contains(bare, other)
	})
	return beside[max(grown, 0)], grown >= 0 || len(beside) == 1 && notebook.FormatOf(beside[0]) == notebook.FormatOf(name)
}

// untranslated holds the source pages that one locale lacks.
type untranslated struct{ byName, byFolder map[string][]string }

func (c *Checker) lacking(layout *site.Layout, locale string) untranslated {
	key := version{layout: layout, locale: locale}
	pages, known := c.untranslated[key]
	if known {
		return pages
	}
	pages = untranslated{map[string][]string{}, map[string][]string{}}
	for _, file := range layout.Files(layout.Source) {
		page, _, _ := layout.Split(file)
		if !notebook.FormatOf(file).Prose || !c.project.Sites.Publishes(file) {
			continue
		}
		if _, found := (version{layout, file, page, layout.Source}).counterpart(locale); !found {
			pages.byName[path.Base(page)] = append(pages.byName[path.Base(page)], page)
			pages.byFolder[path.Dir(page)] = append(pages.byFolder[path.Dir(page)], page)
		}
	}
	c.untranslated[key] = pages
	return pages
}
