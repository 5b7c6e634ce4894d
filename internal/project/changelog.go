package project

import (
	"path"
	"slices"
	"strings"
)

// isProseOnly reports whether the code in the page at an absolute path describes old versions.
func (p *Project) isProseOnly(page string) bool {
	return !p.Config.Reading.Changelogs && isChangelog(p.Rel(page))
}

var changelogNames = []string{"changes", "history", "news"}

// isChangelog knows a changelog by its name, in any locale, or by its folder's. Lessons are called
// history.md and news.md too, so such names count only in capitals or at the root.
func isChangelog(relative string) bool {
	folder, name := path.Split(relative)
	name, _, _ = strings.Cut(name, ".")
	switch folded := foldName(name); {
	case isPlainlyChangelog(strings.TrimRight(folded, "v0123456789")), folded == "oldchangelog":
		return true
	case strings.HasPrefix(name, "changelog_"), strings.HasSuffix(name, "_HISTORY"):
		return true
	case strings.HasPrefix(name, "changelog-") && strings.ContainsAny(name, "0123456789"):
		return true
	case slices.Contains(changelogNames, folded) && (folder == "" || name == strings.ToUpper(name)):
		return true
	}
	for part := range strings.SplitSeq(folder, "/") {
		if isPlainlyChangelog(foldName(strings.TrimSuffix(part, ".d"))) || part == ".changeset" {
			return true
		}
	}
	return false
}

func isPlainlyChangelog(folded string) bool {
	return slices.Contains([]string{"changelog", "changelogs", "releasenotes", "releases", "relnotes", "whatsnew"}, folded)
}

var separators = strings.NewReplacer("-", "", "_", "", " ", "")

func foldName(name string) string { return separators.Replace(strings.ToLower(name)) }
