// Package vitepress models VitePress. A link to a page is a URL: `tea` and `tea.md` lead to tea.md,
// and only `tea/` leads to tea/index.md.
package vitepress

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"nbcheck/internal/lazy"
	"nbcheck/internal/markdown"
	"nbcheck/internal/site"
	"nbcheck/internal/site/anchor"
	"nbcheck/internal/site/settings"
)

type generator struct {
	*site.Site
	src       string
	values    settings.Map
	rewrites  []func(string) (string, bool)
	computed  string // why a URL that seems to lead nowhere may still work
	index     func() *pageIndex
	ignored   func() []func(link string) bool
	hasOwnIDs func() bool
}

// Load reads the site in a folder.
func Load(at site.Folder) []*site.Site {
	if !at.Has(".vitepress") {
		return nil
	}
	var configs []string
	for _, ending := range []string{".js", ".ts", ".mjs", ".mts"} {
		configs = append(configs, path.Join(at.Dir, ".vitepress/config/index"+ending), path.Join(at.Dir, ".vitepress/config"+ending))
	}
	config := at.Files.First(configs...)
	v := &generator{Site: at.NewSite(cmp.Or(config, path.Join(at.Dir, ".vitepress")), markdown.GitHub), values: settings.Map{}}
	if config != "" {
		_, v.values = v.ReadScript()
	}
	v.Generator, v.index, v.ignored = v, sync.OnceValue(v.buildIndex), sync.OnceValue(v.readIgnored)
	v.src = v.Path(v.values.Text("srcDir"), ".")
	v.Output = []string{v.Path(v.values.Text("outDir"), ".vitepress/dist")}
	v.Themes = []string{path.Join(at.Dir, ".vitepress")}
	v.Dialect.ExplicitIDs, v.Dialect.Includes, v.Dialect.Root = true, markdown.VitePressIncludes, v.Files.Abs(v.src)
	v.Dialect.HeadingIDs, v.hasOwnIDs = anchor.VueRule, sync.OnceValue(v.findOwnIDs)
	included := sync.OnceValue(v.findIncluded)
	v.Includes = func(file string) bool { return included()[file] }
	v.readRewrites()
	if v.values == nil || v.values.Computes("srcDir") || v.values.Computes("rewrites") {
		v.computed = "the site's config computes where its pages are published"
	}
	v.AddLayout(v.layOut())
	return []*site.Site{v.Site}
}

func (v *generator) readRewrites() {
	rules := v.values.Section("rewrites")
	if rules == nil && v.values["rewrites"] != nil || rules.HasMoreKeys() {
		v.values["rewrites"] = settings.Computed{}
	}
	// The config's order is lost, and the longer pattern is the more particular one.
	for _, source := range slices.SortedFunc(maps.Keys(rules), func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }) {
		if rewrite := site.Rewrite("/"+source, "/"+rules.Text(source)); rewrite != nil && rules.Text(source) != "" {
			v.rewrites = append(v.rewrites, rewrite)
		} else {
			v.values["rewrites"] = settings.Computed{}
		}
	}
}

// layOut gives each locale its folder. The root's pages stand at the top, or in a folder named for
// their language that a rewrite takes off. A locale that links to another host is not built here.
func (v *generator) layOut() *site.Layout {
	given := v.values.Section("locales")
	var locales []string
	for _, locale := range slices.Sorted(maps.Keys(given)) {
		if given.Section(locale) != nil && locale != "root" && !strings.Contains(given.Section(locale).Text("link"), "//") {
			locales = append(locales, strings.Trim(locale, "/"))
		}
	}
	if len(locales) == 0 {
		return site.PlainLayout(v.Files, v.src)
	}
	source, _, _ := strings.Cut(cmp.Or(given.Section("root").Text("lang"), v.values.Text("lang"), "en"), "-")
	if given["root"] == nil && !slices.Contains(locales, source) && v.Files.First(path.Join(v.src, "index.md")) == "" {
		source = locales[0]
	}
	return site.NewLayout(v.Files, source, locales, nil, site.FolderForms(v.Files, v.src, source))
}

func (v *generator) Publishes(file, _ string) bool {
	name, _ := site.Below(v.src, file)
	isExcluded := func(glob string) bool {
		return doublestar.MatchUnvalidated(path.Clean(glob), name) || doublestar.MatchUnvalidated(path.Join(glob, "**"), name)
	}
	return path.Ext(file) == ".md" && !site.Holds("public", name) && !slices.ContainsFunc(v.values.Texts("srcExclude"), isExcluded)
}

var wholeInclude = lazy.Regexp(`<!--\s*@include:\s*(\S+?\.md)\s*-->`)

// findIncluded returns the files that stand whole in a published page.
func (v *generator) findIncluded() map[string]bool {
	included := map[string]bool{}
	for page := range v.index().names {
		text, _ := v.Files.Read(page)
		if !strings.Contains(text, "@include:") {
			continue
		}
		for _, match := range wholeInclude().FindAllStringSubmatch(text, -1) {
			folder := path.Dir(page)
			name, fromTop := strings.CutPrefix(match[1], "@")
			if fromTop {
				folder = v.src
			}
			included[path.Join(folder, name)] = true
		}
	}
	return included
}

// isIgnored reports whether ignoreDeadLinks names a link, which its author then knows to lead elsewhere.
func (v *generator) isIgnored(link string) bool {
	return slices.ContainsFunc(v.ignored(), func(matches func(string) bool) bool { return matches(link) })
}

// readIgnored makes a test of each item of ignoreDeadLinks. One that cannot be read may name any link.
func (v *generator) readIgnored() (tests []func(link string) bool) {
	for _, item := range v.values.List("ignoreDeadLinks") {
		if pattern, isPattern := item.(settings.Pattern); isPattern {
			compiled, err := regexp.Compile(string(pattern))
			tests = append(tests, func(link string) bool { return err != nil || compiled.MatchString(link) })
		} else {
			tests = append(tests, func(link string) bool { return item == settings.Computed{} || settings.AsText(item) == link })
		}
	}
	return tests
}

func (v *generator) MayAddAnchor(file, fragment string, known []string) string {
	page := v.Files.Page(file)
	switch {
	case v.hasOwnIDs():
		return cmp.Or(page.MayBeReworded(fragment, known), anchor.MayBeInASCII(fragment, known), page.MayBeAdded(fragment))
	case !v.isVersion1(): // later ones put a link's anchor through the rule too
		return cmp.Or(page.MayBeReworded(fragment, known), page.MayBeAdded(fragment))
	}
	return cmp.Or(page.MayBeOrnamented(fragment), page.MayBeAdded(fragment))
}

func (v *generator) isVersion1() bool {
	return slices.ContainsFunc([]string{path.Join(v.Dir, "package.json"), "package.json"}, func(manifest string) bool {
		return v.Files.Page(manifest).Contains(`"vitepress": "^1.`) || v.Files.Page(manifest).Contains(`"vitepress": "1.`)
	})
}

// findOwnIDs reports whether the config, in any of its files, may replace the rule for ids.
func (v *generator) findOwnIDs() bool {
	return slices.ContainsFunc(v.Files.Glob(path.Join(v.Dir, ".vitepress/{*,config*/*}.{js,ts,mjs,mts}")), func(file string) bool {
		return v.Files.Page(file).Contains("slugify") || v.Files.Page(file).Contains("anchor:")
	})
}
