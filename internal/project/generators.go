package project

import (
	"nbcheck/internal/site"
	"nbcheck/internal/site/docusaurus"
	"nbcheck/internal/site/generic"
	"nbcheck/internal/site/hugo"
	"nbcheck/internal/site/jekyll"
	"nbcheck/internal/site/mdbook"
	"nbcheck/internal/site/mkdocs"
	"nbcheck/internal/site/sphinx"
	"nbcheck/internal/site/starlight"
	"nbcheck/internal/site/vitepress"
)

// generators are tried in each folder, in this order. The last two take only a folder that the
// others leave.
var generators = site.Generators{
	Loaders: []site.Loader{mkdocs.Load, hugo.Load, docusaurus.Load, sphinx.Load, mdbook.Load, vitepress.Load, starlight.Load, generic.Load, jekyll.Load},
	Unknown: generic.Unknown,
}
