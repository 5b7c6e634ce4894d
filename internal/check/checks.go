package check

import (
	"strconv"

	"nbcheck/internal/bilingual"
	"nbcheck/internal/data"
	"nbcheck/internal/diag"
	"nbcheck/internal/links"
	"nbcheck/internal/notebook"
	"nbcheck/internal/project"
)

// checks is every static check. The rules about reading a document need none: its reader finds those.
var checks = []check{
	{
		rules: []diag.Rule{
			diag.SyntaxError, diag.UnboundName, diag.UsedBeforeBound, diag.MultipleDefinitions, diag.DependencyCycle,
			diag.MissingImport, diag.MissingMember, diag.BadCall, diag.BrokenReference,
		},
		start: startCode,
	},
	{
		rules: []diag.Rule{diag.InvalidData},
		start: func(*Command) pass { return eachDocument(data.Check) },
	},
	{
		rules:      []diag.Rule{diag.StoredOutputs},
		readsTwins: true,
		start:      func(*Command) pass { return eachDocument(notebook.CheckStoredOutputs) },
	},
	{
		rules:     []diag.Rule{diag.BrokenLink, diag.BrokenAnchor, diag.SplitURL},
		readsText: true,
		start:     startLinks,
	},
	{
		rules: []diag.Rule{diag.BrokenReference},
		start: startReferences,
	},
	{
		rules: []diag.Rule{diag.MissingTranslation, diag.OrphanTranslation, diag.TranslationDrift},
		start: startTranslations,
	},
	{
		// A site whose config cannot be read names no locales, so translations need this too.
		rules: []diag.Rule{diag.Unreadable, diag.MissingTranslation, diag.OrphanTranslation, diag.TranslationDrift},
		start: startSiteConfigs,
	},
}

// eachDocument makes a pass of a function that needs to see only one document at a time.
func eachDocument(judge func(*notebook.Document) diag.Verdict) pass {
	return pass{add: func(doc *notebook.Document, _ []string) diag.Verdict {
		if !project.IsDocument(doc) {
			return diag.Verdict{}
		}
		return judge(doc)
	}}
}

func startLinks(c *Command) pass {
	checker := links.New(c.Project)
	return pass{
		add: func(doc *notebook.Document, aliases []string) diag.Verdict {
			checker.Add(doc, aliases...)
			return diag.Verdict{}
		},
		finish: func() diag.Verdict { return checker.Finish(c.IsWhole()) },
	}
}

func startTranslations(c *Command) pass {
	checker := bilingual.New(c.Project, c.Policy.Wants(diag.TranslationDrift))
	return pass{
		add: func(doc *notebook.Document, aliases []string) diag.Verdict {
			checker.Add(doc, aliases...)
			return diag.Verdict{}
		},
		finish: func() diag.Verdict {
			verdict, locales := checker.Finish(c.IsWhole())
			if len(locales) > 0 {
				verdict.Sections = append(verdict.Sections, completeness(locales))
			}
			return verdict
		},
	}
}

func completeness(locales []bilingual.Completeness) diag.Section {
	table := diag.Table{Title: "Translations", Header: []string{"Locale", "Translated", "Pages", "Complete"}}
	for _, l := range locales {
		table.Rows = append(table.Rows, []string{l.Locale, strconv.Itoa(l.Translated), strconv.Itoa(l.Pages), diag.Percent(l.Translated, l.Pages)})
	}
	return diag.Section{Key: "translations", Value: locales, Tables: []diag.Table{table}}
}

// startSiteConfigs reports what is wrong with the sites' configs, unless the check of links does.
func startSiteConfigs(c *Command) pass {
	return pass{finish: func() (verdict diag.Verdict) {
		if !c.Policy.Wants(diag.BrokenLink, diag.BrokenAnchor, diag.SplitURL) {
			for _, site := range c.Sites.All() {
				verdict.Merge(site.Problems)
			}
		}
		return verdict
	}}
}
