package bilingual

// This file judges the pages that gettext catalogues translate. A catalogue has a message for each
// paragraph, and the build shows the source's text for one that is empty or fuzzy.

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/chai2010/gettext-go/po"

	"nbcheck/internal/diag"
	"nbcheck/internal/lazy"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outline"
	"nbcheck/internal/project"
	"nbcheck/internal/site"
	"nbcheck/internal/source"
)

// catalogPage is a page in one locale, with the catalogue that would translate it.
type catalogPage struct {
	site                        *site.Site
	file, page, locale, catalog string
	shared                      bool // the catalogue holds other pages' messages too
}

// progress counts messages.
type progress struct {
	all, empty, fuzzy int
	texts             []string // of the source
}

func (p *progress) add(message *po.Message) {
	p.all, p.texts = p.all+1, append(p.texts, message.MsgId)
	if message.MsgStr == "" {
		p.empty++
	} else if message.GetFuzzy() {
		p.fuzzy++
	}
}

// catalog is what is kept of a file of messages.
type catalog struct {
	whole    progress
	byPage   map[string]*progress
	unplaced []po.Message // those that do not say which page they are from
	fault    *diag.Finding
}

// addCatalogued notes a page that has catalogues. They are read now, while documents are handled in parallel.
func (c *Checker) addCatalogued(doc *notebook.Document) {
	pages := c.inEachLocale(c.project.Rel(doc.Path))
	if len(pages) == 0 {
		return
	}
	for i := range pages {
		c.catalogOf(pages[(i+len(doc.Path))%len(pages)]) // so that workers do not all wait for the same one
	}
	summarised := summarise(doc, c.drift)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.catalogued, c.summaries[pages[0].file] = append(c.catalogued, pages...), summarised
}

func (c *Checker) inEachLocale(file string) []catalogPage {
	s := c.project.Sites.Of(file)
	if s == nil || s.Catalogs == nil {
		return nil
	}
	locales := c.project.Config.Translations.Locales
	if len(locales) == 0 {
		locales = s.Catalogs.Locales
	}
	_, page, _ := s.Owns(file)
	var pages []catalogPage
	for _, locale := range locales {
		if catalog, shared := s.Catalogs.File(page, locale); catalog != "" {
			pages = append(pages, catalogPage{s, file, page, locale, catalog, shared})
		}
	}
	return pages
}

func (c *Checker) judgeCatalogs() {
	slices.SortFunc(c.catalogued, func(a, b catalogPage) int {
		return cmp.Or(strings.Compare(a.file, b.file), strings.Compare(a.locale, b.locale))
	})
	reported := map[*diag.Finding]bool{}
	for _, p := range c.catalogued {
		original, read := c.summaryOf(p.file), c.catalogOf(p)
		switch {
		case original.exempt || original.empty || c.isExempt(version{file: p.file, page: p.page}, p.locale):
		case read == nil && c.project.IsBuilt(p.catalog):
			c.count(p.file, "translation", builtTranslation)
		case read == nil:
			c.tally(p.file, p.locale, ", since `"+p.catalog+"` does not exist; create it")
		case read.fault != nil:
			c.count(p.file, "translation", "its catalogue cannot be read")
			if !reported[read.fault] {
				reported[read.fault] = true
				c.report(*read.fault)
			}
		default:
			own := read.progressOf(p)
			lack := own.lack(p.catalog)
			c.tally(p.file, p.locale, lack)
			if lack == "" && !own.covers(c.sentencesOf(p.file)) {
				c.count(p.file, "translation", "the page has text that its catalogue lacks; extract and merge its messages again")
			}
		}
	}
}

// lack is the rest of a finding's message, or "" for a complete translation.
func (p progress) lack(catalog string) string {
	switch {
	case p.all == 0:
		return ", since `" + catalog + "` has none of its messages; extract and merge them"
	case p.empty+p.fuzzy > 0:
		return fmt.Sprintf(" in full: of its %s in `%s`, %d empty and %d fuzzy; translate them", diag.Count(p.all, "message"), catalog, p.empty, p.fuzzy)
	}
	return ""
}

// covers reports whether the messages hold each of a page's sentences. Only an extraction could
// prove that one is missing, since generators leave some text out.
func (p progress) covers(sentences []string) bool {
	text := oneLine(strings.Join(p.texts, " "))
	return !slices.ContainsFunc(sentences, func(sentence string) bool { return !strings.Contains(text, sentence) })
}

// plainSentence matches a line of several words with no markup, which any extraction keeps as it is.
var plainSentence = lazy.Regexp(`^\pL[\pL,.]*(?: [\pL,.]+){3,}$`)

func (c *Checker) sentencesOf(file string) []string {
	return c.sentences.Get(file, func(string) (sentences []string) {
		for _, line := range outline.StructureOf(c.project.Load(project.File{Path: c.project.Abs(file)})).Prose {
			if line := strings.TrimRight(line, " \r\n"); plainSentence().MatchString(line) {
				sentences = append(sentences, strings.Clone(line))
			}
		}
		return sentences
	})
}

// progressOf finds a page's messages in a shared catalogue by their references, or else by their text.
func (read *catalog) progressOf(p catalogPage) progress {
	if !p.shared {
		return read.whole
	}
	own := *cmp.Or(read.byPage[p.page], new(progress))
	if len(read.unplaced) > 0 {
		own.texts = slices.Clip(own.texts)
		text, _ := p.site.Files.Read(p.file)
		text = oneLine(text)
		for i := range read.unplaced {
			if strings.Contains(text, read.unplaced[i].MsgId) {
				own.add(&read.unplaced[i])
			}
		}
	}
	return own
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// catalogOf reads a page's catalogue once; nil if there is none. It is safe for concurrent use.
func (c *Checker) catalogOf(p catalogPage) *catalog {
	return c.catalogs.Get(p.catalog, func(file string) *catalog {
		content, err := p.site.Files.Read(file)
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		messages, line := []po.Message(nil), 1
		if err == nil {
			messages, line, err = readMessages(content)
		}
		if err != nil {
			fault := diag.Findingf(diag.Unreadable, source.File(c.project.Abs(file), content).LocateLine(line), "", "the catalogue cannot be read: %v", err)
			return &catalog{fault: &fault}
		}
		return countMessages(messages, p.site.Layouts[0])
	})
}

func countMessages(messages []po.Message, layout *site.Layout) *catalog {
	read := &catalog{byPage: map[string]*progress{}}
	pages := map[string]string{} // by reference
	for i := range messages {
		message := &messages[i]
		read.whole.add(message)
		if len(message.ReferenceFile) == 0 {
			message.MsgId = oneLine(message.MsgId)
			read.unplaced = append(read.unplaced, *message)
		}
		for _, reference := range slices.Compact(slices.Sorted(slices.Values(message.ReferenceFile))) {
			if _, known := pages[reference]; !known {
				pages[reference] = pageOf(reference, layout)
			}
			page := pages[reference]
			read.byPage[page] = cmp.Or(read.byPage[page], new(progress))
			read.byPage[page].add(message)
		}
	}
	return read
}

// pageOf returns the page that a reference names. Its path starts wherever the messages were
// extracted, so the longest end of it that is a page counts.
func pageOf(reference string, layout *site.Layout) string {
	page := path.Clean(strings.ReplaceAll(reference, `\`, "/"))
	for page != "" && (page[0] == '/' || layout.Find(page, layout.Source) == "") {
		_, page, _ = strings.Cut(page, "/")
	}
	return strings.Clone(page)
}
