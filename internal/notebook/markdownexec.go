package notebook

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"nbcheck/internal/markdown"
)

// This file follows markdown-exec, which runs the fences that have exec="1" as a site is built.

// isExec reports whether markdown-exec runs a fence.
func (in *info) isExec() bool {
	return !slices.Contains([]string{"", "no", "off", "false", "0"}, strings.ToLower(in.attributes["exec"]))
}

// noteExec reports whether a page has such a fence. They all run where MkDocs does.
func (p *pageReader) noteExec(infos []info) bool {
	if !slices.ContainsFunc(infos, func(in info) bool { return in.isExec() && p.languageNamed(in.language) != "" }) {
		return false
	}
	p.Executed = true
	if p.Page.Dialect.Flavor == markdown.MkDocs {
		root := p.Page.Dialect.Root
		p.Build.Dir, p.Build.Root, p.Build.RootVariable = root, root, "MKDOCS_CONFIG_DIR"
	}
	return true
}

// noteNestedExec counts the fences that markdown-exec finds in Markdown that it renders as an example.
func (p *pageReader) noteNestedExec(fence *markdown.Fence, in info) {
	if (in.language == "md" || in.language == "markdown") && in.isExec() && strings.Contains(fence.Code.Value, "exec=") {
		p.countUnchecked(fence.Code.Locate(0, 0), "block", "nbcheck does not run the fences within a Markdown fence")
	}
}

func (p *pageReader) readExec(block *Block, in info) {
	m := &block.Markers
	if !in.isExec() {
		if _, refused := in.attributes["exec"]; refused || p.hasExec && p.waiting == nil && block.Language.Input() == Python {
			m.NoRun, m.SkipReason = true, cmp.Or(m.SkipReason, "markdown-exec runs only the fences that have `exec` on")
			block.Session, block.UncheckedNames = unrunSession, "in a fence that the build does not run"
		}
		return
	}
	// The build puts the real output in place of any that a transcript shows.
	m.Run, m.IgnoreOutput = true, m.IgnoreOutput || block.Language.IsTranscript()
	m.Raises = m.Raises || block.Language.Input() == Shell && cmp.Or(in.attributes["returncode"], "0") != "0"
	if session := in.attributes["session"]; session != "" && block.Language.Input() == Python {
		block.Session = session
		if p.options.SessionElsewhere != nil && p.options.SessionElsewhere(p.Path, session) {
			block.UncheckedNames = "in a session that other pages have too"
			block.Unverifiable = "nbcheck does not share a `session` between pages"
		}
	} else {
		block.Session = unrunSession + strconv.Itoa(len(p.Blocks)) // a namespace of its own
	}
	if in.attributes["workdir"] != "" {
		block.Unverifiable = "nbcheck does not follow a fence's `workdir`"
	}
	if block.Unverifiable != "" {
		p.countUnchecked(block.Location(), "block", block.Unverifiable)
	}
}
