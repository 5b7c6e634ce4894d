package shell

import (
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// lenientLines lists the lines from `set +e` to `set -e`, on which a command may fail, as the
// driver reads them. It cannot see for itself, since errexit is off to begin with. If the script
// goes on after errors, it starts as if with `set +e`.
func lenientLines(name, script string, goesOn bool) string {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return ""
	}
	var lines strings.Builder
	var from uint // the line of a `set +e` that is in force
	if goesOn {
		from = 1
	}
	endBefore := func(end uint) {
		for line := from; from > 0 && line < max(end, from+1); line++ {
			fmt.Fprintf(&lines, " %s:%d ", name, line)
		}
		from = 0
	}
	for node := range syntax.Preorder(file) {
		if call, ok := node.(*syntax.CallExpr); ok && setsErrexit(call, "-") {
			endBefore(call.Pos().Line())
		} else if ok && from == 0 && setsErrexit(call, "+") {
			from = call.Pos().Line()
		}
	}
	endBefore(file.End().Line() + 1)
	return lines.String()
}

func setsErrexit(call *syntax.CallExpr, sign string) bool {
	if len(call.Args) < 2 || call.Args[0].Lit() != "set" {
		return false
	}
	options, ok := strings.CutPrefix(call.Args[1].Lit(), sign)
	return ok && (strings.Contains(options, "e") || slices.ContainsFunc(call.Args, func(word *syntax.Word) bool { return word.Lit() == "errexit" }))
}
