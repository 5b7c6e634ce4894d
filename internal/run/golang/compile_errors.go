package golang

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"nbcheck/internal/lazy"
	"nbcheck/internal/notebook"
)

// The go command builds many pages' programs at once, and reports in prose. This file finds the block
// that each complaint is about, and tells a page's fault from a module that this machine lacks.

// hiddenPattern matches what the go command says when it cannot read a module's folder.
const hiddenPattern = `replacement directory|\(replaced by |permission denied|chdir |cannot find main module|go\.mod file not found|listed in go\.work file`

var (
	// diagnostic matches an error in a program, with the indented lines that go on from it.
	diagnostic = lazy.Regexp(`(?m)^.*?(page[0-9a-f]{24})[/\\]main\.go:(\d+)(?::(\d+))?: (.*(?:\n\t.*)*)`)
	// unavailable matches what the go command says when the fault is in this machine's set-up.
	unavailable = lazy.Regexp(`no required module provides|cannot find module providing|GOPROXY=off|missing go\.sum entry|updates to go\.mod needed|` +
		`requires go >=|inconsistent vendoring|build constraints exclude all|-mod=vendor|read-only file system|` + hiddenPattern)
	hiddenFolder = lazy.Regexp(hiddenPattern)
	downloading  = lazy.Regexp(`(?m)^go: downloading (.*)$`)
)

// reportErrors gives each error in a program to its block, and reports whether there was any.
func (b *batch) reportErrors(targets []*target, complaint string) (found bool) {
	for _, m := range diagnostic().FindAllStringSubmatch(complaint, -1) {
		line, _ := strconv.Atoi(m[2])
		column, _ := strconv.Atoi(m[3])
		if b.measures() {
			column = 0 // the cover tool has put its counters into the line
		}
		for _, t := range targets {
			// A shared program's import is unused only where a name that was taken for its own is not.
			if t.name != m[1] || t.Driven && strings.HasSuffix(m[4], "imported and not used") {
				continue
			}
			found = true
			block, at := t.Locate(line, column)
			message := programLine().ReplaceAllStringFunc(m[4], func(place string) string { return "line " + strconv.Itoa(t.pageLine(place)) })
			if first, _, _ := strings.Cut(message, "\n"); b.module != nil && unavailable().MatchString(first) && !b.lostFromModule(first) {
				t.page.leaveUnverified(missingModule, b.unavailability(first), append(t.importers(first), block)...)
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

// importers returns the blocks that need the package which a message names.
func (t *target) importers(message string) []*notebook.Block {
	words := strings.FieldsFunc(message, func(r rune) bool { return strings.ContainsRune(" ;:", r) })
	for _, imported := range t.Imports {
		if strings.Contains(imported.Path, ".") && slices.Contains(words, imported.Path) {
			return slices.Clone(imported.Blocks)
		}
	}
	return nil
}

// reportImports finds the imports that cannot be built, each with one go command, and gives their
// faults to the blocks that need them. It reports whether there was any.
func (b *batch) reportImports(ctx context.Context, targets []*target) (found bool, err error) {
	complaints := map[string]string{}
	for _, t := range targets {
		for _, imported := range t.Imports {
			if b.module == nil || b.isStandard(imported.Path) {
				continue
			}
			if _, tried := complaints[imported.Path]; !tried {
				complaints[imported.Path], err = b.buildPackage(ctx, imported.Path)
				if err != nil {
					return false, err
				}
			}
			if complaint := complaints[imported.Path]; complaint != "" {
				found = true
				b.reportForAll(t.page, imported.Blocks, complaint)
			}
		}
	}
	return found, nil
}

// reportForAll gives blocks a complaint that points into none of them.
func (b *batch) reportForAll(p *page, blocks []*notebook.Block, complaint string) {
	if unavailable().MatchString(complaint) {
		p.leaveUnverified(missingModule, "its module cannot be built here: "+b.unavailability(complaint), blocks...)
		return
	}
	for _, block := range blocks {
		p.reject(block, block.Location(), withoutProgress(complaint))
	}
}

func withoutProgress(complaint string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(complaint, "\n"), func(line string) bool {
		return strings.HasPrefix(line, "# ") || downloading().MatchString(line)
	}), "\n")
}

// unavailability says why a module cannot be had, and what would make it available.
func (b *batch) unavailability(complaint string) string {
	cause, _, _ := strings.Cut(withoutProgress(complaint), "; to add it:")
	cause = strings.Join(strings.Fields(cause), " ")
	var wanted []string
	for _, m := range downloading().FindAllStringSubmatch(complaint, -1) {
		wanted = append(wanted, m[1])
	}
	switch {
	case strings.Contains(cause, "requires go >="):
		return cause + "; put a newer Go on PATH"
	case wanted != nil || strings.Contains(cause, b.modules):
		// The go command tells only of its failure to write to the module cache, once for each import.
		slices.Sort(wanted)
		return "the module cache lacks " + cmp.Or(strings.Join(wanted, ", "), "a dependency") + "; nbcheck builds offline, so run `go mod download`"
	case hiddenFolder().MatchString(cause):
		return cause + "; the sandbox hides a module that lies outside the project; list its folder under `sandbox.read` and pass --trust-config"
	}
	return cause + "; nbcheck builds offline, so require it in go.mod and run `go mod download`"
}

// buildPackage returns what is wrong with a package that the module can import, if anything is.
func (b *batch) buildPackage(ctx context.Context, importPath string) (complaint string, err error) {
	return b.goCommand(ctx, "", slices.Concat([]string{"build", "-C", b.module.Dir, "-o", os.DevNull}, buildFlags, []string{"--", importPath})...)
}
