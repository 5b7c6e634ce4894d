package rst

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"nbcheck/internal/python"
	"nbcheck/internal/source"
)

// Clipping names the options with which a directive shows less than a whole file.
var Clipping = []string{"pyobject", "lines", "start-after", "start-at", "end-before", "end-at", "start-line", "end-line"}

// clipLiteral returns the lines of a file that `literalinclude` shows, or what the file lacks. The
// options apply in Sphinx's order.
func clipLiteral(text *source.Text, n *Node) (shown *source.Text, fault string) {
	if n.Has("diff") {
		return nil, ""
	}
	var lines []part
	for _, l := range splitLines(text.Value) {
		lines = append(lines, part{l.start - l.indent, l.end})
	}
	if name, _ := n.Option("pyobject"); name != "" {
		first, last, known := findObject(text, name)
		if !known {
			return nil, ""
		}
		if first == 0 {
			return nil, "defines no `" + name + "`, which :pyobject: names"
		}
		// A definition's node runs on through the comments below it.
		for last > first && strings.HasPrefix(strings.TrimSpace(text.Value[lines[last-1].start:lines[last-1].end])+"#", "#") {
			last--
		}
		lines = lines[first-1 : last]
	}
	for _, option := range [...]string{"start-at", "start-after", "end-at", "end-before"} {
		sought, _ := n.Option(option)
		if sought == "" {
			continue
		}
		from := 0
		if option == "end-before" { // which never takes the first line
			from = min(1, len(lines))
		}
		at := slices.IndexFunc(lines[from:], func(l part) bool { return strings.Contains(text.Value[l.start:l.end], sought) })
		if at < 0 {
			return nil, lacks(sought, option)
		}
		at += from
		if option == "start-after" || option == "end-at" {
			at++
		}
		if strings.HasPrefix(option, "start") {
			lines = lines[at:]
		} else {
			lines = lines[:at]
		}
	}
	if numbers, _ := n.Option("lines"); numbers != "" {
		picked, inRange := pickLines(lines, numbers)
		if !inRange {
			return nil, "has " + strconv.Itoa(len(lines)) + " lines to show, and :lines: asks for " + numbers
		}
		lines = picked
	}
	if len(lines) == 0 {
		return nil, ""
	}
	return joinParts(text, lines), ""
}

// pickLines reads numbers such as "1,3,5-10,20-". It stops picking once it has as many as the file.
func pickLines(lines []part, numbers string) (picked []part, inRange bool) {
	for span := range strings.SplitSeq(numbers, ",") {
		from, to, isRange := strings.Cut(strings.TrimSpace(span), "-")
		if !isRange {
			to = from
		}
		first, badFirst := strconv.Atoi(cmp.Or(strings.TrimSpace(from), "1"))
		last, badLast := strconv.Atoi(cmp.Or(strings.TrimSpace(to), strconv.Itoa(max(first, len(lines)))))
		if badFirst != nil || badLast != nil || first < 1 || first > last || last > len(lines) {
			return nil, false
		}
		if len(picked) < len(lines) {
			picked = append(picked, lines[first-1:last]...)
		}
	}
	return picked, true
}

// findObject returns the lines of a class, a function or a method, or 0 if the file has none of
// that name. That is not known of a file that does not parse.
func findObject(text *source.Text, name string) (first, last int, known bool) {
	module, err := python.Parse(text.Value, python.TopLevelAwait)
	if err != nil {
		return 0, 0, false
	}
	defer module.Release()
	var search func(n *python.Node, prefix string)
	search = func(n *python.Node, prefix string) {
		if n.Kind == python.FunctionDef || n.Kind == python.ClassDef {
			prefix += module.Text(n.Child(python.Name))
			if prefix == name {
				first, _ = text.LineAt(int(min(n.Start, n.First.Start)))
				last, _ = text.LineAt(int(n.End) - 1)
			}
			prefix += "."
		}
		for child := range n.Children() {
			search(child, prefix)
		}
	}
	search(module.Body, "")
	return first, last, true
}
