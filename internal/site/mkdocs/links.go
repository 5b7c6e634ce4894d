package mkdocs

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"nbcheck/internal/config/gitignore"
	"nbcheck/internal/markdown"
	"nbcheck/internal/site"
)

// isPage reports whether the build renders a file, and does not just copy it.
func (m *generator) isPage(page string) bool {
	extension := path.Ext(page)
	if extension != ".ipynb" && extension != ".py" {
		return site.IsMarkdown(page) && extension != ".mdx"
	}
	if converted := extension == ".ipynb" && m.convertsNotebooks; converted || !m.has("mkdocs-jupyter") {
		return converted
	}
	matches := func(glob string) bool {
		return doublestar.MatchUnvalidated("**/"+glob, path.Join(m.docs, page))
	}
	plugin := m.plugin("mkdocs-jupyter")
	return (plugin["include"] == nil || slices.ContainsFunc(plugin.Texts("include"), matches)) && !slices.ContainsFunc(plugin.Texts("ignore"), matches)
}

// Publishes counts a notebook that no plugin renders, since it is there as a download.
func (m *generator) Publishes(file, page string) bool {
	return (m.isPage(page) || isNotebook(page)) && m.leftOut(file, page) == ""
}

func isNotebook(page string) bool { return path.Ext(page) == ".ipynb" }

// leftOut says why the build leaves out a file in docs_dir, or returns "".
func (m *generator) leftOut(file, page string) string {
	own, inDocs := site.Below(m.docs, file)
	if !inDocs {
		own = page
	}
	excludedByPlugin := func(glob string) bool { // the plugin's * crosses folders
		return doublestar.MatchUnvalidated(strings.ReplaceAll(glob, "/", "\x00"), strings.ReplaceAll(own, "/", "\x00"))
	}
	switch {
	case covers(m.excluded, own) || slices.ContainsFunc(m.plugin("exclude").Texts("glob"), excludedByPlugin):
		return "is excluded from the built site"
	case covers(m.drafts, own) || m.isPost(page) && m.FrontMatter(file).Flag("draft", false):
		return "is a draft, which the built site leaves out"
	case site.Stem(path.Base(page)) == "README" && m.Files.IsFile(path.Join(path.Dir(file), "index"+strings.TrimPrefix(path.Base(file), "README"))):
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
		file, _ = site.SplitPath(file)
	}
	return false
}

// blogFolder is where Material's blog plugin works, as a prefix.
func (m *generator) blogFolder() string {
	return site.AsPrefix(path.Clean(cmp.Or(m.plugin("blog").Text("blog_dir"), "blog")))
}

func (m *generator) isPost(page string) bool {
	if !m.has("blog") {
		return false
	}
	posts := strings.ReplaceAll(cmp.Or(m.plugin("blog").Text("post_dir"), "{blog}/posts"), "{blog}/", m.blogFolder())
	return site.Holds(path.Clean(posts), page)
}

// address is where the source locale publishes a page.
func (m *generator) address(page string) string {
	dir, name := path.Split(site.Stem(page))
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

// Follow looks a link up as a file, as MkDocs does. What is no file reaches the browser unchanged,
// and may still work there.
func (m *generator) Follow(from site.View, link site.Link) site.Target {
	if !m.isPage(from.Page) { // a download, which is opened elsewhere
		onHost := m.Files.FollowOnHost(from.File, link.Path)
		if onHost.Fault != "" && m.Visit(m.address(from.Page), link.Path).Fault == "" {
			return site.Target{Unchecked: "the link is written for a page that a script may make of the notebook"}
		}
		return onHost
	}
	absolute := strings.HasPrefix(link.Path, "/")
	asWritten := m.has("mkdocs-jupyter") && !site.IsMarkdown(from.Page) // it renders a notebook without MkDocs
	rewritten := !link.HTML && !asWritten && (!absolute || m.absoluteToDocs)
	var byFile site.Target
	if rewritten {
		byFile = m.findFrom(from, link.Path)
		if byFile.Exists() {
			return byFile
		}
	}
	start := m.address(from.Page)
	if !absolute && m.isZensical() { // which starts every path at the page's file
		start = from.Page
	}
	byURL := m.Visit(m.layout.AddressPrefix(from.Locale)+start, link.Path)
	namesFile := !slices.Contains([]string{"", ".", ".html"}, path.Ext(link.Path))
	switch {
	case byURL.Exists():
		return byURL
	case m.isNavFolder(from, link.Path):
		return site.Target{}
	case rewritten && m.has("autolinks", "ezlinks", "roamlinks", "wikilinks", "obsidian-bridge", "alias", "abs-to-rel", "site-urls"), m.rewritesURLs:
		return site.Target{Unchecked: "a plugin rewrites links"}
	case rewritten && m.has("codeinclude") && !site.IsMarkdown(link.Path) && m.Files.FollowOnHost(from.File, link.Path).Exists():
		return site.Target{Unchecked: "the codeinclude plugin may put the file into the page"}
	case slices.ContainsFunc(m.pageHooks(), func(hook pageHook) bool { return hook.mayRewrite(from.Page, link.Path) }):
		return site.Target{Unchecked: "a hook may rewrite the link"}
	case rewritten && namesFile && (!absolute || site.IsDocument(link.Path)), rewritten && byFile.Wanted == "" && byFile.Fault != "":
		return byFile
	case m.isPost(from.Page) && !absolute:
		return site.Target{Unchecked: "the blog plugin chooses the URL of a post"}
	case asWritten && byURL.Fault != "":
		return m.explainNotebookLink(from, link, byURL)
	}
	return byURL
}

// explainNotebookLink says how to write a link that works in Jupyter, and not in the built site.
func (m *generator) explainNotebookLink(from site.View, link site.Link, broken site.Target) site.Target {
	byFile := m.findFrom(from, link.Path)
	page, _, inside := m.layout.Split(byFile.File)
	if byFile.File == "" || !inside {
		return broken
	}
	address := page
	if m.isPage(page) {
		address = m.address(page)
	}
	up := strings.Repeat("../", strings.Count(m.address(from.Page), "/"))
	return site.Target{Fault: fmt.Sprintf("mkdocs-jupyter leaves a notebook's links as they are written, and its page is at `/%s`; write `%s`", m.address(from.Page), cmp.Or(up+address, "./"))}
}

// isNavFolder reports whether a link in literate-nav's file names a folder, whose pages it lists.
func (m *generator) isNavFolder(from site.View, link string) bool {
	return m.has("literate-nav") && path.Base(from.Page) == cmp.Or(m.plugin("literate-nav").Text("nav_file"), "SUMMARY.md") &&
		strings.HasSuffix(link, "/") && (m.Files.IsFolder(path.Join(path.Dir(from.File), link)) || m.generatedBy(path.Join(path.Dir(from.Page), link, path.Base(from.Page)), false) != "")
}

// findFrom looks up the page or file that a link names.
func (m *generator) findFrom(from site.View, link string) site.Target {
	if strings.HasPrefix(link, "/") {
		return m.find(path.Join(".", path.Clean(link)), from.Locale)
	}
	start := from.Page
	if m.structure != "" { // its links start at the file, so ../img/tea.png leaves a locale's folder
		start, _ = site.Below(m.docs, from.File)
	}
	if name := path.Join(path.Dir(start), link); !site.Escapes(name) {
		return m.find(name, from.Locale)
	}
	switch file := path.Join(path.Dir(from.File), link); {
	case !m.Files.Exists(file):
		return m.Files.Missing(file)
	case path.Base(file) == ".." || site.Holds(file, m.docs):
		return site.Target{Unchecked: site.OutsideSite}
	case m.Files.IsCopiedInto(file, path.Base(m.docs)):
		return site.Target{Unchecked: "a build script copies the target among the pages"}
	case strings.HasPrefix(file, site.AsPrefix(m.docs)):
		return site.Target{Fault: fmt.Sprintf("the path leaves `%s` and comes back, which MkDocs does not follow; go straight to the file", m.docs)}
	default:
		return site.Target{Fault: fmt.Sprintf("`%s` is outside `%s`, so the built site does not have it; link to its URL in the repository", file, m.docs)}
	}
}

// find looks up a path from docs_dir in one locale's build.
func (m *generator) find(name, locale string) site.Target {
	if m.structure != "" {
		return m.findLocalised(name, locale)
	}
	if file := m.layout.Shown(name, locale); file != "" {
		return m.found(file, name)
	}
	return m.notFound(name)
}

// notFound is the target of a link to a path that docs_dir lacks.
func (m *generator) notFound(page string) site.Target {
	if reason := m.generatedBy(page, false); reason != "" {
		return site.Target{Unchecked: reason}
	}
	if m.isThemeFile(page) {
		return site.Target{}
	}
	return m.Files.Missing(m.layout.Path(page, m.layout.Source))
}

// found is the target of a link to a file in docs_dir.
func (m *generator) found(file, page string) site.Target {
	if reason := m.leftOut(file, page); reason != "" {
		return site.Target{Fault: fmt.Sprintf("`%s` %s", file, reason)}
	}
	if !site.IsMarkdown(page) && m.isPage(page) {
		return site.Target{File: file, AnchorsUnchecked: "a plugin makes the anchors of a notebook's page"}
	}
	return site.Target{File: file, AnchorsUnchecked: m.rewrittenBy(page)}
}

func (m *generator) Serve(address string) site.Target {
	locale, rest := m.layout.CutLocale(address)
	for range site.MaxRedirects {
		next, redirected := m.redirects[site.PageStem(rest)]
		if !redirected {
			break
		}
		if strings.Contains(next, "#") || strings.Contains(next, "://") {
			return site.Target{AnchorsUnchecked: site.RedirectedAway}
		}
		rest = m.address(next)
	}
	if target, ok := m.servePage(rest, locale); ok {
		return target
	}
	if target, ok := m.serveFile(rest, locale); ok {
		return target
	}
	if target, ok := m.serveCopy(rest, locale); ok {
		return target
	}
	if m.isThemeFile(rest) {
		return site.Target{}
	}
	if reason := m.generatedBy(strings.TrimSuffix(site.PageStem(rest), ".html"), true); reason != "" {
		return site.Target{Unchecked: reason}
	}
	wanted := cmp.Or(strings.TrimSuffix(site.PageStem(rest), ".html"), "index")
	if path.Ext(wanted) == "" || strings.HasSuffix(rest, "/") {
		wanted += ".md"
	}
	return m.NotServed(address, m.layout.Path(wanted, m.layout.Source))
}

// pageExtensions are the endings of what MkDocs or its notebook plugins render.
var pageExtensions = slices.Concat(markdown.FileExtensions, []string{".ipynb", ".py"})

// servePage finds the page that is published at an address within a locale.
func (m *generator) servePage(address, locale string) (site.Target, bool) {
	name := site.PageStem(address)
	stems := []string{path.Join(name, "index"), path.Join(name, "README")}
	switch base := path.Base(name); {
	case m.directoryURLs && base != "README" && base != "index":
		stems = append(stems, name)
	case !m.directoryURLs && name == address && site.Stem(base) != "README":
		stems = append(stems, strings.TrimSuffix(name, ".html")) // hosts add .html where it is left off
	}
	for _, extension := range pageExtensions {
		for _, stem := range stems {
			page := stem + extension
			if file := m.layout.Shown(page, locale); file != "" && m.isPage(page) && !m.isPost(page) {
				if target := m.found(file, page); target.Exists() || path.Base(stem) != "README" {
					return target, true
				}
			}
		}
	}
	return site.Target{}, false
}

// serveFile finds the file that is copied to an address within a locale.
func (m *generator) serveFile(address, locale string) (site.Target, bool) {
	for _, name := range []string{strings.TrimSuffix(address, "/"), path.Join(address, "index.html")} {
		file := m.layout.Find(name, locale)
		if m.structure == "" { // the plugin copies a file without a locale to the source's build only
			file = m.layout.Shown(name, locale)
		}
		if file != "" && (!m.isPage(name) || !site.IsMarkdown(name) && !m.has("mkdocs-jupyter")) {
			return m.found(file, name), true
		}
	}
	return site.Target{}, false
}

// serveCopy finds what a plugin writes beside a page: its notebook, its data, or its text.
func (m *generator) serveCopy(address, locale string) (site.Target, bool) {
	if m.has("llmstxt") && path.Ext(address) == ".md" {
		_, found := m.servePage(site.Stem(address)+".html", locale)
		return site.Target{Unchecked: "the llmstxt plugin may generate the target"}, found
	}
	dir, name := path.Split(address)
	jupyter := m.plugin("mkdocs-jupyter")
	for page := range jupyter.Section("data_files") {
		if strings.HasPrefix(address, m.address(page)) {
			return site.Target{Unchecked: "mkdocs-jupyter may copy the target beside the notebook"}, true
		}
	}
	if !jupyter.Flag("include_source", false) {
		return site.Target{}, false
	}
	if !m.directoryURLs {
		dir = site.Stem(address) + ".html"
	}
	target, found := m.servePage(dir, locale)
	return target, found && path.Base(target.File) == name && !site.IsMarkdown(name)
}

// isThemeFile reports whether MkDocs, its theme or the theme's custom folder adds a file to the site.
func (m *generator) isThemeFile(address string) bool {
	return m.themeDir != "" && m.Files.IsFile(path.Join(m.themeDir, address)) || slices.Contains([]string{
		"404.html", "search.html", "sitemap.xml", "sitemap.xml.gz", "search/search_index.json", "objects.inv", "versions.json",
		"assets/images/favicon.png", "img/favicon.ico",
	}, address)
}
