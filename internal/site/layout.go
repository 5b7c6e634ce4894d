package site

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// Layout says where each locale's version of a page stands.
type Layout struct {
	Source  string   // the locale that pages are written in; empty for a site in one language
	Locales []string // the others that are built
	Site    *Site    // nil if nbcheck.yaml describes it
	// Inferred says that no config names the locales. They serve to resolve links, but nothing
	// obliges anyone to translate.
	Inferred bool
	// Optional says that its pages may be translated and need not be: a blog, or an old version.
	Optional bool
	Old      bool // it is kept for a release before the latest
	Fallback bool // a locale shows the source of a page that it lacks
	// Pair returns a locale's version of a file, where the generator pairs pages by more than their
	// names. It may be nil, and with "" the names decide.
	Pair  func(file, locale string) string
	Route string // what starts the addresses of its pages

	files    *Tree
	formsOf  func(locale string) []Form
	forms    map[string][]Form // for each locale, the preferred first
	specific []Form            // of all locales, the most specific first
}

// Form is one way to name a page's file: before + page + after, with tag before the extension.
type Form struct {
	before, tag, after string
	whole              bool // there is only one page, and before is its file
	locale             string
	mount              string // what starts the names of its pages, and is no part of their files'
}

// File returns the file of a page.
func (f Form) File(page string) string {
	switch {
	case f.whole:
		return f.before
	case f.tag != "":
		return f.before + Stem(page) + f.tag + path.Ext(page) + f.after
	}
	return f.before + strings.TrimPrefix(page, f.mount) + f.after
}

func (f Form) page(file string) (string, bool) {
	if f.whole {
		return "", file == f.before
	}
	page, starts := strings.CutPrefix(file, f.before)
	page, ends := strings.CutSuffix(page, f.after)
	if !starts || !ends || page == "" || page[0] == '/' || Escapes(page) {
		return "", false
	}
	if f.tag == "" {
		return f.mount + page, true
	}
	bare, tagged := strings.CutSuffix(Stem(page), f.tag)
	if !tagged {
		return "", false
	}
	return bare + path.Ext(page), true
}

// InFolder is the form of pages that stand in a folder under their own names.
func InFolder(dir string) Form { return Form{before: AsPrefix(dir)} }

// Tagged is the form of pages in a folder that carry a locale before their extension.
func Tagged(dir, locale string) Form { return Form{before: AsPrefix(dir), tag: "." + locale} }

// Mounted is the form of pages in a folder, whose names start with another.
func Mounted(dir, at string) Form { return Form{before: AsPrefix(dir), mount: AsPrefix(at)} }

// NewLayout makes a layout. Files in idle locales are recognised, but those locales are not built.
func NewLayout(files *Tree, source string, locales, idle []string, formsOf func(locale string) []Form) *Layout {
	l := &Layout{Source: source, files: files, formsOf: formsOf, forms: map[string][]Form{}}
	for i, locale := range slices.Concat([]string{source}, locales, idle) {
		if _, repeated := l.forms[locale]; repeated {
			continue
		}
		if 0 < i && i <= len(locales) {
			l.Locales = append(l.Locales, locale)
		}
		l.forms[locale] = formsOf(locale)
		for _, f := range l.forms[locale] {
			f.locale = locale
			l.specific = append(l.specific, f)
		}
	}
	slices.SortStableFunc(l.specific, func(a, b Form) int {
		return cmp.Or(len(b.tag)-len(a.tag), len(b.before)+len(b.after)-len(a.before)-len(a.after))
	})
	return l
}

// PlainLayout is the layout of a folder in one language.
func PlainLayout(files *Tree, dir string) *Layout {
	return NewLayout(files, "", nil, nil, func(string) []Form { return []Form{InFolder(dir)} })
}

// SuffixForms names translations page.es.md, beside page.md or page.en.md.
func SuffixForms(dir, source string) func(string) []Form {
	return func(locale string) []Form {
		if locale == source {
			return []Form{InFolder(dir), Tagged(dir, locale)}
		}
		return []Form{Tagged(dir, locale)}
	}
}

// FolderForms names translations es/page.md, beside en/page.md or page.md.
func FolderForms(files *Tree, dir, source string) func(string) []Form {
	return func(locale string) []Form {
		forms := []Form{InFolder(path.Join(dir, locale))}
		if locale == source {
			forms = append(forms, InFolder(dir))
			if !files.IsFolder(path.Join(dir, locale)) {
				slices.Reverse(forms)
			}
		}
		return forms
	}
}

// Dir returns the folder of the source's pages.
func (l *Layout) Dir() string { return path.Dir(l.forms[l.Source][0].before) }

// All returns the locales that are built, the source first.
func (l *Layout) All() []string { return append([]string{l.Source}, l.Locales...) }

// Knows reports whether the layout has a locale, built or idle.
func (l *Layout) Knows(locale string) bool { return l.forms[locale] != nil }

// HasFolder reports whether any of the layout's folders exists.
func (l *Layout) HasFolder() bool {
	return slices.ContainsFunc(l.specific, func(f Form) bool { return l.files.IsFolder(path.Dir(f.before)) })
}

// Split returns the page that a file is a version of, and its locale.
func (l *Layout) Split(file string) (page, locale string, ok bool) {
	for _, f := range l.specific {
		if page, ok := f.page(file); ok {
			return page, f.locale, true
		}
	}
	return "", "", false
}

// Find returns the file that holds a page in a locale, or "".
func (l *Layout) Find(page, locale string) string {
	for _, f := range l.forms[locale] {
		if file := f.File(page); l.files.IsFile(file) {
			if named, owner, _ := l.Split(file); named == page && owner == locale {
				return file
			}
		}
	}
	return ""
}

// Path returns the file to create for a page in a locale.
func (l *Layout) Path(page, locale string) string {
	mounted := slices.IndexFunc(l.forms[locale], func(f Form) bool { return f.mount != "" && strings.HasPrefix(page, f.mount) })
	return l.forms[locale][max(mounted, 0)].File(page)
}

// Files lists every file of a locale.
func (l *Layout) Files(locale string) []string {
	var files, walked []string
	for _, f := range l.forms[locale] {
		if f.whole {
			if l.files.IsFile(f.before) {
				files = append(files, f.before)
			}
		} else if dir := path.Dir(f.before); !slices.Contains(walked, dir) {
			walked = append(walked, dir)
			files = append(files, l.files.Walk(dir)...)
		}
	}
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(file string) bool {
		_, owner, ok := l.Split(file)
		return !ok || owner != locale
	})
}

// Shown returns the file that a locale's build has for a page, or "".
func (l *Layout) Shown(page, locale string) string {
	if file := l.Find(page, locale); file != "" || !l.Fallback || locale == l.Source {
		return file
	}
	return l.Find(page, l.Source)
}

// AddressPrefix is what starts a locale's addresses, where the source's are at the site's root.
func (l *Layout) AddressPrefix(locale string) string {
	if locale == l.Source {
		return ""
	}
	return locale + "/"
}

// CutLocale undoes AddressPrefix.
func (l *Layout) CutLocale(address string) (locale, rest string) {
	if first, rest, _ := strings.Cut(address, "/"); slices.Contains(l.Locales, first) {
		return first, rest
	}
	return l.Source, address
}
