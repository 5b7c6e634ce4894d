package bilingual_test

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"nbcheck/internal/bilingual"
	"nbcheck/internal/config"
	"nbcheck/internal/project"
	"nbcheck/internal/testenv"
)

type tree = map[string]string

const (
	inSpanish = "translations: {source: en, locales: [es]}"
	plugin    = "site_name: Tea\nplugins:\n  - i18n:\n      languages: [{locale: en, default: true}, {locale: es}, {locale: fr, build: false}, {locale: 'null'}]\n"
	hugo      = "baseURL = 'https://example.org/'\n[languages.en]\n[languages.es]\n"
	notebook  = `{"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": [{"cell_type": "markdown", "metadata": {}, "source": %q}]}`
)

// expect checks the named files, or else the project. Each line of the report must hold its text in want.
func expect(t *testing.T, root string, drift bool, named, want []string) {
	t.Helper()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	cfg, err := config.Find(root)
	must(err)
	p, err := project.Open(cfg)
	must(err)
	files, err := p.Find([]string{root}, project.FindOptions{})
	must(err)
	checker := bilingual.New(p, drift)
	for _, file := range files {
		if named == nil || slices.Contains(named, p.Rel(file.Path)) {
			checker.Add(p.Load(file), file.Aliases...)
		}
	}
	verdict, table := checker.Finish(named == nil)
	var got []string
	for _, f := range verdict.Findings {
		got = append(got, fmt.Sprintf("%s:%d %s %s: %s", p.Rel(f.Path), f.Line, f.Rule, f.Subject, f.Message))
	}
	for _, u := range verdict.Unchecked {
		got = append(got, fmt.Sprintf("%d unchecked: %s", u.Count, u.Reason))
	}
	for _, row := range table {
		got = append(got, fmt.Sprintf("%s %d/%d", row.Locale, row.Translated, row.Pages))
	}
	if !slices.EqualFunc(got, want, strings.Contains) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

// withPages adds pages with a line of text each.
func withPages(files tree, pages string) tree {
	all := maps.Clone(files)
	for page := range strings.FieldsSeq(pages) {
		all[page] = "Text of " + page + ".\n"
	}
	return all
}

func TestPairs(t *testing.T) {
	for _, c := range []struct {
		name        string
		files       tree
		pages       string
		named, want []string
	}{
		{name: "a dot in a name is no locale", files: tree{"mkdocs.yml": plugin},
			pages: "README.md docs/a.en.md docs/a.es.md docs/a.fr.md docs/v1.2.md docs/v1.2.es.md docs/node.js.md",
			want:  []string{"docs/node.js.md:1 missing-translation es: `docs/node.js.md` has no `es` translation; create `docs/node.js.es.md`", "es 2/3"}},
		{name: "a locale that no config names", files: tree{"mkdocs.yml": plugin}, pages: "docs/a.md docs/a.es.md docs/a.de.md",
			want: []string{"1 unchecked: `de` is not among", "es 1/1"}},
		{name: "a partial locale", files: tree{"nbcheck.yaml": "translations: {locales: [es, fr], partial: [es]}"}, pages: "a.md b.es.md",
			want: []string{"a.md:1 missing-translation fr", "b.es.md:1 orphan-translation es", "es 0/1", "fr 0/1"}},
		{name: "downloaded translations", files: tree{"mkdocs.yml": plugin, ".gitignore": "*.es.md"}, pages: "docs/a.md",
			want: []string{"1 unchecked: it is downloaded"}},
		{name: "a site that is not modelled", files: tree{"hugo.toml": hugo}, pages: "content/en/a.md content/es/a.md",
			want: []string{"1 unchecked: the site's content is mounted", "1 unchecked: the site's content is mounted"}},
		{name: "Starlight", pages: "src/content/docs/a.md src/content/docs/es/a.mdx src/content/docs/b.mdx src/content/docs/_part.md",
			files: tree{"astro.config.mjs": "export default {integrations: [starlight({locales: {root: {lang: 'en'}, es: {}}})]}"},
			want:  []string{"create `src/content/docs/es/b.mdx`", "es 1/2"}},
		{name: "Starlight without a root locale", pages: "src/content/docs/de/a.md src/content/docs/es/b.md",
			files: tree{"astro.config.mjs": "export default {integrations: [starlight({defaultLocale: 'de', locales: {de: {}, es: {}}})]}"},
			want:  []string{"create `src/content/docs/es/a.md`", "orphan-translation es", "es 0/1"}},
		{name: "VitePress", pages: "en/a.md en/b.md es/a.md",
			files: tree{".vitepress/config.ts": "export default {locales: {root: {lang: 'en-US'}, es: {}, ja: {link: 'https://ja.example.org'}}}"},
			want:  []string{"create `es/b.md`", "es 1/2"}},
		{name: "folders", files: tree{"mkdocs.yml": plugin + "      docs_structure: folder\n"}, pages: "docs/en/a.md docs/es/a.md docs/en/g/b.md",
			want: []string{"create `docs/es/g/b.md`", "es 1/2"}},
		{name: "unpublished", files: tree{"mkdocs.yml": plugin + "exclude_docs: |\n  parts/\n  b.es.md\ndraft_docs: draft.md\n"},
			pages: "docs/parts/a.md docs/draft.md docs/b.md docs/b.es.md", want: []string{"`docs/b.es.md` is a draft or is excluded", "es 0/1"}},
		{name: "empty", pages: "docs/a.md docs/b.md",
			files: tree{"mkdocs.yml": plugin, "docs/a.es.md": "---\ntitle: A\n---\n<!-- later -->\n", "docs/b.es.md": "", "docs/c.md": "\n", "docs/c.es.md": ""},
			want:  []string{"`docs/a.es.md` is empty", "`docs/b.es.md` is empty", "es 1/3"}},
		{name: "notebooks",
			files: tree{"mkdocs.yml": plugin, "docs/a.ipynb": fmt.Sprintf(notebook, "A"), "docs/b.ipynb": fmt.Sprintf(notebook, "B"), "docs/b.es.ipynb": fmt.Sprintf(notebook, " ")},
			want:  []string{"create `docs/a.es.ipynb`", "`docs/b.es.ipynb` is empty", "es 0/2"}},
		{name: "exempt", pages: "docs/api/a.md docs/b.md docs/api/own.es.md",
			files: tree{
				"nbcheck.yaml": "translations: {locales: [es, fr], exempt: ['api/**'], exempt-by-locale: {fr: [docs/b.md]}}",
				"docs/c.md":    "---\nnbcheck: {ignore: [missing-translation]}\n---\nText.\n",
			},
			want: []string{"docs/b.md:1 missing-translation es", "es 0/1"}},
		{name: "orphans", files: tree{"nbcheck.yaml": "translations: {locales: [es], exempt: [docs/new, docs/brewing.md, docs/cup.md]}"},
			pages: "docs/new/pot.md docs/pot.es.md docs/brewing.md docs/cup.md docs/brewng.es.md docs/xyz.es.md",
			want:  []string{"if it translates `docs/brewing.md`, rename it to `docs/brewing.es.md`", "if it translates `docs/new/pot.md`", "`docs/xyz.md` does not exist; delete it"}},
		{name: "the project's README", files: tree{"mkdocs.yml": plugin + "      docs_structure: folder\n"}, pages: "README.md docs/en/a.md docs/es/a.md docs/es/README.md",
			want: []string{"1 unchecked: its source may be the project's README", "es 1/1"}},
		{name: "a page is no notebook's translation", files: tree{"nbcheck.yaml": inSpanish, "docs/n.ipynb": fmt.Sprintf(notebook, "A")}, pages: "docs/tea.es.md",
			want: []string{"create `docs/n.es.ipynb`", "does not exist; delete it", "es 0/1"}},
		{name: "hidden folders hold no pages", files: tree{"nbcheck.yaml": inSpanish}, pages: "README.md .github/PULL_REQUEST_TEMPLATE.md",
			want: []string{"create `README.es.md`", "es 0/1"}},
		{name: "patterns", files: tree{"nbcheck.yaml": "translations: {locales: [pt_BR, zh-Hans], patterns: ['docs/{locale}/docs/{page}', 'README.{locale}.md']}"},
			pages: "README.md README.pt_BR.md NOTES.md docs/en/docs/a.md docs/zh-Hans/docs/a.md",
			want:  []string{"create `README.zh-Hans.md`", "create `docs/pt_BR/docs/a.md`", "pt_BR 1/2", "zh-Hans 1/2"}},
		{name: "a pattern that matches nothing", files: tree{"nbcheck.yaml": "translations: {locales: [es], patterns: ['dosc/{locale}/{page}']}"},
			pages: "docs/en/a.md", want: []string{"nothing-checked"}},
		{name: "folders that only look like locales", files: tree{"docs/en/mkdocs.yml": "site_name: Tea"},
			pages: "docs/en/docs/a.md docs/en/docs/b.md docs/es/docs/a.md", want: []string{"1 unchecked: no config names its locale"}},
		{name: "Hugo's suffixes and bundles", pages: "content/_index.md content/_index.es.md content/b/index.md content/b/notes.md content/skip.md content/later/a.md",
			files: tree{
				"hugo.toml": "ignoreFiles = ['skip']\n" + hugo + "[languages.fr]\ndisabled = true\n", "content/draft.md": "---\ndraft: true\n---\n",
				"content/later/_index.md": "---\ncascade: {draft: true}\n---\n", "content/due.md": "+++\ndate = 2999-01-01\n+++\n",
			},
			want: []string{"create `content/b/index.es.md`", "es 1/2"}},
		{name: "Hugo's folders and keys", pages: "content/english/b.md",
			files: tree{
				"config/_default/hugo.yaml": "baseURL: /", "config/_default/languages.yaml": "en: {contentDir: content/english}\nes: {contentDir: content/spanish}",
				"content/english/tea.md": "---\ntranslationKey: tea\n---\nTea", "content/spanish/te.md": "---\ntranslationKey: tea\n---\nTé",
			},
			want: []string{"create `content/spanish/b.md`", "es 1/2"}},
		{name: "Hugo's logical paths", files: tree{"hugo.toml": hugo, "content/Green tea.es.md": "Té"},
			pages: "content/green-tea.md content/b.md content/b/index.es.md content/c/_index.md content/c.es.markdown content/d/e.md content/d.es.md",
			want:  []string{"content/d.es.md:1 orphan-translation", "create `content/d/e.es.md`", "es 3/4"}},
		{name: "Docusaurus", files: tree{"web/docusaurus.config.ts": "export default {i18n: {defaultLocale: 'en', locales: ['en', 'es']}}"},
			pages: "web/docs/a.mdx web/docs/b.md web/docs/_part.md web/blog/post.md web/i18n/es/docusaurus-plugin-content-docs/current/b.md",
			want:  []string{"create `web/i18n/es/docusaurus-plugin-content-docs/current/a.mdx`", "es 1/2"}},
		{name: "a changed source", files: tree{"nbcheck.yaml": inSpanish}, pages: "docs/a.md docs/b.md docs/c.es.md",
			named: []string{"docs/a.md"}, want: []string{"docs/a.md:1 missing-translation"}},
		{name: "a changed translation", files: tree{"nbcheck.yaml": "translations: {locales: [es, fr]}", "docs/a.es.md": ""}, pages: "docs/a.md docs/b.md",
			named: []string{"docs/a.es.md"}, want: []string{"docs/a.md:1 missing-translation es"}},
	} {
		t.Run(c.name, func(t *testing.T) { expect(t, testenv.Tree(t, withPages(c.files, c.pages)), false, c.named, c.want) })
	}
}

func TestATranslationMayBeASymbolicLink(t *testing.T) {
	root := testenv.Tree(t, withPages(tree{"mkdocs.yml": plugin}, "README.md"))
	if err := os.Mkdir(filepath.Join(root, "docs"), 0o755); err != nil {
		t.Fatal(err)
	}
	link := func(name string) {
		if err := os.Symlink("../README.md", filepath.Join(root, "docs", name)); err != nil {
			t.Fatal(err)
		}
	}
	link("index.md")
	expect(t, root, false, nil, []string{"create `docs/index.es.md`", "es 0/1"})
	link("index.es.md")
	expect(t, root, false, nil, []string{"es 1/1"})
}

func TestDrift(t *testing.T) {
	const source = "# Tea\n\nBoil water.\n\n## Cups\n\n```python\n# two\n```\n"
	const translation = "# Té\n\nHierve agua.\n\n## Tazas\n\n```python\n# dos\n```\n"
	stamped := func(content string) string {
		return fmt.Sprintf("---\nsource_hash: %x\n---\n%s", sha256.Sum256([]byte(content)), translation)
	}
	for _, c := range []struct{ name, translation, want string }{
		{"faithful", translation, ""},
		{"a level", strings.Replace(translation, "## ", "### ", 1), "a.es.md:5 translation-drift es: the headings differ from those of `a.md`: `Cups` is at level 2"},
		{"a section", "# Té\n", "lacks a section at or before `Cups`"},
		{"a fence", translation + "\n```\n```\n", "it has 1 and the translation has 2"},
		{"a copy", "---\ntitle: Té\n---\n" + strings.ReplaceAll(source, "\n", "\r\n"), "an untranslated copy"},
		{"the same hash", stamped(source), ""},
		{"another hash", stamped("# Tea\n"), "a.es.md:2 translation-drift es: `a.md` has changed"},
		{"no hash", "---\nsource_commit: yesterday\n---\n" + translation, "1 unchecked: its value is neither"},
	} {
		t.Run(c.name, func(t *testing.T) {
			root := testenv.Tree(t, tree{"nbcheck.yaml": inSpanish, "a.md": source, "a.es.md": c.translation})
			expect(t, root, true, nil, slices.DeleteFunc([]string{c.want, "es 1/1"}, func(line string) bool { return line == "" }))
			expect(t, root, false, nil, []string{"es 1/1"})
		})
	}
}

func TestDriftSinceACommit(t *testing.T) {
	root := testenv.Tree(t, tree{"nbcheck.yaml": inSpanish, "a.md": "Boil water.\n"})
	git := func(arguments ...string) string {
		command := exec.CommandContext(t.Context(), "git", append([]string{"-C", root, "-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"}, arguments...)...)
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return strings.TrimSpace(string(output))
	}
	write := func(name, content string) {
		if err := os.WriteFile(filepath.Join(root, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	git("init")
	git("add", ".")
	git("commit", "-m", "Add tea")
	for _, key := range []string{"default_lang_commit:", "translation:\n  source_commit:", "i18n_source_sha:"} {
		write("a.es.md", "---\n"+key+" "+git("rev-parse", "HEAD")+"\n---\nHierve agua.\n")
		write("a.md", "---\nweight: 2\n---\nBoil\nwater.\n")
		expect(t, root, true, nil, []string{"es 1/1"})
		write("a.md", "Boil milk.\n")
		expect(t, root, true, nil, []string{"`a.md` has changed since", "es 1/1"})
	}
	write("a.es.md", "---\ndefault_lang_commit: 0123e45\n---\nHierve agua.\n")
	expect(t, root, true, nil, []string{"1 unchecked: git cannot show its commit", "es 1/1"})
}
