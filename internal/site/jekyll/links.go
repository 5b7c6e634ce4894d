package jekyll

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"nbcheck/internal/lazy"
	"nbcheck/internal/site"
)

func (j *generator) Follow(from site.View, link site.Link) site.Target {
	if link.FromBase {
		return j.Answer(clean(link.Path))
	}
	byFile := j.Files.FollowOnHost(from.File, link.Path)
	if fromSource := path.Join(j.source, link.Path); link.IsAbsolute() && site.IsMarkdown(link.Path) && j.Files.IsFile(fromSource) {
		return site.Target{File: fromSource} // jekyll-relative-links rewrites it
	} else if link.NamesFile() && byFile.Exists() {
		return byFile
	}
	here, isPage := j.index().urls[from.File]
	built, isForHost := j.visit(here, link.Path), j.isForHost(from.File)
	isPart := !isPage && (!isForHost || strings.Contains("/"+from.File, "/_"))
	switch {
	case built.Exists() && (isPage || link.IsAbsolute() || isPart && !byFile.Exists()):
		return built
	case byFile.Exists() && link.Path != "/", byFile.Unchecked != "" && (!isPage || isForHost) && (!link.IsAbsolute() || strings.HasPrefix(link.Path, "/../")):
		return byFile
	case isPage && !link.IsAbsolute() && !site.IsDocument(link.Path) && j.plugins().setsBase:
		return site.Target{Unchecked: "a layout's <base> tag says where links start"}
	case link.NamesFile() && byFile.Fault != "" && (site.IsDocument(link.Path) || isPage || isForHost):
		if readme := j.Files.ReadmeFor(byFile.Wanted); readme != "" {
			return site.Target{File: readme}
		}
		return byFile
	case isForHost && !link.IsAbsolute() && (built.Fault != "" || !isPage) && path.Ext(link.Path) != ".html":
		return byFile
	case !isPage && !link.IsAbsolute():
		return site.Target{Unchecked: "in a file that has no URL of its own"}
	}
	return built
}

// isForHost reports whether a page is written to be read in the repository: it is plain Markdown, or a notebook.
func (j *generator) isForHost(file string) bool {
	if hasMatter, isRead := j.index().hasMatter[file]; isRead {
		return !hasMatter
	}
	return path.Ext(file) != ".mdx" && len(j.FrontMatter(file)) == 0
}

// visit takes a path from the host's root for the site's own, if it starts with one of the site's sections.
// Hosts and workflows often give a build another baseurl than its config's.
func (j *generator) visit(here, link string) site.Target {
	section, _, _ := strings.Cut(link[1:], "/")
	switch isBased := j.URL != nil && strings.HasPrefix(link+"/", j.URL.Path); {
	case link[0] != '/' || isBased || section == "" || section == ".." || !j.HasSection(section):
		return j.Visit(here, link)
	case j.URL != nil || strings.Trim(j.values.Text("baseurl"), "/") != "":
		return site.Target{Unchecked: "it lacks the site's base, which a build or a layout may change"}
	}
	return j.Answer(clean(link))
}

var lastNumber = lazy.Regexp(`\d+(\D*)$`)

// isPaginated reports whether jekyll-paginate may make an address.
func (j *generator) isPaginated(stem string) bool {
	return lastNumber().ReplaceAllString(stem, ":num$1") == strings.Trim(cmp.Or(j.values.Text("paginate_path"), "page:num"), "/")
}

// generatedKinds are the endings of what plugins, converters and templates write.
var generatedKinds = []string{".xml", ".json", ".txt", ".css", ".js", ".atom", ".rss", ".ics", ".map", ".webmanifest"}

func (j *generator) Serve(address string) site.Target {
	if target, found := j.find(address, address+".html", outputPath(site.AsPrefix(strings.TrimSuffix(address, "/")), ".html")); found {
		return target
	}
	index, stem := j.index(), strings.TrimSuffix(site.PageStem(address), ".html")
	_, inOtherForm := j.find(stem+".html", stem+"/index.html")
	switch {
	case inOtherForm && !j.isOnGitHubPages():
		return site.Target{Unchecked: "some hosts serve a page both with a final slash and with .html"}
	case slices.ContainsFunc(index.dynamic, func(start string) bool { return strings.HasPrefix(address, start) }):
		return site.Target{Unchecked: "a permalink has a part that only a build would tell"}
	case j.plugins().addPages || address == "" || j.isPaginated(stem) || slices.Contains(generatedKinds, path.Ext(address)):
		return site.Target{Unchecked: "Jekyll, a plugin or another config may generate the target"}
	case strings.HasPrefix(address, "assets/") && j.values.Text("theme")+j.values.Text("remote_theme") != "":
		return site.Target{Unchecked: "the site's theme may supply the target"}
	case path.Ext(stem) != "" && !site.IsMarkdown(stem):
		return j.NotServed(address, path.Join(j.source, address))
	}
	folder := cmp.Or(index.folders[path.Dir(stem)], path.Join(j.source, path.Dir(stem)))
	return j.NotServed(address, path.Join(folder, site.Stem(path.Base(stem))+".md"))
}

// find returns the first of some paths that the build writes.
func (j *generator) find(outputs ...string) (site.Target, bool) {
	index := j.index()
	for _, output := range outputs {
		if file, found := index.files[output]; found && file == "" {
			return site.Target{AnchorsUnchecked: site.RedirectedAway}, true
		} else if found {
			return site.Target{File: file}, true
		}
		if file := path.Join(j.source, output); j.Files.IsFile(file) && !index.excluded(output) && !index.hasMatter[file] {
			return site.Target{File: file}, true
		}
	}
	return site.Target{}, false
}

func (j *generator) isOnGitHubPages() bool {
	return j.Files.IsFile(path.Join(j.source, "CNAME")) || j.URL != nil && strings.HasSuffix(j.URL.Host, ".github.io")
}
