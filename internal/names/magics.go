package names

import (
	"strings"

	"nbcheck/internal/python"
)

// maxMagicNesting bounds magics that run magics, each of which is parsed again.
const maxMagicNesting = 16

// inertMagics neither bind names nor fail on one that is unbound. A $name in their line, as in a
// !command, is left as it is when there is no such variable.
var inertMagics = wordSet(`HTML SVG autoawait autocall automagic autoreload autosave bookmark cat
	clear cls code_wrap colors conda connect_info copy cp ddir dhist dirs doctest_mode echo env gui hist history
	html javascript js killbgscripts latex ldir less lf lk ll logoff logon logstart logstate logstop ls lsmagic
	lx magic mamba man markdown matplotlib md md-sandbox micromamba mkdir more mv notebook page pastebin pdb pdef pdoc pfile pinfo
	pinfo2 pip pprint precision psearch psource pwd pycat qtconsole quickref rehashx ren reset_selective rm
	rmdir save set_env subshell svg tb unalias unload_ext uv who who_ls whos xmode`)

// activeMagics are the other line magics that IPython has.
var activeMagics = wordSet(`aimport alias alias_magic cd config cpaste debug ed edit load load_ext loadpy macro paste popd prun
	pushd pylab recall reload_ext rep rerun reset run sc store sx system time timeit xdel`)

// magic is one use of a line or cell magic.
type magic struct {
	*summarizer
	in         setting
	name       string
	line, body piece
}

// automagic takes a cell of one line, such as `pip install x`, for a magic if no variable hides it.
func (s *summarizer) automagic(code piece, in setting) bool {
	// IPython drops blank lines above it, but not below.
	line, below, _ := strings.Cut(strings.TrimLeft(code.text, " \t\f\n"), "\n")
	if below != "" {
		return false
	}
	name, rest := piece{line, code.offset + strings.Index(code.text, line)}.cutWord()
	known := inertMagics(name.text) || activeMagics(name.text) || s.extensions[name.text]
	if !known || !strings.HasPrefix(line, name.text) ||
		strings.IndexAny(rest.text, "=,") == 0 || s.bound != nil && s.bound(name.text) {
		return false
	}
	in.nesting++
	if in.nesting > maxMagicNesting {
		return false
	}
	magic{summarizer: s, in: in, name: name.text, line: rest}.apply()
	return true
}

// escape summarizes a piece of IPython's own syntax.
func (s *summarizer) escape(text string, isCell bool, in setting) {
	m := magic{summarizer: s, in: in, line: piece{text, in.offset}}
	switch {
	case isCell:
		line, body, _ := strings.Cut(text, "\n")
		m.line.text, m.body = line, piece{body, in.offset + len(text) - len(body)}
	case strings.HasSuffix(strings.TrimSpace(text), "?") && !strings.Contains(strings.TrimSpace(text), " "):
		return
	case strings.IndexByte(",;/", text[0]) >= 0:
		function, _ := m.line.from(1).cutWord()
		function.text = function.text[:python.WordEnd(function.text, 0)]
		m.onName(read, function)
		return
	case text[0] != '%':
		return
	}
	name, rest := m.line.cutWord()
	m.name, m.line = strings.TrimLeft(name.text, "%"), rest
	m.apply()
}

// foreignCells are IPython's own cell magics whose body is code that no check reads.
var foreignCells = wordSet("! bash cmd file javascript js perl pypy python python2 python3 ruby script sh sx system writefile")

func (m magic) apply() {
	if foreignCells(m.name) && strings.TrimSpace(m.body.text) != "" {
		m.mark(unread, m.in, "", "its body is for another program or a file, and is not read")
	}
	switch m.name {
	case "time":
		if strings.HasPrefix(m.line.text, "--no-raise-error") {
			m.in.traits |= swallowed
		}
		m.profile("")
	case "prun":
		m.profile("D:l:rs:T:q")
	case "debug":
		m.profile("b:")
	case "pyspark": // Synapse and Fabric's name for a Python cell
		m.python(m.body, 0)
	case "timeit":
		m.timeit()
	case "capture":
		m.capture()
	case "alias", "alias_magic", "load_ext", "reload_ext":
		_, rest := m.line.cutOptions("lcp:")
		name, _ := rest.cutWord()
		firstTime(&m.extensions, name.text)
	case "aimport":
		m.aimport()
	case "script", "bash", "sh", "perl", "ruby", "python", "python2", "python3", "pypy", "cmd", "!", "sx", "system":
		m.script()
	case "writefile", "file":
		_, rest := m.line.cutOptions("a")
		path, _ := rest.cutWord()
		m.mark(writeFile, m.in, "", path.text)
	case "config":
		m.config()
	case "store":
		m.store()
	case "run":
		m.run()
	case "pylab":
		m.pylab()
	case "macro", "sc":
		_, rest := m.line.cutOptions("rqlv")
		rest.text = rest.text[:python.WordEnd(rest.text, 0)]
		m.onName(bind, rest)
	case "xdel":
		_, rest := m.line.cutOptions("n")
		name, _ := rest.cutWord()
		m.onName(unbind, name)
	case "reset":
		if options, targets := m.line.cutOptions("fs"); len(options) > 0 && len(targets.words()) == 0 {
			m.mark(reset, m.in, "", "")
		}
	case "cd", "pushd", "popd":
		m.mark(changePath, m.in, "", "")
	case "load", "loadpy", "edit", "ed", "paste", "cpaste", "rerun", "recall", "rep":
		m.mark(maybeBindAny, m.in, "", "after a magic that brings in other code")
	default:
		if !inertMagics(m.name) {
			// An extension's magic binds names that it is given, as in `%%R -o df` and `%%cython`.
			in := m.in
			in.mode = 0
			m.mark(unread, in, "", "an extension's, so nbcheck cannot tell what it reads")
			m.guess(m.line.text+"\n"+m.body.text, in, "perhaps bound by an extension's magic")
		}
	}
}

// onName adds an event for a word of the magic's line, if that is a name.
func (m magic) onName(kind eventKind, word piece) {
	if isIdentifier(word.text) && (m.in.scope == nil || m.in.scope.Lookup(word.text) == nil) {
		if kind == bind {
			m.rebind(word.text)
		}
		start := int32(word.offset)
		m.events = append(m.events, event{kind: kind, context: m.in.context, start: start, end: start + int32(len(word.text)), name: word.text})
	}
}

// python summarizes code that the magic runs.
func (m magic) python(code piece, mode python.Mode) {
	in := m.in
	in.offset, in.mode = code.offset, in.mode|mode
	in.nesting++
	if in.nesting > maxMagicNesting {
		m.mark(maybeBindAny, in, "", "after magics nested too deeply")
	} else if code.text != "" {
		m.code(code.text, in)
	}
}

// profile is for the magics that run their line and body in the notebook's own namespace.
func (m magic) profile(options string) {
	_, statement := m.line.cutOptions(options)
	if !m.automagic(statement, m.in) {
		m.python(statement, 0)
	}
	m.python(m.body, 0)
}

func (m magic) capture() {
	if !m.automagic(m.body, m.in) {
		m.python(m.body, 0)
	}
	for _, word := range m.line.words() {
		m.onName(bind, word)
	}
}

// aimport reads `a.b, c as d, -e`, of which the last only stops a module from being reloaded.
func (m magic) aimport() {
	for item := range strings.SplitSeq(m.line.text, ",") {
		if words := strings.Fields(item); len(words) > 0 {
			name, _, _ := strings.Cut(words[len(words)-1], ".")
			m.onName(bind, piece{name, m.line.offset + strings.Index(m.line.text, name)})
		}
	}
}

// timeit runs its code as the body of a function, so what the code binds is lost.
func (m magic) timeit() {
	options, statement := m.line.cutOptions("n:r:tcp:qov:")
	first := len(m.events)
	m.python(statement, python.Fragment)
	m.python(m.body, python.Fragment)
	inside := m.events[first:]
	assigned := map[string]bool{} // it lists the function's variables, and says which have a value yet
	declares := strings.Contains(statement.text, "global ") || strings.Contains(m.body.text, "global ")
	for _, e := range inside {
		if (e.kind == bind || e.kind == update || e.kind == catch) && !declares {
			assigned[e.name] = false
		}
	}
	for i := range inside {
		e := &inside[i]
		hasValue, local := assigned[e.name]
		if e.kind > uncatch || !local {
			continue
		}
		assigned[e.name] = true
		if e.kind == read && !hasValue && !e.is(deferred|conditional|annotation|handled) {
			e.kind, e.detail = unboundLocal, "is read before the timed code assigns it, which makes it local under %timeit; use another name"
		} else {
			e.kind, e.detail = nearMiss, "is bound only under %timeit, which keeps no names; use %time"
		}
	}
	m.onName(bind, options['v'])
}

func (m magic) script() {
	words := m.line.words()
	for i, word := range words {
		switch option, _, joined := strings.Cut(word.text, "="); {
		case option != "--out" && option != "--err" && option != "--proc":
		case joined:
			m.onName(bind, word.from(len(option)+1))
		case i+1 < len(words):
			m.onName(bind, words[i+1])
		}
	}
}

// config evaluates the value in `Class.option = value`, once any $name in it has been filled in.
func (m magic) config() {
	if option, value, assigns := strings.Cut(m.line.text, "="); assigns && !strings.Contains(value, "$") {
		m.python(m.line.from(len(option)+1).trimmed(), 0)
	}
}

func (m magic) store() {
	options, rest := m.line.cutOptions("drz")
	_, restores := options['r']
	names := rest.words()
	if restores && len(names) == 0 {
		m.mark(maybeBindAny, m.in, "", "after %store -r")
	}
	for _, name := range names {
		switch {
		case restores:
			m.onName(bind, name)
		case strings.HasPrefix(name.text, ">"):
			return
		case len(options) == 0:
			m.onName(read, name)
		}
	}
}

func (m magic) run() {
	options, rest := m.line.cutOptions("nidtN:b:pD:l:rs:T:em:G")
	if module, ok := options['m']; ok {
		m.mark(runModule, m.in, "", module.text)
	} else {
		path, _ := rest.cutWord()
		m.mark(runFile, m.in, "", path.text)
	}
}

func (m magic) pylab() {
	for _, name := range strings.Fields("numpy matplotlib pylab mlab pyplot np plt figsize getfigs") {
		m.mark(bind, m.in, name, "")
	}
	if !strings.Contains(m.line.text, "--no-import-all") {
		m.mark(maybeBindAny, m.in, "", "after %pylab")
	}
}
