package names

import (
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/python"
)

// maxSuggestions bounds a document's searches for a near name, each of which reads all its names.
const maxSuggestions = 50

// hint returns the next step for an unbound name, to append to the message.
func (d *document) hint(at occurrence, bound func() []string) string {
	if known := d.importOf(at); known.Name != "" {
		return "; add `" + known.String() + "`"
	}
	switch {
	case at.detail != "":
		return "; " + at.detail
	case at.name == "display" || at.name == "get_ipython":
		return "; only a kernel provides it, so import it from IPython"
	case at.name == "__file__":
		return "; a notebook has no file name, so use `pathlib.Path.cwd()`"
	case isPlatformName(at.name):
		return "; if the platform provides it, list it under `globals` in nbcheck.yaml"
	}
	if likely := d.likelyName(at, bound); likely != "" {
		return "; did you mean `" + likely + "`?"
	}
	return "; define or import it"
}

// likelyName returns the name that an unbound one is a slip for, if any.
func (d *document) likelyName(at occurrence, bound func() []string) string {
	if len(d.reported) > maxSuggestions {
		return ""
	}
	candidates := append(bound(), localsAt(at)...)
	// There are so many builtins that one is next to most short words, and few have attributes.
	if len(at.name) > 4 && !strings.HasPrefix(at.Code.Value[at.end:], ".") {
		candidates = slices.AppendSeq(candidates, strings.FieldsSeq(builtinNames))
	}
	likely, _ := diag.LikelyName(at.name, slices.Values(candidates))
	if likely+"s" == at.name && (isBuiltin(likely) || strings.Contains(at.Code.Value, likely+" in ")) { // inputs; for row in rows
		return ""
	}
	return likely
}

// isPlatformName lists the names that hosted notebooks and workflow tools are known to provide.
var isPlatformName = wordSet("dbutils displayHTML glueContext mssparkutils notebookutils sc snakemake spark sqlContext")

// localsAt returns the variables of the functions and comprehensions around an occurrence.
func localsAt(at occurrence) []string {
	if !at.is(deferred | conditional) {
		return nil
	}
	module, err := python.Parse(at.Code.Value, python.IPython|python.Fragment)
	if err != nil {
		return nil
	}
	defer module.Release()
	var names []string
	for _, use := range module.Uses {
		if around := use.Scope.Node; use.Action == python.Bind && around.Start <= at.start && at.end <= around.End {
			names = append(names, use.Symbol.Name)
		}
	}
	return names
}
