package hugo

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"nbcheck/internal/site"
	"nbcheck/internal/site/settings"
)

// getPage looks a page up as ref does: from the page's folder, from the root, then by name alone.
func (h *generator) getPage(from site.View, name, locale string) (site.Target, bool) {
	index := h.index()
	if tag := path.Ext(site.Stem(name)); isContent(name) && tag != "" && h.layout.Knows(tag[1:]) {
		name, locale = strings.TrimSuffix(site.Stem(name), tag)+path.Ext(name), tag[1:]
	}
	var paths []string
	if !strings.HasPrefix(name, "/") {
		// A bundle is looked at both as a folder and as a page in the one above.
		paths = []string{inContent(path.Dir(from.Page), name), inContent(path.Dir(logicalName(from.Page)), name)}
	}
	if !strings.HasPrefix(name, "./") {
		paths = append(paths, inContent(".", name))
	}
	for _, candidate := range paths {
		if file, found := index.logical[logicalPath{locale, logicalName(candidate)}]; found || candidate == "." {
			return site.Target{File: file}, true
		}
	}
	file, found := index.names[logicalPath{locale, logicalName(name)}]
	return site.Target{File: file}, found
}

// inContent joins a path to a folder of content. Hugo stops at the top, however many ".." follow.
func inContent(dir, name string) string { return path.Join(".", path.Join("/", dir, name)) }

func (h *generator) Follow(from site.View, link site.Link) site.Target {
	if link.Shortcode {
		return h.followRef(from, link)
	}
	if strings.HasPrefix(link.Path, "/") && from.Locale != h.layout.Source {
		if target, found := h.followInLocale(from, link); found {
			return target
		}
	}
	address, known := h.index().addresses[from.File]
	byURL := site.Target{Unchecked: "permalinks choose the URL of the page"}
	if known || strings.HasPrefix(link.Path, "/") {
		byURL = h.Visit(address, link.Path)
		if byURL.Exists() {
			return byURL
		}
	}
	if link.HTML || !h.hooked {
		return byURL
	}
	if target, found := h.getPage(from, strings.TrimPrefix(link.Path, "./"), from.Locale); found { // as Hugo's own hook does
		return target
	}
	if slices.ContainsFunc(h.specialTargets, func(s specialTarget) bool { return s.matches(link.Path) }) {
		return site.Target{Unchecked: "a render hook may rewrite the link"}
	}
	resource := inContent(path.Dir(from.Page), link.Path)
	if file := cmp.Or(h.resource(resource), h.mounted(inContent(".", link.Path))); file != "" {
		return site.Target{File: file}
	}
	if link.Image && h.themed && !link.IsAbsolute() && h.Files.HasName(link.Path) {
		return site.Target{Unchecked: "a theme's render hook may find the picture elsewhere"}
	}
	if h.URL != nil && h.URL.Path != "/" && strings.HasPrefix(link.Path, h.URL.Path) && byURL.Fault == "" { // it has the site's path already
		return byURL
	}
	if strings.HasPrefix(link.Path, "/") { // themes put the site's own path before it
		return h.Answer(site.Browse("", link.Path[1:]))
	}
	if site.IsMarkdown(link.Path) {
		return h.missingPage(resource, from.Locale)
	}
	return byURL
}

// followInLocale finds the translation to which a path from the root leads. A language may have a
// host of its own, and else Hugo's own render hook looks among the language's pages first.
func (h *generator) followInLocale(from site.View, link site.Link) (site.Target, bool) {
	if h.language(from.Locale).Text("baseurl") != "" {
		target := h.Answer(h.prefix(from.Locale) + site.Browse("", link.Path[1:]))
		return target, target.Exists()
	}
	target, found := h.getPage(from, link.Path, from.Locale)
	if h.themed {
		target.AnchorsUnchecked = "a render hook decides which language's page the link leads to"
	}
	return target, found && !link.HTML && h.hooked
}

func (h *generator) followRef(from site.View, link site.Link) site.Target {
	locale := cmp.Or(strings.ToLower(link.Locale), from.Locale)
	if target, found := h.getPage(from, link.Path, locale); found {
		return target
	}
	page := inContent(".", link.Path)
	if strings.HasPrefix(link.Path, ".") || !strings.Contains(link.Path, "/") {
		page = inContent(path.Dir(from.Page), link.Path)
	}
	if reason := cmp.Or(h.generatedBy(logicalName(page), locale), h.generatedBy(logicalName(inContent(".", link.Path)), locale)); reason != "" {
		return site.Target{Unchecked: reason}
	}
	if _, found := h.index().names[logicalPath{locale, logicalName(strings.TrimPrefix(link.Path, "/"))}]; found {
		return site.Target{Unchecked: "some versions of Hugo find a page by its name after a slash"}
	}
	if !strings.Contains(link.Path, "/") && slices.ContainsFunc(h.content, h.isUnseen) { // a name alone is sought everywhere
		return site.Target{Unchecked: inUnseenMount}
	}
	if path.Ext(page) == "" {
		page += ".md"
	}
	return h.missingPage(page, locale)
}

func (h *generator) missingPage(page, locale string) site.Target {
	if !h.layout.Knows(locale) {
		return site.Target{Fault: fmt.Sprintf("the site has no language `%s`", locale)}
	}
	if file := h.layout.Find(page, locale); file != "" {
		return site.Target{Fault: fmt.Sprintf("`%s` is a draft, a resource or outside its dates, so the built site has no page for it", file)}
	}
	return h.Files.Missing(h.layout.Path(page, locale))
}

// resource finds a file among the content that is no page. Bundles share theirs across languages.
func (h *generator) resource(name string) string {
	for _, locale := range h.layout.All() {
		if file := h.layout.Find(name, locale); file != "" && !site.IsMarkdown(file) {
			return file
		}
	}
	return ""
}

// mounted finds a static file or an asset.
func (h *generator) mounted(address string) string {
	for _, m := range h.mounts {
		if rest, inside := strings.CutPrefix(address+"/", site.AsPrefix(m.address)); inside {
			file := path.Join(m.dir, rest)
			if found := h.Files.First(file, file+"/index.html"); found != "" {
				return found
			}
		}
	}
	return ""
}

func (h *generator) Serve(address string) site.Target {
	index := h.index()
	if file, found := index.files[site.PageStem(address)]; found {
		return site.Target{File: file}
	}
	locale, rest := h.layout.CutLocale(address)
	rest = strings.TrimPrefix(rest, h.prefix(h.layout.Source))
	dir, name := site.SplitPath(site.PageStem(address))
	owner, underPage := index.files[strings.TrimPrefix(dir, ".")]
	if page, _, ok := h.layout.Split(owner); ok && site.Stem(path.Base(page)) == "index" { // a bundle takes its files along
		if file := h.resource(path.Join(path.Dir(page), name)); file != "" {
			return site.Target{File: file}
		}
	}
	if file := cmp.Or(h.resource(path.Clean(rest)), h.mounted(site.PageStem(address))); file != "" {
		return site.Target{File: file}
	}
	isOutput := slices.Contains([]string{"sitemap.xml", "robots.txt", "404.html", "llms.txt"}, name) || site.Stem(name) == "index" || site.IsMarkdown(name) && h.values["outputs"] != nil
	switch reason := h.generatedBy(rest, locale); {
	case isOutput && (underPage || site.IsMarkdown(name)) && (!site.IsMarkdown(name) || h.values["outputs"] != nil):
		return site.Target{Unchecked: "an output format may generate the target"}
	case reason != "":
		return site.Target{Unchecked: reason}
	case h.unseen && path.Ext(name) != "" && !isContent(name):
		return site.Target{Unchecked: "a theme that is not in the project may supply the target"}
	}
	if moved := h.prefix(h.layout.Source) + address; index.files[site.PageStem(moved)] != "" {
		return site.Target{Fault: "`defaultContentLanguageInSubdir` puts that page at `/" + moved + "`"}
	}
	wanted := site.PageStem(rest)
	if path.Ext(wanted) == "" {
		wanted += ".md"
	}
	return h.NotServed(address, h.layout.Path(wanted, locale))
}

// generatedBy says why the build may have an address within a locale that no file explains.
func (h *generator) generatedBy(address, locale string) string {
	section, _, _ := strings.Cut(address, "/")
	taxonomies := []any{"tags", "categories"}
	if configured := h.values.Section("taxonomies"); configured != nil {
		taxonomies = slices.Collect(maps.Values(configured))
	}
	if slices.ContainsFunc(taxonomies, func(name any) bool { return settings.AsText(name) == section }) || strings.Contains("/"+address, "/page/") {
		return "Hugo generates taxonomies and pagers"
	}
	for _, pattern := range h.permalinks(locale) {
		if fitsPermalink(pattern, address) {
			return "permalinks choose the URL of the page"
		}
	}
	if h.isMountedUnseen(address) {
		return inUnseenMount
	}
	if h.Files.IsFile(h.layout.Path(section+"/_content.gotmpl", h.layout.Source)) {
		return "a content adapter may generate the target"
	}
	return ""
}

// fitsPermalink reports whether an address has the shape of those that a pattern makes, or is
// that of a file beside such a page.
func fitsPermalink(pattern, address string) bool {
	parts := strings.Split(site.PageStem(address), "/")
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
