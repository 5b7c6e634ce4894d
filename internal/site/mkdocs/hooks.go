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

// pageHook is a script under `hooks` that changes the text of pages. It is never run. Doubting
// every page for it would hide every dead anchor, so its source says where it can act.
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

func (m *generator) MayAddAnchor(file, fragment string, _ []string) string {
	if len(m.pageHooks()) == 0 {
		return ""
	}
	page, _ := site.Below(m.docs, file)
	text, _ := m.Files.Read(file)
	if slices.ContainsFunc(m.pageHooks(), func(hook pageHook) bool { return hook.mayAdd(page, text, fragment) }) {
		return "a hook may add it to the page"
	}
	return ""
}
