package site

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"nbcheck/internal/markdown"
	"nbcheck/internal/source"
)

// hugo is Hugo. Its keys are free in case, so they are all lowered here.
type hugo struct {
	*Site
	layout *Layout
	values settings
	mounts []mount // of static files and assets
	// unseen says that a theme or a module may add files, and that they are not in the project.
	unseen bool
	themed bool // it has a theme, or a render hook of its own
	// hooked says that a render hook may turn a link to a file into a link to its page.
	hooked         bool
	specialTargets []specialTarget
	ignored        []*regexp.Regexp // ignoreFiles
	index          func() *hugoIndex
}

// mount puts a folder's files at an address.
type mount struct{ dir, address string }

var hugoFormats = [...]string{".toml", ".yaml", ".yml", ".json"}

func isHugoConfig(name string) bool {
	return (stem(name) == "hugo" || stem(name) == "config") && slices.Contains(hugoFormats[:], path.Ext(name))
}

// loadHugo reads the site in a folder, given the names there that could be its config.
func (s *Sites) loadHugo(dir string, names []string) *Site {
	defaults := path.Join(dir, "config", "_default")
	if len(names) == 0 && s.files.list(dir)["config"] != folder || path.Base(dir) == "_default" {
		return nil
	}
	var files []string
	if len(names) > 0 {
		files = []string{path.Join(dir, slices.MinFunc(names, func(a, b string) int { return cmp.Or(len(stem(a))-len(stem(b)), strings.Compare(a, b)) }))}
	}
	for _, name := range s.files.names(defaults) {
		if slices.Contains(hugoFormats[:], path.Ext(name)) {
			files = append(files, path.Join(defaults, name))
		}
	}
	main := slices.IndexFunc(files, func(file string) bool { return isHugoConfig(path.Base(file)) })
	if main < 0 || !s.looksLikeHugo(dir, files[main], len(files) > 1) {
		return nil
	}
	site := s.newSite(dir, files[main], markdown.Hugo)
	h := &hugo{Site: site}
	for _, file := range files {
		values := h.readConfig(file)
		if name := path.Base(file); !isHugoConfig(name) && values[stem(name)] == nil {
			values = settings{stem(name): map[string]any(values)}
		}
		h.values = h.values.merged(values)
	}
	site.generator, h.index = h, sync.OnceValue(h.buildIndex)
	site.output = []string{s.pathIn(site, h.values.text("publishdir"), "public"), path.Join(dir, "resources", "_gen")}
	site.setURL(h.values.text("baseurl"))
	site.sharedHost = site.sharedHost || isPlaceholder(site)
	parser := h.values.section("markup").section("goldmark").section("parser")
	site.Dialect.HeadingIDs = cmp.Or(parser.text("autoidtype"), parser.text("autoheadingidtype"))
	for _, pattern := range h.values.texts("ignorefiles") {
		if compiled, err := regexp.Compile(pattern); err == nil {
			h.ignored = append(h.ignored, compiled)
		}
	}
	h.layOut()
	h.findMounts()
	if !slices.ContainsFunc(h.layout.specific, func(f form) bool { return s.files.isFolder(path.Dir(f.before)) }) && site.doubt == "" {
		return nil // a theme, which has a config and no content
	}
	return site
}

// looksLikeHugo tells Hugo's config.toml from any other program's.
func (s *Sites) looksLikeHugo(dir, file string, split bool) bool {
	if stem(path.Base(file)) == "hugo" {
		return !strings.Contains(dir, ".github")
	}
	if !split && !slices.ContainsFunc([]string{"content", "archetypes", "layouts", "themes"}, func(name string) bool { return s.files.isFolder(path.Join(dir, name)) }) {
		return false
	}
	content, _ := s.files.read(file)
	content = strings.ToLower(content)
	return strings.Contains(content, "baseurl") || strings.Contains(content, "defaultcontentlanguage") || strings.Contains(content, "languagecode") || strings.Contains(content, "[languages")
}

// isPlaceholder reports whether a site still has the URL that its generator's template gave it.
func isPlaceholder(site *Site) bool {
	return site.URL != nil && site.URL.Path == "/" && strings.Contains("."+site.URL.Host, ".example.")
}

func (h *hugo) readConfig(file string) settings {
	if path.Ext(file) != ".toml" {
		values, _ := h.readYAML(file)
		return lowered(values)
	}
	content, err := h.files.read(file)
	var values map[string]any
	if err == nil {
		err = toml.Unmarshal([]byte(content), &values)
	}
	if err != nil {
		line := 1
		if fault, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ = fault.Position()
		}
		h.unreadable(source.File(h.files.abs(file), content).LocateLine(line), unreadableConfig, strings.TrimPrefix(err.Error(), "toml: "))
	}
	return lowered(values)
}

// maxSettingsDepth is as deep as any setting that matters here stands.
const maxSettingsDepth = 5

// lowered returns settings with their keys in lower case.
func lowered(values settings) settings { return lowerKeys(values, maxSettingsDepth) }

func lowerKeys(values settings, depth int) settings {
	result := make(settings, len(values))
	for key, value := range values {
		if inner := asSettings(value); inner != nil && depth > 1 && key != "params" {
			value = map[string]any(lowerKeys(inner, depth-1))
		}
		result[strings.ToLower(key)] = value
	}
	return result
}

func (h *hugo) frontMatter(file string) settings { return lowerKeys(h.Site.frontMatter(file), 2) }

// layOut finds each language's content: a folder of its own, or a suffix in any content folder.
func (h *hugo) layOut() {
	source := strings.ToLower(cmp.Or(h.values.text("defaultcontentlanguage"), "en"))
	shared := path.Join(h.dir, cmp.Or(h.values.text("contentdir"), "content"))
	own := map[string]string{}
	for _, item := range h.values.section("module").list("mounts") {
		m := lowered(asSettings(item))
		if path.Clean(m.text("target")) != "content" {
			continue
		}
		locales := append(m.texts("lang"), m.section("sites").section("matrix").texts("languages")...)
		if len(locales) == 0 {
			shared = path.Join(h.dir, m.text("source"))
		} else if locale := strings.ToLower(locales[0]); own[locale] == "" {
			own[locale] = path.Join(h.dir, m.text("source"))
		}
	}
	languages := h.values.section("languages")
	var built, idle []string
	for _, locale := range slices.Sorted(maps.Keys(languages)) {
		if dir := languages.section(locale).text("contentdir"); dir != "" {
			own[locale] = path.Join(h.dir, dir)
		}
		disabled := slices.ContainsFunc(h.values.texts("disablelanguages"), func(name string) bool { return strings.EqualFold(name, locale) })
		if disabled || languages.section(locale).flag("disabled", false) {
			idle = append(idle, locale)
		} else {
			built = append(built, locale)
		}
	}
	sourceDir := cmp.Or(own[source], shared)
	h.layout = newLayout(h.files, source, built, idle, func(locale string) []form {
		switch dir := cmp.Or(own[locale], sourceDir); {
		case locale == source:
			return []form{inFolder(dir), tagged(dir, locale)}
		case dir == sourceDir:
			return []form{tagged(dir, locale)}
		default:
			return []form{inFolder(dir), tagged(dir, locale), tagged(sourceDir, locale)}
		}
	})
	h.layout.Site, h.layouts = h.Site, []*Layout{h.layout}
}

// findMounts finds where the files that are not content come from.
func (h *hugo) findMounts() {
	module := h.values.section("module")
	roots := []string{h.dir}
	themes := h.values.texts("theme")
	for _, item := range module.list("imports") {
		themes = append(themes, lowered(asSettings(item)).text("path"))
	}
	for _, theme := range themes {
		dir := path.Join(h.dir, cmp.Or(h.values.text("themesdir"), "themes"), theme)
		roots = append(roots, dir)
		h.unseen = h.unseen || len(h.files.list(dir)) == 0
	}
	statics := h.values.texts("staticdir")
	for _, locale := range append([]string{h.layout.Source}, h.layout.Locales...) {
		statics = append(statics, h.language(locale).texts("staticdir")...)
	}
	for _, root := range roots {
		for _, dir := range append(statics, "static", "assets") {
			h.mounts = append(h.mounts, mount{dir: path.Join(root, dir)})
		}
	}
	for _, item := range module.list("mounts") {
		m := lowered(asSettings(item))
		component, address, _ := strings.Cut(path.Clean(m.text("target")), "/")
		if component == "static" || component == "assets" || component == "content" && address != "" {
			h.mounts = append(h.mounts, mount{dir: path.Join(h.dir, m.text("source")), address: address})
		}
	}
	hook := h.values.section("markup").section("goldmark").section("renderhooks").section("link")
	h.themed = len(themes) > 0
	h.hooked = h.themed || len(h.layout.Locales) > 0 || len(hook) > 0
	for _, root := range roots {
		h.readLinkHook(root)
	}
}

// readLinkHook notes the targets that a site's or a theme's render hook treats in a way of its own.
func (h *hugo) readLinkHook(root string) {
	file := h.files.first(path.Join(root, "layouts/_markup/render-link.html"), path.Join(root, "layouts/_default/_markup/render-link.html"))
	if file == "" {
		return
	}
	h.hooked, h.themed = true, true
	template, _ := h.files.read(file)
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
