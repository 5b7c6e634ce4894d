package golang

// Starting the go command costs more than compiling a page, so the programs of many pages are built by
// one. When that fails, the search for the block at fault goes from cheap to dear: the errors that name
// a line, then each import alone, then half of the programs at a time.

import (
	"context"
	"fmt"
	"go/version"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"nbcheck/internal/gocode"
	"nbcheck/internal/lazy"
	"nbcheck/internal/run/golang/program"
)

// missingModule is the requirement that a block lacks when a module cannot be had offline.
const missingModule = "go-module"

// maxBatch keeps a command line short enough for every system.
const maxBatch = 200

// programFlags are the compiler's, for a page's program: no debugging data, and every error.
const programFlags = "-dwarf=false -e"

// maxInlinedDepth is how deep blocks may nest before inlining is turned off. The compiler visits a
// closure again for each one around it, and inlined calls make up most of what it visits.
const maxInlinedDepth = 100

// batch is programs that one go command builds.
type batch struct {
	*toolchain
	module  *gocode.Module // the user's, if they import from it
	targets []*target
}

// measures reports whether the programs are built to count what they run of their module.
func (b *batch) measures() bool { return b.module != nil && b.shared.Coverage != nil }

func (b *batch) buildInChunks(ctx context.Context, targets []*target, size int) error {
	for chunk := range slices.Chunk(targets, size) {
		if err := b.buildTogether(ctx, chunk); err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) buildTogether(ctx context.Context, targets []*target) error {
	complaint, err := b.goBuild(ctx, targets)
	if err != nil {
		return err
	}
	if complaint == "" {
		for _, t := range targets {
			t.ready = true
		}
		return nil
	}
	if b.reportErrors(targets, complaint) {
		return nil
	}
	if found, err := b.reportImports(ctx, targets); found || err != nil {
		return err
	}
	if len(targets) > 1 {
		// A program cannot be linked, and the go command does not say which.
		return b.buildInChunks(ctx, targets, (len(targets)+1)/2)
	}
	if b.module == nil && !strings.Contains(complaint, targets[0].name) {
		return fmt.Errorf("go build: %s", complaint)
	}
	b.reportForAll(targets[0].page, targets[0].Blocks, complaint)
	return nil
}

// The folders of the driver, and of the programs' own module if that joins the user's.
const (
	driverDir = "nbcheck_driver"
	pagesDir  = "nbcheck_pages"
)

// goBuild writes the programs to a scratch folder, as a module of their own. To those that import
// the user's module, an overlay shows them as part of it instead, so that its vendor folder, its
// workspace and its internal packages all apply. The cover tool cannot read an overlay, so for
// coverage the two modules form a workspace.
func (b *batch) goBuild(ctx context.Context, targets []*target) (complaint string, err error) {
	scratch, goWork := b.scratch(), ""
	root, modulePath, files := scratch, "nbcheck", map[string]string{driverDir + "/driver.go": driverSource}
	flags := slices.Concat(buildFlags, []string{"-ldflags=-s -w", "-gcflags=" + programFlags})
	goLine := "go " + strings.TrimPrefix(b.root.version, "go") + "\n"
	if b.module != nil {
		// The go command looks in the overlay for paths without links.
		if root, err = filepath.EvalSymlinks(b.module.Dir); err != nil {
			return "", err
		}
		modulePath = b.module.Path
	}
	if b.measures() {
		files["go.work"] = goLine + joinWorkspace(b.module)
		files[driverDir+"/counters.go"] = withoutConstraints().ReplaceAllString(countersSource, "")
		flags = append(flags, coverMode, "-coverpkg="+modulePath+"/...")
		root, modulePath, goWork = scratch, modulePath+"/"+pagesDir, "auto"
	}
	files["go.mod"] = fmt.Sprintf("module %q\n%s", modulePath, goLine)

	overlay := map[string]string{filepath.Join(root, driverDir, "driver.go"): filepath.Join(scratch, driverDir, "driver.go")}
	var packages []string
	for _, t := range targets {
		files[t.name+"/main.go"] = b.source(t, modulePath)
		dir := t.name
		if root != scratch {
			dir = path.Join(t.page.code.Module().ImportableDir(), t.name)
		}
		overlay[filepath.Join(root, dir, "main.go")] = filepath.Join(scratch, t.name, "main.go")
		for _, name := range b.embedded(t) {
			overlay[filepath.Join(root, dir, name)] = filepath.Join(t.page.job.Dir(), name)
		}
		if t.Depth > maxInlinedDepth {
			flags = append(flags, "-gcflags=./"+dir+"="+programFlags+" -l")
		}
		packages = append(packages, "./"+dir)
	}
	files[overlayName] = overlayFile(overlay)
	if err := writeFiles(scratch, files); err != nil {
		return "", err
	}
	args := []string{"build", "-C", root, "-overlay", filepath.Join(scratch, overlayName), "-o", b.programs + string(filepath.Separator)}
	return b.goCommand(ctx, goWork, slices.Concat(args, flags, packages)...)
}

// source returns a program's file. Its first line gives a page the toolchain's language, whatever
// the module's own is, and its second takes both out of the count.
func (b *batch) source(t *target, modulePath string) string {
	source := withoutConstraints().ReplaceAllString(t.Source.Value, "//")
	if t.Driven {
		source = strings.Replace(source, strconv.Quote(program.DriverPath), strconv.Quote(modulePath+"/"+driverDir), 1)
	}
	return fmt.Sprintf("//go:build %s\n\n//line %s/main.go:1:1\n%s", version.Lang(b.root.version), t.name, source)
}

// withoutConstraints matches a page's own build constraints, which `go run` ignores too.
var withoutConstraints = lazy.Regexp(`(?m)^//(?:go:build| ?\+build) .*$`)

// embedded returns the files beside the page that a program's //go:embed comments match. The
// build can read the cache, so a link must not lead it anywhere that the page itself could not go.
func (b *batch) embedded(t *target) (names []string) {
	dir := os.DirFS(t.page.job.Dir())
	for _, pattern := range t.Embeds {
		matches, _ := fs.Glob(dir, strings.TrimPrefix(strings.Trim(pattern, "\"`"), "all:"))
		for _, match := range matches {
			// What cannot be found or read is for the go command to report.
			_ = fs.WalkDir(dir, match, func(name string, entry fs.DirEntry, err error) error {
				if err == nil && entry.Type().IsRegular() && path.Ext(name) != ".go" && b.shared.Box.CanRead(filepath.Join(t.page.job.Dir(), name)) {
					names = append(names, name)
				}
				return nil
			})
		}
	}
	return names
}
