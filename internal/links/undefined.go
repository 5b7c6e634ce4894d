package links

import (
	"cmp"
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/lazy"
	"nbcheck/internal/outline"
	"nbcheck/internal/site"
)

const buildMayDefine = "the site's build may define the reference"

// plainLabel matches a label that is no dotted name, and whose slug is the same by every rule.
var plainLabel = lazy.Regexp(`^\w+(?:[ -]\w+)*$`)

// readUndefined reports a reference that nothing defines, unless a build may.
func (r *reader) readUndefined(link outline.Link) {
	link.Written = strings.Join(strings.Fields(link.Written), " ") // a label may be wrapped
	target := site.Target{Fault: "nothing defines that reference, so the page shows the brackets; add a line `[" + link.Written + "]: URL`"}
	own := r.project.Sites.Of(r.file)
	var headingIn *site.Site
	switch {
	case strings.Contains(link.Written, "://"):
		target.Fault = "a URL goes in parentheses, not in brackets"
	case r.project.IsChangelog(r.project.Abs(r.file)) && !r.defining.Get(r.file, r.definesAny):
		target = site.Target{Unchecked: "a changelog with no definitions is a fragment, or means its brackets"}
	case r.project.Sites.IsForGenerator(r.file):
		target = site.Target{Unchecked: site.ForUnknownGenerator}
	case own != nil && own.Tentative && own.Files.Page(r.file).Contains("\n["+link.Written+"]:"):
		target = site.Target{Unchecked: "the site's Markdown may see a definition where CommonMark does not"}
	case own == nil && r.project.Sites.Files().Page(r.file).Contains("\n["+link.Written+"]:") && !r.mayDefine(link.Written):
		target.Fault = "its definition is read as text; put a blank line above the definitions, and no bracket within any label"
	case link.Unchecked == "" && plainLabel().MatchString(link.Written) && resolvesOnlyItsOwn(own):
		headingIn = own
	case link.Unchecked != "" || r.mayDefine(link.Written):
		target = site.Target{Unchecked: cmp.Or(link.Unchecked, buildMayDefine)}
	}
	r.keep(pending{noun: "link", written: link.Written, headingIn: headingIn, readings: []reading{{Target: target}}}, link.Text, link.Span)
}

// mayDefine reports whether a build adds to the page, or has a plugin that resolves labels. Such a
// plugin also gets the names of objects in a changelog or a README that the site takes in.
func (r *reader) mayDefine(label string) bool {
	sites := r.project.Sites
	resolves := func(s *site.Site) bool { return s != nil && s.Dialect.ResolvesLabels() }
	return resolves(sites.Of(r.file)) || strings.ContainsAny(label, ".`") && slices.ContainsFunc(sites.All(), resolves) ||
		r.own != nil && r.own.Unchecked != "" || sites.Views(r.file)[0].Follow(site.Link{}).AnchorsUnchecked != "" ||
		sites.MayAddAnchor(r.file, label, nil) != "" || r.templated.Get(r.file, r.definesByTemplate)
}

// referenceBefore matches what stands before the target in [text][label](target) or [label][](target).
var referenceBefore = lazy.Regexp(`(?:\]\[([^\[\]]+)|\[([^\[\]]+)\]\[)\]\($`)

const referenceReach = 100 // bytes

// mayFollowReference reports whether a link is only a remark in parentheses, once a build defines the label before it.
func (r *reader) mayFollowReference(link outline.Link) bool {
	match := referenceBefore().FindStringSubmatch(link.Text.Value[max(link.Span.Start-referenceReach, 0):link.Span.Start])
	return match != nil && r.mayDefine(match[1]+match[2])
}

var definition = lazy.Regexp(`(?m)^ {0,3}\[[^\[\]\n]+\]: `)

func (c *Checker) definesAny(file string) bool {
	text, _ := c.project.Sites.Files().Read(file)
	return definition().MatchString(text)
}

var templatedDefinition = lazy.Regexp(`(?m)^\[[^\]\n]*\{\{.*\]:`)

// definesByTemplate reports whether a site's page leaves the label of a definition to a template.
func (c *Checker) definesByTemplate(file string) bool {
	own := c.project.Sites.Of(file)
	if own == nil {
		return false
	}
	text, _ := own.Files.Read(file)
	return templatedDefinition().MatchString(text)
}

// resolvesOnlyItsOwn reports whether autorefs takes a site's labels from its pages alone: no other
// plugin adds any, and mkdocstrings has no handler's settings, which may import an inventory.
func resolvesOnlyItsOwn(s *site.Site) bool {
	if s == nil || !s.Dialect.ResolvesLabels() || s.Unchecked != "" || s.AnchorsUnchecked != "" {
		return false
	}
	for name, options := range s.Dialect.Plugins {
		if !slices.Contains([]string{"search", "autorefs", "mkdocstrings"}, name) || options["handlers"] != nil {
			return false
		}
	}
	return true
}

// ruleOnHeading looks for a label among the anchors of a whole site, as autorefs does.
func (c *Checker) ruleOnHeading(link pending, fault string) ruling {
	ruled := ruling{rule: diag.BrokenLink, cause: fault}
	slug := strings.ToLower(strings.ReplaceAll(link.written, " ", "-"))
	index := c.indexOf(link.headingIn)
	if index.lists(link.written, slug, c.anchorsIn) {
		return ruling{}
	}
	if index.open == nil {
		index.open = c.openPages(index.pages)
	}
	for _, file := range index.open {
		for _, id := range [...]string{link.written, slug} {
			found, reason := c.lookUp(file, id)
			if found {
				return ruling{}
			}
			if reason != "" || c.project.Sites.MayAddAnchor(file, id, nil) != "" {
				ruled = unchecked("link", buildMayDefine)
			}
		}
	}
	return ruled
}

// openPages returns those that may have ids which they do not list, and the first, for what a theme adds to any.
func (c *Checker) openPages(pages []string) (open []string) {
	for i, file := range pages {
		if a := c.anchorsIn(file); i == 0 || a.Unchecked != "" || a.Partials != nil || c.project.Sites.MayAddAnchor(file, "", nil) != "" {
			open = append(open, file)
		}
	}
	return open
}

// idIndex gathers a site's ids, so that a label that works costs no search of every page.
type idIndex struct {
	pages []string
	read  int // how many of them are in ids
	ids   map[string]bool
	open  []string // found when a label is first in no page
}

func (c *Checker) indexOf(s *site.Site) *idIndex {
	if c.indexes[s] == nil {
		index := &idIndex{ids: map[string]bool{}}
		for _, layout := range s.Layouts {
			index.pages = append(index.pages, slices.DeleteFunc(layout.Files(layout.Source), func(file string) bool { return !site.IsMarkdown(file) })...)
		}
		c.indexes[s] = index
	}
	return c.indexes[s]
}

// lists reports whether a page lists a label or its slug. It reads no further than it must, since a check may be of one file.
func (x *idIndex) lists(label, slug string, anchorsIn func(file string) *outline.Anchors) bool {
	for ; !x.ids[label] && !x.ids[slug]; x.read++ {
		if x.read == len(x.pages) {
			return false
		}
		for _, id := range anchorsIn(x.pages[x.read]).All() {
			x.ids[id] = true
		}
	}
	return true
}
