package site

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"nbcheck/internal/lazy"
)

// docusaurusIndex holds every page's address in every locale.
type docusaurusIndex struct {
	files     map[string]string // by address without a final slash
	addresses map[shownFile]string
}

type shownFile struct{ file, locale string }

func (d *docusaurus) publishes(file, page string) bool {
	layout, _, _ := d.owns(file)
	if slices.ContainsFunc(d.excluded[layout], func(glob string) bool { return doublestar.MatchUnvalidated(glob, page) }) {
		return false
	}
	isPartial := strings.Contains("/"+page, "/_")
	return isMarkdown(file) && !isPartial && !d.frontMatter(file).flag("draft", false)
}

// numberPrefix matches the "02-" that orders a file. A second number makes it a date or a version.
var numberPrefix = lazy.Regexp(`^\d+\s*[-_.]+\s*([^-_.\s].*)$`)

func withoutNumbers(name string) string {
	parts := strings.Split(name, "/")
	for i, part := range parts {
		rest := strings.TrimLeft(part, "0123456789")
		isDate := len(rest) > 1 && strings.ContainsRune("-_.", rune(rest[0])) && '0' <= rest[1] && rest[1] <= '9'
		if match := numberPrefix().FindStringSubmatch(part); match != nil && !isDate {
			parts[i] = match[1]
		}
	}
	return strings.Join(parts, "/")
}

// docAddress is where the docs plugin publishes a page, below its route.
func docAddress(page string, matter settings) string {
	dir, name := splitPath(stem(page))
	isIndex := slices.Contains([]string{"index", "readme", strings.ToLower(path.Base(dir))}, strings.ToLower(name))
	if matter.flag("parse_number_prefixes", true) {
		dir, name = withoutNumbers(dir), withoutNumbers(name)
	}
	switch slug := matter.text("slug"); {
	case strings.HasPrefix(slug, "/"):
		return slug[1:]
	case slug == "" && isIndex:
		return asPrefix(dir)
	default:
		return browse(asPrefix(dir), cmp.Or(slug, matter.text("id"), name))
	}
}

func (d *docusaurus) buildIndex() *docusaurusIndex {
	index := &docusaurusIndex{map[string]string{}, map[shownFile]string{}}
	for _, layout := range append(slices.Clone(d.docs), d.pages) {
		for _, original := range layout.Files(layout.Source) {
			page, _, _ := layout.Split(original)
			isComponent := layout == d.pages && slices.Contains([]string{".js", ".jsx", ".ts", ".tsx"}, path.Ext(page))
			for _, locale := range append([]string{layout.Source}, layout.Locales...) {
				file := layout.shown(page, locale)
				if !isComponent && !d.publishes(file, page) {
					continue
				}
				address := strings.TrimSuffix("/"+stem(page), "/index")
				if layout != d.pages {
					address = docAddress(page, d.frontMatter(file))
				} else if !isComponent {
					address = cmp.Or(d.frontMatter(file).text("slug"), address)
				}
				address = layout.addressPrefix(locale) + layout.route + strings.TrimPrefix(address, "/")
				if d.trailingSlash {
					address = asPrefix(pageStem(address))
				}
				index.addresses[shownFile{file, locale}], index.files[pageStem(address)] = address, file
			}
		}
	}
	return index
}

func (d *docusaurus) follow(from View, link Link) Target {
	name, fromSite := strings.CutPrefix(link.Path, "@site/")
	if extension := path.Ext(name); fromSite || !link.HTML && extension != "" && extension != ".html" {
		if target := d.findFile(from, name, fromSite); target.Exists() || fromSite || link.Image || isMarkdown(name) {
			return target
		}
	}
	if strings.HasPrefix(name, "/") { // the site's own path is put before it, with the locale
		prefix, base := from.layout.addressPrefix(from.Locale), "/"
		if d.URL != nil {
			base = d.URL.Path
		}
		address, based := strings.CutPrefix(name, base+prefix)
		if !based {
			address = name[1:]
		}
		return d.answer(prefix + browse("", address))
	}
	if address, known := d.index().addresses[shownFile{from.File, from.Locale}]; known {
		return d.visit(address, name)
	}
	return Target{Doubt: "the blog plugin chooses the URL of a post"}
}

// findFile resolves a link to a file: from the page's folder, then from its content folders and the
// site's, unless the link starts with a dot.
func (d *docusaurus) findFile(from View, name string, fromSite bool) Target {
	beside := path.Join(path.Dir(from.File), name)
	var files []string
	if !fromSite && !strings.HasPrefix(name, "/") {
		files = append(files, beside)
	}
	if !strings.HasPrefix(name, ".") {
		files = append(files, from.layout.shown(path.Join(".", name), from.Locale), path.Join(d.dir, name), path.Join(d.dir, "static", name))
	}
	isReplaced := func(file string) bool { // by a translation, so that the locale's build never reads it
		page, _, inside := from.layout.Split(file)
		return inside && isMarkdown(file) && from.layout.shown(page, from.Locale) != file
	}
	file := d.files.first(slices.DeleteFunc(files, isReplaced)...)
	page := path.Join(path.Dir(from.page), name)
	switch other := from.layout.shown(page, from.Locale); {
	case file != "":
	case other != "" && isMarkdown(name) && !fromSite:
		return Target{Fault: fmt.Sprintf("this locale's page is `%s`, and a path from the file does not cross between sources and translations; write `/%s`", other, page)}
	case fromSite:
		return d.files.missing(path.Join(d.dir, name))
	case strings.HasPrefix(name, "/") && isMarkdown(name):
		return d.files.missing(from.layout.Path(name[1:], from.layout.Source))
	case strings.HasPrefix(name, "/"):
		return d.files.missing(path.Join(d.dir, "static", name))
	default:
		return d.files.missing(beside)
	}
	if layout, page, _ := d.owns(file); isMarkdown(file) && layout != nil && !d.publishes(file, page) {
		return Target{Fault: fmt.Sprintf("`%s` is a draft, a partial or excluded, which the built site has no page for", file)}
	}
	return Target{File: file}
}

func (d *docusaurus) serve(address string) Target {
	key := strings.TrimSuffix(pageStem(address), ".html")
	if file, found := d.index().files[key]; found {
		return Target{File: file}
	}
	_, rest := d.pages.cutLocale(pageStem(address))
	static := path.Join(d.dir, "static", rest)
	if file := d.files.first(static, static+"/index.html"); file != "" || rest == "" || slices.Contains([]string{"search", "sitemap.xml", "404.html"}, rest) {
		return Target{File: file}
	}
	switch parts := "/" + rest + "/"; {
	case slices.ContainsFunc(d.redirects, func(from string) bool { return strings.Trim(from, "/") == rest }):
		return Target{Loose: "a redirect leads to another page"}
	case d.blog != nil && d.files.isFolder(path.Dir(d.blog.Path("post", d.blog.Source))) && strings.HasPrefix(parts[1:], d.blog.route):
		return Target{Doubt: "the blog plugin may generate the target"}
	case strings.Contains(parts, "/category/") || strings.Contains(parts, "/tags/") || d.generates || d.namedInSidebars(rest):
		return Target{Doubt: "Docusaurus or a plugin may generate the target"}
	}
	wanted := path.Join(d.dir, "static", rest)
	for _, layout := range d.docs {
		if page, inside := strings.CutPrefix(rest, layout.route); inside && path.Ext(rest) == "" {
			wanted = layout.Path(page+".md", layout.Source)
		}
	}
	return d.notServed(address, wanted)
}

// namedInSidebars reports whether a category's generated index may have been given an address.
func (d *docusaurus) namedInSidebars(address string) bool {
	return slices.ContainsFunc(d.categorySlugs(), func(slug string) bool {
		return strings.HasSuffix("/"+address, "/"+strings.Trim(slug, "/"))
	})
}

func (d *docusaurus) findCategorySlugs() []string {
	var files, slugs []string
	for _, name := range d.files.names(d.dir) {
		if strings.HasPrefix(name, "sidebars") {
			files = append(files, path.Join(d.dir, name))
		}
	}
	for _, layout := range d.docs {
		files = append(files, slices.DeleteFunc(layout.Files(layout.Source), func(file string) bool { return stem(path.Base(file)) != "_category_" })...)
	}
	for _, file := range files {
		content, _ := d.files.read(file)
		for _, rest := range script(content).after("slug") {
			line, _, _ := strings.Cut(string(rest), "\n")
			slugs = append(slugs, append(rest.texts(), strings.TrimSpace(line))[0])
		}
	}
	return slugs
}
