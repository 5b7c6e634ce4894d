package report

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"nbcheck/internal/config"
	"nbcheck/internal/disk"
	"nbcheck/internal/lazy"
	"nbcheck/internal/notebook"
)

// A slip such as `--output analysis.ipynb` must not cost the notebook. So a flag replaces only a
// file that nbcheck could have written, which is told by its content, since its name can be anything.

// ownKinds describes each kind of file that a flag writes.
var ownKinds = []struct {
	start func() *regexp.Regexp
	holds string
}{
	{lazy.Regexp(`\A\z`), ""},
	{lazy.Regexp(`\AInterpreters\n  Name +Found\n`), ""}, // the text of `doctor`
	{lazy.Regexp(`\A\{\n  "\w+": `), "\n  \"summary\": {\n    \"files\": "},
	{lazy.Regexp(`\A\{\n  "\$schema": "[^"]*sarif`), `"name": "nbcheck"`},
	{lazy.Regexp(`\A<\?xml [^>]*>\n<testsuites name="nbcheck"`), ""},
	{lazy.Regexp(`(?i)\A<!doctype html>\n<html lang="en">\n(?:<meta .*\n)*<title>(?:Docs coverage|Snapshot review)</title>`), ""},
	{lazy.Regexp(`\A<svg [^>]*aria-label="docs coverage: `), ""},
	{lazy.Regexp(`\A<\?xml [^>]*>\n<coverage line-rate=`), ""},
	{lazy.Regexp(`\ASF:.*\n(?:DA|LF):`), ""},
	{lazy.Regexp(`\Amode: (?:set|count|atomic)\n`), ""},
	{lazy.Regexp(`\ASQLite format 3\x00`), "CREATE TABLE coverage_schema"},
}

// headlinePattern is the last line of the formats text and github, which can start with anything.
var headlinePattern = lazy.Regexp(`\A(?:\x1b\[[\d;]*m)?\d+ files?: \d+ errors?, \d+ warnings?`)

func isOwnKind(content string) bool {
	for _, kind := range ownKinds {
		if kind.start().MatchString(content) && strings.Contains(content, kind.holds) {
			return true
		}
	}
	lastLine := strings.LastIndexByte(strings.TrimSuffix(content, "\n"), '\n') + 1
	return headlinePattern().MatchString(content[lastLine:])
}

// maxReplaced is the size past which a file is not read to find its kind.
const maxReplaced = 1 << 30

// CheckReplaceable fails if writing to path would destroy something other than an earlier output.
// A device or a pipe, such as /dev/stdout, loses nothing.
func CheckReplaceable(path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil: // it is not there, or else writing it will say what is wrong
		return nil
	case info.IsDir():
		return fmt.Errorf("%s is a folder", path)
	case !info.Mode().IsRegular():
		return nil
	}
	content, err := disk.ReadFile(path, maxReplaced)
	// An empty file is what mktemp makes, unless it is named as source is: __init__.py, nbcheck.yaml.
	isSource := notebook.FormatOf(path).HasReader() || filepath.Base(path) == config.FileName
	if err != nil || !isOwnKind(content) || content == "" && isSource {
		return fmt.Errorf("%s exists and is no report of nbcheck's, so it is not replaced; name another file, or remove this one", path)
	}
	return nil
}

// WriteFile writes a file that the user asked for, and makes its folder.
func WriteFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o666)
}
