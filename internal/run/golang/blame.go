package golang

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"nbcheck/internal/notebook"
)

// hiddenPattern matches what the go command says when it cannot read a module's folder.
const hiddenPattern = `replacement directory|permission denied|chdir |cannot find main module|go\.mod file not found|listed in go\.work file`

var (
	// diagnostic matches an error in a program, with the indented lines that go on from it.
	diagnostic = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^.*?(page[0-9a-f]{24})[/\\]main\.go:(\d+)(?::(\d+))?: (.*(?:\n\t.*)*)`)
	})
	// unavailable matches what the go command says when the fault is in this machine's set-up.
	unavailable = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`no required module provides|cannot find module providing|GOPROXY=off|missing go\.sum entry|updates to go\.mod needed|` +
			`requires go >=|inconsistent vendoring|build constraints exclude all|-mod=vendor|read-only file system|` + hiddenPattern)
	})
	hiddenFolder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(hiddenPattern) })
)

// blame gives each error in a program to its block, and reports whether there was any.
func (b *batch) blame(targets []*target, complaint string) (found bool) {
	for _, m := range diagnostic().FindAllStringSubmatch(complaint, -1) {
		line, _ := strconv.Atoi(m[2])
		column, _ := strconv.Atoi(m[3])
		for _, t := range targets {
			// A shared program's import is unused only where a name that was taken for its own is not.
			if t.name != m[1] || t.Driven && strings.HasSuffix(m[4], "imported and not used") {
				continue
			}
			found = true
			block, at := t.Locate(line, column)
			message := programLine().ReplaceAllStringFunc(m[4], func(place string) string { return "line " + strconv.Itoa(t.pageLine(place)) })
			if first, _, _ := strings.Cut(message, "\n"); b.module != nil && unavailable().MatchString(first) && !b.lostFromModule(first) {
				t.page.giveUp(block, missingModule, "%s; %s", strings.TrimSuffix(first, "; to add it:"), remedy(first))
			} else {
				t.page.reject(block, at, strings.Replace(message, "; to add it:", "", 1))
			}
		}
	}
	return found
}

// lostFromModule reports whether a package that cannot be found should be the module's own.
func (b *batch) lostFromModule(message string) bool {
	_, rest, ok := strings.Cut(message, " package "+b.module.Path+"/")
	dir, _, _ := strings.Cut(strings.NewReplacer(";", " ", ":", " ").Replace(rest), " ")
	_, err := os.Stat(filepath.Join(b.module.Dir, dir))
	return ok && err != nil && !b.module.Requires(b.module.Path+"/"+dir)
}

// blameImports gives an error that points into no block to the first that imports a package which
// cannot be built. If there is none, the program cannot be linked, and all its blocks have the fault.
func (b *batch) blameImports(ctx context.Context, t *target, complaint string) error {
	blocks := t.Blocks
	for _, imported := range t.Imports {
		if b.module == nil || b.isStandard(imported.Path) {
			continue
		}
		own, err := b.buildPackage(ctx, imported.Path)
		if err != nil {
			return err
		}
		if own != "" {
			blocks, complaint = []*notebook.Block{imported.Block}, own
			break
		}
	}
	lines := slices.DeleteFunc(strings.Split(complaint, "\n"), func(line string) bool {
		return strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "go: downloading")
	})
	cause := strings.Join(lines, "\n")
	for _, block := range blocks {
		if unavailable().MatchString(complaint) {
			t.page.giveUp(block, missingModule, "its module cannot be built here (%s); %s", strings.Join(strings.Fields(cause), " "), remedy(cause))
		} else {
			t.page.reject(block, block.Location(), cause)
		}
	}
	return nil
}

// remedy says what would make a module available.
func remedy(complaint string) string {
	switch {
	case strings.Contains(complaint, "requires go >="):
		return "put a newer Go on PATH"
	case hiddenFolder().MatchString(complaint):
		return "the sandbox hides a module that lies outside the project; list its folder under `sandbox.read` and pass --trust-config"
	}
	return "nbcheck builds offline, so require it in go.mod and run `go mod download`"
}

// buildPackage returns what is wrong with a package that the module can import, if anything is.
func (b *batch) buildPackage(ctx context.Context, importPath string) (complaint string, err error) {
	scratch, err := b.scratch()
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	args := slices.Concat([]string{"build", "-C", b.module.Dir, "-o", os.DevNull}, buildFlags, []string{"--", importPath})
	return b.goCommand(ctx, b.module, scratch, args...)
}
