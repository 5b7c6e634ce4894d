package site

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"nbcheck/internal/lazy"
)

// OutsideSite is why a link that leaves the site is unchecked.
const OutsideSite = "outside the site, on the same host"

// Browse resolves a link as a browser does on the page at an address. A trailing slash is kept.
func Browse(from, link string) string {
	address := path.Join(from[:strings.LastIndexByte(from, '/')+1], link)
	switch name := link[strings.LastIndexByte(link, '/')+1:]; {
	case address == "." || address == "":
		return ""
	case address == "/":
		return address
	case name == "" || name == "." || name == "..":
		return address + "/"
	}
	return address
}

// Visit resolves a link that reaches the built page at an address as it was written.
func (s *Site) Visit(from, link string) Target {
	if strings.HasPrefix(link, "/") {
		return s.visitAbsolute(link)
	}
	address := Browse(from, link)
	switch {
	case !Escapes(address):
		return s.Answer(address)
	case s.URL != nil:
		return s.visitAbsolute(Browse(s.URL.Path, address))
	}
	return Target{Unchecked: OutsideSite}
}

// visitAbsolute resolves a path from the host's root.
func (s *Site) visitAbsolute(link string) Target {
	link = Browse("/", link)
	if s.URL == nil {
		target := s.Answer(link[1:])
		if target.Fault != "" && !IsMarkdown(link) {
			return Target{Unchecked: "a path from the host's root, and the site's URL is not known"}
		}
		return target
	}
	if target, inside := s.Published(link); inside {
		return target
	}
	if target := s.Answer(link[1:]); link != "/" && target.File != "" {
		return Target{Fault: fmt.Sprintf("it leads to `%s` on the host, but the site is published under `%s`; make the link relative", link, s.URL.Path)}
	}
	return Target{Unchecked: OutsideSite}
}

// versionName matches the folder of one version of a site, as mike and Read the Docs name it.
var versionName = lazy.Regexp(`^(latest|stable|dev|develop|devel|development|main|master|head|trunk|edge|unstable|next|nightly|prerelease|canary|snapshot|v?\d+(\.(\d+|x))*([-.]?(a|b|rc|dev|post|alpha|beta)\.?\d*)*)$`)

// cutVersion removes a leading version, with the language that Read the Docs puts before it.
func cutVersion(address string) (language, version, rest string) {
	first, rest, _ := strings.Cut(address, "/")
	if versionName().MatchString(first) {
		return "", first, rest
	}
	if second, rest, _ := strings.Cut(rest, "/"); LooksLikeLocale(first) && versionName().MatchString(second) {
		return first, second, rest
	}
	return "", "", address
}

// Base is the path under which every version of the site is published.
func (s *Site) Base() string {
	segments := strings.Split(strings.Trim(s.URL.Path, "/"), "/")
	for keep := max(len(segments)-2, 0); keep < len(segments); keep++ {
		if _, version, rest := cutVersion(path.Join(segments[keep:]...)); version != "" && rest == "" {
			return "/" + AsPrefix(path.Join(segments[:keep]...))
		}
	}
	return s.URL.Path
}

// Published tells what the site has at a decoded path on its host, and whether the path is the
// site's at all. The site must have a URL.
func (s *Site) Published(location string) (Target, bool) {
	address, own := CutBase(location, s.URL.Path)
	var target Target
	if own {
		target = s.Answer(address)
		if target.Exists() {
			return target.Unless(s.Unchecked), true
		}
	}
	versioned, inside := CutBase(location, s.Base())
	if !inside {
		return Target{}, false
	}
	language, version, rest := cutVersion(versioned)
	switch {
	case version == "" && !own:
		target = s.Answer(versioned).Unless(OutsideSite)
	case version != "" && (!own || s.Base() == s.URL.Path) && !s.HasSection(versioned):
		target = s.Answer(rest)
		if strings.ContainsAny(version, "0123456789") {
			target = target.Unless("in a numbered version of the site")
		} else if language != "" && language != "en" {
			target = target.Unless("in another language's copy of the site")
		}
	case s.SharedHost && !s.HasSection(address):
		target = target.Unless(OutsideSite)
	case !s.HasSection(address) && s.isOtherBuild(address):
		target = target.Unless("it may be another build on the same host: a language, a branch or a subproject")
	case s.isDownload(address):
		target = target.Unless("the host may serve the repository's file of that name")
	}
	return target.Unless(s.Unchecked), true
}

// MayRedirect says why the host may answer a URL that the site lacks, or returns "".
func (s *Site) MayRedirect() string {
	if file := s.hostRules().unread; file != "" {
		return "`" + file + "` may redirect it"
	}
	return ""
}

// isOtherBuild reports whether an address starts as Read the Docs' do, with a language that the site
// lacks, or with a version in a place or a form of the host's own: docs/latest, docs/tea/v2, dev-v2.
func (s *Site) isOtherBuild(address string) bool {
	parts := strings.Split(address, "/")
	first, below := parts[0], parts[1:min(len(parts), 3)]
	isVersion := func(part string) bool {
		return versionName().MatchString(part) && strings.Trim(part, "0123456789") != ""
	}
	alias, number, _ := strings.Cut(first, "-")
	isOwn := func(l *Layout) bool { return len(l.Locales) > 0 }
	return LooksLikeLocale(first) && !slices.ContainsFunc(s.Layouts, isOwn) || first == "projects" && strings.Contains(s.URL.Host, "readthedocs") ||
		slices.ContainsFunc(below, isVersion) || versionName().MatchString(alias) && versionName().MatchString(number)
}

// isDownload reports whether an address names a file at the project's root that is no page, such
// as an install script. Projects have their host serve those beside the site.
func (s *Site) isDownload(address string) bool {
	return !strings.Contains(address, "/") && !IsDocument(address) && s.Files.IsFile(address)
}

// CutBase returns the address of a path on the host, if it is below a base that ends in a slash.
func CutBase(location, base string) (string, bool) {
	if location+"/" == base {
		return "", true
	}
	address, inside := strings.CutPrefix(location, base)
	return Browse("", strings.TrimLeft(address, "/")), inside
}

// HasSection reports whether the first part of an address names some of the site's own sources.
func (s *Site) HasSection(address string) bool {
	section, _, _ := strings.Cut(address, "/")
	return s.Sections != nil && s.Sections(section) || slices.ContainsFunc(s.Layouts, func(l *Layout) bool {
		return section+"/" == l.Route || s.Files.IsFolder(l.Path(section, l.Source)) || l.Find(section+".md", l.Source) != "" || l.Find(section+".mdx", l.Source) != ""
	})
}

// PageStem is an address without what a server or a generator adds to a page's name.
func PageStem(address string) string {
	if address == "index.html" {
		return ""
	}
	return strings.TrimSuffix(strings.TrimSuffix(address, "/index.html"), "/")
}

// NotServed is the fault of a link to an address that the built site lacks. The source would be
// the file wanted.
func (s *Site) NotServed(address, wanted string) Target {
	if s.Files.InEmptySubmodule(wanted) {
		return Target{Unchecked: NotCheckedOut}
	}
	fault := fmt.Sprintf("the built site has nothing at `/%s`", address)
	near := cmp.Or(s.Files.First(wanted), s.Files.nearest(wanted))
	layout, page, _ := s.Owns(wanted)
	switch {
	case near == wanted && layout != nil && IsMarkdown(wanted) && !s.Generator.Publishes(wanted, page):
		fault += fmt.Sprintf("; `%s` is a draft, or is otherwise left out", wanted)
	case near == wanted && IsMarkdown(address):
		fault += "; a page's URL does not end in " + path.Ext(address)
	case near != wanted && s.Files.IsFolder(Stem(wanted)):
		fault += fmt.Sprintf("; the folder `%s` has no page of its own, so link to a page in it", Stem(wanted))
	case near == wanted:
		fault += fmt.Sprintf("; `%s` is published under another URL", near)
	case near != "":
		fault += fmt.Sprintf("; did you mean the URL of `%s`?", near)
	default:
		fault += "; correct the link, or add the page or a redirect"
	}
	return Target{Fault: fault, Wanted: wanted}
}
