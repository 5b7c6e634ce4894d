package normal

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"nbcheck/internal/compare"
	"nbcheck/internal/config"
	"nbcheck/internal/object"
	"nbcheck/internal/plainjson"
)

// markupWithIDs has the shapes that libraries write. {kind N} stands for the Nth id of a kind.
var markupWithIDs = []string{
	`<style>#T_{styler 1}_row0_col1, #T_{styler 1} td {color: red}</style><table id="T_{styler 1}"><tr><td id="T_{styler 1}_row0_col1">1</td></tr></table>`,
	`<div id="{uuid 1}" class="plotly-graph-div"></div><script>Plotly.newPlot("{uuid 1}", [{"uid": "{uuid 2}", "y": [1.5]}])</script>`,
	`<div id="{uuid 3}" data-root-id="{bokeh 1}"></div><script>Bokeh.embed({"{uuid 4}": {"roots": [{"id": "{bokeh 1}", "x": {"id": "{bokeh 2}"}}]}, "{uuid 5}": {}})</script>`,
	`<style>#altair-viz-{bare 1}.vega-embed {width: 100%}</style><div id="altair-viz-{bare 1}"></div>` +
		`<script>embed("altair-viz-{bare 1}", {"$schema": "vega-lite", "data": {"name": "data-{hash 1}"}, "datasets": {"data-{hash 1}": [1]}, "name": "view_{half 1}_0", "params": [{"name": "{param 1}", "views": ["view_{half 1}_0"]}]})</script>`,
	`<svg><g clip-path="url(#p{hex 1})"><use xlink:href="#m{hex 2}"/></g><defs><path id="m{hex 2}"/><clipPath id="p{hex 1}"/></defs></svg>`,
	`<marimo-ui-element object-id="{marimo 1}" random-id="{uuid 6}"><marimo-dict data-element-ids='{"{marimo 2}": "a", "{marimo 3}": "b"}'></marimo-dict></marimo-ui-element>`,
	`<script type="application/vnd.jupyter.widget-view+json">{"model_id": "{bare 2}"}</script><script>{"state": {"{bare 2}": {"layout": "IPY_MODEL_{bare 3}"}, "{bare 3}": {}}}</script>`,
	`<input id="section-{uuid 7}"><label for="section-{uuid 7}">x</label>`,
	"<script>var layer_{hash 2} = L.tileLayer(); function geo_json_{hash 3}_add() {}\n layer_{hash 2}.bind(geo_json_{hash 3}_add, `<b id=\"html_{hash 4}\">`)</script>",
	`<div id="cell-id={short 1}">text</div>`,
}

var placeholder = regexp.MustCompile(`\{([a-z]+) (\d)\}`)

// withIDs fills in a fresh, distinct id for each placeholder.
func withIDs(random *rand.Rand, markup string) string {
	hex := func(n int) string { return fmt.Sprintf("%016x%016x", random.Uint64(), random.Uint64())[:n] }
	chosen, counter := map[string]string{}, 1000+random.IntN(9000)
	return placeholder.ReplaceAllStringFunc(markup, func(key string) string {
		if chosen[key] == "" {
			counter += 1 + random.IntN(500)
			uuid := hex(8) + "-" + hex(4) + "-4" + hex(3) + "-a" + hex(3) + "-" + hex(12)
			chosen[key] = map[string]string{
				"uuid": uuid, "bare": strings.ReplaceAll(uuid, "-", ""), "hash": hex(32), "half": hex(16), "hex": hex(10), "short": hex(8), "styler": hex(5),
				"bokeh": fmt.Sprint("p", counter), "param": fmt.Sprint("param_", counter), "marimo": fmt.Sprintf("c%03d-%d", random.IntN(99), counter),
			}[placeholder.FindStringSubmatch(key)[1]]
		}
		return chosen[key]
	})
}

func mixture(random *rand.Rand, parts []string, separators ...string) string {
	var out strings.Builder
	for range 1 + random.IntN(6) {
		out.WriteString(parts[random.IntN(len(parts))] + separators[random.IntN(len(separators))])
	}
	return out.String()
}

func TestRenamingIDsChangesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	rules, _ := Compile(config.SnapshotRules{}, nil)
	for range 400 {
		markup := mixture(random, markupWithIDs, "", "\n")
		first, second := rules.New(object.Set{}).HTML(withIDs(random, markup)), rules.New(object.Set{}).HTML(withIDs(random, markup))
		if first != second {
			t.Fatalf("%s\ngave\n%s\nand\n%s", markup, first, second)
		}
	}
}

func TestWidgetModelsMayComeInAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	rules, _ := Compile(config.SnapshotRules{}, nil)
	page := func(first, second int) string {
		models := []string{
			fmt.Sprintf(`"{bare 1}": {"model_name": "Slider", "state": {"value": %d, "layout": "IPY_MODEL_{bare 4}"}}`, first),
			fmt.Sprintf(`"{bare 2}": {"model_name": "Slider", "state": {"value": %d, "layout": "IPY_MODEL_{bare 5}"}}`, second),
			`"{bare 3}": {"model_name": "Box", "state": {"children": ["IPY_MODEL_{bare 7}"]}}`,
			`"{bare 7}": {"model_name": "Slider", "state": {"value": 1, "layout": "IPY_MODEL_{bare 6}"}}`,
			`"{bare 4}": {"model_name": "Layout"}`, `"{bare 5}": {"model_name": "Layout"}`, `"{bare 6}": {"model_name": "Layout"}`, `"{bare 8}": {"model_name": "Layout"}`,
		}
		random.Shuffle(len(models), func(i, j int) { models[i], models[j] = models[j], models[i] })
		return rules.New(object.Set{}).Page(withIDs(random,
			`<script>{"model_id": "{bare 1}"}</script><script>{"model_id": "{bare 2}"}</script><script>{"state": {`+strings.Join(models, ",")+`}}</script>`))
	}
	want := page(1, 1)
	for range 50 {
		if got := page(1, 1); got != want || rules.New(object.Set{}).Page(got) != got {
			t.Fatalf("got\n%s\nand\n%s", want, got)
		}
	}
	if page(1, 2) == page(2, 1) {
		t.Error("two sliders swapped their values unseen")
	}
}

func TestNormalisingIsIdempotent(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	texts := append([]string{"", "<", "&amp;", "é", "\xff", "\r", "\x1b[A", `"`, `\`, "data:image/png;base64,AAAA"}, data...)
	for _, c := range noise {
		texts = append(texts, c[0])
	}
	markup := append(append([]string{
		"<pre>\n\n a  b</pre>", "<b> x </b>", "<br>", "<!-- c -->", "<textarea> a\n</textarea>", "<ul><li>a<li>b</ul>", `<p style="a : b ; ">c</p>`,
		`<script>if (a<b) { f('</p>', {"b":1e3,"a":"\u003c/script>"}) }</script>`, `<iframe srcdoc="<p> a &amp;amp; b</p>"></iframe>`,
		svgImage(`<svg><text fill="#fff"> 5% </text></svg>`), `<p data-x='{"a": "<b id=\"x-0123456789\"></b>"}'>d</p>`,
	}, markupWithIDs...), texts...)
	rules, _ := Compile(config.SnapshotRules{Presets: []string{presetNumPy, presetTimestamps, presetDurations}}, nil)
	for range 400 {
		text, page := mixture(random, texts, " ", "\n"), withIDs(random, mixture(random, markup, " ", "\n"))
		value := fmt.Sprintf(`{"z": %s, "%s": [1.50, 1e3, {"b": null, "a": %s}]}`, plainjson.Quote(text), withIDs(random, "{uuid 1}"), plainjson.Quote(page))
		for _, c := range []struct {
			normalise func(*Normaliser, string) string
			given     string
		}{{(*Normaliser).Text, text}, {(*Normaliser).File, text}, {(*Normaliser).HTML, page}, {(*Normaliser).Page, page}, {(*Normaliser).JSON, value}} {
			objects := object.Set{}
			once := c.normalise(rules.New(objects), c.given)
			if twice := c.normalise(rules.New(objects), once); twice != once {
				t.Fatalf("%q\ngave\n%s\nand then\n%s", c.given, once, twice)
			}
		}
	}
}

func TestEveryTemporaryNameGivesTheSameText(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	rules, _ := Compile(config.SnapshotRules{}, nil)
	rules = rules.For(`import tempfile; PREFIX = "my"`, `mkdtemp(<i>prefix</i>=<b>&#39;job.&#39;</b>, dir=folder)`)
	for _, prefix := range []string{"tmp", "my", "run_", "tea-shop-", "out/job.", "out/tmp"} {
		seen := map[string]bool{}
		for range 1000 {
			name := []byte(prefix)
			for range 8 {
				name = append(name, "abcdefghijklmnopqrstuvwxyz0123456789_"[random.IntN(37)])
			}
			seen[rules.New(nil).Text("/tmp/"+string(name)+"/a.csv")] = true
		}
		if len(seen) != 1 {
			t.Errorf("%s: got %v", prefix, seen)
		}
	}
}

func TestLongTablesAreWrittenAsShortOnesAre(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	rows := []string{
		"<tr><td>1.5</td><th> a &amp; b&lt; &copy </th></tr>", "<tr>\n <td></td>\n <td>DEBUG</td>\n</tr>", "<tr></tr>", "<tr><td>/tmp/tmpab_3x9zq " + uuidA + "</td></tr>",
	}
	others := []string{
		"<table>", "<table>", "<table><thead>", "</table>", "<b>", "<tr><td>", "<tr><td>a</th></tr>", "<tr><td><i>a</i></td></tr>", "text",
		"<pre><table>", "<script>", "<!--", "<svg>", "<template>", "<select>", `<p title="`, "<tr " + runAttribute + "=9>",
	}
	settings := config.SnapshotRules{IgnoreLines: []string{"DEBUG"}}
	lifting := normaliser(t, settings).rules
	settings.Drop = []string{"no-such-element"}
	parsing, lifted := normaliser(t, settings).rules, 0
	for range 60 {
		long := func() string { return strings.Repeat(mixture(random, rows, "", "\n "), 150) }
		markup := others[random.IntN(len(others))] + long() + others[random.IntN(len(others))] + long()
		if got, want := lifting.New(nil).HTML(markup), parsing.New(nil).HTML(markup); got != want {
			t.Fatalf("%.200s\n%s", markup, compare.Diff(want, got))
		}
		if _, runs, _ := lifting.New(nil).parse(markup, false); runs != nil {
			lifted++
		}
	}
	if lifted < 5 {
		t.Errorf("only %d tables took the short way", lifted)
	}
}
