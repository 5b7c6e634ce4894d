package site

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// pageHook is a script under `hooks` that changes the text of pages. It is never run. Doubting
// every page for it would hide every dead anchor, so its source says where it can act.
type pageHook struct {
	code    string
	only    string           // the one page that it acts on, if it returns early for all others
	pages   []string         // pages that it names
	markers []*regexp.Regexp // what it looks for in a page
	fetches bool             // it takes text from elsewhere, and so can add anything
}

// findPageHooks reads the hooks that return something other than the page that they were given.
func (m *mkdocs) findPageHooks() []pageHook {
	if len(m.hooks) == 0 {
		return nil
	}
	const literal = `(?:"((?:[^"\\\n]|\\.)+)"|'((?:[^'\\\n]|\\.)+)')`
	var (
		event      = regexp.MustCompile(`(?m)^def on_(?:page_markdown|page_content|post_page)\(\s*(\w+).*\n((?:[ \t)#].*\n|\r?\n)*)`)
		searched   = regexp.MustCompile(`(?:\.(?:subn?|compile|finditer|findall|search)\(\s*|(?m:^[A-Z_]+ = ))r?` + literal)
		replaced   = regexp.MustCompile(`(?:\.replace\(\s*|(?m:^[A-Z_]+ = ))` + literal + `|` + literal + ` (?:not )?in (?:markdown|html|output)`)
		compared   = regexp.MustCompile(`\.src_(?:uri|path) ([!=])= ` + literal)
		takesInput = regexp.MustCompile(`open\(|read_text|\.render\(|subprocess|import_module|inspect\.|requests\.|httpx\.|glob\(`)
	)
	var hooks []pageHook
	for _, script := range m.hooks {
		code, _ := m.files.read(path.Join(m.dir, script))
		if !slices.ContainsFunc(event.FindAllStringSubmatch(code+"\n", -1), func(f []string) bool { return changes(f[2], f[1]) }) {
			continue
		}
		hook := pageHook{code: strings.ToLower(code), fetches: takesInput.MatchString(code)}
		for _, match := range searched.FindAllStringSubmatch(code, -1) {
			marker, err := regexp.Compile("(?mi)" + match[1] + match[2])
			if err != nil { // Python's syntax is wider, so it may match any line
				marker = regexp.MustCompile(".+")
			}
			hook.markers = append(hook.markers, marker)
		}
		for _, match := range replaced.FindAllStringSubmatch(code, -1) {
			if text := strings.Join(match[1:], ""); len(text) > len(", ") {
				hook.markers = append(hook.markers, regexp.MustCompile(regexp.QuoteMeta(strings.ToValidUTF8(text, "?"))))
			}
		}
		for _, match := range compared.FindAllStringSubmatch(code, -1) {
			if hook.pages = append(hook.pages, match[2]+match[3]); match[1] == "!" {
				hook.only = match[2] + match[3]
			}
		}
		if len(hook.pages) > 1 {
			hook.only = ""
		}
		hooks = append(hooks, hook)
	}
	return hooks
}

// addsExtension reports whether a hook turns on a Markdown extension that the config does not list.
func (m *mkdocs) addsExtension(script string) bool {
	code, _ := m.files.read(path.Join(m.dir, script))
	for _, after := range strings.Split(code, "markdown_extensions")[1:] {
		after = strings.TrimLeft(after, `"'] `)
		if slices.ContainsFunc([]string{".append(", ".extend(", ".insert(", "+="}, func(sign string) bool { return strings.HasPrefix(after, sign) }) {
			return true
		}
	}
	return false
}

// changes reports whether a function's body assigns to its parameter, or returns anything else.
func changes(body, parameter string) bool {
	for line := range strings.Lines(body) {
		line, _, _ = strings.Cut(line, "  #")
		line = strings.TrimSpace(line)
		returned, returns := strings.CutPrefix(line, "return ")
		if returns && returned != parameter && returned != "None" || strings.HasPrefix(line, parameter+" = ") || strings.HasPrefix(line, parameter+" += ") {
			return true
		}
	}
	return false
}

// mayAdd reports whether the hook can give a page an anchor. One that fetches nothing can only
// make it of the words that it matched, and of its own.
func (h pageHook) mayAdd(page, text, fragment string) bool {
	if h.only != "" && h.only != page {
		return false
	}
	var matched []string
	for _, marker := range h.markers {
		matched = append(matched, marker.FindAllString(text, -1)...)
	}
	if len(matched) == 0 && !slices.Contains(h.pages, page) && len(h.markers)+len(h.pages) > 0 {
		return false
	}
	material := strings.ToLower(strings.Join(matched, " ")) + h.code
	words := strings.FieldsFunc(strings.ToLower(fragment), func(r rune) bool { return !unicode.IsLetter(r) })
	return h.fetches || !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(material, word) })
}

// mayRewrite reports whether the hook looks for a link's target, and so may replace it.
func (h pageHook) mayRewrite(page, link string) bool {
	return (h.only == "" || h.only == page) && slices.ContainsFunc(h.markers, func(marker *regexp.Regexp) bool {
		return marker.MatchString("[text](" + link + ")")
	})
}

// hookMayAdd reports whether any hook can give a file's page an anchor.
func (m *mkdocs) hookMayAdd(file, fragment string) bool {
	if len(m.pageHooks()) == 0 {
		return false
	}
	page, _ := below(m.docs, file)
	text, _ := m.files.read(file)
	return slices.ContainsFunc(m.pageHooks(), func(hook pageHook) bool { return hook.mayAdd(page, text, fragment) })
}
