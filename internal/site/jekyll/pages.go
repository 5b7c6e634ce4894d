package jekyll

// This file finds the files that Jekyll builds, and their settings.

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"nbcheck/internal/lazy"
	"nbcheck/internal/markdown"
	"nbcheck/internal/site"
	"nbcheck/internal/site/settings"
)

// pageIndex holds what the build writes, except the files that it copies where they stand.
type pageIndex struct {
	urls      map[string]string // addresses, by file
	files     map[string]string // by the path that is written; "" for a redirect
	folders   map[string]string // the folder of a page's file, by that of its address
	sections  map[string]bool   // the first parts of the addresses
	hasMatter map[string]bool   // by file; such a file is not copied
	dynamic   []string          // what starts the addresses that are not known
	excluded  func(name string) bool
}

// page is a file that Jekyll renders.
type page struct {
	file       string
	name       string // its path in the source folder, or below collections_dir
	collection string // empty for a plain page
	matter     settings.Map
	hasMatter  bool
}

func (j *generator) buildIndex() *pageIndex {
	index := &pageIndex{
		urls: map[string]string{}, files: map[string]string{}, folders: map[string]string{},
		sections: map[string]bool{}, hasMatter: map[string]bool{}, excluded: j.exclusion(),
	}
	collections, defaults := j.values.Section("collections"), j.defaults() // a mere list of collections writes none
	var pages []page
	for _, file := range j.Files.Walk(j.source) {
		name, _ := site.Below(j.source, file)
		if p, isBuilt := j.classify(name, collections, index.excluded); isBuilt && (isRendered(file) || p.collection != "") {
			p.file = file
			pages = append(pages, p)
		}
	}
	j.readMatters(pages)
	var readmes []string
	for _, p := range pages {
		file, own := p.file, p.matter
		if p.matter = defaults.of(p).Merged(own); p.collection != "" { // a plain page is not held back by a default
			own = p.matter
		}
		index.hasMatter[file] = p.hasMatter
		switch {
		case !own.Flag("published", true) || !p.hasMatter && p.collection == "" && !site.IsMarkdown(file):
			continue
		case p.collection == "" && strings.EqualFold(site.Stem(path.Base(file)), "README"):
			readmes = append(readmes, file)
		}
		if p.matter["redirect_to"] != nil {
			file = ""
		}
		for i, address := range j.addresses(p, collections) {
			index.add(address, file, i == 0)
		}
		for _, old := range p.matter.Texts("redirect_from") {
			if written := outputPath(clean(old), ".html"); index.files[written] == "" {
				index.add(clean(old), "", false)
			}
		}
	}
	for _, file := range readmes { // it stands in for a folder's index
		name, _ := site.Below(j.source, file)
		if folder := site.AsPrefix(path.Dir(name)); index.files[folder+"index.html"] == "" && !j.Files.IsFile(path.Join(j.source, folder, "index.html")) {
			index.add(folder, file, !index.hasMatter[file])
		}
	}
	return index
}

func (index *pageIndex) add(address, file string, isOwn bool) {
	section, _, _ := strings.Cut(address, "/")
	index.sections[section] = true
	if fixed, _, isDynamic := strings.Cut(address, unknown); isDynamic {
		index.dynamic = append(index.dynamic, fixed)
		return
	}
	if index.files[address] = file; file == "" || isRendered(file) {
		index.files[outputPath(address, outputExtension(file))] = file
	}
	if isOwn {
		index.urls[file] = address
		index.folders[path.Dir(site.PageStem(address))] = path.Dir(file)
	}
}

// isRendered reports whether a file's kind is one of which Jekyll makes a page of HTML.
func isRendered(file string) bool {
	extension := strings.ToLower(path.Ext(file))
	return slices.Contains(markdown.FileExtensions, extension) || slices.Contains([]string{".mkdown", ".html", ".htm", ".liquid"}, extension)
}

// outputPath is the file that is written for an address.
func outputPath(address, extension string) string {
	if address == "" || strings.HasSuffix(address, "/") {
		return address + "index" + extension
	}
	return strings.TrimSuffix(address, extension) + extension
}

var postName = lazy.Regexp(`^(\d{2,4}-\d\d?-\d\d?)-(.*)$`)

// classify tells a file's collection, and whether the build writes it.
func (j *generator) classify(name string, collections settings.Map, excluded func(string) bool) (page, bool) {
	inner, _ := site.Below(path.Clean(j.values.Text("collections_dir")), name)
	top, rest, _ := strings.Cut(inner, "/")
	if before, post, isPost := strings.Cut("/"+inner, "/_posts/"); isPost {
		return page{name: inner, collection: "posts"}, postName().MatchString(path.Base(post)) && !excluded(strings.TrimPrefix(before, "/"))
	}
	if label, isSpecial := strings.CutPrefix(top, "_"); isSpecial && rest != "" && collections[label] != nil {
		return page{name: inner, collection: label}, collections.Section(label).Flag("output", false) && !excluded(rest)
	}
	return page{name: name}, !excluded(name)
}

// exclusion returns a test for the paths that the build passes over.
func (j *generator) exclusion() func(name string) bool {
	included, excluded := j.values.Texts("include"), matcher(j.values.Texts("exclude"))
	isIncluded := matcher(included)
	return func(name string) bool {
		if name == "" || slices.Contains(included, name) {
			return false
		}
		for part := name; part != "."; part = path.Dir(part) {
			if base := path.Base(part); strings.ContainsAny(base[:1], "_#~.") && !isIncluded(base) && !isIncluded(part) {
				return true
			}
		}
		return excluded(name) && !isIncluded(name)
	}
}

// matcher tests whether a path starts with one of the patterns. As in Ruby's fnmatch, * also matches a slash.
func matcher(patterns []string) func(name string) bool {
	choices := []string{`\x00`}
	for _, pattern := range patterns {
		choice := regexp.QuoteMeta(strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/"))
		if strings.Contains(choice, "*") {
			choice = strings.ReplaceAll(strings.TrimSuffix(choice, "/"), `\*`, ".*") + "(?:/|$)"
		}
		choices = append(choices, choice)
	}
	if compiled, err := regexp.Compile("^(?:" + strings.Join(choices, "|") + ")"); err == nil {
		return compiled.MatchString
	}
	return func(string) bool { return false }
}

// defaults is the config's front matter for groups of pages, the weakest first.
type defaults []scopedValues

type scopedValues struct {
	path, kind string
	covers     func(name string) bool
	values     settings.Map
}

func (j *generator) defaults() (all defaults) {
	for _, item := range j.values.List("defaults") {
		scope := settings.AsMap(item).Section("scope")
		folder := strings.TrimPrefix(scope.Text("path"), site.AsPrefix(j.values.Text("collections_dir")))
		all = append(all, scopedValues{folder, scope.Text("type"), matcher([]string{folder}), settings.AsMap(item).Section("values")})
	}
	slices.SortStableFunc(all, func(a, b scopedValues) int {
		return cmp.Or(len(a.path)-len(b.path), min(len(a.kind), 1)-min(len(b.kind), 1))
	})
	return all
}

func (d defaults) of(p page) (values settings.Map) {
	for _, set := range d {
		// Jekyll still takes the singular for its own kinds.
		if kind := cmp.Or(p.collection, "pages"); (set.kind == "" || set.kind == kind || set.kind+"s" == kind) && set.covers(p.name) {
			values = values.Merged(set.values)
		}
	}
	return values
}
