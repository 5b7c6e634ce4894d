package site

import (
	"path"
	"slices"
	"strings"

	"nbcheck/internal/lazy"
)

// This file is about the pages of no known site. They are held to the rules of the repository's
// host, but that is an assumption: many are published by a generator that is unknown, or is kept in
// another repository. So a link is not called broken where its page, or its own form, shows that.

// ForUnknownGenerator is why such a link is unchecked.
const ForUnknownGenerator = "the page is written for a site generator that nbcheck does not know"

// IsReadme reports whether a file is one that the repository's host shows with its folder.
func IsReadme(file string) bool { return strings.HasPrefix(strings.ToUpper(path.Base(file)), "README") }

// isInnerPage reports whether a file is neither at the root nor a README, and so need not be meant for the host.
func isInnerPage(file string) bool { return path.Dir(file) != "." && !IsReadme(file) }

// IsForGenerator reports whether a file is in no site, and shows that it is written for one.
func (s *Sites) IsForGenerator(file string) bool {
	return s.Of(file) == nil && s.files.isForGenerator(file)
}

// IsInCrate reports whether a page stands among a Rust crate's sources, which take it in for rustdoc.
func (s *Sites) IsInCrate(file string) bool {
	crate, _, found := strings.Cut("./"+file, "/src/")
	return found && !IsReadme(file) && s.Of(file) == nil && s.files.IsFile(path.Join(crate, "Cargo.toml"))
}

// No host renders these. Each is anchored or starts with plain text, so a long page is not tried at every byte.
var (
	generatorTitle = lazy.Regexp(`^(?:% \S|# @title |\{%\s*\n)`) // Pandoc's, YARD's and Laika's
	generatorBlock = lazy.Regexp(`^(?:!!! \w|::: ?\w|=== ")`)    // an admonition or a tab
	objectLink     = lazy.Regexp("`\\](\\[\\w+\\.[\\w.]+\\])")   // to an object, by its name
)

// hasGeneratorMarkup passes over a name that the page defines as an ordinary label.
func (t *Tree) hasGeneratorMarkup(file string) bool {
	text, _ := t.Read(file)
	defined := map[string]bool{}
	for line := range strings.Lines(text) {
		if strings.ContainsAny(line[:1], "!:=") && generatorBlock().MatchString(line) {
			return true
		} else if label, _, found := strings.Cut(line, "]:"); found {
			defined[label+"]"] = true
		}
	}
	return generatorTitle().MatchString(text) ||
		slices.ContainsFunc(objectLink().FindAllStringSubmatch(text, -1), func(found []string) bool { return !defined[found[1]] })
}

func (t *Tree) isForGenerator(file string) bool {
	if path.Ext(file) == ".mdx" || !IsMarkdown(file) {
		return IsMarkdown(file)
	}
	if !IsReadme(file) && t.markups.Get(file, t.hasGeneratorMarkup) {
		return true
	}
	// The front matter of a tool's prompts and forms gives them a name.
	matter := t.frontMatter(file, nil)
	return matter["title"] != nil || len(matter) > 0 && matter["name"] == nil || strings.Contains("/"+file, "/content/") && !IsReadme(file)
}

// isOffHost reports whether a link is meant for a generator, given where it leads on the host.
func (t *Tree) isOffHost(from string, link Link, onHost Target) bool {
	switch {
	case link.Path == "/": // the home page of a site, or of a notebook server
		return t.isForGenerator(from) || !IsMarkdown(from) || isInnerPage(from)
	case onHost.Fault == "":
		return false
	case (t.isForGenerator(from) || path.Ext(from) == ".qmd") && orderPrefix().MatchString(path.Base(from)) &&
		!orderPrefix().MatchString(path.Base(link.Path)) && t.HasName(link.Path):
		return true // generators drop the numbers that order pages
	case t.isForGenerator(from):
		if link.Image && t.HasName(link.Path) { // generators gather pictures in places of their own
			return true
		}
		isFolder := IsMarkdown(link.Path) && t.IsFile(Stem(onHost.Wanted)+"/README.md") // which has the same URL
		return !link.NamesFile() || isFolder || t.isFoundFromElsewhere(from, link.Path) ||
			!link.Image && (t.awaitsPages(path.Dir(onHost.Wanted), from) || t.isBesideDocs(onHost.Wanted, from))
	case path.Ext(from) == ".qmd" && !link.Image && path.Ext(link.Path) != "" && t.IsFile("great-docs.yml"):
		return true // Great Docs renames the pages, and writes more, in a Quarto project of its own
	case t.saysGenerated(from):
		return true
	case path.Ext(from) == ".rst" && !IsReadme(from): // it may be a part, whose paths start at the whole
		return path.Ext(link.Path) == ".html" || t.isFoundFromElsewhere(from, link.Path)
	case !IsMarkdown(from):
		isConverted := IsMarkdown(link.Path) && t.IsFile(Stem(onHost.Wanted)+path.Ext(from)) // as this one then is
		return isConverted || IsDocument(from) && builtName().MatchString(link.Path)
	case link.IsAbsolute():
		section, _, _ := strings.Cut(link.Path[1:], "/")
		return isInnerPage(from) && (!t.Exists(path.Join(t.repository(), section)) || t.hasPageNamed(link.Path))
	case path.Ext(link.Path) == ".html":
		return !link.NamesFile() && path.Dir(from) != "."
	}
	return !IsReadme(from) && !strings.EqualFold(from, "CONTRIBUTING.md") &&
		(t.IsFile(path.Join(path.Dir(from), link.Path)+".md") || !strings.Contains(link.Path, "/") && t.HasName(link.Path+".md"))
}

// awaitsPages reports whether a folder holds nothing but an index, and so is left for a build to fill.
// A link from that index itself shows nothing, since many sites give each page a folder.
func (t *Tree) awaitsPages(dir, from string) bool {
	return len(t.list(dir)) == 1 && dir != path.Dir(from) && t.First(WithExtensions(dir+"/index", dir+"/_index")...) != ""
}

// isBesideDocs reports whether a page leaves its docs folder for one at the root that is not there, as when
// a site takes in the docs of several repositories.
func (t *Tree) isBesideDocs(wanted, from string) bool {
	own, _, _ := strings.Cut(from, "/")
	other, _, isFolder := strings.Cut(wanted, "/")
	return isDocsFolder(own) && isFolder && !t.Exists(other) && !t.HasName(wanted)
}

// generatedNotice matches the comment or the quotation with which a tool starts a page that nobody should edit.
var generatedNotice = lazy.Regexp(`(?i)^\s*(<!--[^>]{0,80}|(>.*\n){0,3}>.{0,80})(auto-?generated|automatically generated|do not edit)`)

// saysGenerated reports whether a tool wrote a page, which is then mostly copied into a site. A
// README is shown where it stands.
func (t *Tree) saysGenerated(file string) bool {
	return IsMarkdown(file) && !IsReadme(file) && t.notices.Get(file, func(string) bool {
		text, _ := t.Read(file)
		return generatedNotice().MatchString(text)
	})
}

// builtName matches what a notebook links to only when a site takes it in: a label, or another kind of page.
var builtName = lazy.Regexp(`^[a-z]\w*_\w+$|\.(?:rst|html)$`)

// HasName reports whether a file anywhere in the project has the name that a path ends in, after any number.
func (t *Tree) HasName(file string) bool { return t.names()[path.Base(file)] }

// hasPageNamed reports whether a URL ends in the name of any page, as generators spell that.
func (t *Tree) hasPageNamed(address string) bool {
	name := path.Base(address) + ".md"
	return t.HasName(name) || t.HasName(strings.ReplaceAll(name, "-", "_"))
}

var orderPrefix = lazy.Regexp(`^\d{1,3}[-_.]`)

func (t *Tree) findNames() map[string]bool {
	names := map[string]bool{}
	for _, file := range t.Walk(".") {
		names[path.Base(file)], names[orderPrefix().ReplaceAllString(path.Base(file), "")] = true, true
	}
	return names
}

// isFoundFromElsewhere reports whether a path leads to a file from where generators start it: at the
// page itself, whose URL is a folder, or, unless it starts with ./, at the top of the pages, which may be any folder above.
func (t *Tree) isFoundFromElsewhere(from, link string) bool {
	for start := Stem(from); !t.IsFile(path.Join(start, link)); start = path.Dir(start) {
		if start == "." || Escapes(start) || strings.HasPrefix(link, "./") {
			return false
		}
	}
	return true
}

// isForTool reports whether a file is in a hidden folder, other than among those that GitHub shows.
func isForTool(file string) bool {
	return file[0] == '.' && !Escapes(file) && (path.Dir(file) != ".github" || forAgent().MatchString(file)) && !IsReadme(file)
}

var forAgent = lazy.Regexp(`(?:/AGENTS?|/CLAUDE|instructions)\.md$`)

var (
	templatePath       = lazy.Regexp(`(?i)(?:^|/)[_.]?templates?[/.]|(?:^|/)boilerplate/|[-_]template[/.]|\.(?:src|in|tm?pl|template)\.\w+$|\{\{`)
	chapterOnTemplates = lazy.Regexp(`(?:^|/)docs/(?:[^/]+/)?templates/`)
	partsFolder        = lazy.Regexp(`^_(?:includes?|partials|shared|snippets|fragments)$|^partials$`)
)

// whyShownElsewhere says why a file's links are not meant for the place where it stands, or returns "".
func whyShownElsewhere(file string) string {
	parts := strings.Split(path.Dir(file), "/")
	at := slices.IndexFunc(parts, func(name string) bool { return name == "i18n" || name == "l10n" || name == "locales" })
	switch {
	case at >= 0 && at+1 < len(parts) && LooksLikeLocale(parts[at+1]) && !IsReadme(file):
		return "in a translation that an unknown build lays over its sources"
	case slices.ContainsFunc(parts, partsFolder().MatchString) && !IsReadme(file):
		return "in a part that is meant for the pages that include it"
	case templatePath().MatchString(file) && !chapterOnTemplates().MatchString(file):
		return "in a template, whose links are meant for what is made from it"
	}
	return ""
}
