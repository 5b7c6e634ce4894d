package docusaurus

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"nbcheck/internal/lazy"
	"nbcheck/internal/site"
	"nbcheck/internal/site/settings"
	"nbcheck/internal/source"
)

// pageIndex holds every page's address in every locale.
type pageIndex struct {
	files     map[string]string // by address without a final slash
	addresses map[shownFile]string
}

type shownFile struct{ file, locale string }

func (d *generator) Publishes(file, page string) bool {
	layout, _, _ := d.Owns(file)
	if slices.ContainsFunc(d.excluded[layout], func(glob string) bool { return doublestar.MatchUnvalidated(glob, page) }) {
		return false
	}
	return site.IsMarkdown(file) && !d.FrontMatter(file).Flag("draft", false)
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
func docAddress(page string, matter settings.Map) string {
	dir, name := site.SplitPath(site.Stem(page))
	isIndex := slices.Contains([]string{"index", "readme", strings.ToLower(path.Base(dir))}, strings.ToLower(name))
	if matter.Flag("parse_number_prefixes", true) {
		dir, name = withoutNumbers(dir), withoutNumbers(name)
	}
	switch slug := matter.Text("slug"); {
	case strings.HasPrefix(slug, "/"):
		return slug[1:]
	case slug == "" && isIndex:
		return site.AsPrefix(dir)
	default:
		return site.Browse(site.AsPrefix(dir), cmp.Or(slug, matter.Text("id"), name))
	}
}

func (d *generator) buildIndex() *pageIndex {
	d.ReadAllFrontMatter(d.docs...)
	index := &pageIndex{map[string]string{}, map[shownFile]string{}}
	for _, layout := range append(slices.Clone(d.docs), d.pages) {
		for _, original := range layout.Files(layout.Source) {
			page, _, _ := layout.Split(original)
			isComponent := layout == d.pages && slices.Contains([]string{".js", ".jsx", ".ts", ".tsx"}, path.Ext(page))
			for _, locale := range layout.All() {
				file := layout.Shown(page, locale)
				if !isComponent && !d.Publishes(file, page) {
					continue
				}
				address := strings.TrimSuffix("/"+site.Stem(page), "/index")
				if layout != d.pages {
					address = docAddress(page, d.FrontMatter(file))
				} else if !isComponent {
					address = cmp.Or(d.FrontMatter(file).Text("slug"), address)
				}
				address = layout.AddressPrefix(locale) + layout.Route + strings.TrimPrefix(address, "/")
				if d.trailingSlash {
					address = site.AsPrefix(site.PageStem(address))
				}
				index.addresses[shownFile{file, locale}], index.files[site.PageStem(address)] = address, file
			}
		}
	}
	return index
}

func (d *generator) Follow(from site.View, link site.Link) site.Target {
	name, fromSite := strings.CutPrefix(link.Path, "@site/")
	if file, isFolder := strings.CutSuffix(name, "/"); isFolder && site.IsMarkdown(file) && d.findFile(from, file, fromSite).Exists() {
		return site.Target{Unchecked: "only Docusaurus 2 takes a file's path with a slash after it"}
	}
	if extension := path.Ext(name); fromSite || !link.HTML && extension != "" && extension != ".html" {
		if target := d.findFile(from, name, fromSite); target.Exists() || fromSite || link.Image || site.IsMarkdown(name) {
			return target
		}
	}
	if strings.HasPrefix(name, "/") { // the site's own path is put before it, with the locale
		prefix, base := from.Layout.AddressPrefix(from.Locale), "/"
		if d.URL != nil {
			base = d.URL.Path
		}
		address, based := strings.CutPrefix(name, base+prefix)
		if !based {
			address = name[1:]
		}
		return d.Answer(prefix + site.Browse("", address))
	}
	if address, known := d.index().addresses[shownFile{from.File, from.Locale}]; known {
		return d.Visit(address, name)
	}
	return site.Target{Unchecked: "the blog plugin chooses the URL of a post"}
}

// findFile resolves a link to a file: from the page's folder, then from its content folders and the
// site's, unless the link starts with a dot.
func (d *generator) findFile(from site.View, name string, fromSite bool) site.Target {
	beside := path.Join(path.Dir(from.File), name)
	var files []string
	if !fromSite && !strings.HasPrefix(name, "/") {
		files = append(files, beside)
	}
	if !strings.HasPrefix(name, ".") {
		files = append(files, from.Layout.Shown(path.Join(".", name), from.Locale), path.Join(d.Dir, name), path.Join(d.Dir, "static", name))
	}
	isReplaced := func(file string) bool { // by a translation, so that the locale's build never reads it
		page, _, inside := from.Layout.Split(file)
		return inside && site.IsMarkdown(file) && from.Layout.Shown(page, from.Locale) != file
	}
	file := d.Files.First(slices.DeleteFunc(files, isReplaced)...)
	page := path.Join(path.Dir(from.Page), name)
	switch other := from.Layout.Shown(page, from.Locale); {
	case file != "":
	case other != "" && site.IsMarkdown(name) && !fromSite:
		return site.Target{Fault: fmt.Sprintf("this locale's page is `%s`, and a path from the file does not cross between sources and translations; write `/%s`", other, page)}
	case fromSite:
		return d.Files.Missing(path.Join(d.Dir, name))
	case strings.HasPrefix(name, "/") && site.IsMarkdown(name):
		return d.Files.Missing(from.Layout.Path(name[1:], from.Layout.Source))
	case strings.HasPrefix(name, "/"):
		return d.Files.Missing(path.Join(d.Dir, "static", name))
	default:
		return d.Files.Missing(beside)
	}
	if layout, page, _ := d.Owns(file); site.IsMarkdown(file) && layout != nil && !d.Publishes(file, page) {
		return site.Target{Fault: fmt.Sprintf("`%s` is a draft, a partial or excluded, which the built site has no page for", file)}
	}
	return site.Target{File: file}
}

func (d *generator) Serve(address string) site.Target {
	key := strings.TrimSuffix(site.PageStem(address), ".html")
	if file, found := d.index().files[key]; found {
		return site.Target{File: file}
	}
	_, rest := d.pages.CutLocale(site.PageStem(address))
	static := path.Join(d.Dir, "static", rest)
	if file := d.Files.First(static, static+".html", static+"/index.html"); file != "" || rest == "" || slices.Contains([]string{"search", "sitemap.xml", "404.html", "sw.js"}, rest) {
		return site.Target{File: file}
	}
	switch parts := "/" + rest + "/"; {
	case slices.ContainsFunc(d.redirects, func(from string) bool { return strings.Trim(from, "/") == rest }):
		return site.Target{AnchorsUnchecked: "a redirect leads to another page"}
	case d.blog != nil && d.Files.IsFolder(d.blog.Dir()) && strings.HasPrefix(parts[1:], d.blog.Route):
		return site.Target{Unchecked: "the blog plugin may generate the target"}
	case strings.Contains(parts, "/category/") || strings.Contains(parts, "/tags/") || d.generates || d.namedInSidebars(rest):
		return site.Target{Unchecked: "Docusaurus or a plugin may generate the target"}
	}
	if d.extended && path.Ext(rest) == ".md" && d.index().files[site.Stem(key)] != "" {
		return site.Target{Unchecked: "a plugin may publish a page's text beside it"}
	}
	wanted := path.Join(d.Dir, "static", rest)
	for _, layout := range d.docs {
		if page, inside := strings.CutPrefix(strings.TrimSuffix(rest, ".html"), layout.Route); inside && path.Ext(page) == "" {
			wanted = layout.Path(page+".md", layout.Source)
		}
	}
	if d.extended && !slices.ContainsFunc(d.docs, func(l *site.Layout) bool { return strings.HasPrefix(rest+"/", l.Route) }) && path.Ext(rest) == "" {
		return site.Target{Unchecked: "Docusaurus or a plugin may generate the target"}
	}
	return d.NotServed(address, wanted)
}

// namedInSidebars reports whether a category's generated index may have been given an address.
func (d *generator) namedInSidebars(address string) bool {
	return slices.ContainsFunc(d.categorySlugs(), func(slug string) bool {
		return strings.HasSuffix("/"+address, "/"+strings.Trim(slug, "/"))
	})
}

func (d *generator) findCategorySlugs() []string {
	var files, slugs []string
	for _, name := range d.Files.Names(d.Dir) {
		if strings.HasPrefix(name, "sidebars") {
			files = append(files, path.Join(d.Dir, name))
		}
	}
	for _, layout := range d.docs {
		files = append(files, slices.DeleteFunc(layout.Files(layout.Source), func(file string) bool { return site.Stem(path.Base(file)) != "_category_" })...)
	}
	for _, file := range files {
		content, _ := d.Files.Read(file)
		if parsed, fault := settings.Parse(source.File(file, content)); fault == nil {
			slugs = append(slugs, parsed.Values.Section("link").Texts("slug")...)
			if path.Dir(file) == d.Dir { // sidebars in a form of the site's own
				slugs = append(slugs, slices.DeleteFunc(settings.AllTexts(map[string]any(parsed.Values)), func(text string) bool { return !path.IsAbs(text) })...)
			}
		}
		slugs = append(slugs, settings.Lex(content).TextsOf("slug")...)
	}
	return slugs
}
