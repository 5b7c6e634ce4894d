package names

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/excerpt"
	"nbcheck/internal/lazy"
	"nbcheck/internal/notebook"
	"nbcheck/internal/python"
)

// free reports a name that is read without a value, or leaves that to its page if it may be an excerpt's.
func (ns *namespace) free(m miss, rule diag.Rule, explain func() (string, []diag.Note)) {
	importedBelow := m.later.snippet != nil && m.later.is(imported)
	// Sphinx's doctests prove only the code that they reach.
	isUnreached := m.Test != nil && (m.is(deferred) && m.call.snippet == nil || slices.Contains(m.Test.Flags, "+SKIP"))
	if ns.page == nil || !ns.page.Allows(m.Block) && !isUnreached || m.isPlain() {
		ns.reportOnce(m.occurrence, rule, explain)
		return
	}
	if ns.silenced(m.occurrence, rule) || !firstTime(&ns.reported, m.name) {
		return
	}
	name := excerpt.Name{Block: m.Block, Offset: int(m.start), InDefinition: m.is(deferred|annotation|inClass) && m.call.snippet == nil}
	name.InFunction = name.InDefinition && m.is(deferred)
	name.Rule, name.Location, name.Subject = rule, m.location(), strings.Clone(m.name)
	name.Message, name.Notes = explain()
	// With more free names than this, it no longer matters what each one is.
	if len(ns.reported) <= maxSuggestions && (m.later.snippet == nil || importedBelow) {
		name.Kind, name.Module = ns.classify(m.occurrence, importedBelow)
		name.IsAssumed = func() bool { return ns.pages.Assume(name.Subject, ns.Path) }
		name.IsModule = !isCapitalized(m.name) && strings.HasPrefix(m.Code.Value[m.end:], ".")
	}
	if len(ns.reported) <= maxSuggestions && m.lost.snippet == nil {
		if meant := ns.meant(m); meant != "" {
			problem, _, _ := strings.Cut(name.Message, ";")
			name.IsEvident, name.Message = true, problem+"; did you mean `"+meant+"`?"
		}
	}
	ns.page.Add(name)
}

// elidedLines matches dots that stand for lines of a function.
var elidedLines = lazy.Regexp(`(?m)^[ \t]+(?:# *)?\.\.\.[ \t]*\n(?:[ \t].*\n|\n)*[ \t].*\z`)

const elisionReach = 1 << 10 // bytes

// namesNoMistake matches what the parser says of any text that is not Python.
var namesNoMistake = lazy.Regexp(`^(invalid syntax:|invalid character|only single target|illegal target|expected 'in')`)

// distanceOf says how far a syntax error leaves some code from being Python.
func distanceOf(code string, err *python.SyntaxError) excerpt.Distance {
	if !namesNoMistake().MatchString(err.Message) {
		return excerpt.Known
	}
	return excerpt.DistanceOf(code, err.Start, firstFault)
}

func firstFault(code string) int {
	module, err := python.ParseAroundGaps(code)
	if err != nil {
		return err.Start
	}
	module.Release()
	return -1
}

// isPlain reports whether a miss's own block deletes the name above, or imports it below. No reader
// supplies such a name, unless the block goes on to show another file.
func (m miss) isPlain() bool {
	if m.lost.snippet == m.snippet && m.lost.kind != nearMiss {
		return true
	}
	return m.later.snippet == m.snippet && m.later.is(imported) && !m.Language.IsTranscript() &&
		!strings.Contains(m.Code.Value[min(m.start, m.later.start):m.later.start], ".py\n")
}

// classify says what a free name seems to be, and which module would import it, if that is known.
func (ns *namespace) classify(at occurrence, importedBelow bool) (excerpt.Kind, string) {
	importable := !isTakenForGranted(at.name) && (importedBelow || ns.isImportable(at))
	module := ns.importOf(at).Module()
	own := ns.ownPackageOf(at.name, module, importable)
	switch {
	case own != "":
		return excerpt.Own, own
	case UsualImport(at.name).Name != "":
		return excerpt.Usual, module
	case isStandardModule(at.name) && strings.HasPrefix(at.Code.Value[at.end:], "."):
		return excerpt.Usual, at.name
	case module != "" && (importedBelow || !readersValue().MatchString(at.Code.Value[at.start:])):
		return excerpt.Importable, module
	case !importedBelow && isSpeltAlike(at.name, ns.likelyName(at, ns.candidates)):
		return excerpt.Misspelt, ""
	case importable && (importedBelow || !readersClass().MatchString(at.Code.Value[at.start:])):
		return excerpt.Importable, ""
	}
	return excerpt.Value, ""
}

// isImportable reports whether a name is used as a class, a function or a module is. Most names
// whose attributes are read are objects, so a module needs another sign.
func (d *document) isImportable(at occurrence) bool {
	attribute, hasAttribute := strings.CutPrefix(at.Code.Value[at.end:], ".")
	switch {
	case isPlatformName(at.name), len(at.name) == 1:
		return false
	case !hasAttribute:
		return at.is(called) || strings.HasSuffix(at.Code.Value[:at.start], "@") || isCapitalized(at.name) && strings.ToUpper(at.name) != at.name
	}
	return isCapitalized(at.name) || isCapitalized(attribute) || d.importsModule(at.name) || strings.Contains(d.File.Value, "install "+at.name) ||
		len(at.name) > 3 && strings.Contains(d.File.Value, "import ") && strings.Contains(at.Code.Value, "print(") && !at.is(deferred) && startsCall().MatchString(attribute)
}

// isSpeltAlike tells a slip from a class beside its instance, as in LAMP_SHADE = LampShade().
func isSpeltAlike(name, likely string) bool {
	return likely != "" && (strings.ToUpper(likely) == likely) == (strings.ToUpper(name) == name)
}

var (
	startsCall = lazy.Regexp(`^[\w.]+\(`)
	// A class of one word that is queried, and not called, is mostly the reader's model: Lamp.objects.
	readersClass = lazy.Regexp(`^[A-Z][a-z]+\.[a-z]`)
	// Another page may import such a class, or a plain value, from one of the reader's own files.
	readersValue = lazy.Regexp(`^(?:[A-Z][a-z]+\.[a-z]|[a-z_]+[\]),])`)
)

// isTakenForGranted lists the usual names of the objects that excerpts lean on.
var isTakenForGranted = wordSet("api app bot client conn ctx db df engine log logger model request response router server session")

func isCapitalized(name string) bool { return name != "" && 'A' <= name[0] && name[0] <= 'Z' }

// isStandardModule adds to the usual imports. It leaves out names that are as often variables.
var isStandardModule = wordSet(`abc ast atexit binascii bisect builtins bz2 cmath codecs concurrent configparser contextvars copy
	ctypes decimal difflib dis doctest enum errno fnmatch fractions gc getpass gettext gzip hmac http importlib ipaddress locale
	lzma mimetypes mmap mock multiprocessing numbers pdb pkgutil platform pprint secrets shlex signal smtplib socket ssl string struct
	sysconfig tarfile timeit tkinter tokenize tomllib traceback tracemalloc turtle types unicodedata unittest weakref webbrowser xml
	zipfile zlib zoneinfo`)

// importsModule reports whether any block imports a module, or from it.
func (d *document) importsModule(module string) bool {
	statement := regexp.MustCompile(`(?m)^[ \t>.]*(from|import) ` + regexp.QuoteMeta(module) + `\b`)
	return slices.ContainsFunc(d.Blocks, func(block *notebook.Block) bool { return statement.MatchString(block.Code.Value) })
}

// ownPackageOf returns the project's package of which a name is the name or a member. The module is
// the one that it is known to be imported from, if any.
func (d *document) ownPackageOf(name, module string, mayBeMember bool) string {
	packages := d.library.Packages()
	module, _, _ = strings.Cut(module, ".")
	for _, own := range slices.Sorted(maps.Keys(packages)) {
		if own == name || own == module || module == "" && mayBeMember && slices.Contains(packages[own].Names(false), name) {
			return own
		}
	}
	return ""
}
