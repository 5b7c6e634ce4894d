package markdown

// syntax is what a dialect switches on in prose. It is worked out once a page.
type syntax struct {
	python      bool // Python-Markdown's rules, not CommonMark's
	templates   bool // a plugin fills in {{ }}
	autorefs    bool // a plugin makes a link of [text][any.identifier]
	mdx         bool
	footnotes   bool
	maths       bool // $...$ hides what it holds
	attributes  bool // {#id} after an inline element or under a block
	headingIDs  bool // {#id} ends a heading
	altInSlug   bool // an image's description is part of a heading's text
	htmlHeading bool // <h2> is given an id like any heading
}

func syntaxOf(d *Dialect) syntax {
	s := syntax{mdx: d.MDX, footnotes: true, headingIDs: d.MDX || d.ExplicitIDs}
	switch d.Flavor {
	case GitHub:
		s.maths, s.htmlHeading = true, true
	case MkDocs:
		s.python, s.templates = true, d.HasTemplates()
		s.autorefs = d.hasPlugin("autorefs", "mkdocstrings")
		s.footnotes = d.Has("footnotes")
		s.maths = d.Has("pymdownx.arithmatex")
		s.attributes = d.Has("attr_list")
		s.headingIDs = s.attributes
	case Hugo, Docusaurus:
		s.headingIDs, s.altInSlug = true, true
	case Jupyter:
		s.maths, s.htmlHeading, s.footnotes = true, true, false
	case MyST, Quarto:
		s.maths, s.attributes, s.headingIDs, s.altInSlug = true, true, true, d.Flavor == Quarto
	}
	return s
}
