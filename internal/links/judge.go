package links

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/markdown"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outline"
	"nbcheck/internal/site"
	"nbcheck/internal/site/anchor"
	"nbcheck/internal/source"
)

// ruling is what a link comes to in one locale: sound, broken or unchecked.
type ruling struct {
	rule            diag.Rule
	cause           string
	what, unchecked string // the link or its anchor, and why it cannot be judged
}

// judge reports a link that is broken where its author sees it once, and otherwise once for each
// translation in which it breaks.
func (c *Checker) judge(link pending) []diag.Finding {
	own := c.rule(link, link.readings[0])
	if c.isSplit(link, own) {
		return []diag.Finding{diag.Findingf(diag.SplitURL, link.at, link.written,
			"the URL `%s` is wrapped across two lines, so only its first part is a link; put it on one line", link.joined.written)}
	}
	if own.rule != "" && c.isPart(link) {
		own = unchecked("link", "in a part that is meant for the pages that include it")
	}
	if own.rule != "" {
		return []diag.Finding{diag.Findingf(own.rule, link.at, link.written, "broken %s `%s`: %s", link.noun, link.written, own.cause)}
	}
	if own.unchecked != "" {
		c.verdict.Checked.Links--
		c.verdict.Unchecked = append(c.verdict.Unchecked, diag.UncheckedAt(link.at, own.what, own.unchecked))
		return nil
	}
	var findings []diag.Finding
	for _, other := range link.readings[1:] {
		if ruled := c.rule(link, other); ruled.rule != "" {
			findings = append(findings, diag.Findingf(ruled.rule, link.at, link.written,
				"broken %s `%s` in the `%s` site, which shows this page untranslated: %s", link.noun, link.written, other.fallbackFor, ruled.cause))
		}
	}
	return findings
}

// isSound reports whether a link's anchor is found in every locale.
func (c *Checker) isSound(link pending) bool {
	return link.joined == nil && link.fragment != "" && !slices.ContainsFunc(link.readings, func(at reading) bool {
		if !at.Exists() || at.File == "" || !notebook.FormatOf(at.File).HasReader() {
			return true
		}
		found, _ := c.lookUp(at.File, link.fragment)
		return !found
	})
}

// isSplit reports whether a URL goes on in the next line. If its first part works alone, an
// ordinary word there proves nothing, even one that names a page.
func (c *Checker) isSplit(link pending, own ruling) bool {
	if link.joined == nil {
		return false
	}
	joined := c.rule(*link.joined, link.joined.readings[0])
	if joined.rule != "" {
		return false
	}
	rest := strings.TrimPrefix(link.joined.written, link.written)
	cutShort := strings.HasSuffix(link.written, "-") || strings.HasSuffix(link.written, "#")
	if joined.unchecked != "" {
		return cutShort
	}
	return own.rule != "" || cutShort || strings.ContainsAny(rest, "/#")
}

// worksOnGitHub reports whether a link that is followed on GitHub finds its anchor there. GitHub has its
// own ids even for a site's page, tries a fragment in lower case too, and calls each page "readme".
func (c *Checker) worksOnGitHub(link pending, file string) bool {
	sites, fragment := c.project.Sites, strings.ToLower(link.fragment)
	switch {
	case !site.IsMarkdown(file):
		return false
	case sites.Of(file) == nil:
		found, _ := c.lookUp(file, fragment)
		return found && !sites.IsForGenerator(file) || fragment == "readme"
	case sites.Of(link.document) != nil || link.parsed.Path == "": // which a whole URL and a config's entry lack
		return false
	}
	return fragment == "readme" || c.onGitHub.Get(file, func(string) anchor.Set {
		text, _ := sites.Of(file).Files.Read(file)
		return anchor.Of(markdown.Parse(source.File(c.project.Abs(file), text), nil))
	}).Has(fragment)
}

// isInTranslation reports whether a page such as pots.da.md, of no site, means an anchor of cups.da.md by cups.md.
func (c *Checker) isInTranslation(link pending, file string) bool {
	tag := path.Ext(site.Stem(link.document))
	translation := site.Stem(file) + tag + path.Ext(file)
	if tag == "" || !site.LooksLikeLocale(tag[1:]) || c.project.Sites.Of(file) != nil || !c.project.Sites.Files().IsFile(translation) {
		return false
	}
	return slices.Contains(c.words.Get(translation, c.wordsOfIDs), anchor.WordsOf(link.fragment)) && translation != file
}

// isBuilt reports whether a build writes a missing target. A URL may name a folder or a notebook as well as
// a page, and a generated page's front matter may give it any name.
func (c *Checker) isBuilt(link pending, wanted string) bool {
	p, stem := c.project, site.Stem(wanted)
	isURL := site.IsMarkdown(wanted) && !strings.Contains(link.written, path.Ext(wanted))
	return p.IsBuilt(wanted) || path.Ext(wanted) == ".ipynb" && c.hasTextNotebook(stem) || isURL && (p.IsBuilt(stem+"/index.md") || p.Sites.MayWrite(stem+"/_index.md") || p.Sites.MayWrite(stem+".ipynb") || p.IgnoresPagesIn(path.Dir(wanted)))
}

// hasTextNotebook reports whether jupytext keeps a notebook as text, from which a build makes the .ipynb file.
func (c *Checker) hasTextNotebook(stem string) bool {
	return slices.ContainsFunc([]string{".md", ".py", ".Rmd"}, func(extension string) bool {
		return c.project.Sites.Files().Page(stem + extension).Contains("jupytext:")
	})
}

func unchecked(what, reason string) ruling {
	return ruling{what: what, unchecked: reason}
}

func (c *Checker) rule(link pending, at reading) ruling {
	switch {
	case link.headingIn != nil:
		return c.ruleOnHeading(link, at.Fault)
	case at.Unchecked != "":
		return unchecked("link", at.Unchecked)
	case at.Fault != "" && (at.Wanted != "" && c.isBuilt(link, at.Wanted) || at.Shadowing != "" && c.isBuilt(link, at.Shadowing)):
		return unchecked("link", "the target is generated, by `site.generated`, .gitignore or a build script")
	case at.Fault != "":
		return ruling{rule: diag.BrokenLink, cause: at.Fault + schemeHint(link.written)}
	case link.fragment == "":
		return ruling{}
	case at.File == "" || !notebook.FormatOf(at.File).HasReader():
		return unchecked("anchor", cmp.Or(at.AnchorsUnchecked, outline.NotAPage))
	}
	found, reason := c.lookUp(at.File, link.fragment)
	if found || c.worksOnGitHub(link, at.File) {
		return ruling{}
	}
	if reason := cmp.Or(reason, at.AnchorsUnchecked); reason != "" {
		return unchecked("anchor", reason)
	}
	if strings.HasPrefix(link.fragment, "scrollTo=") || strings.HasPrefix(link.fragment, "/") {
		return unchecked("anchor", "Colab reads it, or a script such as a slide show's")
	}
	if reason := c.project.Sites.MayAddAnchor(at.File, link.fragment, c.words.Get(at.File, c.wordsOfIDs)); reason != "" {
		return unchecked("anchor", reason)
	}
	if c.isInTranslation(link, at.File) {
		return unchecked("anchor", "the target's translation has it, and an unknown build may lead there")
	}
	page := "`" + at.File + "`"
	if at.File == link.document && link.at.Path == c.project.Abs(link.document) {
		page = "this page"
	}
	return ruling{rule: diag.BrokenAnchor, cause: fmt.Sprintf("%s has no anchor `#%s`%s", page, link.fragment, nearestAnchor(link.fragment, c.anchorsIn(at.File).All()))}
}
