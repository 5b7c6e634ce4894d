package api

import (
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/excerpt"
	"nbcheck/internal/lazy"
	"nbcheck/internal/library"
	"nbcheck/internal/names"
	"nbcheck/internal/notebook"
)

// statement is something that has been reported or counted, so that it is not again.
type statement struct {
	about string
	block *notebook.Block
}

// judges returns one for each source of answers, in the order in which they are asked.
func (d *document) judges() []*judge {
	all := []*judge{newJudge(&d.analysis, d.ours, d.implied, func(owner library.Object, name string, found bool) string {
		if d.observer.Written[name] {
			return "the document writes that module"
		}
		if !found && d.importsPlugin() {
			return "a plug-in that the document imports may add it"
		}
		return d.source.WhyUnchecked(d.folder, d.imports, owner, name, found)
	})}
	if d.asksInstalled() {
		all = append(all, newJudge(&d.analysis, d.theirs, d.implied, func(owner library.Object, name string, found bool) string {
			return d.installed.WhyUnchecked(d.imports, owner, name, found)
		}))
	} else if d.installed != nil {
		d.leave(diag.UncheckedAt(diag.FileStart(d.Path), "document", "it has a Python of its own, whose packages are not asked"))
	}
	return all
}

// importsPlugin reports whether a module whose name starts with that of our package is imported only for its effects.
func (d *document) importsPlugin() bool {
	for name := range d.unused {
		for end := 1; end < len(name) && d.ours(name).Object == nil; end++ {
			if host := d.ours(name[:end]).Object; host != nil && isPackage(host) {
				return true
			}
		}
	}
	return false
}

// answer judges every question.
func (d *document) answer() {
	if len(d.questions) == 0 {
		return
	}
	judges, silenced := d.judges(), names.Silencer(d.Document)
	for _, t := range d.questions {
		if t.block == nil {
			continue
		}
		unchecked := ""
		for i, j := range judges {
			result := j.evaluate(t)
			if result.fault != nil {
				d.report(j, t, i == 0, silenced)
			}
			if result.judged {
				unchecked = ""
				break
			}
			if result.unchecked != "" {
				unchecked = result.unchecked
			}
		}
		if unchecked != "" {
			d.count(t, unchecked)
		}
	}
}

// report adds a finding, once for each block, unless something excuses it. What one of the project's
// own modules lacks is reported once for the document, as an unbound name is.
func (d *document) report(j *judge, t *term, own bool, silenced func(*notebook.Block, int, diag.Rule) bool) {
	finding, span := d.finding(t, j.evaluate(t).fault)
	about := statement{finding.Message, t.block}
	if own && finding.Rule == diag.MissingImport {
		about.block = nil
	}
	if d.said[about] || silenced(t.block, span.Start, finding.Rule) {
		return
	}
	if excuse := d.excuse(j, t); excuse != "" {
		d.count(t, excuse)
		return
	}
	d.said[about] = true
	finding.Location = t.block.Code.Locate(span.Start, span.End)
	d.verdict.Findings = append(d.verdict.Findings, finding)
}

// excuse returns why a fault is no error, or "".
func (d *document) excuse(j *judge, t *term) string {
	switch {
	case t.excused != "":
		return t.excused
	case t.block.IsExcused() || t.block.Markers.Fragment:
		return "its block is marked to be skipped, to raise, or as a fragment"
	case showsError(t):
		return uncheckedHandled
	case t.kind != call && isPlaceholder(t.name):
		return excerpt.UncheckedPlaceholder
	case d.isCodeOfAnotherVersion(t.block, t.span.Start):
		return uncheckedVersion
	case t.kind != call && d.isBuilt(j.evaluate(t.of).object, t.name):
		return "a build writes that module"
	case d.mayBeInstance(j, t):
		return "the name may be a variable, and not the package"
	case t.kind == submodule && d.isReadersModule(t):
		return "the reader is to write that module"
	case t.kind == member && j.evaluate(t.of).object.Info().Kind == library.Instance && isQuotedAbove(t):
		return "the example gives that name as text, which may add it"
	case t.kind == call && !d.Format.IsDocument() && t.isSetUp && j.evaluate(t.of).isOfClass():
		return "a docstring's empty brackets may stand for any arguments"
	}
	return ""
}

var importedName = lazy.Regexp(`\A[\w.]* import (\w+)`)

// isReadersModule reports whether a page imports from a module a placeholder, or what it has just defined.
func (d *document) isReadersModule(t *term) bool {
	match := importedName().FindStringSubmatch(t.block.Code.Value[t.span.End:])
	return match != nil && (isPlaceholder(match[1]) || d.onPage && slices.ContainsFunc(d.Blocks, func(block *notebook.Block) bool {
		return block != t.block && strings.Contains("\n"+block.Code.Value, "\nclass "+match[1]+"(")
	}))
}

// isQuotedAbove reports whether a block has a member's name as a string, as in `App(plugins=["name"])`.
func isQuotedAbove(t *term) bool {
	return strings.Contains(strings.ReplaceAll(t.block.Code.Value[:t.span.Start], "'", `"`), `"`+t.name+`"`)
}

// isBuilt reports whether a package would have a module of a name once it is built.
func (d *document) isBuilt(owner library.Object, name string) bool {
	folder, file := filepath.Split(owner.Info().Path)
	return owner.Info().Kind == library.Module && file == "__init__.py" && slices.ContainsFunc([]string{".py", "/module.py"}, func(suffix string) bool {
		return d.project.Ignored(folder + name + suffix)
	})
}

var errorComment = lazy.Regexp(`\A.*(#|\n\s*#).*(\b(Type|Attribute|Import|ModuleNotFound)Error\b|(?i:\b(raises|fails|error)\b\W*$))`)

// showsError reports whether the document shows that the code fails: in a comment on its line or the
// next, or in the output that it expects or was saved with.
func showsError(t *term) bool {
	raised := "TypeError"
	if t.kind != call {
		raised = "AttributeError"
	}
	lines := strings.SplitN(t.block.Code.Value[t.span.End:], "\n", 3)
	return errorComment().MatchString(lines[0]) || errorComment().MatchString(strings.Join(lines[:min(len(lines), 2)], "\n")) ||
		t.block.StoresError(raised) || t.block.Expected != nil && strings.Contains(t.block.Expected.Text.Value, raised)
}

// count notes a question that was not settled, once for each name and reason.
func (d *document) count(t *term, reason string) {
	what := "member"
	switch {
	case t.kind == call:
		what = "call"
	case t.inImport:
		what = "import"
	}
	if about := (statement{about: what + " " + t.name + " " + reason}); !d.said[about] {
		d.said[about] = true
		d.leave(diag.UncheckedAt(t.block.Code.Locate(t.span.Start, t.span.End), what, reason))
	}
}

func (d *document) leave(unchecked diag.Unchecked) {
	d.verdict.Unchecked = append(d.verdict.Unchecked, unchecked)
}
