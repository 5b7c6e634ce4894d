package notebook

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"nbcheck/internal/disk"
	"nbcheck/internal/markdown"
)

// This file follows markdown-exec, which runs the fences that have exec="1" as a site is built.

// isExec reports whether markdown-exec runs a fence.
func (in *info) isExec() bool {
	return !slices.Contains([]string{"", "no", "off", "false", "0"}, strings.ToLower(in.attributes["exec"]))
}

// noteExec reports whether a page has such a fence. They run where MkDocs does, unless all name one `workdir`.
func (p *pageReader) noteExec(infos []info) bool {
	var workdirs []string
	for _, in := range infos {
		if in.isExec() && p.languageNamed(in.language) != "" {
			workdirs = append(workdirs, in.attributes["workdir"])
		}
	}
	if len(workdirs) == 0 {
		return false
	}
	p.Executed = true
	if p.Page.Dialect.Flavor == markdown.MkDocs {
		root := p.Page.Dialect.Root
		p.Build.Dir, p.Build.Root, p.Build.RootVariable = root, root, "MKDOCS_CONFIG_DIR"
		if dir := disk.Resolve(root, workdirs[0]); len(slices.Compact(workdirs)) == 1 && disk.Holds(p.options.Root, dir) && disk.IsFolder(dir) {
			p.Build.Dir = dir
		}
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
	if listed, given := p.Page.Dialect.Plugins["markdown-exec"]["languages"].([]any); given && !slices.Contains(listed, any(in.language)) {
		m.NoRun, m.SkipReason = true, "`languages` in markdown-exec's options leaves it out"
	}
	// The build puts the real output in place of any that a transcript shows.
	m.Run, m.IgnoreOutput = true, m.IgnoreOutput || block.Language.IsTranscript()
	block.GoesOn = block.Language.Input() == Shell // only the shell's last status counts
	if status := cmp.Or(in.attributes["returncode"], "0"); block.GoesOn && status != "0" {
		m.Raises, m.RaisesType = true, "exit status "+status
	}
	if session := in.attributes["session"]; session != "" && block.Language.Input() == Python {
		block.Session = session
		if p.options.SessionElsewhere != nil && p.options.SessionElsewhere(p.Path, session) {
			block.UncheckedNames = "in a session that other pages have too"
			block.Unverifiable = "nbcheck does not share a `session` between pages"
		}
	} else {
		block.Session = unrunSession + strconv.Itoa(len(p.Blocks)) // a namespace of its own
	}
	if dir := in.attributes["workdir"]; dir != "" && disk.Resolve(p.Build.Root, dir) != p.Build.Dir {
		block.Unverifiable = "nbcheck follows a `workdir` only if it is in the project, and all of a page's fences have it"
	}
	if block.Unverifiable != "" {
		p.countUnchecked(block.Location(), "block", block.Unverifiable)
	}
}
