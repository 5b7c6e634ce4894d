package project

import (
	"nbcheck/internal/site"
	"nbcheck/internal/site/docusaurus"
	"nbcheck/internal/site/generic"
	"nbcheck/internal/site/hugo"
	"nbcheck/internal/site/mkdocs"
	"nbcheck/internal/site/sphinx"
)

// generators are tried in each folder, in this order. The generic one stays last, since it takes
// only a folder that the others leave.
var generators = site.Generators{
	Loaders: []site.Loader{mkdocs.Load, hugo.Load, docusaurus.Load, sphinx.Load, generic.Load},
	Unknown: generic.Unknown,
}
