package site

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"nbcheck/internal/diag"
	"nbcheck/internal/markdown"
)

// docusaurus is Docusaurus 2 and 3. Its config is a program, so only values that are written out
// are read; where one is computed, the convention stands in.
type docusaurus struct {
	*Site
	source        string
	locales       []string
	localeFolders []string // under i18n, built or not

	docs          []*Layout            // the current docs, and then each version and further instance
	excluded      map[*Layout][]string // globs of pages; all, in a version that versions.json no longer lists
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
	d := &docusaurus{Site: site, excluded: map[*Layout][]string{}}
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
	i18n := path.Join(d.dir, "i18n")
	d.localeFolders = slices.DeleteFunc(d.files.names(i18n), func(name string) bool { return !d.files.isFolder(path.Join(i18n, name)) })
	d.source, d.locales = code.text("defaultLocale", "en"), code.values("locales")
	if len(d.locales) == 0 || len(code.values("defaultLocale")) == 0 { // held in a variable, whose place in the list is unseen
		d.locales = slices.Concat(d.locales, d.localeFolders)
	}
	preset := code
	if presets := code.after("presets"); len(presets) > 0 {
		preset = presets[0].block()
	}
	if docs, on := preset.section("docs"); on {
		d.addDocs(docs, code)
	}
	for _, instance := range regexp.MustCompile(`(?:/plugin-|['"])content-docs['"]`).Split(string(code), -1)[1:] {
		if start := strings.IndexAny(instance, "{]"); start >= 0 && instance[start] == '{' {
			d.addDocs(script(instance[start:]).block(), code)
		}
	}
	if blog, on := preset.section("blog"); on {
		blog = blog.ownKeys()
		d.blog = d.add(blog.text("path", "blog"), "blog", cmp.Or(blog.text("routeBasePath", ""), "blog"))
		d.blog.Optional = true
	}
	d.pages = d.add("src/pages", "pages", "")
	d.pages.Optional = true
}

// add makes the layout of a folder, given the plugin's folder under each locale.
func (d *docusaurus) add(dir, translated, route string) *Layout {
	layout := newLayout(d.files, d.source, d.locales, d.localeFolders, func(locale string) []form {
		if locale == d.source {
			return []form{inFolder(path.Join(d.dir, dir))}
		}
		return []form{inFolder(path.Join(d.dir, "i18n", locale, "docusaurus-plugin-content-"+translated))}
	})
	layout.Site, layout.fallback, layout.route = d.Site, true, asPrefix(strings.Trim(route, "/"))
	d.layouts = append(d.layouts, layout)
	return layout
}

// addDocs adds an instance of the docs plugin, with each of its versions.
func (d *docusaurus) addDocs(options, code script) {
	own := options.ownKeys()
	prefix, plugin := "", "docs" // of the files and folders of its versions, and of its translations
	if id := own.text("id", "default"); id != "default" {
		prefix, plugin = id+"_", "docs-"+id
	}
	list, _ := d.files.read(path.Join(d.dir, prefix+"versions.json"))
	versions := script(strings.TrimSpace(list)).texts()
	last := own.text("lastVersion", append(versions, "current")[0])
	byVersion, _ := options.section("versions")
	addVersion := func(dir, folder, version, route string) *Layout {
		if version == last {
			route = ""
		}
		given, _ := byVersion.section(version)
		layout := d.add(dir, plugin+"/"+folder, path.Join(own.text("routeBasePath", "docs"), given.text("path", route)))
		d.excluded[layout] = own.valuesIn(code, "exclude")
		return layout
	}
	d.docs = append(d.docs, addVersion(own.text("path", "docs"), "current", "current", "next"))
	for _, folder := range d.files.names(path.Join(d.dir, prefix+"versioned_docs")) {
		version := strings.TrimPrefix(folder, "version-")
		layout := addVersion(prefix+"versioned_docs/"+folder, folder, version, version)
		if layout.Optional = true; slices.Contains(versions, version) {
			d.docs = append(d.docs, layout)
		} else {
			d.excluded[layout] = []string{"**"}
		}
	}
	isSpread := strings.Contains(string(byVersion), "...") || strings.Contains(string(byVersion), "]:")
	d.generates = d.generates || isSpread || own.computes("lastVersion") || byVersion.computes("path") || byVersion == "" && own.computes("versions")
}
