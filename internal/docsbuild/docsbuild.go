// Package docsbuild says what a docs build would do with a notebook: whether it runs it, where, and
// on which kernel. Each tool's settings are rows of one table, so that no engine knows of any tool.
package docsbuild

import (
	"cmp"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"
)

// Source is the settings that stand in one place.
type Source struct {
	Kind   Kind
	Name   string // as a message would put it
	Dir    string // the absolute folder from which its paths start
	Values map[string]any
}

// Computed stands for a value, or for items of a list, that only running conf.py could tell.
type Computed struct{}

// Perhaps is an item that conf.py adds to a list only under some condition.
type Perhaps string

// Unreadable is the key under which a source names a file of its settings that cannot be read.
const Unreadable = "\x00"

// Unpublished is the key under which a source says that its site leaves the document out.
const Unpublished = "\x01"

// Plan is what the settings come to for one document. A string that is not empty is the reason for
// what its field says, and names the setting.
type Plan struct {
	Omitted   string // the build passes over the file
	NoEval    string // its cells do not run, unless one asks to
	MayRaise  bool
	Dir       string // where its code runs, if not beside it
	InTemp    bool   // it runs in an empty folder
	AnyNested bool   // cells run wherever they stand, and not only at the top level

	SkippedTags, SkippedFlags, SkippedCode []Skip // a cell's tags, the names of its `#|` options, and text within it

	ImportsFrom        string   // a folder for Python's path, from the document's
	Variables          []string // NAME=value
	Root, RootVariable string   // the build's folder, and the variable in which code finds it

	Kernel        string // replaces the one that it names
	DefaultKernel string // serves if it names none

	Timeout        time.Duration // its own
	DefaultTimeout time.Duration // the project's, which gives way to nbcheck's own settings

	Unfollowed   []string // settings that bear on its run, and that nbcheck does not follow
	Unverifiable string   // one of those, under which a failure here need not be one in the build

	off, disabled, frozen, excluded string
	converted                       string
	buildRunsNothing                bool
}

// Skip is a word that keeps a cell from running.
type Skip struct{ Word, Reason string }

// NoRun says why the build runs none of the document.
func (p *Plan) NoRun() string { return cmp.Or(p.Omitted, p.excluded, p.off, p.disabled, p.frozen) }

// Restricts reports whether the build leaves some of the document out, or lets it fail.
func (p *Plan) Restricts() bool { return p.NoRun() != "" || p.NoEval != "" || p.MayRaise }

// For works out the plan for the document at an absolute path. Later sources are nearer to it, and win.
func For(path string, sources []Source) Plan {
	var plan Plan
	// Quarto takes even a script, if that has its front matter.
	forQuarto := slices.ContainsFunc(sources, func(s Source) bool { return s.Kind == QuartoPage && len(s.Values) > 0 })
	var tools Kind
	for _, source := range sources {
		if !source.Kind.builds(path) && (!forQuarto || source.Kind&quarto == 0 || filepath.Ext(path) != ".py") {
			continue
		}
		if name, found := source.Values[Unreadable]; found {
			plan.doubt(fmt.Sprintf("%s, which has settings of its build, cannot be read", name))
		}
		if source.Kind == QuartoProject {
			plan.Root, plan.RootVariable = source.Dir, "QUARTO_PROJECT_DIR"
		}
		tools |= source.Kind
		if source.Kind == Metadata && tools&(MySTProject|ConfPy) != MySTProject {
			source.Kind |= sphinxMetadata
		}
		for _, r := range rows {
			if r.in&source.Kind == 0 {
				continue
			}
			if value, found := lookUp(source.Values, r.key); found {
				r.effect(&plan, setting{source, r.key, value, path})
			}
		}
	}
	plan.AnyNested = tools&MySTProject != 0
	if plan.buildRunsNothing {
		plan.DefaultTimeout, plan.InTemp = 0, false // no notebook has had to meet them
	}
	return plan
}

// Converted names the setting by which a build makes a notebook of a file, if there is one.
func Converted(path string, sources []Source) string {
	// This is asked of every file, and few projects have such a setting.
	mayConvert := func(s Source) bool {
		return s.Kind == MkDocsJupyter || s.Values[mystFormats] != nil || s.Values[nbsphinxFormats] != nil
	}
	if slices.ContainsFunc(sources, mayConvert) {
		if plan := For(path, sources); plan.NoRun() == "" {
			return plan.converted
		}
	}
	return ""
}

// Keys lists the top-level keys that a kind of source is read for.
func Keys(kind Kind) []string {
	if kind == Metadata {
		kind |= sphinxMetadata
	}
	var keys []string
	for _, r := range rows {
		if first, _, _ := strings.Cut(r.key, "."); r.in&kind != 0 && !slices.Contains(keys, first) {
			keys = append(keys, first)
		}
	}
	return keys
}

func lookUp(within any, key string) (value any, found bool) {
	values, _ := within.(map[string]any)
	if len(values) == 0 {
		return nil, false
	}
	value, found = values[key]
	first, rest, nested := strings.Cut(key, ".")
	if found || !nested {
		return value, found
	}
	if first != "*" {
		return lookUp(values[first], rest)
	}
	for _, each := range values {
		next, has := lookUp(each, rest)
		if !has || found && !reflect.DeepEqual(next, value) {
			return nil, false
		}
		value, found = next, true
	}
	return value, found
}
