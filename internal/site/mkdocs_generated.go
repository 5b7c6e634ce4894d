package site

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"nbcheck/internal/lazy"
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
	if isMarkdown(file) {
		return strings.TrimSuffix(stem(file), "/index")
	}
	return file
}

// generatedBy says why a build may create a path that does not exist, or returns "".
func (m *mkdocs) generatedBy(file string, asURL bool) string {
	for _, pages := range m.generated() {
		if (asURL || !pages.urlOnly) && doublestar.MatchUnvalidated(pages.glob, pageName(file)) {
			return pages.reason
		}
	}
	return ""
}

// rewrittenBy says why the build may add to a page that exists, or returns "".
func (m *mkdocs) rewrittenBy(page string) string {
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

func (m *mkdocs) findGenerated() []generatedPages {
	var all []generatedPages
	for _, plugin := range generatingPlugins {
		if !m.has(plugin.name) {
			continue
		}
		globs := m.plugin(plugin.name).texts(plugin.option)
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
	if m.has("llmstxt") {
		all = append(all, generatedPages{glob: "**/*.md", reason: "the llmstxt plugin may generate the target", urlOnly: true})
	}
	const byGenFiles = "a gen-files script may generate the target"
	for _, script := range m.plugin("gen-files").texts("scripts") {
		all = append(all, m.writtenBy(path.Join(m.dir, script), byGenFiles)...)
	}
	if m.has("gen-files") {
		for _, dir := range m.navFolders {
			all = append(all, generatedPages{glob: dir + "/**", reason: byGenFiles})
		}
	}
	for _, hook := range m.hooks {
		all = append(all, m.writtenBy(path.Join(m.dir, hook), "a hook may generate the target")...)
	}
	return all
}

var (
	// pathLiteral matches a Python string that could be a path, or a template for one.
	pathLiteral = lazy.Regexp(`(open\(\s*)?[rf]{0,2}["']((?:[\w./-]|\{[^{}\n]*\}|%s)+)["']`)
	placeholder = lazy.Regexp(`(\{[^{}]*\}|%s)+`)
)

// writtenBy tells from its string literals where a script may write. It is never run.
func (m *mkdocs) writtenBy(script, reason string) []generatedPages {
	code, err := m.files.read(script)
	if err != nil {
		return []generatedPages{{glob: "**", reason: reason}}
	}
	if !slices.ContainsFunc([]string{"gen_files", "on_files", "on_pre_build", "on_post_build", "on_startup", "shutil."}, func(sign string) bool { return strings.Contains(code, sign) }) {
		return nil
	}
	var all []generatedPages
	for _, match := range pathLiteral().FindAllStringSubmatch(code, -1) {
		literal := strings.TrimPrefix(path.Clean(placeholder().ReplaceAllString(match[2], "*")), path.Base(m.docs)+"/")
		name := strings.TrimPrefix(pageName(literal), "/")
		switch opened := match[1] != ""; {
		case strings.Trim(name, "*./") == "" && (!opened || !isMarkdown(literal)):
		case isMarkdown(literal) && !strings.Contains(name, "*"):
			all = append(all, generatedPages{glob: name, reason: reason, exact: opened})
			if !opened && name != "index" { // perhaps joined to a folder
				all = append(all, generatedPages{glob: "**/" + name, reason: reason})
			}
		default:
			all = append(all, generatedPages{glob: name + "/**", reason: reason})
		}
	}
	if strings.Contains(code, "with_suffix(") { // the usual recipe: a page for each module, under its own path
		for _, parent := range []string{m.dir, path.Join(m.dir, "src")} {
			for _, name := range m.files.names(parent) {
				if m.files.isFile(path.Join(parent, name, "__init__.py")) {
					all = append(all, generatedPages{glob: name + "/**", reason: reason})
				}
			}
		}
	}
	return all
}
