// Package pytest reads what a project's pytest configuration says about doctests, for pytest itself
// and for its plug-in doctestplus. It runs nothing.
package pytest

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"mvdan.cc/sh/v3/shell"

	"nbcheck/internal/disk"
)

const maxFileSize = 4 << 20

// Config is pytest's settings for the files below one folder.
type Config struct {
	Root string `json:"-"` // pytest's rootdir, absolute
	File string `json:"-"` // that holds the settings; empty if there is none

	Settings map[string]any // each a string, or a list
	options  []string       // addopts
}

// Configs finds the Config of each file of one project. It is safe for concurrent use.
type Configs struct {
	Root     string
	byFolder disk.Memo[*Config]
}

// sources are the files that pytest looks for in each folder, in its order, with their sections.
var sources = []struct {
	name, section string
	always        bool // it counts even without that section
}{
	{"pytest.toml", "pytest", true}, {".pytest.toml", "pytest", true},
	{"pytest.ini", "pytest", true}, {".pytest.ini", "pytest", true},
	{"pyproject.toml", "tool.pytest.ini_options", false}, {"pyproject.toml", "tool.pytest", false},
	{"tox.ini", "pytest", false}, {"setup.cfg", "tool:pytest", false},
}

// For returns the settings that are nearest above a file. Without any, they are pytest's defaults.
func (c *Configs) For(path string) *Config {
	return c.byFolder.Get(filepath.Dir(path), func(folder string) *Config {
		for _, source := range sources {
			file := filepath.Join(folder, source.name)
			content, err := disk.ReadFile(file, maxFileSize)
			if err != nil {
				continue
			}
			read := readINI
			if filepath.Ext(file) == ".toml" {
				read = readTOML
			}
			if settings := read(strings.TrimPrefix(content, "\ufeff"), source.section); settings != nil || source.always {
				return newConfig(folder, file, settings)
			}
		}
		if rest, inside := disk.Within(c.Root, folder); !inside || rest == "." {
			return newConfig(folder, "", nil)
		}
		return c.For(folder)
	})
}

// newConfig adds the options of PYTEST_ADDOPTS, by which a project can give those of its command line.
func newConfig(root, file string, settings map[string]any) *Config {
	config := &Config{Root: root, File: file, Settings: settings}
	config.options = append(config.Words("addopts"), splitWords(os.Getenv("PYTEST_ADDOPTS"))...)
	return config
}

func readTOML(content, section string) map[string]any {
	var table map[string]any
	if !strings.Contains(content, "pytest") || toml.Unmarshal([]byte(content), &table) != nil {
		return nil
	}
	for key := range strings.SplitSeq(section, ".") {
		table, _ = table[key].(map[string]any)
	}
	return table
}

// readINI follows iniconfig: an indented line continues a value, and only a whole line is a comment.
func readINI(content, section string) (settings map[string]any) {
	inside, key := false, ""
	for line := range strings.Lines(content) {
		text := strings.TrimSpace(line)
		switch at := strings.IndexAny(text, "=:"); {
		case text == "" || text[0] == '#' || text[0] == ';':
		case line[0] == '[':
			inside = strings.HasPrefix(text, "["+section+"]")
			if inside {
				settings = map[string]any{}
			}
		case !inside:
		case line[0] == ' ' || line[0] == '\t':
			settings[key] = fmt.Sprint(settings[key], "\n", text)
		case at > 0:
			key = strings.TrimSpace(text[:at])
			settings[key] = strings.TrimSpace(text[at+1:])
		}
	}
	return settings
}

// Lines returns a setting that has one entry on each line.
func (c *Config) Lines(key string) (lines []string) {
	switch value := c.Settings[key].(type) {
	case nil:
	case []any:
		for _, item := range value {
			lines = append(lines, fmt.Sprint(item))
		}
	default:
		lines = strings.FieldsFunc(fmt.Sprint(value), func(r rune) bool { return r == '\n' })
	}
	return lines
}

// Words returns a setting that is split as a command line is.
func (c *Config) Words(key string) []string {
	if _, isList := c.Settings[key].([]any); isList {
		return c.Lines(key)
	}
	return splitWords(strings.Join(c.Lines(key), " "))
}

func splitWords(line string) []string {
	words, _ := shell.Fields(line, nil) // what pytest cannot split, it refuses
	return words
}

// Has reports whether addopts holds an option that takes no value.
func (c *Config) Has(option string) bool { return slices.Contains(c.options, option) }

// values returns what addopts gives to an option.
func (c *Config) values(option string) (values []string) {
	for i, word := range c.options {
		if value, joined := strings.CutPrefix(word, option+"="); joined {
			values = append(values, strings.Trim(value, `'"`)) // a list in TOML may keep a shell's quotes
		} else if word == option && i+1 < len(c.options) {
			values = append(values, c.options[i+1])
		}
	}
	return values
}

// Options returns addopts, less the options that measure coverage, start workers or wait for a person.
func (c *Config) Options() (kept []string) {
	dropping := false
	for _, word := range c.options {
		if strings.HasPrefix(word, "-") {
			dropping = slices.ContainsFunc([]string{"--cov", "--no-cov", "-n", "--numprocesses", "--dist", "--pdb"},
				func(start string) bool { return strings.HasPrefix(word, start) })
		}
		if !dropping {
			kept = append(kept, word)
		}
	}
	return kept
}

// Plus reports whether the project uses doctestplus.
func (c *Config) Plus() bool {
	return c.Lines("doctest_plus") != nil || c.Has("--doctest-plus") || c.Has("--doctest-only")
}

// Flags returns the doctest options that the project names. Where pytest is the runner, the options
// that it has by default count too.
func (c *Config) Flags(isRunner bool) []string {
	const key = "doctest_optionflags"
	flags := c.Words(key)
	switch {
	case !isRunner:
	case c.Plus() && c.Settings[key] == nil:
		flags = []string{"ELLIPSIS", "NORMALIZE_WHITESPACE", "FIX"}
	case c.Plus():
		flags = append(flags, "FIX")
	case c.Settings[key] == nil:
		flags = []string{"ELLIPSIS"}
	}
	return flags
}

// WarningFilters returns the filters that pytest applies, in their order.
func (c *Config) WarningFilters() []string {
	return slices.Concat(c.Lines("filterwarnings"), c.values("-W"))
}

func (c *Config) textFormat() string {
	return cmp.Or(append(slices.Concat(c.values("--text-file-format"), c.Lines("text_file_format")), "rst")...)
}
