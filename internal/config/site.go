package config

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
)

// Site describes the published site.
type Site struct {
	URL                string   `yaml:"url" doc:"Where the site is published. With several sites, this is the first one's."`
	Configs            []string `yaml:"configs" doc:"Generators' config files that nbcheck does not find by itself."`
	Generated          []string `yaml:"generated" doc:"Globs of files that a build or a script creates. Links to them count as unchecked."`
	HarmlessExtensions []string `yaml:"harmless-extensions" doc:"Markdown extensions that change no heading, anchor, link or fence, and Sphinx extensions that make no label or page."`
}

// Translations describes the locales of the docs.
type Translations struct {
	Source         string              `yaml:"source" doc:"The locale that pages are written in. Default: en."`
	Locales        []string            `yaml:"locales" doc:"The locales that every page needs."`
	Layout         string              `yaml:"layout" enum:"suffix,folder" doc:"Where translations stand: page.es.md, or es/page.md. Default: suffix."`
	Dir            string              `yaml:"dir" doc:"The folder of the pages. Default: the site's, else docs if it exists, else the project's."`
	Patterns       []string            `yaml:"patterns" doc:"Any other layouts, such as docs/{locale}/docs/{page} or README.{locale}.md."`
	Partial        []string            `yaml:"partial" doc:"Locales that may lack pages. Their orphans, drift and links are still judged."`
	Exempt         []string            `yaml:"exempt" doc:"Globs of pages that need no translation."`
	ExemptByLocale map[string][]string `yaml:"exempt-by-locale" doc:"For each locale, globs of pages that need no translation into it."`
}

// The layouts of translations, and the placeholders of a pattern.
const (
	SuffixLayout      = "suffix"
	FolderLayout      = "folder"
	LocalePlaceholder = "{locale}"
	PagePlaceholder   = "{page}"
)

// validateSite checks the sections `site` and `translations`.
func (c *Config) validateSite() error {
	if c.Site.URL != "" {
		if address, err := url.Parse(c.Site.URL); err != nil || address.Host == "" {
			return fmt.Errorf("`site.url` takes a whole URL such as https://example.org/project/, not `%s`", c.Site.URL)
		}
	}
	t := c.Translations
	for _, locale := range t.Locales {
		if locale == "" || strings.ContainsAny(locale, `/\., `) {
			return fmt.Errorf("`translations.locales` takes locales such as es or pt-BR, not `%s`", locale)
		}
	}
	for _, pattern := range t.Patterns {
		rest := strings.Replace(strings.ReplaceAll(pattern, LocalePlaceholder, ""), PagePlaceholder, "", 1)
		if !strings.Contains(pattern, LocalePlaceholder) || strings.ContainsAny(rest, "{}*") {
			return fmt.Errorf("the pattern `%s` must hold {locale}, may hold {page} once, and takes no other placeholder or wildcard", pattern)
		}
	}
	if len(t.Patterns) > 0 && len(t.Locales) == 0 {
		return errors.New("`translations.patterns` needs `translations.locales`")
	}
	return nil
}
