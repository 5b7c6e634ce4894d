package site_test

import (
	"testing"

	"nbcheck/internal/config"
	"nbcheck/internal/project"
	"nbcheck/internal/testenv"
)

func TestWhichSiteHoldsAFile(t *testing.T) {
	t.Setenv("TEA_DOCS", "pages")
	for _, c := range []struct {
		name, file, want string // want is the site's config
		files            map[string]string
	}{
		{"MkDocs", "docs/a.md", "mkdocs.yml", map[string]string{"mkdocs.yml": "site_name: A"}},
		{"outside docs_dir", "a.md", "", map[string]string{"mkdocs.yml": "site_name: A", "docs/b.md": ""}},
		{"ProperDocs", "docs/a.md", "properdocs.yml", map[string]string{"properdocs.yml": "site_name: A"}},
		{"!ENV", "pages/a.md", "mkdocs.yml", map[string]string{"mkdocs.yml": "docs_dir: !ENV [TEA_UNSET, TEA_DOCS, docs]"}},
		{"INHERIT", "text/a.md", "mkdocs.yml", map[string]string{"mkdocs.yml": "INHERIT: base.yml", "base.yml": "docs_dir: text"}},
		{"a circle of INHERIT", "docs/a.md", "mkdocs.yml", map[string]string{"mkdocs.yml": "INHERIT: mkdocs.yml"}},
		{"pages beside the config's folder", "text/a.md", "build/mkdocs.yml", map[string]string{"build/mkdocs.yml": "docs_dir: ../text"}},
		{"the nearest of two", "a/b/c/docs/a.md", "a/b/c/mkdocs.yml", map[string]string{"mkdocs.yml": "docs_dir: a", "a/b/c/mkdocs.yml": ""}},
		{"Hugo", "content/a.md", "config.toml", map[string]string{"config.toml": "baseURL = '/'"}},
		{"another program's config.toml", "content/a.md", "", map[string]string{"config.toml": "port = 1"}},
		{"Docusaurus", "web/guides/a.md", "web/docusaurus.config.js", map[string]string{"web/docusaurus.config.js": "const old = {docs: {path: 'old'}}\nexport default {presets: [['classic', {docs: {path: 'guides'}}]]}"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.files[c.file] = ""
			p, err := project.Open(&config.Config{Root: testenv.Tree(t, c.files)})
			if err != nil {
				t.Fatal(err)
			}
			got := ""
			if site := p.Sites.Of(c.file); site != nil {
				got = site.Config
			}
			if got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
