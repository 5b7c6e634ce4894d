package normal

import (
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A tree takes ten times the memory of a large table's text. So long runs of plain rows, which have
// no attribute and no markup in a cell, stay out of it: one empty row stands for each run.

const (
	runAttribute = "data-nbcheck-rows"
	longRun      = 4 << 10 // bytes
)

// parse returns a tree, and the rows that each stand-in in it stands for. A selector needs them all in the tree.
func (n *Normaliser) parse(source string, whole bool) (*html.Node, map[*html.Node]string, error) {
	if rest, runs := liftRows(source); len(runs) > 0 && len(n.rules.dropped) == 0 && !strings.Contains(source, runAttribute) {
		if root, err := parseHTML(rest, whole); err == nil {
			found := map[*html.Node]string{}
			findStandIns(root, runs, found)
			if len(found) == len(runs) {
				return root, found, nil
			}
		}
	}
	root, err := parseHTML(source, whole) // there are none, or some were in a script or outside a table
	return root, nil, err
}

func liftRows(source string) (rest string, runs []string) {
	var out strings.Builder
	for at, copied := 0, 0; ; {
		next := strings.Index(source[at:], "<tr>")
		if next < 0 {
			return out.String() + source[copied:], runs
		}
		start := at + next
		for at = start; ; {
			size := plainRow(source[at:], func(_, _ string) {})
			at += size
			if size == 0 {
				break
			}
		}
		if at-start >= longRun {
			out.WriteString(source[copied:start] + "<tr " + runAttribute + "=" + strconv.Itoa(len(runs)) + "></tr>")
			runs, copied = append(runs, source[start:at]), at
		}
		at = max(at, start+1)
	}
}

// plainRow visits the cells of the row that text starts with, and returns its size if it is plain.
func plainRow(text string, visit func(tag, content string)) int {
	rest, isRow := strings.CutPrefix(skipSpaces(text), "<tr>")
	for isRow {
		rest = skipSpaces(rest)
		if strings.HasPrefix(rest, "</tr>") {
			return len(text) - len(rest) + len("</tr>")
		}
		if !strings.HasPrefix(rest, "<td>") && !strings.HasPrefix(rest, "<th>") {
			break
		}
		tag := rest[1:len("<td>")] // with its closing bracket
		content, after, _ := strings.Cut(rest[len("<td>"):], "<")
		isRow = strings.HasPrefix(after, "/") && strings.HasPrefix(after[1:], tag)
		if isRow {
			visit(tag[:len("td")], content)
			rest = after[len("/td>"):]
		}
	}
	return 0
}

// findStandIns finds those that the parser took for rows of a table in which white space shows nothing.
func findStandIns(parent *html.Node, runs []string, found map[*html.Node]string) {
	inTable := parent.Namespace == "" && (parent.DataAtom == atom.Tbody || parent.DataAtom == atom.Thead || parent.DataAtom == atom.Tfoot)
	for node := range parent.ChildNodes() {
		if inTable && len(node.Attr) == 1 && node.Attr[0].Key == runAttribute {
			number, _ := strconv.Atoi(node.Attr[0].Val)
			found[node] = runs[number]
		} else if !isPreformatted(node) {
			findStandIns(node, runs, found)
		}
	}
}

// rows writes a run of plain rows as element would.
func (w *htmlWriter) rows(run string) {
	for run != "" {
		w.breakLine()
		w.write(true, "<tr>")
		run = run[plainRow(run, func(tag, content string) {
			w.write(true, "<", tag, ">")
			w.text(w.dropLines(html.UnescapeString(content)))
			w.write(true, "</", tag, ">")
		}):]
		w.write(true, "</tr>\n")
	}
}
