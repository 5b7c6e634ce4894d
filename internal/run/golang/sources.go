package golang

import (
	"cmp"
	"errors"
	"slices"

	"nbcheck/internal/disk"
	"nbcheck/internal/gocode"
	"nbcheck/internal/sandbox"
)

// This file tells the cache of runs what a page's programs were built from. One that imports only the
// standard library needs nothing but its code and the release of Go.

type sources struct {
	inputs []sandbox.Input
	err    error
}

func (c *toolchain) sourcesOf(module *gocode.Module) *sources {
	return c.sources.Get(module.Dir, func(string) *sources { return &sources{} })
}

func (c *toolchain) noteSources(module *gocode.Module, workspace *sandbox.Workspace) {
	if c.shared.Coverage != nil { // such runs are never cached, and their commands are concurrent
		return
	}
	inputs, err := workspace.Inputs()
	cache, _ := disk.RealPath(c.cache)
	s := c.sourcesOf(module)
	s.err = cmp.Or(s.err, err)
	s.inputs = append(s.inputs, slices.DeleteFunc(inputs, func(in sandbox.Input) bool { return disk.Holds(cache, in.Path) })...)
}

func (c *toolchain) declareSources(p *page) {
	made, err := disk.RealPath(p.folder)
	p.job.Made, p.job.Unrecorded = []string{made}, err
	for _, t := range p.targets {
		if module := c.moduleOf(t); module != nil {
			p.job.Inputs, p.job.Unrecorded = c.sourcesOf(module).inputs, cmp.Or(p.job.Unrecorded, c.sourcesOf(module).err)
		}
		if len(t.Embeds) > 0 {
			p.job.Unrecorded = errors.New("nothing records which files its Go embeds")
		}
	}
}
