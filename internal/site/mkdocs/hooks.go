package mkdocs

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"nbcheck/internal/lazy"
	"nbcheck/internal/python"
	"nbcheck/internal/site"
)

// pageHook is a script under `hooks` that changes the text of pages. It is never run. Leaving
// every page unchecked for it would hide every dead anchor, so its source says where it can act.
type pageHook struct {
	code    string
	only    string           // the one page that it acts on, if it returns early for all others
	pages   []string         // pages that it names
	markers []*regexp.Regexp // what it looks for in a page
	fetches bool             // it takes text from elsewhere, and so can add anything
}

// findPageHooks reads the hooks that change pages.
func (m *generator) findPageHooks() []pageHook {
	var hooks []pageHook
	for _, s := range m.hooks {
		if !s.changesPages() {
			continue
		}
		hook := pageHook{
			code:    strings.ToLower(s.Source),
			fetches: s.mentions("open", "urlopen", "read_text", "render", "subprocess", "import_module", "inspect", "requests", "httpx", "glob", "rglob"),
		}
		for _, n := range s.nodes {
			if text := s.literal(n); text != "" {
				hook.note(s, n, text)
			}
		}
		if len(hook.pages) > 1 {
			hook.only = ""
		}
		hooks = append(hooks, hook)
	}
	return hooks
}

// note records a string that the hook looks for in pages, or compares their names with.
func (h *pageHook) note(s script, n *python.Node, text string) {
	parent, function := n.Parent, s.calledWith(n)
	isConstant := parent.Kind == python.Assign && parent.Parent == s.Body && s.Text(parent.First) == strings.ToUpper(s.Text(parent.First))
	if isConstant || slices.Contains([]string{"sub", "subn", "compile", "finditer", "findall", "search"}, function) {
		marker, err := regexp.Compile("(?mi)" + text)
		if err != nil { // Python's syntax is wider, so it may match any line
			marker = anyLine()
		}
		h.markers = append(h.markers, marker)
	}
	isComparison := parent.Kind == python.Comparison
	isSought := isComparison && n.Next != nil && slices.Contains([]string{"markdown", "html", "output"}, s.Text(n.Next))
	if (isConstant || isSought || function == "replace") && len(text) > len(", ") {
		h.markers = append(h.markers, regexp.MustCompile(regexp.QuoteMeta(strings.ToValidUTF8(text, "?"))))
	}
	if isComparison && slices.Contains([]string{"src_uri", "src_path"}, s.lastName(parent.First)) {
		h.pages = append(h.pages, text)
		if strings.Contains(s.Source[parent.First.End:n.Start], "!=") {
			h.only = text
		}
	}
}

var anyLine = lazy.Regexp(".+")

// reach is what a hook can add to one page.
type reach struct {
	anything bool
	material string // the words that it matched, and its own
}

// reachIn returns nil if the hook leaves a page alone.
func (h pageHook) reachIn(page, text string) *reach {
	if h.only != "" && h.only != page {
		return nil
	}
	var matched []string
	for _, marker := range h.markers {
		matched = append(matched, marker.FindAllString(text, -1)...)
	}
	if len(matched) == 0 && !slices.Contains(h.pages, page) && len(h.markers)+len(h.pages) > 0 {
		return nil
	}
	return &reach{h.fetches, strings.ToLower(strings.Join(matched, " ")) + h.code}
}

// mayRewrite reports whether the hook looks for a link's target, and so may replace it.
func (h pageHook) mayRewrite(page, link string) bool {
	return (h.only == "" || h.only == page) && slices.ContainsFunc(h.markers, func(marker *regexp.Regexp) bool {
		return marker.MatchString("[text](" + link + ")")
	})
}

// MayAddAnchor holds that a hook which fetches nothing can only make an anchor of its material.
func (m *generator) MayAddAnchor(file, fragment string, _ []string) string {
	words := strings.FieldsFunc(strings.ToLower(fragment), func(r rune) bool { return !unicode.IsLetter(r) })
	for _, r := range m.reaches.Get(file, m.findReaches) {
		if r.anything || !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(r.material, word) }) {
			return "a hook may add it to the page"
		}
	}
	return ""
}

func (m *generator) findReaches(file string) []*reach {
	var reaches []*reach
	page, _ := site.Below(m.docs, file)
	for _, hook := range m.pageHooks() {
		text, _ := m.Files.Read(file)
		if r := hook.reachIn(page, text); r != nil {
			reaches = append(reaches, r)
		}
	}
	return reaches
}
