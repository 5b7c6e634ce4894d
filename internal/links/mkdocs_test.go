package links_test

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"nbcheck/internal/testenv"
)

// TestLinksAgreeWithAnMkDocsBuild writes every kind of link from every kind of page, builds the
// site, and follows each link there as a browser would.
func TestLinksAgreeWithAnMkDocsBuild(t *testing.T) {
	for _, options := range []string{"", "use_directory_urls: false", "validation: {absolute_links: relative_to_docs}"} {
		t.Run(options, func(t *testing.T) {
			t.Parallel()
			root := testenv.Tree(t, linkedSite(options))
			reported := reportedPlaces(t, root)
			build := exec.CommandContext(t.Context(), testenv.Python(t), "-m", "mkdocs", "build", "--quiet")
			build.Dir = root
			if output, err := build.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
			counts := map[bool]int{}
			for _, link := range followBuiltLinks(t, filepath.Join(root, "site"), "") {
				counts[link.works]++
				if message, found := reported[link.place]; found == link.works {
					t.Errorf("%s leads to %s, which works: %t; reported: %q", link.place, link.target, link.works, message)
				}
			}
			if counts[true] < 100 || counts[false] < 100 {
				t.Errorf("too few links were followed: %v", counts)
			}
		})
	}
}

// linkedSite returns a project in which each link's text is its own file and line.
func linkedSite(options string) map[string]string {
	files := map[string]string{
		"mkdocs.yml":       "site_name: Tea\nsite_url: https://example.org/p/\ntheme: {name: null, custom_dir: theme}\nplugins: []\nexclude_docs: hidden.md\ndraft_docs: draft.md\n" + options,
		"theme/main.html":  "<body>{{ page.content }}</body>",
		"docs/tea.md":      "## Salt & pepper\n\n## Notes\n\n## Notes\n",
		"docs/my page.md":  "",
		"docs/v1.2.md":     "",
		"docs/té.markdown": "",
		"docs/hidden.md":   "",
		"docs/draft.md":    "",
		"docs/cup.png":     "",
		"docs/raw.html":    "",
		"docs/.secret.txt": "",
	}
	targets := strings.Fields(`tea.md tea.md#salt-pepper tea.md#salt--pepper tea.md#notes_1 tea.md#notes-1 Tea.md tea/ tea/#notes tea/#gone
		tea.html tea.html#notes tea/index.html my%20page.md my%20page/ v1.2.md v1.2/ té.markdown t%C3%A9/ hidden.md hidden/ draft.md draft/
		cup.png Cup.png raw.html raw/ .secret.txt index.md index.html guide guide/ guide/README.md guide/index.md guide/README/ guide/deep.md
		guide/deep/ deep.md gone.md gone/ tea.md?x=1#notes`)
	for _, page := range []string{"docs/index.md", "docs/guide/README.md", "docs/guide/deep.md"} {
		var lines []string
		for _, start := range []string{"", "./", "../", "../../", "/p/", "/"} {
			for _, target := range targets {
				for _, form := range []string{"[%s:%d](%s)", `<a href="%[3]s">%[1]s:%[2]d</a>`} {
					lines = append(lines, fmt.Sprintf(form, page, len(lines)+1, start+target), "")
				}
			}
		}
		files[page] = strings.Join(lines, "\n")
	}
	return files
}

// reportedPlaces returns the messages of a check, by file and line.
func reportedPlaces(t *testing.T, root string) map[string]string {
	t.Helper()
	reported := map[string]string{}
	for _, f := range check(t, root).Findings {
		reported[fmt.Sprintf("%s:%d", f.Path, f.Line)] = f.Message
	}
	return reported
}

type builtLink struct {
	place, target string
	works         bool
}

// followBuiltLinks leaves out the links that leave the site, of which a build knows nothing. The host
// may imply an extension.
func followBuiltLinks(t *testing.T, site, implied string) []builtLink {
	t.Helper()
	built := map[string]string{} // by path on the host
	err := fs.WalkDir(os.DirFS(site), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(site, name))
		built["/p/"+name] = string(content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	var found []builtLink
	anchor := regexp.MustCompile(`<a href="([^"]*)">(docs/[^<]*)</a>`)
	for location, html := range built {
		for _, match := range anchor.FindAllStringSubmatch(html, -1) {
			target, err := (&url.URL{Path: location}).Parse(match[1])
			if err != nil {
				t.Fatal(err)
			}
			if !strings.HasPrefix(target.Path, "/p/") {
				continue
			}
			content, exists := built[target.Path]
			for _, other := range []string{target.Path + implied, path.Join(target.Path, "index.html")} {
				if !exists {
					content, exists = built[other]
				}
			}
			hasAnchor := target.Fragment == "" || strings.Contains(content, ` id="`+target.Fragment+`"`)
			found = append(found, builtLink{match[2], target.String(), exists && hasAnchor})
		}
	}
	return found
}
