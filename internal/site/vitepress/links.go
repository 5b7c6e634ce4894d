package vitepress

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"nbcheck/internal/site"
)

// pageIndex holds each page's name after rewrites, from the top of the site and without ".md".
type pageIndex struct {
	files   map[string]string // by name
	names   map[string]string // by file
	dynamic []string          // what starts the names that a [param].md may make
}

func (v *generator) buildIndex() *pageIndex {
	index := &pageIndex{files: map[string]string{}, names: map[string]string{}}
	for _, file := range v.Files.Walk(v.src) {
		if !v.Publishes(file, "") {
			continue
		}
		name, _ := site.Below(v.src, file)
		for _, rewrite := range v.rewrites {
			if moved, matched := rewrite("/" + name); matched {
				name = path.Clean(moved)[1:]
				break
			}
		}
		if fixed, _, hasParameter := strings.Cut(name, "["); hasParameter {
			index.dynamic = append(index.dynamic, fixed)
		}
		index.files[site.Stem(name)], index.names[file] = file, site.Stem(name)
	}
	return index
}

var playedFiles = []string{".mp4", ".webm", ".mov", ".mp3", ".ogg", ".wav"}

func (v *generator) Follow(from site.View, link site.Link) site.Target {
	absolute := strings.HasPrefix(link.Path, "/")
	byFile := v.Files.FollowOnHost(from.File, link.Path)
	switch {
	case link.IsAbsolute() && !absolute:
		return site.Target{Unchecked: "an alias of the bundler's"}
	case !absolute && (link.Image || link.HTML && slices.Contains(playedFiles, path.Ext(link.Path))): // the bundler imports it
		return byFile
	case link.Image && v.Files.IsFile(path.Join(v.src, link.Path)):
		return site.Target{}
	}
	address := site.Browse(v.index().names[from.File], link.Path)
	if absolute {
		address = site.Browse("", link.Path[1:])
	}
	if base := strings.TrimPrefix(v.values.Text("base"), "/"); link.HTML && absolute { // to which no base is added
		address = strings.TrimPrefix(address, base)
	}
	if !link.HTML && path.Ext(address) == ".md" {
		address = site.Stem(address) + ".html"
	}
	target := v.Answer(address)
	switch folder := v.index().files[address+"/index"]; {
	case v.isIgnored(link.Path):
		return target.Unless("`ignoreDeadLinks` names it")
	case folder != "" && target.File == folder && !link.HTML && !v.values.Flag("cleanUrls", false):
		return site.Target{Fault: fmt.Sprintf("VitePress makes `%s.html` of it, but the page is `%s`; end the link with a slash", address, folder)}
	case target.Exists():
		return target
	case link.NamesFile() && byFile.Fault != "":
		return byFile
	case site.Escapes(address) && !byFile.Exists():
		return site.Target{Unchecked: site.OutsideSite}
	case site.Escapes(address) || !absolute && byFile.File != "" && !site.IsMarkdown(byFile.File):
		return site.Target{Fault: "VitePress publishes only its pages and the folder `public`; move the file there, or link to its URL in the repository"}.Unless(v.computed)
	case byFile.Exists() && v.computed != "":
		return byFile
	}
	return target
}

func (v *generator) Serve(address string) site.Target {
	index := v.index()
	name := strings.TrimSuffix(address, ".html")
	if name == "" || strings.HasSuffix(name, "/") {
		name += "index"
	}
	public := path.Join(v.src, "public", address)
	if file := cmp.Or(index.files[name], index.files[address+"/index"], v.Files.First(public, public+".html", public+"/index.html")); file != "" {
		return site.Target{File: file}
	}
	switch page := index.files[strings.TrimSuffix(address, "/")]; {
	case slices.ContainsFunc(index.dynamic, func(start string) bool { return strings.HasPrefix(address, start) }):
		return site.Target{Unchecked: "a dynamic route may generate the target"}
	case page != "":
		return site.Target{Fault: fmt.Sprintf("with its slash, the link leads to `%s.md`, but the page is `%s`; drop the slash", name, page)}
	case slices.Contains([]string{".txt", ".xml", ".rss", ".atom"}, path.Ext(address)) || name == "404" || path.Ext(address) == ".md" && index.files[site.Stem(address)] != "":
		return site.Target{Unchecked: "VitePress or a plugin may generate the target"}
	}
	wanted := public
	if extension := path.Ext(name); strings.Trim(extension, ".0123456789") == "" || strings.Contains(name, "/") && !v.Files.IsFolder(path.Dir(public)) {
		wanted = v.sourceOf(name + ".md")
	}
	return v.NotServed(address, wanted).Unless(v.computed)
}

// sourceOf returns the file that a page would most likely have.
func (v *generator) sourceOf(name string) string {
	layout := v.Layouts[0]
	locale, page := layout.CutLocale(name)
	return layout.Path(strings.TrimPrefix(page, layout.Source+"/"), locale)
}
