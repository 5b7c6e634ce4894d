package site

import "nbcheck/internal/parallel"

// ReadAllFrontMatter makes FrontMatter quick for every page of some layouts. It uses every core, since the
// documents' workers all wait for the one that builds an index of pages.
func (s *Site) ReadAllFrontMatter(layouts ...*Layout) {
	var files []string
	for _, layout := range layouts {
		for _, locale := range layout.All() {
			files = append(files, layout.Files(locale)...)
		}
	}
	parallel.Each(len(files), func(i int) {
		if IsMarkdown(files[i]) {
			s.FrontMatter(files[i])
		}
	})
}
