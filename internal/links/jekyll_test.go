package links_test

import (
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"nbcheck/internal/disk"
	"nbcheck/internal/testenv"
)

const jekyllConfig = `url: https://tea.github.io
baseurl: /p
plugins: [jekyll-optional-front-matter, jekyll-readme-index, jekyll-redirect-from, jekyll-relative-links]
include: [_pages]
exclude: [hidden, "*.draft.md"]
collections:
  pots: {output: true}
  cups: {output: true, permalink: "/cup/:title/"}
  lids: {output: false}
defaults:
  - {scope: {path: shop, type: pages}, values: {permalink: "/buy/:basename/"}}
  - {scope: {path: shop/old}, values: {published: false}}
  - {scope: {path: _pots/old}, values: {published: false}}
`

func TestLinksAgreeWithAJekyllBuild(t *testing.T) {
	for _, options := range []string{"", "permalink: pretty", "permalink: /blog/:year/:slug"} {
		t.Run(options, func(t *testing.T) {
			t.Parallel()
			root := testenv.Tree(t, jekyllSite(options))
			reported := reportedPlaces(t, root)
			build := exec.CommandContext(t.Context(), testenv.Program(t, "jekyll"), "build", "--quiet")
			build.Dir = root
			if output, err := build.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
			counts := map[bool]int{}
			for _, link := range followBuiltLinks(t, filepath.Join(root, "_site"), ".html") {
				counts[link.works]++
				page, written, _ := strings.Cut(link.place, " ")
				file, _, _ := strings.Cut(written, "#")
				worksInRepository := disk.Exists(filepath.Join(root, path.Dir(page), file))
				if message, found := reported[page]; found == link.works && (found || !worksInRepository) {
					t.Errorf("%s leads to %s, which works: %t; reported: %q", link.place, link.target, link.works, message)
				}
			}
			if counts[true] < 100 || counts[false] < 100 {
				t.Errorf("too few links were followed: %v", counts)
			}
		})
	}
}

// jekyllSite returns a project in which each link's text is its own file, its line and its target.
func jekyllSite(options string) map[string]string {
	const empty = "---\n---\n"
	files := map[string]string{
		"_config.yml":                      jekyllConfig + options,
		"tea.md":                           empty + "## Salt & pepper\n\n## Notes\n\n## Notes\n\n## Pot {#own}\n",
		"plain.md":                         "Text.\n",
		"notes/README.md":                  "Text.\n",
		"moved.md":                         "---\npermalink: /new/place\nredirect_from: [/old/, older.html]\n---\n",
		"off.md":                           "---\npublished: false\n---\n",
		"more/page.html":                   empty,
		"more/old.htm":                     empty,
		"form.liquid":                      "---\npermalink: /order.html\n---\n",
		"raw.html":                         "",
		"cup.png":                          "",
		"hidden/a.md":                      empty,
		"b.draft.md":                       empty,
		"_other/c.md":                      empty,
		"_pages/about.md":                  "---\ntitle: a\ntitle: b\npermalink: /about/\n---\n",
		"shop/kettle.md":                   empty,
		"shop/old/urn.md":                  empty,
		"_pots/clay/red.md":                empty,
		"_pots/old/urn.md":                 empty,
		"_pots/index.md":                   empty,
		"_pots/red.png":                    "",
		"_cups/Big Mug.md":                 empty,
		"_lids/tin.md":                     empty,
		"_posts/2020-1-02-First_Brew.md":   "---\ncategories: Green hot\n---\n",
		"news/_posts/2020-03-04-second.md": "---\ndate: 2021-05-06\nslug: later\n---\n",
	}
	targets := strings.Fields(`tea tea/ tea.html tea.md tea.md#notes-1 tea#salt--pepper tea#salt-pepper tea/#own tea.html#own tea.html#pot Tea.html
		plain plain/ plain.html notes/ notes/index.html moved.html moved/ new/place new/place/ new/place.html old/ older.html off.html off/
		more/page.html more/page/ more/old.htm order.html raw.html raw/ cup.png mug.png hidden/a.html hidden/a/ b.draft.html _other/c.html about/ about about.html
		buy/kettle/ shop/kettle.html buy/urn/ pots/clay/red.html pots/clay/red/ pots/old/urn.html pots/ pots/index/ pots/red.png cup/Big-Mug/ cup/big-mug/ lids/tin.html
		green/hot/2020/01/02/First_Brew.html green/hot/2020/01/02/First_Brew/ green/2020/01/02/First_Brew.html blog/2020/first-brew
		news/2021/05/06/later.html news/2021/05/06/later/ news/2020/03/04/second.html blog/2021/later blog/2020/later gone.md gone/`)
	for _, page := range []string{"docs/index.md", "docs/guide/deep.md"} {
		lines := []string{"---", "title: Links", "---"}
		for _, start := range []string{"", "../", "../../", "../../../", "/p/", "{{ site.baseurl }}/"} {
			for _, target := range targets {
				for _, form := range []string{"[%s:%d %s](%[3]s)", `<a href="%[3]s">%[1]s:%[2]d %[3]s</a>`} {
					lines = append(lines, fmt.Sprintf(form, page, len(lines)+1, start+target), "")
				}
			}
		}
		files[page] = strings.Join(lines, "\n")
	}
	return files
}
