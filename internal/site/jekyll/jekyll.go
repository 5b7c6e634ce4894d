// Package jekyll models Jekyll, with the plugins that GitHub Pages turns on. Its pages are often read
// in the repository too, so a link that works there passes.
package jekyll

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"nbcheck/internal/diag"
	"nbcheck/internal/lazy"
	"nbcheck/internal/markdown"
	"nbcheck/internal/site"
	"nbcheck/internal/site/anchor"
	"nbcheck/internal/site/settings"
	"nbcheck/internal/source"
)

type generator struct {
	*site.Site
	values   settings.Map
	source   string // the folder of the pages
	isUnread bool   // the config does not parse, or its pages are elsewhere
	index    func() *pageIndex
	plugins  func() plugins
}

// Load reads the site in a folder that no other generator has taken, since several have a _config.yml.
func Load(at site.Folder) []*site.Site {
	if at.Taken || !at.Has("_config.yml") && !at.Has("_config.yaml") {
		return nil
	}
	config := cmp.Or(at.Files.First(path.Join(at.Dir, "_config.yml")), path.Join(at.Dir, "_config.yaml"))
	j := &generator{Site: at.NewSite(config, markdown.GitHub)}
	parsed, fault := settings.Parse(source.File(j.Files.Abs(config), j.read(config)))
	j.values, j.isUnread = parsed.Values, fault != nil
	if j.isUnread { // it may be a template, or another tool's
		j.Problems.Unchecked = append(j.Problems.Unchecked, diag.UncheckedAt(fault.At, "site config", "its URLs are not judged until it parses: "+fault.Cause))
	}
	j.Generator, j.Dialect.ExplicitIDs, j.Tentative, j.Dialect.Liquid = j, true, true, true
	j.index, j.plugins = sync.OnceValue(j.buildIndex), sync.OnceValue(j.findPlugins)
	if j.source = j.Path(j.values.Text("source"), "."); site.Escapes(j.source) { // a container's path, which is not searched
		j.source, j.isUnread = j.Dir, true
	}
	j.Output = []string{j.Path(j.values.Text("destination"), "_site")}
	j.Themes = []string{path.Join(j.source, "_layouts")}
	j.Templates = []string{path.Join(j.source, cmp.Or(j.values.Text("includes_dir"), "_includes"))}
	j.Sections = func(name string) bool { return j.index().sections[name] }
	j.findURL()
	j.AddLayout(site.PlainLayout(j.Files, j.Dir))
	return []*site.Site{j.Site}
}

func (j *generator) read(file string) string {
	content, _ := j.Files.Read(file)
	return content
}

// findURL prefers the domain that GitHub Pages is given. There the other projects of a site's owner stand below it.
func (j *generator) findURL() {
	address, base := strings.TrimRight(j.values.Text("url"), "/"), path.Clean("/"+j.values.Text("baseurl"))
	if domain := strings.TrimSpace(j.read(path.Join(j.source, "CNAME"))); domain != "" {
		address = "https://" + domain
	}
	if !strings.Contains(address, "localhost") && !strings.Contains(address, "127.0.0.1") {
		j.SetURL(strings.TrimSuffix(address, base) + base)
	}
	j.SharedHost = j.URL != nil && j.URL.Path == "/"
}

// plugins says what a site's plugins and layouts may do, beyond what is modelled.
type plugins struct{ addPages, addAnchors, setsBase bool }

// otherPages are settings by which a build has more pages, often through a plugin that a theme brings.
var otherPages = []string{"pagination", "autopages", "show_drafts", "unpublished"}

// plainPlugins add no page or anchor that is not modelled. Each may start with "jekyll-".
var plainPlugins = strings.Fields(`feed sitemap seo-tag redirect-from relative-links optional-front-matter readme-index paginate
	titles-from-headings default-layout remote-theme github-metadata avatar gist mentions jemoji octicons include-cache toc
	last-modified-at commonmark commonmark-ghpages coffeescript sass-converter watch github-pages target-blank postcss`)

var (
	pluginGem    = lazy.Regexp(`(?m)^\s*gem ["'](jekyll[-_][\w-]+)`)
	writesPages  = lazy.Regexp(`\b(?:pages|docs|static_files)\s*(?:<<|\+=|\.(?:push|concat|append))|Page\w*\.new|<\s*(?:Jekyll::)?Page|permalink|File\.write|FileUtils\.c|:post_write`)
	mentionsIDs  = lazy.Regexp(`(?i)\bid\b|anchor|slug|\{:?\s*#`)
	editsPages   = lazy.Regexp(`\.(?:content|output)\s*(?:=[^=]|\.g?sub!)|<\s*(?:Jekyll::)?Converter`)
	placesPages  = lazy.Regexp(`(?m)^\s*(?:permalink|collections|collections_dir|source|include|baseurl)\s*:`)
	isOtherSetup = lazy.Regexp(`^_config.+\.ya?ml$`)
)

func (j *generator) findPlugins() plugins {
	names := slices.Concat(j.values.Texts("plugins"), j.values.Texts("gems"))
	for _, match := range pluginGem().FindAllStringSubmatch(j.read(path.Join(j.Dir, "Gemfile")), -1) {
		names = append(names, match[1])
	}
	for key, value := range j.values {
		if value != false && (strings.HasPrefix(key, "jekyll-") || slices.Contains(otherPages, key)) {
			names = append(names, key)
		}
	}
	isUnknown := slices.ContainsFunc(names, func(name string) bool {
		return !slices.Contains(plainPlugins, strings.TrimPrefix(name, "jekyll-")) && !strings.Contains(name, "theme") && name != j.values.Text("theme")
	})
	found := plugins{addPages: isUnknown || j.isUnread || j.Files.IsFile(path.Join(j.source, ".nojekyll"))}
	for extension := range strings.SplitSeq(cmp.Or(j.values.Text("markdown_ext"), "md"), ",") {
		found.addPages = found.addPages || !isRendered("."+strings.TrimSpace(extension))
	}
	found.setsBase = slices.ContainsFunc(slices.Concat(j.Files.Walk(j.Themes[0]), j.Files.Walk(j.Templates[0])), func(file string) bool {
		return path.Ext(file) == ".html" && strings.Contains(j.read(file), "<base href")
	})
	for _, file := range j.Files.Walk(path.Join(j.source, cmp.Or(j.values.Text("plugins_dir"), "_plugins"))) {
		code := j.read(file)
		found.addPages = found.addPages || writesPages().MatchString(code)
		found.addAnchors = found.addAnchors || editsPages().MatchString(code) && mentionsIDs().MatchString(code)
	}
	for _, name := range j.Files.Names(j.Dir) { // --config may lay another over the first
		found.addPages = found.addPages || isOtherSetup().MatchString(name) && placesPages().MatchString(j.read(path.Join(j.Dir, name)))
	}
	return found
}

// Publishes is true of a page that is left out too, which is still read in the repository.
func (j *generator) Publishes(file, _ string) bool {
	return !site.Holds(j.Templates[0], file) && !strings.Contains("/"+file, "/_includes/")
}

func (j *generator) MayAddAnchor(file, fragment string, known []string) string {
	page := j.Files.Page(file)
	switch {
	case j.plugins().addAnchors && known != nil:
		return "the site's own plugin may add it"
	case strings.EqualFold(j.values.Section("kramdown").Text("input"), "kramdown"):
		return cmp.Or(page.MayBeReworded(fragment, known), anchor.MayBeInASCII(fragment, known), page.MayBeAdded(fragment))
	case strings.Contains(fragment, "--"): // it first makes one dash of two
		return cmp.Or(page.MayBeOrnamented(fragment), page.MayBeAdded(fragment))
	}
	return page.MayBeAdded(fragment)
}
