package site

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

func (h *hugo) publishes(file, page string) bool {
	isIgnored := func(pattern *regexp.Regexp) bool { return pattern.MatchString(filepath.ToSlash(h.files.abs(file))) }
	if !isHugoContent(file) || slices.ContainsFunc(h.ignored, isIgnored) {
		return false
	}
	_, locale, _ := h.layout.Split(file)
	matter := h.frontMatter(file)
	for dir := page; dir != "."; {
		dir = path.Dir(dir)
		if index := h.layout.Find(path.Join(dir, "index.md"), locale); dir != "." && index != "" && index != file {
			return false // a leaf bundle's other files are its resources
		}
		if list := h.layout.Find(path.Join(dir, "_index.md"), locale); list != "" {
			matter = cascaded(h.frontMatter(list)).merged(matter)
		}
	}
	render := cmp.Or(matter.section("build")["render"], matter.section("_build")["render"])
	return !h.withholds(matter) && !matter.flag("headless", false) && render != "never" && render != false
}

// mayAddAnchor says why a block other than a heading may have an id, or returns "".
func (h *hugo) mayAddAnchor(file, fragment string) string {
	switch text, _ := h.files.read(file); {
	case hasAttribute(text, fragment):
		return givenByAttribute
	case h.values.section("markup").section("goldmark").section("parser").flag("autodefinitiontermid", false) && strings.Contains(text, "\n: "):
		return "Hugo gives ids to the page's definition terms"
	}
	return ""
}

// cascaded returns the front matter that a section gives to all the pages in it.
func cascaded(matter settings) settings {
	var given settings
	for _, item := range matter.list("cascade") {
		if values := asSettings(item); values["target"] == nil && values["_target"] == nil {
			given = values.merged(given)
		}
	}
	return given
}

// withholds reports whether a page is a draft, not yet due, or expired.
func (h *hugo) withholds(matter settings) bool {
	today := time.Now().Format(time.DateOnly)
	due, expiry := cmp.Or(day(matter["publishdate"]), day(matter["date"])), day(matter["expirydate"])
	return matter.flag("draft", false) && !h.values.flag("builddrafts", false) ||
		due > today && !h.values.flag("buildfuture", false) ||
		expiry != "" && expiry < today && !h.values.flag("buildexpired", false)
}

// day returns a date of YAML, TOML or JSON as 2006-01-02, or "".
func day(value any) string {
	text := fmt.Sprintf("%.10s", fmt.Sprint(value))
	if _, err := time.Parse(time.DateOnly, text); err != nil {
		return ""
	}
	return text
}
