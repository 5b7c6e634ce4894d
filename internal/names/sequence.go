package names

import (
	"maps"
	"slices"

	"nbcheck/internal/notebook"
	"nbcheck/internal/python"
)

// checkSequence applies the rule of Jupyter and Markdown: one namespace, top to bottom.
// Blocks that name a session have that namespace instead.
func (d *document) checkSequence() {
	if !slices.ContainsFunc(d.Blocks, func(block *notebook.Block) bool { return block.Session != "" }) {
		d.checkInOrder(d.Blocks)
		return
	}
	sessions := map[string][]*notebook.Block{}
	for _, block := range d.Blocks {
		sessions[block.Session] = append(sessions[block.Session], block)
	}
	for _, session := range slices.Sorted(maps.Keys(sessions)) {
		d.checkInOrder(sessions[session])
	}
}

func (d *document) checkInOrder(blocks []*notebook.Block) {
	var ns *namespace
	d.work.bound = func(name string) bool { return ns.has(name) }
	for _, block := range blocks {
		if block.Language.Checker() != notebook.PythonChecker {
			continue
		}
		if ns == nil || block.Markers.Fresh {
			ns.finish()
			ns = d.newNamespace()
		}
		ns.run(d.read(block))
	}
	ns.finish()
}

func (d *document) newNamespace() *namespace {
	ns := &namespace{document: d}
	d.work.forget()
	d.work.lazyAnnotations, d.work.setsTypeChecking = false, false
	d.work.start()
	preambles := d.Preamble
	if d.Format.Fenced {
		preambles = slices.Concat([]string{d.preamble}, preambles)
	}
	for _, code := range preambles {
		events := d.expand(d.work.summarize(code, python.TopLevelAwait).events)
		ns.run(&snippet{Block: new(notebook.Block), summary: summary{events: events}, silent: true})
	}
	return ns
}
