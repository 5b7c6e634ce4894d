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

	files    *tree
	formsOf  func(locale string) []form
	forms    map[string][]form // for each locale, the preferred first
	specific []form            // of all locales, the most specific first
	fallback bool              // a locale shows the source of a page that it lacks
	route    string            // Docusaurus: what starts the addresses of its pages
}

// form is one way to name a page's file: before + page + after, with tag before the extension.
type form struct {
	before, tag, after string
	whole              bool // there is only one page, and before is its file
	locale             string
	mount              string // what starts the names of its pages, and is no part of their files'
}

func (f form) file(page string) string {
	switch {
	case f.whole:
		return f.before
	case f.tag != "":
		return f.before + stem(page) + f.tag + path.Ext(page) + f.after
	}
	return f.before + strings.TrimPrefix(page, f.mount) + f.after
}

func (f form) page(file string) (string, bool) {
	if f.whole {
		return "", file == f.before
	}
	page, starts := strings.CutPrefix(file, f.before)
	page, ends := strings.CutSuffix(page, f.after)
	if !starts || !ends || page == "" || escapes(page) {
		return "", false
	}
	if f.tag == "" {
		return f.mount + page, true
	}
	bare, tagged := strings.CutSuffix(stem(page), f.tag)
	if !tagged {
		return "", false
	}
	return bare + path.Ext(page), true
}

// inFolder is the form of pages that stand in a folder under their own names.
func inFolder(dir string) form { return form{before: asPrefix(dir)} }

// tagged is the form of pages in a folder that carry a locale before their extension.
func tagged(dir, locale string) form { return form{before: asPrefix(dir), tag: "." + locale} }

// newLayout makes a layout. Files in idle locales are recognised, but those locales are not built.
func newLayout(files *tree, source string, locales, idle []string, formsOf func(locale string) []form) *Layout {
	l := &Layout{Source: source, files: files, formsOf: formsOf, forms: map[string][]form{}}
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
	slices.SortStableFunc(l.specific, func(a, b form) int {
		return cmp.Or(len(b.tag)-len(a.tag), len(b.before)+len(b.after)-len(a.before)-len(a.after))
	})
	return l
}

// plainLayout is the layout of a folder in one language.
func plainLayout(files *tree, dir string) *Layout {
	return newLayout(files, "", nil, nil, func(string) []form { return []form{inFolder(dir)} })
}

// suffixForms names translations page.es.md, beside page.md or page.en.md.
func suffixForms(dir, source string) func(string) []form {
	return func(locale string) []form {
		if locale == source {
			return []form{inFolder(dir), tagged(dir, locale)}
		}
		return []form{tagged(dir, locale)}
	}
}

// folderForms names translations es/page.md, beside en/page.md or page.md.
func folderForms(files *tree, dir, source string) func(string) []form {
	return func(locale string) []form {
		forms := []form{inFolder(path.Join(dir, locale))}
		if locale == source {
			if forms = append(forms, inFolder(dir)); !files.isFolder(path.Join(dir, locale)) {
				slices.Reverse(forms)
			}
		}
		return forms
	}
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
		if file := f.file(page); l.files.isFile(file) {
			if named, owner, _ := l.Split(file); named == page && owner == locale {
				return file
			}
		}
	}
	return ""
}

// Path returns the file to create for a page in a locale.
func (l *Layout) Path(page, locale string) string {
	mounted := slices.IndexFunc(l.forms[locale], func(f form) bool { return f.mount != "" && strings.HasPrefix(page, f.mount) })
	return l.forms[locale][max(mounted, 0)].file(page)
}

// Files lists every file of a locale.
func (l *Layout) Files(locale string) []string {
	var files, walked []string
	for _, f := range l.forms[locale] {
		if f.whole {
			if l.files.isFile(f.before) {
				files = append(files, f.before)
			}
		} else if dir := path.Dir(f.before); !slices.Contains(walked, dir) {
			walked = append(walked, dir)
			files = append(files, l.files.walk(dir)...)
		}
	}
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(file string) bool {
		_, owner, ok := l.Split(file)
		return !ok || owner != locale
	})
}

// shown returns the file that a locale's build has for a page, or "".
func (l *Layout) shown(page, locale string) string {
	if file := l.Find(page, locale); file != "" || !l.fallback || locale == l.Source {
		return file
	}
	return l.Find(page, l.Source)
}

// addressPrefix is what starts a locale's addresses, where the source's are at the site's root.
func (l *Layout) addressPrefix(locale string) string {
	if locale == l.Source {
		return ""
	}
	return locale + "/"
}

// cutLocale undoes addressPrefix.
func (l *Layout) cutLocale(address string) (locale, rest string) {
	if first, rest, _ := strings.Cut(address, "/"); slices.Contains(l.Locales, first) {
		return first, rest
	}
	return l.Source, address
}
