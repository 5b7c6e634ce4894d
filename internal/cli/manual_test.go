package cli

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"nbcheck/internal/config"
	"nbcheck/internal/diag"
	"nbcheck/internal/testenv"
)

var update = flag.Bool("update", false, "rewrite the generated parts of docs/")

const generatedBelow = "<!-- The rest is generated: go test ./internal/cli -update -->\n"

func TestManualIsCurrent(t *testing.T) {
	var index, rules, group string
	for _, info := range diag.Rules {
		if info.Advice() == "" {
			t.Errorf("internal/diag/rules has no explanation of %s", info.Rule)
		}
		if info.Group != group {
			group = info.Group
			index += "\n- " + strings.ToUpper(group[:1]) + group[1:] + ":"
		} else {
			index += ","
		}
		index += fmt.Sprintf(" [`%s`](#%[1]s)", info.Rule)
		rules += "\n" + info.Explanation()
	}
	schema, err := config.Schema()
	if err != nil {
		t.Fatal(err)
	}
	for name, generated := range map[string]string{
		"reference/rules.md":         index + "\n" + rules,
		"reference/cli.md":           commandReference(),
		"reference/configuration.md": "\n" + config.Reference(),
		"nbcheck.schema.json":        string(schema),
		"images/example.svg":         picture(t),
	} {
		path := "docs/" + name // picture has moved to the repository's root
		current, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if written, _, found := strings.Cut(string(current), generatedBelow); found {
			generated = written + generatedBelow + generated
		}
		if *update {
			err = os.WriteFile(path, []byte(generated), 0o644)
		}
		if err != nil || !*update && !bytes.Equal(current, []byte(generated)) {
			t.Errorf("docs/%s is stale; run go test ./internal/cli -update (%v)", name, err)
		}
	}
}

func TestTheManualsConfigsLoad(t *testing.T) {
	pages, err := filepath.Glob("../../docs/*/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatalf("found %v, %v", pages, err)
	}
	fences := regexp.MustCompile("(?ms)^```yaml\n(.*?)^```")
	for _, page := range pages {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, fence := range fences.FindAllStringSubmatch(string(text), -1) {
			if strings.HasPrefix(fence[1], "- ") || strings.HasPrefix(fence[1], "repos:") {
				continue // a workflow's steps, or pre-commit's config
			}
			if _, err := config.Find(testenv.Tree(t, map[string]string{config.FileName: fence[1]})); err != nil {
				t.Errorf("%s: %v\n%s", page, err, fence[1])
			}
		}
	}
}
