package normal

import (
	"regexp"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"nbcheck/internal/lazy"
)

// This file finds which hex and which words an output uses as ids. ids.go renumbers them.

// detectLibraries looks for the libraries whose ids have no shape of their own.
func (d *ids) detectLibraries(source string) {
	d.selected, d.referenced = namesIn(source, classSelector), namesIn(source, numberedReference)
	d.bokeh = d.bokeh || strings.Contains(source, "Bokeh") || strings.Contains(source, "bokeh") || strings.Contains(source, "data-root-id")
	if !strings.Contains(source, "vega-lite") {
		return
	}
	d.vega = true
	for _, match := range altairName().FindAllStringSubmatch(source, -1) {
		d.words[match[1]] = true
	}
	// Altair names data by its hash, which would defeat the tolerance. The data itself is there too.
	if strings.Contains(source, `"datasets"`) {
		for _, after := range strings.Split(source, `"data-`)[1:] {
			if hash := after[:hexEnd(after, 0)]; len(hash) >= longHex {
				d.declared[hash] = true
			}
		}
	}
}

// namesIn returns a function that finds, once, all that a pattern's group matches.
func namesIn(source string, pattern func() *regexp.Regexp) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		names := map[string]bool{}
		for _, match := range pattern().FindAllStringSubmatch(source, -1) {
			names[match[1]] = true
		}
		return names
	})
}

var (
	classSelector = lazy.Regexp(`\.([\w-]+)`)
	// An id that ends in a running number, where a style, a label or a script refers to it. A link may lead to data,
	// and more digits may be hex.
	numberedReference = lazy.Regexp(`(?:(?:^|[^"'\w]|\(["'])#|\bfor=["']|\(["'])([A-Za-z][A-Za-z_-]*[-_]\d{1,4})\b`)
	// A counter, or since Altair 6 a hash of the chart, which would defeat the tolerance. Its quotes may be escaped.
	altairName  = lazy.Regexp(`name(?:[\\"' :]|&[#\w;]{2,8};)+((?:param|view)_(?:[0-9a-f]{16}|\d+))(?:\b|_)`)
	declaration = lazy.Regexp(`(?:\b(?:var|let|const|function) +|(?:\s|%20)id=(?:\\?["']|%22))[\w$-]*_$`)
	colourLabel = lazy.Regexp(`(?i)(?:#|(?:^|[^a-z])(?:colou?r|bg|fg|background|text|fill|stroke|border|swatch|hex|rgba?)[-_]?)$`)
)

// declare notes the generated parts of an attribute that holds ids.
func (d *ids) declare(value string) { d.declareIf(value, func() bool { return true }) }

// declareClasses is stricter, as a class says how an element looks: a few digits in one make an id
// only if it is there to be selected.
func (d *ids) declareClasses(value string) {
	for class := range strings.FieldsSeq(value) {
		d.declareIf(class, func() bool { return d.selected()[class] })
	}
}

// declareInScript notes the generated parts of the variables that a script declares, which folium
// makes for every layer, and of the ids in the markup that it writes.
func (d *ids) declareInScript(source string) {
	const longestName = 60
	for at := 0; ; {
		next := strings.IndexByte(source[at:], '_')
		if next < 0 {
			return
		}
		at += next + 1
		if end := hexEnd(source, at); end-at >= longHex && declaration().MatchString(source[max(at-longestName, 0):at]) {
			d.declare(source[at:end])
		}
	}
}

func (d *ids) declareIf(value string, shortCounts func() bool) {
	const longestLabel = len("-background-")
	for at := 0; at < len(value); at++ {
		end := hexEnd(value, at)
		generated := end-at >= longHex || end-at >= shortHex && afterSeparator(value, at) && wordEnd(value, at) == end && shortCounts()
		isColour := generated && end-at <= len("rrggbbaa") && colourLabel().MatchString(value[max(at-longestLabel, 0):at])
		if generated && !isColour && !compactDate().MatchString(value[at:end]) {
			d.declared[value[at:end]] = true
		}
		at = end
	}
}

// marimoChildren holds a JSON object whose keys are ids, which begin with their cell's place.
const marimoChildren = "data-element-ids"

func (n *Normaliser) declareIDs(element *html.Node) {
	for _, attribute := range element.Attr {
		switch key := attribute.Key; {
		case key == "random-id" || key == "object-id", key == "id" && isGreatTable(element, attribute.Val):
			n.ids.words[attribute.Val] = !strings.HasPrefix(attribute.Val, "id_")
		case key == "id" && element.Namespace == "" && n.ids.referenced()[attribute.Val]:
			n.ids.words[attribute.Val] = !strings.Contains(attribute.Val, "id_")
		case key == marimoChildren:
			for id := range gjson.Parse(attribute.Val).Map() {
				n.ids.words[id] = !strings.HasPrefix(id, "id_")
			}
		case key == "class":
			n.ids.declareClasses(attribute.Val)
		case key == "id" || key == "for" || key == "name" && element.DataAtom != atom.Meta, namesElement(key):
			n.ids.declare(attribute.Val)
		}
	}
}

// namesElement tells an attribute that identifies a part of the page from data, such as `data-order-id`.
func namesElement(key string) bool {
	switch strings.TrimPrefix(key, "aria-") {
	case "controls", "describedby", "details", "labelledby", "owns":
		return true
	}
	owner, isID := strings.CutSuffix(key, "-id")
	switch owner[strings.LastIndexByte(owner, '-')+1:] {
	case "data", "cell", "chart", "element", "figure", "model", "output", "plot", "root", "tab", "table", "target", "view", "widget":
		return isID
	}
	return strings.HasSuffix(key, "-uid")
}

// isGreatTable knows the element that great_tables names with ten random letters.
func isGreatTable(element *html.Node, id string) bool {
	if len(id) != 10 {
		return false
	}
	for child := range element.ChildNodes() {
		if child.DataAtom == atom.Style && child.FirstChild != nil && strings.Contains(child.FirstChild.Data, "#"+id+" .gt_table") {
			return true
		}
	}
	return false
}
