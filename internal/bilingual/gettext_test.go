package bilingual_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"nbcheck/internal/testenv"
)

func entry(references, id, text string) string {
	return fmt.Sprintf("#: %s\nmsgid %q\nmsgstr %q\n\n", references, id, text)
}

func TestCatalogues(t *testing.T) {
	const header = "#, fuzzy\nmsgid \"\"\nmsgstr \"\"\n\"Language: es\\n\"\n\n"
	book := func(catalog string) tree {
		return tree{
			"book.toml": "[preprocessor.gettext]", "src/SUMMARY.md": "- [A](a.md)\n- [B](g/a.md)\n",
			"src/a.md": "# Tea\n", "src/g/a.md": "# Pot\n\nLid\n", "src/unlisted.md": "# Cup\n", "po/es.po": catalog,
		}
	}
	sphinx := func(conf string, catalogs tree) tree {
		files := tree{"conf.py": "extensions = []\n" + conf, "index.rst": "Tea\n===\n", "g/a.rst": "Pot\n===\n", "g/b.rst": "Cup\n===\n"}
		maps.Copy(files, catalogs)
		return files
	}
	const es = "locales/es/LC_MESSAGES/"
	for _, c := range []struct {
		name        string
		files       tree
		named, want []string
	}{
		{name: "empty and fuzzy", files: book(header + entry("src/a.md", "Tea", "Té") + "#, fuzzy\n#| msgid \"Pots\"\n" + entry("src/g/a.md:1", "Pot", "Teteras") + entry("src/g/a.md:3", "Lid", "")),
			want: []string{"src/g/a.md:1 missing-translation es: `src/g/a.md` has no `es` translation in full: of its 2 messages in `po/es.po`, 1 empty and 1 fuzzy", "es 1/2"}},
		{name: "no references, and no blank lines", files: book("msgid \"Tea\"\nmsgstr \"\"\nmsgid \"Pot\"\nmsgstr \"\"\n  \"Tetera\"\n#~ msgid \"Lid\"\n#~ msgstr \"\""),
			want: []string{"src/a.md:1 missing-translation es", "es 1/2"}},
		{name: "as Windows saves it", files: book("\uFEFF" + strings.ReplaceAll(entry(`src\a.md:1 src\g\a.md:1`, "Tea", "Té"), "\n", "\r\n")), want: []string{"es 2/2"}},
		{name: "a page that was never extracted", files: book(entry("src/a.md:1", "Tea", "Té")), want: []string{"`po/es.po` has none of its messages", "es 1/2"}},
		{name: "a stray string", files: book(header + "#| \"a\"\n\"b\"\n"), named: []string{"src/a.md"}, want: []string{"po/es.po:7 unreadable", "its catalogue cannot be read"}},
		{name: "a conflict", files: book(header + "<<<<<<< HEAD\n"), named: []string{"src/a.md"}, want: []string{"po/es.po:6 unreadable", "its catalogue cannot be read"}},
		{name: "a catalogue for each folder", files: sphinx("", tree{es + "g.po": entry("../../g/a.rst:2", "Pot", "Tetera") + entry("../../g/b.rst:2", "Cup", ""), "locales/fr/LC_MESSAGES/sphinx.po": header, "locales/de/LC_MESSAGES/program.po": header}),
			want: []string{"g/b.rst:1 missing-translation es", "`locales/es/LC_MESSAGES/index.po` does not exist", "es 1/3"}},
		{name: "a catalogue for each page", files: sphinx("gettext_compact = False\nlocale_dirs = ['po']", tree{"po/es/LC_MESSAGES/g/a.po": entry("x.py:1", "Pot", "Tetera")}),
			want: []string{"`po/es/LC_MESSAGES/g/b.po` does not exist", "index.po` does not exist", "es 1/3"}},
		{name: "a page that has grown", files: sphinx("", tree{"index.rst": "Tea\n===\n\nWarm the pot first.\n", es + "index.po": entry("index.rst:2", "Tea", "Té")}), named: []string{"index.rst"},
			want: []string{"unchecked: the page has text that its catalogue lacks"}},
	} {
		t.Run(c.name, func(t *testing.T) { expect(t, testenv.Tree(t, c.files), false, c.named, c.want) })
	}
}
