package golang

import (
	"context"
	_ "embed"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/gocode"
	"nbcheck/internal/run/engine"
)

// oldestGoForCoverage is the first release with which a page's programs leave counters for its module.
const oldestGoForCoverage = "go1.22"

// coverMode is the only mode in which a running program can write its counters.
const coverMode = "-covermode=atomic"

//go:embed driver/counters.go
var countersSource string

// counters is the folder, within a workspace's exchange folder, to which programs write their coverage.
const counters = "gocover"

// saveCoverage hands over a profile of the whole module, if any of a page's programs imported it.
func (c *toolchain) saveCoverage(ctx context.Context, job *engine.Job, module *gocode.Module) error {
	reached, err := c.reached(ctx, job)
	if reached == nil {
		return err
	}
	statements, err := c.statements.Get(module.Dir, func(string) ([]string, error) { return c.listStatements(ctx, module) })
	if err != nil {
		return err
	}
	var profile strings.Builder
	profile.WriteString("mode: set\n")
	for _, statement := range statements {
		count := 0
		if reached[statement] {
			count = 1
		}
		fmt.Fprintln(&profile, statement, count)
	}
	c.shared.Coverage.GoProfile(job, module.Dir, module.Path, profile.String())
	return nil
}

// reached reads the counters that a page's programs left, and takes them away, since the next page
// may share the workspace. It returns nil if there are none.
func (c *toolchain) reached(ctx context.Context, job *engine.Job) (map[string]bool, error) {
	files, err := engine.TakeFiles(job.Workspace, counters, func(string) bool { return true })
	if len(files) == 0 || err != nil {
		return nil, err
	}
	scratch := c.scratch()
	if err := writeFiles(filepath.Join(scratch, counters), files); err != nil {
		return nil, err
	}
	complaint, err := (&batch{toolchain: c}).goCommand(ctx, "", "tool", "-C", scratch, "covdata", "textfmt", "-i", counters, "-o", profileName)
	if err != nil {
		return nil, err
	}
	if complaint != "" {
		return nil, fmt.Errorf("go tool covdata: %s", complaint)
	}
	return readProfile(scratch)
}

// listStatements returns every stretch of a module that Go can count, in packages that no page
// imports too. `go test` lists them without running anything once the tests are hidden from it.
func (c *toolchain) listStatements(ctx context.Context, module *gocode.Module) ([]string, error) {
	scratch := c.scratch()
	hidden := map[string]string{}
	_ = fs.WalkDir(os.DirFS(module.Dir), ".", func(name string, _ fs.DirEntry, _ error) error {
		if strings.HasSuffix(name, "_test.go") {
			hidden[filepath.Join(module.Dir, name)] = ""
		}
		return nil
	})
	if err := writeFiles(scratch, map[string]string{overlayName: overlayFile(hidden)}); err != nil {
		return nil, err
	}
	// This workspace can write the cache, so -exec makes sure that a test which was missed is not run.
	complaint, err := (&batch{toolchain: c, module: module}).goCommand(ctx, "", slices.Concat(
		[]string{"test", "-C", module.Dir, "-overlay", filepath.Join(scratch, overlayName), "-vet=off", "-exec=false"},
		buildFlags, []string{coverMode, "-coverprofile", filepath.Join(scratch, profileName), "./..."})...)
	if err != nil {
		return nil, err
	}
	// A package that does not compile is left out of the profile, and the others are still listed.
	all, err := readProfile(scratch)
	if complaint != "" && len(all) == 0 {
		return nil, fmt.Errorf("the module %s cannot be measured: %s", module.Path, complaint)
	}
	if complaint != "" {
		c.shared.Say("the coverage of %s leaves out packages that do not build; `go build ./...` names them", module.Path)
	}
	return slices.Sorted(maps.Keys(all)), err
}

const profileName = "profile"

// readProfile returns whether each stretch ran, by its place and its number of statements.
func readProfile(scratch string) (map[string]bool, error) {
	text, err := os.ReadFile(filepath.Join(scratch, profileName))
	ran := map[string]bool{}
	for line := range strings.Lines(string(text)) {
		if last := strings.LastIndexByte(line, ' '); last > 0 && !strings.HasPrefix(line, "mode:") {
			ran[line[:last]] = ran[line[:last]] || strings.TrimSpace(line[last:]) != "0"
		}
	}
	return ran, err
}
