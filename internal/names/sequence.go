package names

import (
	"slices"

	"nbcheck/internal/notebook"
	"nbcheck/internal/python"
)

// checkSequence applies the rule of Jupyter and Markdown: one namespace, top to bottom.
func (d *document) checkSequence() {
	var ns *namespace
	d.work.bound = func(name string) bool { return ns.has(name) }
	for _, block := range d.Blocks {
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
