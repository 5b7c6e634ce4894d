package site

import (
	"testing"

	"nbcheck/internal/config"
	"nbcheck/internal/disk"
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
		{"Docusaurus", "web/guides/a.md", "web/docusaurus.config.js", map[string]string{"web/docusaurus.config.js": "{presets: [['classic', {docs: {path: 'guides'}}]]}"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.files[c.file] = ""
			sites, err := Discover(&config.Config{Root: testenv.Tree(t, c.files)}, new(disk.Folders))
			if err != nil {
				t.Fatal(err)
			}
			got := ""
			if site := sites.Of(c.file); site != nil {
				got = site.Config
			}
			if got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestRedirectPatterns(t *testing.T) {
	for _, c := range []struct{ source, destination, location, want string }{
		{"/old/", "/new/", "/old", "/new/"},
		{"/old", "/new/", "/older", ""},
		{"/old/*", "/new/:splat", "/old/a/b/", "/new/a/b/"},
		{"/old/*", "/new/:splat", "/old", "/new/"},
		{"/old/:page", "/:page.html", "/old/a/", "/a.html"},
		{"/old/:page", "/:page", "/old/a/b", ""},
		{"/:path*.html", "/:path*/", "/a/b.html", "/a/b/"},
		{"/:path([^.]*[^/]$)", "/:path/", "/a/b", "/a/b/"},
		{"/v1/(.*)", "/v2/$1", "/v1/a", "/v2/a"},
		{"/*", "/index.html", "/a", ""},
		{"/(.*)", "/", "/a", ""},
	} {
		rules := &hostRules{exact: map[string]string{}}
		rules.add(c.source, c.destination)
		if got, understood := rules.next(c.location); got != c.want || !understood {
			t.Errorf("%s → %s sends %s to %q, want %q", c.source, c.destination, c.location, got, c.want)
		}
	}
}

func TestDocusaurusAddresses(t *testing.T) {
	for _, c := range []struct {
		page   string
		matter settings
		want   string
	}{
		{"01-leaves/02-green.md", nil, "leaves/green"},
		{"2021-01-02-news.md", nil, "2021-01-02-news"},
		{"1.2-notes.md", nil, "1.2-notes"},
		{"pots/pots.md", nil, "pots/"},
		{"pots/README.mdx", nil, "pots/"},
		{"pots/a.md", settings{"id": "clay"}, "pots/clay"},
		{"pots/a.md", settings{"slug": "../cups"}, "cups"},
		{"pots/a.md", settings{"slug": "/top"}, "top"},
	} {
		if got := docAddress(c.page, c.matter); got != c.want {
			t.Errorf("%s with %v is at %q, want %q", c.page, c.matter, got, c.want)
		}
	}
}
