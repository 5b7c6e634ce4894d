package config

// Site describes the published site.
type Site struct {
	URL string `yaml:"url" doc:"Where the site is published."`
}

// Translations describes the locales of the docs.
type Translations struct {
	Source  string   `yaml:"source" doc:"The locale that pages are written in."`
	Locales []string `yaml:"locales" doc:"The locales that every page needs."`
	Layout  string   `yaml:"layout" doc:"suffix or folder."`
}
