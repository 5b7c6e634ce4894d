package site

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// getPage looks a page up as ref does: from the page's folder, from the root, then by name alone.
func (h *hugo) getPage(from View, name, locale string) (Target, bool) {
	index := h.index()
	if tag := path.Ext(stem(name)); isHugoContent(name) && tag != "" && h.layout.forms[tag[1:]] != nil {
		name, locale = strings.TrimSuffix(stem(name), tag)+path.Ext(name), tag[1:]
	}
	var paths []string
	if !strings.HasPrefix(name, "/") {
		// A bundle is looked at both as a folder and as a page in the one above.
		paths = []string{inContent(path.Dir(from.page), name), inContent(path.Dir(logicalName(from.page)), name)}
	}
	if !strings.HasPrefix(name, "./") {
		paths = append(paths, inContent(".", name))
	}
	for _, candidate := range paths {
		if file, found := index.logical[logicalPath{locale, logicalName(candidate)}]; found || candidate == "." {
			return Target{File: file}, true
		}
	}
	file, found := index.names[logicalPath{locale, logicalName(name)}]
	return Target{File: file}, found
}

// inContent joins a path to a folder of content. Hugo stops at the top, however many ".." follow.
func inContent(dir, name string) string { return path.Join(".", path.Join("/", dir, name)) }

func (h *hugo) follow(from View, link Link) Target {
	if link.Shortcode {
		return h.followRef(from, link)
	}
	if strings.HasPrefix(link.Path, "/") && from.Locale != h.layout.Source {
		if target, found := h.followInLocale(from, link); found {
			return target
		}
	}
	address, known := h.index().addresses[from.File]
	byURL := Target{Doubt: "permalinks choose the URL of the page"}
	if known || strings.HasPrefix(link.Path, "/") {
		if byURL = h.visit(address, link.Path); byURL.Exists() {
			return byURL
		}
	}
	if link.HTML || !h.hooked {
		return byURL
	}
	if target, found := h.getPage(from, link.Path, from.Locale); found {
		return target
	}
	if slices.ContainsFunc(h.specialTargets, func(s specialTarget) bool { return s.matches(link.Path) }) {
		return Target{Doubt: "a render hook may rewrite the link"}
	}
	resource := inContent(path.Dir(from.page), link.Path)
	if file := cmp.Or(h.resource(resource), h.mounted(inContent(".", link.Path))); file != "" {
		return Target{File: file}
	}
	if strings.HasPrefix(link.Path, "/") { // themes put the site's own path before it
		return h.answer(browse("", link.Path[1:]))
	}
	if isMarkdown(link.Path) {
		return h.missingPage(resource, from.Locale)
	}
	return byURL
}

// followInLocale finds the translation to which a path from the root leads. A language may have a
// host of its own, and else Hugo's own render hook looks among the language's pages first.
func (h *hugo) followInLocale(from View, link Link) (Target, bool) {
	if h.language(from.Locale).text("baseurl") != "" {
		target := h.answer(h.prefix(from.Locale) + browse("", link.Path[1:]))
		return target, target.Exists()
	}
	target, found := h.getPage(from, link.Path, from.Locale)
	if h.themed {
		target.Loose = "a render hook decides which language's page the link leads to"
	}
	return target, found && !link.HTML
}

func (h *hugo) followRef(from View, link Link) Target {
	locale := cmp.Or(strings.ToLower(link.Locale), from.Locale)
	if target, found := h.getPage(from, link.Path, locale); found {
		return target
	}
	page := inContent(".", link.Path)
	if strings.HasPrefix(link.Path, ".") || !strings.Contains(link.Path, "/") {
		page = inContent(path.Dir(from.page), link.Path)
	}
	if reason := h.generatedBy(logicalName(page), locale); reason != "" || h.mounted(page) != "" {
		return Target{Doubt: cmp.Or(reason, "the target is in a mounted folder")}
	}
	if path.Ext(page) == "" {
		page += ".md"
	}
	return h.missingPage(page, locale)
}

func (h *hugo) missingPage(page, locale string) Target {
	if _, known := h.layout.forms[locale]; !known {
		return Target{Fault: fmt.Sprintf("the site has no language `%s`", locale)}
	}
	if file := h.layout.Find(page, locale); file != "" {
		return Target{Fault: fmt.Sprintf("`%s` is a draft, a resource or outside its dates, so the built site has no page for it", file)}
	}
	return h.files.missing(h.layout.Path(page, locale))
}

// resource finds a file among the content that is no page. Bundles share theirs across languages.
func (h *hugo) resource(name string) string {
	for _, locale := range append([]string{h.layout.Source}, h.layout.Locales...) {
		if file := h.layout.Find(name, locale); file != "" && !isMarkdown(file) {
			return file
		}
	}
	return ""
}

// mounted finds a static file or an asset.
func (h *hugo) mounted(address string) string {
	for _, m := range h.mounts {
		if rest, inside := strings.CutPrefix(address+"/", asPrefix(m.address)); inside {
			file := path.Join(m.dir, rest)
			if found := h.files.first(append(withExtensions(file, file+"/_index", file+"/index"), file, file+"/index.html")...); found != "" {
				return found
			}
		}
	}
	return ""
}

func (h *hugo) serve(address string) Target {
	index := h.index()
	if file, found := index.files[pageStem(address)]; found {
		return Target{File: file}
	}
	locale, rest := h.layout.cutLocale(address)
	rest = strings.TrimPrefix(rest, h.prefix(h.layout.Source))
	dir, name := splitPath(pageStem(address))
	owner, underPage := index.files[strings.TrimPrefix(dir, ".")]
	if page, _, ok := h.layout.Split(owner); ok && stem(path.Base(page)) == "index" { // a bundle takes its files along
		if file := h.resource(path.Join(path.Dir(page), name)); file != "" {
			return Target{File: file}
		}
	}
	if file := cmp.Or(h.resource(path.Clean(rest)), h.mounted(pageStem(address))); file != "" {
		return Target{File: file}
	}
	isOutput := slices.Contains([]string{"sitemap.xml", "robots.txt", "404.html", "llms.txt"}, name) || stem(name) == "index" || isMarkdown(name) && h.values["outputs"] != nil
	switch reason := h.generatedBy(rest, locale); {
	case isOutput && (underPage || isMarkdown(name)) && (!isMarkdown(name) || h.values["outputs"] != nil):
		return Target{Doubt: "an output format may generate the target"}
	case reason != "":
		return Target{Doubt: reason}
	case h.unseen && path.Ext(name) != "" && !isHugoContent(name):
		return Target{Doubt: "a theme that is not in the project may supply the target"}
	}
	wanted := pageStem(rest)
	if path.Ext(wanted) == "" {
		wanted += ".md"
	}
	return h.notServed(address, h.layout.Path(wanted, locale))
}

// generatedBy says why the build may have an address within a locale that no file explains.
func (h *hugo) generatedBy(address, locale string) string {
	section, _, _ := strings.Cut(address, "/")
	taxonomies := []any{"tags", "categories"}
	if configured := h.values.section("taxonomies"); configured != nil {
		taxonomies = slices.Collect(maps.Values(configured))
	}
	if slices.ContainsFunc(taxonomies, func(name any) bool { return asText(name) == section }) || strings.Contains("/"+address, "/page/") {
		return "Hugo generates taxonomies and pagers"
	}
	for _, pattern := range h.permalinks(locale) {
		if fitsPermalink(pattern, address) {
			return "permalinks choose the URL of the page"
		}
	}
	if h.files.isFile(h.layout.Path(section+"/_content.gotmpl", h.layout.Source)) {
		return "a content adapter may generate the target"
	}
	return ""
}

// fitsPermalink reports whether an address has the shape of those that a pattern makes, or is
// that of a file beside such a page.
func fitsPermalink(pattern, address string) bool {
	parts := strings.Split(pageStem(address), "/")
	for i, wanted := range strings.Split(strings.Trim(pattern, "/"), "/") {
		fixed, token, _ := strings.Cut(strings.ToLower(wanted), ":")
		switch {
		case strings.HasPrefix(token, "sections"): // any number of parts
			return true
		case i == len(parts):
			return strings.HasSuffix(token, "filename") || strings.HasSuffix(token, "basename") // empty for a list
		case !strings.HasPrefix(strings.ToLower(parts[i]), fixed):
			return false
		case slices.Contains([]string{"year", "month", "day"}, token) && strings.Trim(parts[i][min(len(fixed), len(parts[i])):], "0123456789") != "":
			return false
		}
	}
	return true
}
