package golang

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/names/gocode"
	"nbcheck/internal/run/engine"
)

// counters is the folder, within a room's exchange folder, to which programs write their coverage.
const counters = "gocover"

// saveCoverage leaves what a page's programs ran of their module as a text profile.
func (c *toolchain) saveCoverage(ctx context.Context, job *engine.Job, module *gocode.Module) error {
	outside, _ := job.Room.Exchange()
	exchange, err := os.OpenRoot(outside)
	if err != nil {
		return err
	}
	defer exchange.Close()
	entries, _ := fs.ReadDir(exchange.FS(), counters)
	if len(entries) == 0 {
		return nil
	}
	scratch, err := os.MkdirTemp(filepath.Join(c.cache, "tmp"), "")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	for _, entry := range entries {
		if !entry.Type().IsRegular() {
			continue
		}
		data, err := exchange.ReadFile(filepath.Join(counters, entry.Name()))
		if err == nil {
			err = writeFile(filepath.Join(scratch, counters, entry.Name()), string(data))
		}
		if err != nil {
			return err
		}
	}

	profile := filepath.Join(scratch, "profile")
	complaint, err := c.goCommand(ctx, scratch, []string{"CGO_ENABLED=0", "GOWORK=off"}, "tool", "-C", scratch, "covdata", "textfmt", "-i", filepath.Join(scratch, counters), "-o", profile)
	if err != nil {
		return err
	}
	if complaint != "" {
		return fmt.Errorf("go tool covdata: %s", complaint)
	}
	text, err := os.ReadFile(profile)
	if err != nil {
		return err
	}
	lines := slices.DeleteFunc(strings.SplitAfter(string(text), "\n"), func(line string) bool {
		return strings.Contains(line, "/"+pagesDir+"/") || otherPlace().MatchString(line)
	})
	return c.host.Coverage.GoProfile(job, module.Dir, module.Path, strings.Join(lines, ""))
}
