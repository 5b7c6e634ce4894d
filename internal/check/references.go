package check

import (
	"nbcheck/internal/diag"
	"nbcheck/internal/notebook"
	"nbcheck/internal/site/sphinx"
)

func startReferences(c *Command) pass {
	checker := &sphinx.Checker{Sites: c.Sites, Rel: c.Rel, IsBuilt: c.IsBuilt, IsChangelog: c.IsChangelog}
	return pass{
		add:    func(doc *notebook.Document, _ []string) diag.Verdict { return checker.Add(doc) },
		finish: checker.Finish,
	}
}
