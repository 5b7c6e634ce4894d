// Package mdbook models mdBook. It builds the chapters that SUMMARY.md lists, each at its file's
// path with .html, and copies every other file.
package mdbook

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"nbcheck/internal/markdown"
	"nbcheck/internal/site"
	"nbcheck/internal/site/anchor"
	"nbcheck/internal/site/settings"
	"nbcheck/internal/source"
)

type generator struct {
	*site.Site
	src       string
	redirects settings.Map

	createsMissing bool // chapters
	// extended says that a preprocessor may add chapters, links or anchors.
	extended bool
	chapters func() map[string]bool // by file; empty if SUMMARY.md is yet to be made
}

// plainPreprocessors change no chapter, link or anchor.
var plainPreprocessors = []string{"links", "index", "gettext", "mermaid", "katex", "svgbob", "toc", "plantuml", "graphviz", "alerts"}

// Load reads the book in a folder.
func Load(at site.Folder) []*site.Site {
	if !at.Has("book.toml") {
		return nil
	}
	b := &generator{Site: at.NewSite(path.Join(at.Dir, "book.toml"), markdown.GitHub)}
	values := b.ReadConfig(b.Config).Values
	b.Generator, b.chapters = b, sync.OnceValue(b.readSummary)
	b.src, b.redirects = b.Path(values.Section("book").Text("src"), "src"), values.Section("output").Section("html").Section("redirect")
	b.Output = []string{b.Path(values.Section("build").Text("build-dir"), "book")}
	b.createsMissing = values.Section("build").Flag("create-missing", true)
	b.Dialect.ExplicitIDs, b.Dialect.HeadingIDs, b.Dialect.Includes = true, anchor.MdBookRule, markdown.MdBookIncludes
	for name := range values.Section("preprocessor") {
		b.extended = b.extended || !slices.Contains(plainPreprocessors, name)
	}
	b.AddLayout(site.PlainLayout(b.Files, b.src))
	if gettext, used := values.Section("preprocessor")["gettext"]; used {
		b.findCatalogs(b.Path(settings.AsMap(gettext).Text("po-dir"), "po"), cmp.Or(values.Section("book").Text("language"), "en"))
	}
	return []*site.Site{b.Site}
}

// findCatalogs follows mdbook-i18n-helpers, which has one catalogue for each locale.
func (b *generator) findCatalogs(dir, source string) {
	b.Catalogs = &site.Catalogs{File: func(page, locale string) (string, bool) {
		if !b.isChapter(path.Join(b.src, page)) {
			return "", false
		}
		return path.Join(dir, locale+".po"), true
	}}
	for _, name := range b.Files.Names(dir) {
		if locale, isCatalog := strings.CutSuffix(name, ".po"); isCatalog && locale != source {
			b.Catalogs.Locales = append(b.Catalogs.Locales, locale)
		}
	}
}

func (b *generator) readSummary() map[string]bool {
	chapters := map[string]bool{}
	summary, _ := b.Files.Read(path.Join(b.src, "SUMMARY.md"))
	for _, link := range markdown.Parse(source.File("SUMMARY.md", summary), nil).Links {
		chapters[path.Join(b.src, site.Decode(link.Target))] = true
	}
	return chapters
}

func (b *generator) isChapter(file string) bool { return b.chapters()[file] || len(b.chapters()) == 0 }

// Publishes is true of an unlisted page too, which is still read in the repository.
func (b *generator) Publishes(_, _ string) bool { return true }

func (b *generator) Follow(from site.View, link site.Link) site.Target {
	byFile := b.Files.FollowOnHost(from.File, link.Path)
	file, address := path.Join(path.Dir(from.File), link.Path), site.Browse(from.Page, link.Path)
	inside := !site.Escapes(address)
	switch {
	case strings.HasPrefix(link.Path, "/"):
		return b.Answer(site.Browse("", link.Path[1:])).Unless("a path from the host's root, and the site's URL is not known")
	case b.createsMissing && b.chapters()[file] && !byFile.Exists() && b.Files.IsFolder(site.Stem(file)):
		return site.Target{Unchecked: "mdBook makes an empty page to head that folder's chapters"}
	case !b.isChapter(from.File): // the summary, or a part that a chapter includes
		if byFile.Exists() || link.NamesFile() {
			return byFile
		}
		return b.Answer(address).Unless(site.Unpublished)
	case !inside && byFile.Fault != "" && b.Files.IsFile(path.Join(b.src, path.Clean("/"+address))): // it climbs too far
		return byFile
	case !inside:
		return site.Target{Unchecked: site.OutsideSite}
	}
	if path.Ext(address) == ".md" {
		address = site.Stem(address) + ".html"
	}
	target := b.Answer(address)
	switch {
	case target.Exists():
		return target
	case byFile.Exists() && path.Base(file) == "README.md" && b.isChapter(file):
		return site.Target{Fault: "mdBook publishes a README.md as index.html, and leaves this link at README.html; write `index.md`"}
	case byFile.Fault != "" && link.NamesFile():
		return byFile
	}
	return target
}

func (b *generator) Serve(address string) site.Target {
	if b.redirects["/"+address] != nil || b.redirects[address] != nil {
		return site.Target{AnchorsUnchecked: site.RedirectedAway}
	}
	file := path.Join(b.src, strings.TrimSuffix(site.PageStem(address), ".html")) // hosts add .html where it is left off
	if path.Base(address) == "index" {
		file = path.Dir(file)
	}
	pages := []string{path.Join(file, "index.md"), path.Join(file, "README.md"), path.Join(file, "readme.md")}
	if site.PageStem(address) == address && path.Base(file) != "README" {
		pages = slices.Insert(pages, 0, file+".md")
	}
	page := b.Files.First(pages...)
	copied := b.Files.First(path.Join(b.src, address), path.Join(b.src, address, "index.html"))
	switch {
	case page != "" && (b.isChapter(page) || b.extended):
		return site.Target{File: page}
	case copied != "" && path.Ext(copied) != ".md":
		return site.Target{File: copied}
	case file == b.src || slices.Contains([]string{"print.html", "404.html", "toc.html"}, address):
		return site.Target{}
	case page != "":
		return site.Target{Fault: fmt.Sprintf("`%s` is not in SUMMARY.md, so the book has no page for it", page)}
	case b.extended:
		return site.Target{Unchecked: "a preprocessor may generate the target"}
	case path.Ext(address) == ".html" || path.Ext(address) == "":
		file += ".md"
	}
	return b.NotServed(address, file)
}

func (b *generator) MayAddAnchor(file, fragment string, known []string) string {
	if !b.isChapter(file) {
		return "SUMMARY.md does not list the page, so it may be part of a chapter"
	}
	page := b.Files.Page(file)
	reason := cmp.Or(page.MayBeOrnamented(fragment), page.MayBeAdded(fragment))
	// Its versions differ in the case of other scripts. With no summary, another generator may have taken over.
	if !anchor.IsASCII(fragment) || len(b.chapters()) == 0 {
		reason = cmp.Or(reason, page.MayBeReworded(fragment, known))
	}
	// A preprocessor's ids are unlike a heading's, or stand in its own markup: r[tea] gives r-tea. It may define any label.
	kind, name, _ := strings.Cut(fragment, "-")
	if reason == "" && b.extended && (known == nil || fragment != anchor.GitHubSlug(fragment) || kind == "admonition" || name != "" && page.Contains("["+name+"]")) {
		return "a preprocessor may add to the page"
	}
	return reason
}
