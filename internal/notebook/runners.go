package notebook

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"nbcheck/internal/config"
)

// Runners is the config's `runners` by language, each with a suffix.
type Runners map[Language]config.Runner

// ResolveRunners reads the config's keys, each of which may be any name of its language.
func ResolveRunners(configured map[string]config.Runner) (Runners, error) {
	runners, keys := Runners{}, map[Language]string{}
	for _, key := range slices.Sorted(maps.Keys(configured)) {
		runner, language := configured[key], languageAliased(strings.ToLower(key))
		switch {
		case language.row().engine != "":
			return nil, fmt.Errorf("`runners.%s`: nbcheck runs %s itself; a runner is for another language", key, language)
		case keys[language] != "":
			return nil, fmt.Errorf("`runners.%s` and `runners.%s` are for the same language; keep one", keys[language], key)
		case isBlank(runner.Command):
			return nil, fmt.Errorf("`runners.%s` has no `command`; give one such as \"node {file}\"", key)
		case strings.ContainsAny(runner.Suffix, "/\\ \t\n"):
			return nil, fmt.Errorf("`runners.%s.suffix` takes the end of a file's name, such as .js", key)
		}
		runner.Suffix = cmp.Or(runner.Suffix, language.row().suffix, "."+strings.ToLower(key))
		if !strings.Contains(runner.Suffix, ".") {
			runner.Suffix = "." + runner.Suffix
		}
		runners[language], keys[language] = runner, key
	}
	return runners, nil
}

// languageAliased returns the language that has a name, in lower case.
func languageAliased(name string) Language {
	for i := range languages {
		if row := &languages[i]; slices.Contains(row.aliases, name) || slices.Contains(row.fences, name) {
			return row.language
		}
	}
	return Language(name)
}
