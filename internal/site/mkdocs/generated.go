package mkdocs

import (
	"cmp"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"nbcheck/internal/lazy"
	"nbcheck/internal/site"
)

// generatedPages is part of a site that only a build can fill. Calling a whole site unchecked for
// one generator would hide every dead link in it, so each is narrowed to what it can write.
type generatedPages struct {
	glob    string // of paths from docs_dir, with pages as pageName gives them
	reason  string
	urlOnly bool // it has addresses, but no file that a Markdown link could name
	exact   bool // a script names this very page, and may add to it if it exists
}

// pageName is a page's path without its extension or a final index; any other file's stays whole.
func pageName(file string) string {
	if site.IsMarkdown(file) {
		return strings.TrimSuffix(site.Stem(file), "/index")
	}
	return file
}

// generatedBy says why a build may create a path that does not exist, or returns "".
func (m *generator) generatedBy(file string, asURL bool) string {
	for _, pages := range m.generated() {
		if (asURL || !pages.urlOnly) && doublestar.MatchUnvalidated(pages.glob, pageName(file)) {
			return pages.reason
		}
	}
	return ""
}

// rewrittenBy says why the build may add to a page that exists, or returns "".
func (m *generator) rewrittenBy(page string) string {
	for _, pages := range m.generated() {
		if pages.exact && pages.glob == pageName(page) {
			return pages.reason
		}
	}
	return ""
}

// generatingPlugins lists what plugins write: the option that names a folder or file, if they have
// one, and else or by default a glob.
var generatingPlugins = [...]struct{ name, option, glob string }{
	{"api-autonav", "api_root_uri", "reference"},
	{"mkdocs-autoapi", "autoapi_root", "autoapi"},
	{"coverage", "page_path", "coverage"},
	{"print-site", "print_page_basename", "print_page"},
	{"with-pdf", "output_path", "pdf"},
	{"to-pdf", "output_path", "pdf"},
	{"gallery", "gallery_dirs", "generated"},
	{"social", "cards_dir", "assets/images/social"},
	{"privacy", "assets_fetch_dir", "assets/external"},
	{"rss", "", "feed_*.{xml,json}"},
	{"llmstxt", "", "llms*.txt"},
	{"exporter", "", "**/*.pdf"},
	{"pdf-export", "", "**/*.pdf"},
	{"mkapi", "", "**"},
	{"mkdoxy", "", "**"},
	{"multirepo", "", "**"},
	{"projects", "", "**"},
	{"simple", "", "**"},
}

func (m *generator) findGenerated() []generatedPages {
	var all []generatedPages
	for _, plugin := range generatingPlugins {
		if !m.has(plugin.name) {
			continue
		}
		globs := m.plugin(plugin.name).Texts(plugin.option)
		if len(globs) == 0 {
			globs = []string{plugin.glob}
		}
		for _, glob := range globs {
			glob = strings.TrimPrefix(path.Clean(glob), path.Base(m.docs)+"/")
			all = append(all, generatedPages{glob: glob + "{,.html,/**}", reason: "the " + plugin.name + " plugin may generate the target"})
		}
	}
	if m.includesUnseen {
		all = append(all, generatedPages{glob: "**", reason: "the monorepo plugin may add the target"})
	}
	if m.has("blog") {
		const reason = "the blog plugin may generate the target"
		all = append(all, generatedPages{glob: m.blogFolder() + "**", reason: reason, urlOnly: true},
			generatedPages{glob: m.blogFolder() + "{archive/**,category/**,author/**}", reason: reason},
			generatedPages{glob: cmp.Or(strings.TrimSuffix(m.blogFolder(), "/"), "index"), reason: reason, exact: true})
	}
	const byGenFiles = "a gen-files script may generate the target"
	for _, script := range m.plugin("gen-files").Texts("scripts") {
		all = append(all, m.writtenBy(m.readScript(script), byGenFiles)...)
	}
	if m.has("gen-files") {
		for _, dir := range m.navFolders {
			all = append(all, generatedPages{glob: dir + "/**", reason: byGenFiles})
		}
	}
	for _, hook := range m.hooks {
		all = append(all, m.writtenBy(hook, "a hook may generate the target")...)
	}
	return all
}

var (
	// pathTemplate matches a string that could be a path, or a template for one.
	pathTemplate = lazy.Regexp(`^(?:[\w./-]|\{[^{}\n]*\}|%s)+$`)
	placeholder  = lazy.Regexp(`(\{[^{}]*\}|%s)+`)
)

// writtenBy tells from its strings where a script may write.
func (m *generator) writtenBy(s script, reason string) []generatedPages {
	if s.nodes == nil {
		return []generatedPages{{glob: "**", reason: reason}}
	}
	if !s.mentions("mkdocs_gen_files", "on_files", "on_pre_build", "on_post_build", "on_startup", "shutil") {
		return nil
	}
	var all []generatedPages
	for _, n := range s.nodes {
		text := s.template(n)
		if !pathTemplate().MatchString(text) {
			continue
		}
		literal := strings.TrimPrefix(path.Clean(placeholder().ReplaceAllString(text, "*")), path.Base(m.docs)+"/")
		name := strings.TrimPrefix(pageName(literal), "/")
		switch opened := s.calledWith(n) == "open"; {
		case strings.Trim(name, "*./") == "" && (!opened || !site.IsMarkdown(literal)):
		case site.IsMarkdown(literal) && !strings.Contains(name, "*"):
			all = append(all, generatedPages{glob: name, reason: reason, exact: opened})
			if !opened && name != "index" { // perhaps joined to a folder
				all = append(all, generatedPages{glob: "**/" + name, reason: reason})
			}
		default:
			all = append(all, generatedPages{glob: name + "/**", reason: reason})
		}
	}
	if s.mentions("with_suffix") { // the usual recipe: a page for each module, under its own path
		for _, parent := range []string{m.Dir, path.Join(m.Dir, "src")} {
			for _, name := range m.Files.Names(parent) {
				if m.Files.IsFile(path.Join(parent, name, "__init__.py")) {
					all = append(all, generatedPages{glob: name + "/**", reason: reason})
				}
			}
		}
	}
	return all
}
