package hugo

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"nbcheck/internal/lazy"
	"nbcheck/internal/site"
	"nbcheck/internal/site/anchor"
	"nbcheck/internal/site/settings"
)

func (h *generator) Publishes(file, page string) bool {
	return isContent(file) && h.published.Get(file+"\x00"+page, func(string) bool { return h.isRendered(file, page) })
}

func (h *generator) isRendered(file, page string) bool {
	isIgnored := func(pattern *regexp.Regexp) bool { return pattern.MatchString(filepath.ToSlash(h.Files.Abs(file))) }
	if slices.ContainsFunc(h.ignored, isIgnored) {
		return false
	}
	_, locale, _ := h.layout.Split(file)
	matter := h.matter(file)
	for dir := page; dir != "."; {
		dir = path.Dir(dir)
		if index := h.layout.Find(path.Join(dir, "index.md"), locale); dir != "." && index != "" && index != file {
			return false // a leaf bundle's other files are its resources
		}
		if list := h.layout.Find(path.Join(dir, "_index.md"), locale); list != "" {
			matter = cascaded(h.matter(list), page).Merged(matter)
		}
	}
	matter = cascaded(h.values, page).Merged(matter)
	render := cmp.Or(matter.Section("build")["render"], matter.Section("_build")["render"])
	return !h.withholds(matter) && !matter.Flag("headless", false) && render != "never" && render != false
}

// MayAddAnchor says why a block other than a heading may have an id, or returns "".
func (h *generator) MayAddAnchor(file, fragment string, known []string) string {
	switch page := h.Files.Page(file); {
	case page.HasAttribute(fragment):
		return anchor.GivenByAttribute
	case len(known) == 0 && site.Stem(path.Base(file)) == "_index" && fragment != strings.ToLower(fragment): // as no lost heading's id was
		return "the section's page has no heading, so its layout may fill it"
	case h.values.Section("markup").Section("goldmark").Section("extensions")["typographer"] != nil && strings.Contains(fragment, "--"):
		return page.MayBeOrnamented(fragment) // the config may keep two hyphens apart
	case h.hasLayoutWithIDs(file):
		return "the page's own layout makes ids"
	case h.values.Section("markup").Section("goldmark").Section("parser").Flag("autodefinitiontermid", false) && page.Contains("\n: "):
		return "Hugo gives ids to the page's definition terms"
	}
	return ""
}

var computedID = lazy.Regexp(`<h\d[^<>]* id=["']?\{\{`)

// hasLayoutWithIDs reports whether a page names a type or a layout whose template gives ids to headings.
func (h *generator) hasLayoutWithIDs(file string) bool {
	kind, layout := h.matter(file).Text("type"), h.matter(file).Text("layout")
	return kind+layout != "" && h.makesIDs.Get(path.Join(h.Templates[0], cmp.Or(kind, "**"), cmp.Or(layout, "*")+".html"), h.findComputedIDs)
}

func (h *generator) findComputedIDs(templates string) bool {
	return slices.ContainsFunc(h.Files.Glob(templates), func(template string) bool {
		code, _ := h.Files.Read(template)
		return computedID().MatchString(code)
	})
}

// cascaded returns the front matter that a section or the config gives to a page below it.
func cascaded(matter settings.Map, page string) settings.Map {
	var given settings.Map
	for _, item := range matter.List("cascade") {
		values := settings.AsMap(item)
		target := values.Section("target").Merged(values.Section("_target"))
		if len(target) == 0 || len(target) == 1 && doublestar.MatchUnvalidated(strings.ToLower(target.Text("path")), "/"+logicalName(page)) {
			given = values.Merged(given)
		}
	}
	return given
}

// withholds reports whether a page is a draft, not yet due, or expired.
func (h *generator) withholds(matter settings.Map) bool {
	today := time.Now().Format(time.DateOnly)
	due, expiry := cmp.Or(day(matter["publishdate"]), day(matter["date"])), day(matter["expirydate"])
	return matter.Flag("draft", false) && !h.values.Flag("builddrafts", false) ||
		due > today && !h.values.Flag("buildfuture", false) ||
		expiry != "" && expiry < today && !h.values.Flag("buildexpired", false)
}

// day returns a date of YAML, TOML or JSON as 2006-01-02, or "".
func day(value any) string {
	text := fmt.Sprintf("%.10s", fmt.Sprint(value))
	if _, err := time.Parse(time.DateOnly, text); err != nil {
		return ""
	}
	return text
}

// pair matches pages by their translationKey, and then by their logical path, so that tea.md,
// Tea.markdown and tea/index.md are one page.
func (h *generator) pair(file, locale string) string {
	page, _, _ := h.layout.Split(file)
	if key := h.translationKey(file); key != "" && h.index().keyed[logicalPath{locale, key}] != "" {
		return h.index().keyed[logicalPath{locale, key}]
	}
	if !isContent(page) || h.layout.Find(page, locale) != "" {
		return ""
	}
	paired := h.index().logical[logicalPath{locale, logicalName(page)}]
	if _, owner, _ := h.layout.Split(paired); owner != locale { // it is only mounted there
		return ""
	}
	return paired
}

func (h *generator) translationKey(file string) string {
	if !site.IsMarkdown(file) {
		return ""
	}
	return h.matter(file).Text("translationkey")
}
