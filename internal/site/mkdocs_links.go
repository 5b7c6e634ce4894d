package site

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"nbcheck/internal/config/gitignore"
)

// isPage reports whether the build renders a file, and does not just copy it.
func (m *mkdocs) isPage(page string) bool {
	extension := path.Ext(page)
	if extension != ".ipynb" && extension != ".py" {
		return isMarkdown(page) && extension != ".mdx"
	}
	if !m.has("mkdocs-jupyter") {
		return extension == ".ipynb" && m.has("mknotebooks")
	}
	matches := func(glob string) bool {
		return doublestar.MatchUnvalidated("**/"+glob, path.Join(m.docs, page))
	}
	plugin := m.plugin("mkdocs-jupyter")
	return (plugin["include"] == nil || slices.ContainsFunc(plugin.texts("include"), matches)) && !slices.ContainsFunc(plugin.texts("ignore"), matches)
}

func (m *mkdocs) publishes(file, page string) bool {
	return m.isPage(page) && m.leftOut(file, page) == ""
}

// leftOut says why the build leaves out a file in docs_dir, or returns "".
func (m *mkdocs) leftOut(file, page string) string {
	own, inDocs := below(m.docs, file)
	if !inDocs {
		own = page
	}
	excludedByPlugin := func(glob string) bool { // the plugin's * crosses folders
		return doublestar.MatchUnvalidated(strings.ReplaceAll(glob, "/", "\x00"), strings.ReplaceAll(own, "/", "\x00"))
	}
	switch {
	case covers(m.excluded, own) || slices.ContainsFunc(m.plugin("exclude").texts("glob"), excludedByPlugin):
		return "is excluded from the built site"
	case covers(m.drafts, own) || m.isPost(page) && m.frontMatter(file).flag("draft", false):
		return "is a draft, which the built site leaves out"
	case stem(path.Base(page)) == "README" && m.files.isFile(path.Join(path.Dir(file), "index"+strings.TrimPrefix(path.Base(file), "README"))):
		return "is left out of the built site, since the index beside it has the same URL"
	}
	return ""
}

// covers applies patterns as MkDocs does: a file's own match wins over that of a folder above it.
func covers(patterns gitignore.Patterns, file string) bool {
	for isFolder := false; file != "."; isFolder = true {
		if ignored, decided := patterns.Match(file, isFolder); decided {
			return ignored
		}
		file, _ = splitPath(file)
	}
	return false
}

// blogFolder is where Material's blog plugin works, as a prefix.
func (m *mkdocs) blogFolder() string {
	return asPrefix(path.Clean(cmp.Or(m.plugin("blog").text("blog_dir"), "blog")))
}

func (m *mkdocs) isPost(page string) bool {
	if !m.has("blog") {
		return false
	}
	posts := strings.ReplaceAll(cmp.Or(m.plugin("blog").text("post_dir"), "{blog}/posts"), "{blog}/", m.blogFolder())
	return strings.HasPrefix(page, asPrefix(path.Clean(posts)))
}

// address is where the source locale publishes a page.
func (m *mkdocs) address(page string) string {
	dir, name := path.Split(stem(page))
	if name == "README" {
		name = "index"
	}
	switch {
	case !m.directoryURLs:
		return dir + name + ".html"
	case name == "index":
		return dir
	}
	return dir + name + "/"
}

// follow looks a link up as a file, as MkDocs does. What is no file reaches the browser unchanged,
// and may still work there.
func (m *mkdocs) follow(from View, link Link) Target {
	absolute := strings.HasPrefix(link.Path, "/")
	// Notebook plugins leave links alone, or rewrite some, by version; either reading is accepted.
	rewritten := !link.HTML && (!absolute || m.absoluteToDocs)
	var byFile Target
	if rewritten {
		if byFile = m.findFrom(from, link.Path); byFile.Exists() {
			return byFile
		}
	}
	byURL := m.visit(m.layout.addressPrefix(from.Locale)+m.address(from.page), link.Path)
	namesFile := !slices.Contains([]string{"", ".", ".html"}, path.Ext(link.Path))
	switch {
	case byURL.Exists():
		return byURL
	case m.isNavFolder(from, link.Path):
		return Target{}
	case rewritten && m.has("autolinks", "ezlinks", "roamlinks", "wikilinks", "obsidian-bridge", "alias", "abs-to-rel", "site-urls"):
		return Target{Doubt: "a plugin rewrites links"}
	case slices.ContainsFunc(m.pageHooks(), func(hook pageHook) bool { return hook.mayRewrite(from.page, link.Path) }):
		return Target{Doubt: "a hook may rewrite the link"}
	case rewritten && namesFile && (!absolute || isDocument(link.Path)), rewritten && byFile.Wanted == "" && byFile.Fault != "":
		return byFile
	case m.isPost(from.page) && !absolute:
		return Target{Doubt: "the blog plugin chooses the URL of a post"}
	}
	return byURL
}

// isNavFolder reports whether a link in literate-nav's file names a folder, whose pages it lists.
func (m *mkdocs) isNavFolder(from View, link string) bool {
	return m.has("literate-nav") && path.Base(from.page) == cmp.Or(m.plugin("literate-nav").text("nav_file"), "SUMMARY.md") &&
		strings.HasSuffix(link, "/") && m.files.isFolder(path.Join(path.Dir(from.File), link))
}

// findFrom looks up the page or file that a link names.
func (m *mkdocs) findFrom(from View, link string) Target {
	if strings.HasPrefix(link, "/") {
		return m.find(path.Join(".", path.Clean(link)), from.Locale)
	}
	start := from.page
	if m.structure != "" { // its links start at the file, so ../img/tea.png leaves a locale's folder
		start, _ = below(m.docs, from.File)
	}
	if name := path.Join(path.Dir(start), link); !escapes(name) {
		return m.find(name, from.Locale)
	}
	switch file := path.Join(path.Dir(from.File), link); {
	case m.files.kind(file) == absent:
		return m.files.missing(file)
	case path.Base(file) == ".." || strings.HasPrefix(m.docs+"/", asPrefix(file)):
		return Target{Doubt: outsideSite}
	case strings.HasPrefix(file, asPrefix(m.docs)):
		return Target{Fault: fmt.Sprintf("the path leaves `%s` and comes back, which MkDocs does not follow; go straight to the file", m.docs)}
	default:
		return Target{Fault: fmt.Sprintf("`%s` is outside `%s`, so the built site does not have it; link to its URL in the repository", file, m.docs)}
	}
}

// find looks up a path from docs_dir in one locale's build.
func (m *mkdocs) find(name, locale string) Target {
	if m.structure != "" {
		return m.findLocalised(name, locale)
	}
	if file := m.layout.shown(name, locale); file != "" {
		return m.found(file, name)
	}
	return m.notFound(name)
}

// notFound is the target of a link to a path that docs_dir lacks.
func (m *mkdocs) notFound(page string) Target {
	if reason := m.generatedBy(page, false); reason != "" {
		return Target{Doubt: reason}
	}
	if m.isThemeFile(page) {
		return Target{}
	}
	return m.files.missing(m.layout.Path(page, m.layout.Source))
}

// found is the target of a link to a file in docs_dir.
func (m *mkdocs) found(file, page string) Target {
	if reason := m.leftOut(file, page); reason != "" {
		return Target{Fault: fmt.Sprintf("`%s` %s", file, reason)}
	}
	if !isMarkdown(page) && m.isPage(page) {
		return Target{File: file, Loose: "a plugin makes the anchors of a notebook's page"}
	}
	return Target{File: file, Loose: m.rewrittenBy(page)}
}

func (m *mkdocs) serve(address string) Target {
	locale, rest := m.layout.cutLocale(address)
	for range maxRedirects {
		next, redirected := m.redirects[pageStem(rest)]
		if !redirected {
			break
		}
		if strings.Contains(next, "#") || strings.Contains(next, "://") {
			return Target{Loose: redirectedAway}
		}
		rest = m.address(next)
	}
	if target, ok := m.servePage(rest, locale); ok {
		return target
	}
	if target, ok := m.serveFile(rest, locale); ok {
		return target
	}
	if m.isThemeFile(rest) {
		return Target{}
	}
	if reason := m.generatedBy(strings.TrimSuffix(pageStem(rest), ".html"), true); reason != "" {
		return Target{Doubt: reason}
	}
	wanted := cmp.Or(strings.TrimSuffix(pageStem(rest), ".html"), "index")
	if path.Ext(wanted) == "" || strings.HasSuffix(rest, "/") {
		wanted += ".md"
	}
	return m.notServed(address, m.layout.Path(wanted, m.layout.Source))
}

// pageExtensions are the endings of what MkDocs or its notebook plugins render.
var pageExtensions = [...]string{".md", ".ipynb", ".py", ".markdown", ".mdown", ".mkdn", ".mkd"}

// servePage finds the page that is published at an address within a locale.
func (m *mkdocs) servePage(address, locale string) (Target, bool) {
	name := pageStem(address)
	stems := []string{path.Join(name, "index"), path.Join(name, "README")}
	switch base := path.Base(name); {
	case m.directoryURLs && base != "README" && base != "index":
		stems = append(stems, name)
	case !m.directoryURLs && name == address && stem(base) != "README":
		stems = append(stems, strings.TrimSuffix(name, ".html")) // hosts add .html where it is left off
	}
	for _, extension := range pageExtensions {
		for _, stem := range stems {
			page := stem + extension
			if file := m.layout.shown(page, locale); file != "" && m.isPage(page) && !m.isPost(page) {
				if target := m.found(file, page); target.Exists() || path.Base(stem) != "README" {
					return target, true
				}
			}
		}
	}
	return Target{}, false
}

// serveFile finds the file that is copied to an address within a locale.
func (m *mkdocs) serveFile(address, locale string) (Target, bool) {
	for _, name := range []string{strings.TrimSuffix(address, "/"), path.Join(address, "index.html")} {
		file := m.layout.Find(name, locale)
		if m.structure == "" { // the plugin copies a file without a locale to the source's build only
			file = m.layout.shown(name, locale)
		}
		if file != "" && (!m.isPage(name) || !isMarkdown(name)) {
			return m.found(file, name), true
		}
	}
	return Target{}, false
}

// isThemeFile reports whether MkDocs, its theme or the theme's custom folder adds a file to the site.
func (m *mkdocs) isThemeFile(address string) bool {
	return m.themeDir != "" && m.files.isFile(path.Join(m.themeDir, address)) || slices.Contains([]string{
		"404.html", "search.html", "sitemap.xml", "sitemap.xml.gz", "search/search_index.json", "objects.inv", "versions.json",
		"assets/images/favicon.png", "img/favicon.ico",
	}, address)
}
