// Package hugo models Hugo. Its keys are free in case, so they are all lowered here.
package hugo

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"nbcheck/internal/disk"
	"nbcheck/internal/markdown"
	"nbcheck/internal/site"
	"nbcheck/internal/site/settings"
)

type generator struct {
	*site.Site
	matters   disk.Memo[settings.Map]
	published disk.Memo[bool] // by file and page
	makesIDs  disk.Memo[bool] // by a pattern of templates
	layout    *site.Layout
	values    settings.Map
	mounts    []mount // of static files and assets
	content   []contentMount
	// unseen says that a theme or a module may add files, and that they are not in the project.
	unseen bool
	themed bool // it has a theme, or a render hook of its own
	// hooked says that a render hook may turn a link to a file into a link to its page.
	hooked         bool
	specialTargets []specialTarget
	ignored        []*regexp.Regexp // ignoreFiles
	index          func() *pageIndex
}

// mount puts a folder's files at an address.
type mount struct{ dir, address string }

func isConfig(name string) bool {
	return (site.Stem(name) == "hugo" || site.Stem(name) == "config") && slices.Contains(settings.Extensions, path.Ext(name))
}

// Load reads the site in a folder.
func Load(at site.Folder) []*site.Site {
	dir, names := at.Dir, at.Matching(isConfig)
	defaults := path.Join(dir, "config", "_default")
	if len(names) == 0 && !at.Has("config") || path.Base(dir) == "_default" {
		return nil
	}
	var files []string
	if len(names) > 0 {
		files = []string{path.Join(dir, slices.MinFunc(names, func(a, b string) int { return cmp.Or(len(site.Stem(a))-len(site.Stem(b)), strings.Compare(a, b)) }))}
	}
	for _, file := range at.Files.Walk(defaults) {
		if slices.Contains(settings.Extensions, path.Ext(file)) {
			files = append(files, file)
		}
	}
	main := slices.IndexFunc(files, func(file string) bool { return isConfig(path.Base(file)) })
	if main < 0 || !looksLikeHugo(at, files[main], len(files) > 1) {
		return nil
	}
	s := at.NewSite(files[main], markdown.Hugo)
	h := &generator{Site: s}
	for _, file := range files {
		h.values = h.values.Merged(lowered(placed(path.Base(file), h.ReadConfig(file).Values)))
	}
	s.Generator, h.index = h, sync.OnceValue(h.buildIndex)
	s.Output = []string{s.Path(h.values.Text("publishdir"), "public"), path.Join(dir, "resources", "_gen")}
	s.Templates = []string{s.Path(h.values.Text("layoutdir"), "layouts"), s.Path(h.values.Text("archetypedir"), "archetypes")}
	s.SetURL(h.values.Text("baseurl"))
	s.SharedHost = s.SharedHost || s.HasPlaceholderURL()
	parser := h.values.Section("markup").Section("goldmark").Section("parser")
	s.Dialect.HeadingIDs = cmp.Or(parser.Text("autoidtype"), parser.Text("autoheadingidtype"))
	for _, pattern := range h.values.Texts("ignorefiles") {
		if compiled, err := regexp.Compile(pattern); err == nil {
			h.ignored = append(h.ignored, compiled)
		}
	}
	h.layOut()
	h.findMounts()
	if !h.layout.HasFolder() && s.Unchecked == "" {
		return nil // a theme, which has a config and no content
	}
	return []*site.Site{s}
}

// placed puts a file's settings under the keys that its name gives: params.toml, languages.da.toml, menus.da.toml.
func placed(name string, values settings.Map) settings.Map {
	under := func(key string, inner settings.Map) settings.Map { return settings.Map{key: map[string]any(inner)} }
	switch key, locale, _ := strings.Cut(strings.ToLower(site.Stem(name)), "."); {
	case locale != "" && slices.Contains([]string{"menu", "menus", "params"}, key):
		return under("languages", under(locale, under(key, values)))
	case locale != "":
		return under("languages", under(locale, values))
	case isConfig(name) || lowered(values)[key] != nil:
		return values
	default:
		return under(key, values)
	}
}

// looksLikeHugo tells Hugo's config.toml from any other program's.
func looksLikeHugo(at site.Folder, file string, split bool) bool {
	if site.Stem(path.Base(file)) == "hugo" {
		return !strings.Contains(at.Dir, ".github")
	}
	if !split && !slices.ContainsFunc([]string{"content", "archetypes", "layouts", "themes"}, func(name string) bool { return at.Files.IsFolder(path.Join(at.Dir, name)) }) {
		return false
	}
	content, _ := at.Files.Read(file)
	content = strings.ToLower(content)
	return strings.Contains(content, "baseurl") || strings.Contains(content, "defaultcontentlanguage") || strings.Contains(content, "languagecode") || strings.Contains(content, "[languages")
}

// maxSettingsDepth is as deep as any setting that matters here stands.
const maxSettingsDepth = 5

// lowered returns settings with their keys in lower case.
func lowered(values settings.Map) settings.Map { return lowerKeys(values, maxSettingsDepth) }

func lowerKeys(values settings.Map, depth int) settings.Map {
	result := make(settings.Map, len(values))
	for key, value := range values {
		if inner := settings.AsMap(value); inner != nil && depth > 1 && key != "params" {
			value = map[string]any(lowerKeys(inner, depth-1))
		}
		result[strings.ToLower(key)] = value
	}
	return result
}

func (h *generator) matter(file string) settings.Map {
	return h.matters.Get(file, func(file string) settings.Map { return lowerKeys(h.FrontMatter(file), 2) })
}

// layOut finds each language's content: a folder of its own, or a suffix in any content folder.
func (h *generator) layOut() {
	source := strings.ToLower(cmp.Or(h.values.Text("defaultcontentlanguage"), "en"))
	shared := path.Join(h.Dir, cmp.Or(h.values.Text("contentdir"), "content"))
	own := map[string]string{}
	h.readContentMounts(source)
	for _, m := range h.content {
		for _, locale := range m.locales {
			if m.target == "." && !m.imported && own[locale] == "" && m.source != own[source] {
				own[locale] = m.source
			}
		}
	}
	languages := h.values.Section("languages")
	var built, idle []string
	for _, locale := range slices.Sorted(maps.Keys(languages)) {
		if dir := languages.Section(locale).Text("contentdir"); dir != "" {
			own[locale] = path.Join(h.Dir, dir)
		}
		disabled := slices.ContainsFunc(h.values.Texts("disablelanguages"), func(name string) bool { return strings.EqualFold(name, locale) })
		if disabled || languages.Section(locale).Flag("disabled", false) {
			idle = append(idle, locale)
		} else {
			built = append(built, locale)
		}
	}
	sourceDir := cmp.Or(own[source], shared)
	h.layout = site.NewLayout(h.Files, source, built, idle, func(locale string) []site.Form {
		switch dir := cmp.Or(own[locale], sourceDir); {
		case locale == source:
			return []site.Form{site.InFolder(dir), site.Tagged(dir, locale)}
		case dir == sourceDir:
			return []site.Form{site.Tagged(dir, locale)}
		default:
			return []site.Form{site.InFolder(dir), site.Tagged(dir, locale), site.Tagged(sourceDir, locale)}
		}
	})
	h.layout.Pair = h.pair
	h.AddLayout(h.layout)
	if own[source] == "" && h.Files.IsFolder(path.Join(shared, source)) && h.layout.Find("_index.md", source) == "" {
		h.NotModelled("the site's content is mounted by a config that is not there",
			"`"+path.Join(shared, source)+"` holds a language's pages, but no `contentDir` or mount says so; if a script writes that config, run it before nbcheck")
	}
}

// findMounts finds where the files that are not content come from.
func (h *generator) findMounts() {
	module := h.values.Section("module")
	roots := []string{h.Dir}
	themes := h.values.Texts("theme")
	for _, item := range module.List("imports") {
		themes = append(themes, lowered(settings.AsMap(item)).Text("path"))
	}
	for _, theme := range themes {
		dir := path.Join(h.Dir, cmp.Or(h.values.Text("themesdir"), "themes"), theme)
		roots, h.Themes = append(roots, dir), append(h.Themes, dir)
		h.unseen = h.unseen || len(h.Files.Names(dir)) == 0
	}
	statics := h.values.Texts("staticdir")
	for _, locale := range h.layout.All() {
		statics = append(statics, h.language(locale).Texts("staticdir")...)
	}
	for _, root := range roots {
		for _, dir := range append(statics, "static", "assets") {
			h.mounts = append(h.mounts, mount{dir: path.Join(root, dir)})
		}
	}
	for _, item := range module.List("mounts") {
		m := lowered(settings.AsMap(item))
		component, address, _ := strings.Cut(path.Clean(m.Text("target")), "/")
		if component == "static" || component == "assets" {
			h.mounts = append(h.mounts, mount{dir: path.Join(h.Dir, m.Text("source")), address: address})
		}
	}
	hook := h.values.Section("markup").Section("goldmark").Section("renderhooks").Section("link")
	h.themed = len(themes) > 0
	h.hooked = h.themed || hook.Text("useembedded") != "never" && (len(h.layout.Locales) > 0 || len(hook) > 0)
	for _, root := range roots {
		h.readLinkHook(root)
	}
}

// readLinkHook notes the targets that a site's or a theme's render hook treats in a way of its own.
func (h *generator) readLinkHook(root string) {
	file := h.Files.First(path.Join(root, "layouts/_markup/render-link.html"), path.Join(root, "layouts/_default/_markup/render-link.html"))
	if file == "" {
		return
	}
	h.hooked, h.themed = true, true
	template, _ := h.Files.Read(file)
	for _, match := range regexp.MustCompile(`\b(eq|[hH]asPrefix) [^"}]+"([^"/.#][^"]*)"`).FindAllStringSubmatch(template, -1) {
		h.specialTargets = append(h.specialTargets, specialTarget{text: match[2], isPrefix: match[1] != "eq"})
	}
}

// specialTarget is what a render hook compares a link's target with.
type specialTarget struct {
	text     string
	isPrefix bool
}

func (s specialTarget) matches(target string) bool {
	return target == s.text || s.isPrefix && strings.HasPrefix(target, s.text)
}
