package host

import (
	"slices"
	"strings"

	"nbcheck/internal/python"
	"nbcheck/internal/run/engine"
)

// No document may be able to tell that its imports were made ahead. So only its leading ones are, lest
// a variable that it sets first, such as OMP_NUM_THREADS, be ignored. They are made inside the kernel's
// shell, or pandas would choose a terminal's display options and plots would vanish. py/nbcheck_preload.py
// refuses an import whose output, thread or project code a fork would miss.

// preloadable returns whether a package may be imported ahead of a document, and what its own import
// begins with. These are known to read no state of the document's at import, and to survive a fork.
func preloadable(name string) (first []string, ok bool) {
	switch name {
	case "numpy", "PIL", "networkx":
		return nil, true
	case "pandas", "matplotlib", "scipy", "sklearn", "seaborn", "statsmodels", "xarray":
		return []string{"numpy"}, true
	}
	return nil, false
}

// slowStandard lists the standard modules that are preloadable and take longer than a fork, slowest first.
var slowStandard = []string{"asyncio", "statistics", "dataclasses", "inspect", "subprocess", "pathlib", "fractions", "decimal"}

// preloads returns what a job's process may have imported already, and the standard modules that
// its leading imports name.
func (s *Script) preloads(job *engine.Job, python *Interpreter) (imports, passedOver []string) {
	imports, passedOver = leadingImports(s.Leading(job), python.stdlib)
	if s.Light && len(imports) == 0 {
		imports = slices.DeleteFunc(slices.Clone(slowStandard), func(name string) bool { return !slices.Contains(passedOver, name) })
	}
	return imports, passedOver
}

// leadingImports returns the modules that code imports before it does anything that could change how
// they load: any other statement, or the import of an unknown module. Standard modules are passed
// over, which holds only if the document's folder does not shadow them.
func leadingImports(code, stdlib []string) (imports, passedOver []string) {
	for _, text := range code {
		modules, more := importsAtStart(text)
		for _, module := range modules {
			top, _, _ := strings.Cut(module, ".")
			first, ok := preloadable(top)
			if _, standard := slices.BinarySearch(stdlib, top); standard {
				passedOver = append(passedOver, top)
				continue
			} else if !ok {
				return imports, passedOver
			}
			for _, name := range append(first, top, module) {
				if !slices.Contains(imports, name) {
					imports = append(imports, name)
				}
			}
		}
		if more {
			break
		}
	}
	return imports, passedOver
}

// importsAtStart returns what a block's first statements import, and whether others follow.
func importsAtStart(code string) (modules []string, more bool) {
	tree, err := python.Parse(code, python.IPython|python.TopLevelAwait)
	if err != nil {
		return nil, true
	}
	defer tree.Release()
	for statement := range tree.Body.Children() {
		switch {
		case statement.Kind == python.Import:
			for alias := range statement.Children() {
				modules = append(modules, tree.Text(alias.First))
			}
		case statement.Kind == python.ImportFrom:
			from := tree.Text(statement.First)
			modules = append(modules, from)
			for alias := statement.First.Next; alias != nil && alias.Kind == python.Alias; alias = alias.Next {
				// A package's lower-case names are mostly submodules: pyplot, stats.
				if name := tree.Text(alias.First); !strings.Contains(from, ".") && name == strings.ToLower(name) {
					modules = append(modules, from+"."+name)
				}
			}
		case statement.Kind == python.Escape && strings.TrimSpace(tree.Text(statement)) == "%matplotlib inline":
			modules = append(modules, "matplotlib.pyplot") // and it selects the backend that is the default
		case statement.Kind != python.String:
			return modules, true
		}
	}
	return modules, false
}
