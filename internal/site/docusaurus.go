package site

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"nbcheck/internal/diag"
	"nbcheck/internal/notebook/markdown"
)

// docusaurus is Docusaurus 2 and 3. Its config is a program, so only values that are written out
// are read; where one is computed, the convention stands in.
type docusaurus struct {
	*Site
	docs          []*Layout // the current docs, and then each version and further instance
	unbuilt       []*Layout // old versions that versions.json no longer lists
	blog, pages   *Layout
	redirects     []string // the addresses that plugin-client-redirects is given
	generates     bool     // a plugin may add routes
	trailingSlash bool
	index         func() *docusaurusIndex
	categorySlugs func() []string
}

func (s *Sites) loadDocusaurus(file string) *Site {
	site := s.newSite(path.Dir(file), file, markdown.Docusaurus)
	content, err := s.files.read(file)
	if err != nil {
		site.unreadable(diag.FileStart(s.files.abs(file)), unreadableConfig, err)
	}
	code := newScript(content)
	d := &docusaurus{Site: site}
	site.generator, d.index, d.categorySlugs = d, sync.OnceValue(d.buildIndex), sync.OnceValue(d.findCategorySlugs)
	site.Dialect.MDX = code.text("format", "mdx") == "mdx"
	site.output = []string{path.Join(site.dir, "build"), path.Join(site.dir, ".docusaurus")}
	if base := code.text("baseUrl", ""); base != "" {
		site.setURL(strings.TrimSuffix(code.text("url", ""), "/") + base)
		site.sharedHost = site.sharedHost || isPlaceholder(site)
	}
	d.trailingSlash = slices.ContainsFunc(code.after("trailingSlash"), func(rest script) bool { return strings.HasPrefix(string(rest), "true") })
	for _, rest := range code.after("from") {
		d.redirects = append(d.redirects, rest.texts()...)
	}
	d.generates = slices.ContainsFunc([]string{"createRedirects", "addRoute", "openapi", "redocusaurus", "typedoc", "remote-content"}, func(sign string) bool {
		return strings.Contains(string(code), sign)
	})
	d.layOut(code)
	return site
}

// layOut makes a layout of each folder of content, with its counterparts under i18n.
func (d *docusaurus) layOut(code script) {
	source, i18n := code.text("defaultLocale", "en"), path.Join(d.dir, "i18n")
	folders := slices.DeleteFunc(d.files.names(i18n), func(name string) bool { return !d.files.isFolder(path.Join(i18n, name)) })
	locales := code.values("locales")
	if len(locales) == 0 {
		locales = folders
	} else if len(code.values("defaultLocale")) == 0 { // held in a variable, whose place in the list is unseen
		locales = slices.Concat(locales, folders)
	}
	add := func(dir, translated, route string) *Layout {
		layout := newLayout(d.files, source, locales, folders, func(locale string) []form {
			if locale == source {
				return []form{inFolder(path.Join(d.dir, dir))}
			}
			return []form{inFolder(path.Join(i18n, locale, "docusaurus-plugin-content-"+translated))}
		})
		layout.Site, layout.fallback, layout.route = d.Site, true, asPrefix(strings.Trim(route, "/"))
		d.layouts = append(d.layouts, layout)
		return layout
	}
	preset := code
	if presets := code.after("presets"); len(presets) > 0 {
		preset = presets[0].block()
	}
	addDocs := func(docs script) {
		prefix, plugin := "", "docs" // of the files and folders of its versions, and of its translations
		if id := docs.text("id", "default"); id != "default" {
			prefix, plugin = id+"_", "docs-"+id
		}
		route := docs.text("routeBasePath", "docs")
		list, _ := d.files.read(path.Join(d.dir, prefix+"versions.json"))
		versions := script(strings.TrimSpace(list)).texts()
		last := docs.text("lastVersion", append(versions, "current")[0])
		routeOf := func(version, name string) string {
			if version == last {
				return route
			}
			return path.Join(route, name)
		}
		d.docs = append(d.docs, add(docs.text("path", "docs"), plugin+"/current", routeOf("current", "next")))
		for _, name := range d.files.names(path.Join(d.dir, prefix+"versioned_docs")) {
			version := strings.TrimPrefix(name, "version-")
			layout := add(prefix+"versioned_docs/"+name, plugin+"/"+name, routeOf(version, version))
			if layout.Optional = true; slices.Contains(versions, version) {
				d.docs = append(d.docs, layout)
			} else {
				d.unbuilt = append(d.unbuilt, layout)
			}
		}
		d.generates = d.generates || len(docs.after("versions")) > 0
	}
	if docs, on := preset.section("docs"); on {
		addDocs(docs)
	}
	for _, instance := range strings.Split(string(code), "content-docs")[1:] {
		if start := strings.IndexAny(instance, "{]"); start >= 0 && instance[start] == '{' {
			addDocs(script(instance[start:]).block())
		}
	}
	if blog, on := preset.section("blog"); on {
		d.blog = add(blog.text("path", "blog"), "blog", cmp.Or(blog.text("routeBasePath", ""), "blog"))
		d.blog.Optional = true
	}
	d.pages = add("src/pages", "pages", "")
	d.pages.Optional = true
}
