package golang

import (
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"go/version"
	"os"
	"path/filepath"
	"strings"
	"time"

	"nbcheck/internal/disk"
	"nbcheck/internal/gocode"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/sandbox"
)

//go:embed driver/driver.go
var driverSource string

// toolchain is the backend that compiles. Its folder in nbcheck's cache holds Go's build cache and
// the programs that were built.
type toolchain struct {
	shared           *engine.Shared
	root             goRoot
	cacheName, cache string
	modules          string // the user's module cache
	programs         string // the folder of those that were built
	folder           string // this run's own, within that

	statements disk.FallibleMemo[[]string] // for each module's folder
}

func newToolchain(shared *engine.Shared, root goRoot) *toolchain {
	cacheName := "go"
	if root.supplied {
		// The project can replace this compiler, which therefore must not write what others run.
		cacheName = fmt.Sprintf("go-%.8x", sha256.Sum256([]byte(root.dir)))
	}
	if shared.Coverage != nil && version.Compare(root.version, oldestGoForCoverage) < 0 {
		shared.Say("Go's lines are not measured: that needs %s or later, and this is %s", oldestGoForCoverage, root.version)
	}
	shared.Box.AllowRead(root.dir)
	cache := shared.Box.Cache(cacheName)
	return &toolchain{shared: shared, root: root, cacheName: cacheName, cache: cache, programs: filepath.Join(cache, "bin"), modules: moduleCache()}
}

// name identifies a program by all that goes into it, but for the packages that it imports.
func (c *toolchain) name(t *target) string {
	home := ""
	if module := c.moduleOf(t); module != nil {
		home = fmt.Sprint(module.Dir, c.shared.Coverage != nil)
	}
	if len(t.Embeds) > 0 {
		home += t.page.job.Dir()
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", []string{c.root.dir, c.root.version, driverSource, home, t.Source.Value}))
	return fmt.Sprintf("page%x", sum[:12])
}

// moduleOf returns the module in which a program must be built, or nil if it needs none.
func (c *toolchain) moduleOf(t *target) *gocode.Module {
	for _, imported := range t.Imports {
		if !c.isStandard(imported.Path) {
			return t.page.code.Module()
		}
	}
	return nil
}

func (c *toolchain) isStandard(importPath string) bool {
	return disk.IsFolder(filepath.Join(c.root.dir, "src", importPath))
}

func (c *toolchain) build(ctx context.Context, targets []*target) error {
	batches := map[string]*batch{}
	for _, t := range targets {
		t.name = c.name(t)
		t.binary = filepath.Join(c.programs, t.name+executableSuffix())
		module := c.moduleOf(t)
		if len(t.Embeds) > 0 {
			t.page.job.Unrecorded = errors.New("nothing records which files its Go embeds")
		}
		// Only the go command can tell whether a module's packages or embedded files have changed.
		now := time.Now()
		t.ready = module == nil && len(t.Embeds) == 0 && os.Chtimes(t.binary, now, now) == nil
		if t.ready || c.lacksImports(t, module) {
			continue
		}
		dir := cmp.Or(module, &gocode.Module{}).Dir
		if batches[dir] == nil {
			batches[dir] = &batch{toolchain: c, module: module}
		}
		batches[dir].targets = append(batches[dir].targets, t)
	}
	if len(batches) == 0 {
		return nil
	}
	if err := c.prepareCache(); err != nil {
		return err
	}
	for _, b := range batches {
		if err := b.buildInChunks(ctx, b.targets, maxBatch); err != nil {
			return err
		}
	}
	return nil
}

// lacksImports gives up on the blocks whose imports no build here could supply.
func (c *toolchain) lacksImports(t *target, module *gocode.Module) (lacks bool) {
	for _, imported := range t.Imports {
		host, _, _ := strings.Cut(imported.Path, "/")
		switch {
		case imported.Path == "C":
			t.page.leaveUnverified("cgo", "it uses cgo, which nbcheck does not build", imported.Blocks...)
		case module == nil && strings.Contains(host, "."):
			t.page.leaveUnverified(missingModule, "it imports "+imported.Path+", and no go.mod encloses the page", imported.Blocks...)
		default:
			continue
		}
		lacks = true
	}
	return lacks
}

func (c *toolchain) command(t *target) (sandbox.Command, error) {
	err := t.linkForPage()
	command := sandbox.Command{Path: t.shown}
	if err != nil || c.shared.Coverage == nil || c.moduleOf(t) == nil {
		return command, err
	}
	outside, inside := t.page.job.Workspace.Exchange()
	command.Env = []string{"GOCOVERDIR=" + filepath.Join(inside, counters)}
	return command, os.MkdirAll(filepath.Join(outside, counters), 0o777)
}
