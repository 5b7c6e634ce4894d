package site

import (
	"path"
	"regexp"
	"slices"

	"nbcheck/internal/lazy"
	"nbcheck/internal/site/anchor"
)

// themeCode are the endings of the files in which a site's own theme and plugins are written.
var themeCode = []string{".html", ".jinja", ".js", ".jsx", ".mjs", ".ts", ".tsx", ".mts", ".vue", ".astro", ".rb"}

// These start with plain text, so that a bundled script is not tried at every byte.
var (
	writtenID      = lazy.Regexp(`id=["']([\w-]+)["']`)
	movedID        = lazy.Regexp(`/#([\w-]+)["']\s*:`) // a key in a script's table of redirects
	writtenHeading = lazy.Regexp(`## ([\pL -]+)`)      // in Markdown, within a program's string
)

// findThemeWords returns the words of each id and heading that the site's own code spells out. Only
// running it would tell which pages get them.
func (s *Site) findThemeWords() map[string]bool {
	words := map[string]bool{}
	for _, dir := range slices.Concat(s.Themes, s.Templates, s.Scripts) {
		for _, file := range s.Files.Walk(dir) {
			if !slices.Contains(themeCode, path.Ext(file)) || slices.ContainsFunc(s.Output, func(built string) bool { return Holds(built, file) }) {
				continue
			}
			code, _ := s.Files.Read(file)
			for _, pattern := range [...]*regexp.Regexp{writtenID(), movedID(), writtenHeading()} {
				for _, match := range pattern.FindAllStringSubmatch(code, -1) {
					words[anchor.WordsOf(match[1])] = true
				}
			}
		}
	}
	delete(words, "")
	return words
}
