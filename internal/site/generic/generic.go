// Package generic stands for the generators whose URLs nbcheck does not model. A link to a file is
// still judged; one that is written as a URL counts as unchecked unless a source of that name exists.
package generic

import (
	"path"
	"slices"
	"strings"

	"nbcheck/internal/config"
	"nbcheck/internal/markdown"
	"nbcheck/internal/site"
	"nbcheck/internal/site/anchor"
)

// generator is the site of one of the profiles.
type generator struct {
	*site.Site
	profile
	content string // the folder of the pages
}

// Load recognises a site in a folder that no modelled generator has taken.
func Load(at site.Folder) []*site.Site {
	if at.Taken {
		return nil
	}
	for _, known := range profiles {
		for name := range strings.FieldsSeq(known.markers) {
			if !at.Has(name) || known.repeats && isAbove(at, name) {
				continue
			}
			marker := path.Join(at.Dir, name)
			if content, _ := at.Files.Read(marker); strings.Contains(content, known.holding) {
				return []*site.Site{known.site(at, marker)}
			}
		}
	}
	return nil
}

// isAbove reports whether a folder around one has a file of some name.
func isAbove(at site.Folder, name string) bool {
	for dir := at.Dir; dir != "." && !site.Escapes(dir); {
		if dir = path.Dir(dir); at.Files.IsFile(path.Join(dir, name)) {
			return true
		}
	}
	return false
}

func (p profile) site(at site.Folder, marker string) *site.Site {
	g := &generator{Site: at.NewSite(marker, p.flavor), profile: p}
	g.Generator, g.Dialect.MDX, g.Dialect.HeadingIDs, g.Tentative = g, p.components, p.rule, true
	given := ""
	if p.setting != "" {
		values, key := g.ReadConfig(marker).Values, p.setting
		if table, rest, inTable := strings.Cut(key, "."); inTable {
			values, key = values.Section(table), rest
		}
		given = values.Text(key)
	}
	g.content = g.Path(given, p.pages)
	if p.ownAnchors {
		g.AnchorsUnchecked = p.name + " makes anchors by its own rule"
	}
	g.Themes = []string{path.Join(at.Dir, ".vuepress")}
	if p.output != "" {
		g.Output = []string{path.Join(at.Dir, p.output)}
	}
	g.AddLayout(site.PlainLayout(at.Files, g.content))
	return g.Site
}

// Unknown stands for a site of which nbcheck.yaml gives the URL, and no generator is known.
func Unknown(at site.Folder) []*site.Site {
	g := &generator{Site: at.NewSite(config.FileName, markdown.GitHub), profile: profile{name: "an unknown generator"}, content: "."}
	if at.Files.IsFolder("docs") {
		g.content = "docs"
	}
	g.Generator, g.AnchorsUnchecked = g, "the site's generator is not known"
	g.SetURL(at.Config.Site.URL)
	return []*site.Site{g.Site}
}

func (g *generator) MayAddAnchor(file, fragment string, known []string) string {
	page := g.Files.Page(file)
	hasPart := func(part string) bool { return strings.Contains("#"+fragment, part) }
	switch {
	case slices.ContainsFunc(g.ownIDs, hasPart), slices.ContainsFunc(g.includes, page.Contains), g.components && page.IsGivenToComponent(fragment):
		return g.name + " may make the anchor of something other than a heading"
	case !g.keepsCase && fragment != strings.ToLower(fragment): // no heading's id is so
	case page.MayBeReworded(fragment, known) != "", g.spells != nil && page.MayBeReworded(g.spells.Replace("#"+fragment), known) != "",
		g.ascii && anchor.MayBeInASCII(fragment, known) != "":
		return anchor.Reworded
	}
	if g.components {
		return page.MayBeIncluded(fragment)
	}
	return page.MayBeAdded(fragment)
}
