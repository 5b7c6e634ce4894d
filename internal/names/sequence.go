package names

import "nbcheck/internal/notebook"

// checkSequence applies the rule of Jupyter and Markdown: one namespace, top to bottom.
func (d *document) checkSequence() {
	var ns *namespace
	d.work.bound = func(name string) bool { return ns.has(name) }
	for _, block := range d.Blocks {
		if !isPython(block) {
			if d.Format != notebook.Markdown && block.Language != notebook.Go {
				d.unchecked("block", "its notebook's language is neither Python nor Go")
			}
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
	if d.Format == notebook.Markdown {
		preamble := summary{events: d.imports.expand(d.preamble().events)}
		ns.run(&cell{Block: new(notebook.Block), summary: preamble, silent: true})
	}
	return ns
}
