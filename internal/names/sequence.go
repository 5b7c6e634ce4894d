package names

import (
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
	if d.Format.Fenced {
		preamble := summary{events: d.imports.expand(d.preamble().events)}
		ns.run(&snippet{Block: new(notebook.Block), summary: preamble, silent: true})
	}
	for _, code := range d.Preamble {
		preamble := new(summarizer).summarize(code, python.TopLevelAwait)
		ns.run(&snippet{Block: new(notebook.Block), summary: summary{events: d.imports.expand(preamble.events)}, silent: true})
	}
	return ns
}
