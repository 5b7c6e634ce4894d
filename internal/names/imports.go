package names

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/python"
)

// importChecker holds a document's imports against the project's own source.
type importChecker struct {
	*document
	folder     string
	searchPath []string
	snippets   []*snippet

	moved   bool            // the code changes sys.path or its folder
	written map[string]bool // the modules that it writes itself
	patched map[string]bool // the attributes that it sets, or a name if it may set any
	faulted map[string]bool // what has been reported
}

func (ic *importChecker) add(c *snippet) { ic.snippets = append(ic.snippets, c) }

// finish checks the imports, and then the attributes that are read from the modules that they bind.
func (ic *importChecker) finish() {
	var aliases map[string]string // from a global name to the project's module that it is
	for _, c := range ic.snippets {
		for i := range c.events {
			if at := (occurrence{c, &c.events[i]}); at.kind == importing || at.kind == starImport {
				if dotted, ours := ic.checkImport(at); ours && bindsNext(c.events[i:]) {
					if aliases == nil {
						aliases = map[string]string{}
					}
					aliases[c.events[i+1].name] = dotted
				}
			}
		}
	}
	if aliases != nil {
		ic.dropRebound(aliases)
		ic.checkAttributes(aliases)
	}
}

// bindsNext reports whether the first event is an import, and the second the global that it binds.
func bindsNext(events []event) bool {
	return len(events) > 1 && events[0].kind == importing && events[1].kind == bind && events[1].is(imported)
}

// boundPath returns the dotted path of what an import binds.
func boundPath(e *event) string {
	switch {
	case e.name != "":
		return e.detail + "." + e.name
	case e.is(aliased):
		return e.detail
	}
	top, _, _ := strings.Cut(e.detail, ".")
	return top
}

// dropRebound removes the names that also stand for something else.
func (ic *importChecker) dropRebound(aliases map[string]string) {
	for _, c := range ic.snippets {
		for i, e := range c.events {
			if e.kind != bind && e.kind != maybeBind && e.kind != catch {
				continue
			}
			if dotted, ok := aliases[e.name]; ok && (!e.is(imported) || boundPath(&c.events[i-1]) != dotted || ic.patched[e.name]) {
				delete(aliases, e.name)
			}
		}
	}
}

// isProjectFolder lists names that a page more likely uses for its reader's modules than for ours.
var isProjectFolder = wordSet("benchmarks conftest doc docs examples main scripts setup test tests tools")

// top finds the project's module of a name, if an import of it can mean no other.
func (ic *importChecker) top(name string) (module, bool) {
	if ic.searchPath == nil {
		ic.searchPath = ic.sources.searchPath(ic.folder)
	}
	found, ok := ic.sources.top(ic.searchPath, name)
	switch {
	case !ok || ic.written[name] || found.file == ic.Path:
		return module{}, false
	case ic.Format.Fenced && isProjectFolder(name):
		return module{}, false
	}
	return found, found.folder != "" || !ic.moved
}

// checkImport returns the path of what the import binds, and whether that is the project's.
func (ic *importChecker) checkImport(at occurrence) (string, bool) {
	name, _, _ := strings.Cut(at.detail, ".")
	top, ours := ic.top(name)
	if !ours {
		return "", false
	}
	parts := strings.Split(at.detail, ".")
	modules := len(parts)
	if at.name != "" {
		parts = append(parts, at.name)
	}
	return boundPath(at.event), ic.follow(at, top, parts, modules)
}

func (ic *importChecker) checkAttributes(aliases map[string]string) {
	sound := map[string]bool{}
	for _, c := range ic.snippets {
		for i := range c.events {
			at := occurrence{c, &c.events[i]}
			if at.kind != read || at.is(unevaluated) || aliases[at.name] == "" {
				continue
			}
			chain := *at.event
			chain.end = attributesEnd(c.Code.Value, int(at.end))
			text := c.Code.Value[chain.start:chain.end]
			if chain.end == at.end || sound[text] || ic.isPatched(text) {
				continue
			}
			parts := strings.Split(aliases[at.name]+c.Code.Value[at.end:chain.end], ".")
			top, _ := ic.top(parts[0])
			sound[text] = ic.follow(occurrence{c, &chain}, top, parts, 0)
		}
	}
}

// attributesEnd returns where the run of `.name` at an offset ends.
func attributesEnd(code string, end int) int32 {
	for strings.HasPrefix(code[end:], ".") && python.WordEnd(code, end+1) > end+1 {
		end = python.WordEnd(code, end+1)
	}
	return int32(end)
}

func (ic *importChecker) isPatched(chain string) bool {
	for ; !ic.patched[chain]; chain = chain[:strings.LastIndexByte(chain, '.')] {
		if !strings.Contains(chain, ".") {
			return false
		}
	}
	return true
}

// follow walks a dotted path down from its top-level module, and reports the part that is missing.
// The first few parts must be modules; the others may be attributes. It returns whether none is.
func (ic *importChecker) follow(at occurrence, current module, parts []string, modules int) bool {
	for i := 1; i < len(parts) && current != (module{}); i++ {
		part, has := parts[i], offering{}
		if current.file != "" && i >= modules {
			has = ic.sources.attributes(current.file)
			if has.names[part] || isDunder(part) {
				return true
			}
		}
		if current.folder != "" {
			if child, found := ic.sources.child(current.folder, part); found && !has.open {
				current = child
				continue
			} else if found {
				return true
			}
		}
		ic.missing(at, current, parts[:i+1], i < modules)
		return false
	}
	return true
}

// modulePath moves an occurrence from a member of `from a.b import c` to the module.
func (s occurrence) modulePath() occurrence {
	start := strings.LastIndex(s.Code.Value[:s.start], " "+s.detail+" ") + 1
	if s.name == "" || start == 0 {
		return s
	}
	path := *s.event
	path.start, path.end = int32(start), int32(start+len(s.detail))
	return occurrence{s.snippet, &path}
}

func isDunder(name string) bool {
	return strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__")
}

func (ic *importChecker) missing(at occurrence, in module, parts []string, mustBeModule bool) {
	owner, name := strings.Join(parts[:len(parts)-1], "."), parts[len(parts)-1]
	var has offering
	if in.file != "" {
		has = ic.sources.attributes(in.file)
	}
	switch {
	case at.is(optional|swallowed) || ic.silenced(at, diag.MissingImport) || ic.written[name] || !firstTime(&ic.faulted, owner+"."+name):
		return
	case has.open || has.names[name]:
		ic.unchecked(at.location(), "import", "the module may make names as it runs")
		return
	case in.folder != "" && (mustBeModule && strings.HasPrefix(name, "_") || name == "_version" || strings.Contains(name, "_pb2")):
		ic.unchecked(at.location(), "import", "the module may be generated by the build")
		return
	case in.folder != "" && ic.sources.list(in.folder)[name]&hasNotebook != 0:
		ic.unchecked(at.location(), "import", "the module is a notebook, which an import hook may load")
		return
	}
	var candidates []string
	if !mustBeModule {
		candidates = slices.Collect(maps.Keys(has.names))
	}
	if in.folder != "" {
		candidates = slices.AppendSeq(candidates, maps.Keys(ic.sources.list(in.folder)))
	}
	what := "`" + name + "`"
	if mustBeModule {
		what, at = "module "+what, at.modulePath()
	}
	where, _ := filepath.Rel(ic.sources.root, cmp.Or(in.file, in.folder))
	next := cmp.Or(diag.DidYouMean(name, slices.Values(candidates)), "; it may have been renamed or removed")
	ic.report(at, diag.MissingImport, name, fmt.Sprintf("`%s` (%s) has no %s%s", owner, filepath.ToSlash(where), what, next))
}
