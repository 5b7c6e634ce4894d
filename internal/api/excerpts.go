package api

// Pages leave their imports out. A name that a page never binds is taken for the project's package
// if it is that package's name, or the alias under which the project's pages import it.

import (
	"slices"
	"strings"

	"nbcheck/internal/disk"
	"nbcheck/internal/lazy"
	"nbcheck/internal/library"
	"nbcheck/internal/python"
)

// commonVariables lists packages' names that an excerpt more likely uses for an object.
var commonVariables = strings.Fields(`agent api app backend bot cli client config core data database db engine lib
	model models server service settings src util utils`)

// implied returns what a name that the document never binds stands for, or nil.
func (d *document) implied(name string) *term {
	if !d.Format.Fenced || slices.Contains(d.Settings.Globals, name) || slices.Contains(commonVariables, name) || !d.source.HasPackages(d.folder) {
		return nil
	}
	if module := d.ours(name).Object; module != nil && isPackage(module) {
		return &term{kind: topLevel, name: name}
	}
	var module *term
	for part := range strings.SplitSeq(d.aliases()[name], ".") {
		if part == "" {
			return nil
		} else if module == nil {
			module = &term{kind: topLevel, name: part}
		} else {
			module = &term{kind: submodule, of: module, name: part}
		}
	}
	return module
}

// mayBeInstance reports whether a member that an implied package lacks is one of the class that is
// named like the package, as when `redis` is a Redis.
func (d *document) mayBeInstance(t *term, f *fault) bool {
	if t.kind != member || t.of.variable == nil || t.of.variable.bound {
		return false
	}
	module := f.owner.object
	for _, name := range module.Names(false) {
		if strings.EqualFold(name, strings.ReplaceAll(module.Info().Name, "_", "")) {
			if class := module.Member(name).Object; class != nil && class.Info().Kind == library.Class && !class.Member(t.name).Missing {
				return true
			}
		}
	}
	return false
}

var aliasedImport = lazy.Regexp(`^(?:from +([\w.]+) +)?import +([\w.]+) +as +(\w+)`)

// usualAliases returns the module that each alias stands for in most of the imports in some pages.
// It reads all the project's pages, and not only those that are checked, so that a hook and CI agree.
func usualAliases(pages []string) map[string]string {
	counts := map[string]map[string]int{}
	for _, path := range pages {
		text, _ := disk.ReadFile(path, python.MaxSize) // its own check says if it cannot be read
		for rest := text; strings.Contains(rest, "import "); {
			at := strings.Index(rest, "import ")
			line := strings.TrimLeft(rest[strings.LastIndexByte(rest[:at], '\n')+1:], " \t>")
			line, _, _ = strings.Cut(line, "\n")
			_, rest, _ = strings.Cut(rest[at:], "\n")
			if !strings.Contains(line, " as ") {
				continue
			}
			if match := aliasedImport().FindStringSubmatch(line); match != nil {
				alias, module := strings.Clone(match[3]), strings.TrimPrefix(match[1]+"."+match[2], ".")
				if counts[alias] == nil {
					counts[alias] = map[string]int{}
				}
				counts[alias][module]++
			}
		}
	}
	aliases := map[string]string{}
	for alias, modules := range counts {
		total := 0
		for _, count := range modules {
			total += count
		}
		for module, count := range modules {
			// A single letter is as often a variable.
			if 2*count > total && len(alias) > 1 {
				aliases[alias] = module
			}
		}
	}
	return aliases
}
