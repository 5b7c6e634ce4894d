package normal

import (
	"encoding/base64"
	"strings"
	"testing"
	"testing/fstest"

	"nbcheck/internal/config"
	"nbcheck/internal/object"
)

func normaliser(t *testing.T, settings config.SnapshotRules) *Normaliser {
	t.Helper()
	rules, err := Compile(settings, fstest.MapFS{"nbval.cfg": {Data: []byte(
		"\ufeff[dates]\r\nregex: (?<=on )\\d+/(?P<month>\\d+)\r\nreplace: DAY/\\g<month>\r\n[apart]\r\nregex: kept\r\n\r\nreplace: lost\r\n")}})
	if err != nil {
		t.Fatal(err)
	}
	return rules.New(object.Set{})
}

const (
	uuidA = "3f2b8c1e-9d4a-4b7e-8a21-0c5d6e7f8a9b"
	uuidB = "a1b2c3d4-1111-4222-9333-444455556666"
)

var noise = [][2]string{
	{"\x1b[1;31mred\x1b[0m", "red"},
	{" 5%|#  |\r50%|## |\r100%\ndone\r\n", "100%\ndone\n"},
	{"<Tea object at 0x7f3a2c1b9d50>", "<Tea object at 0x[address]>"},
	{"Generator(PCG64) at 0x7F3A2C1B9D50", "Generator(PCG64) at 0x[address]"},
	{"&{0xc000012345}", "&{0x[address]}"},
	{"/tmp/tmpab_3x9zq/out.csv", "$TMP/tmp[random]/out.csv"},
	{"/tmp/run-ab_3x9zq /tmp/tmp.Ab3dE6gH9j /tmp/x123456789/b /tmp/tea.csv", "$TMP/run-[random] $TMP/tmp.[random] $TMP/x[random]/b $TMP/tea.csv"},
	{"<Thread(Thread-1 (f), stopped 140322524718784)>", "<Thread(Thread-1 (f), stopped [address])>"},
	{"/tmp/ipykernel_4242/1234567.py:1: Warning", "$TMP/ipykernel_[pid]/[cell].py:1: Warning"},
	{"CPU times: user 3 µs, sys: 1 ms, total: 1 ms\nWall time: 1min 2s", "CPU times: [time]\nWall time: [time]"},
	{"1.2 ms ± 3 μs per loop (mean ± std. dev. of 7 runs, 1,000 loops each)", "[time] per loop"},
	{"100%|##| 3/3 [00:01<00:00, 2.95it/s]", "100%|[bar]| 3/3 [[time]]"},
	{"Working... ━━━━━━ 100% 0:00:07\n━━━━━━ 2/2 MB 3.4 MB/s", "Working... ━━━━━━ 100% [time]\n━━━━━━ 2/2 MB [time]"},
	{"[####] | 100% Completed | 105.11 ms", "[####] | 100% Completed | [time]"},
	{"[CV 1/2] END ...C=2; total time=   0.1s\n[Pipeline] (step 1 of 2) Processing a, total= 1.2min", "[CV 1/2] END ...C=2; total time=[time]\n[Pipeline] (step 1 of 2) Processing a, total=[time]"},
	{"[Parallel(n_jobs=1)]: Done 2 out of 9 | elapsed:    0.3s remaining:    1.0s", "[Parallel(n_jobs=1)]: Done 2 out of 9 | elapsed: [time] remaining: [time]"},
	{"4 function calls in 0.021 seconds\n ncalls  tottime  percall\n  3/1  0.010  0.003  0.021  0.021 a.py:1(f)", "4 function calls in [time] \n ncalls  tottime  percall\n  3/1 [time] a.py:1(f)"},
	{"Date:   Sat, 02 Jan 2027   AIC: 1.5\nTime:   05:04:35\nNo. Observations: 40", "Date:   [time]   AIC: 1.5\nTime:   [time]\nNo. Observations: 40"},
	{"Date:   2027-01-02 05:04 BIC: 1.5\nNo. Observations: 40", "Date:   [time] BIC: 1.5\nNo. Observations: 40"},
	{`\textbf{Time:} & 05:04:35 & Date: & 2027-01-02 05:04 & No. Observations:`, `\textbf{Time:} & [time] & Date: & [time] & No. Observations:`},
	{"<Task finished name='Task-73' result=2>", "<Task finished name='Task-[id]' result=2>"},
	{"<function f.<locals>.<lambda> at 0x02A3B2F0> <a.B at 0x1f3c2d0> <zip at 0x104ab3c40>", "<function f.<locals>.<lambda> at 0x[address]> <a.B at 0x[address]> <zip at 0x[address]>"},
	{"<generator object <genexpr> at 0xb6f3c2ac> <Buffer address=0x7f2e89d06d50 size=2>", "<generator object <genexpr> at 0x[address]> <Buffer address=0x[address] size=2>"},
	{"<function <la...x7f2ec933fb00> State(M...0x7F2E9DBA7540 <a.B o...t 0x104ab3c40>", "<function <la...0x[address]> State(M...0x[address] <a.B o...0x[address]>"},
	{"<Process name='Process-1' pid=7 parent=2 stopped> figure(id='p1062', ...)", "<Process name='Process-1' pid=[pid] parent=[pid] stopped> figure(id='[id]', ...)"},
	{uuidA + " " + uuidB + " " + strings.ReplaceAll(uuidA, "-", ""), "uuid_1 uuid_2 uuid_1"},
	{"<environment: 0x55d0c8a7b2e8> <bytecode: 0x1049a3c58>", "<environment: 0x[address]> <bytecode: 0x[address]>"},
	{"{'fit_time': array([0.0008,\n 0.004]), 'test_score': array([0.9])}", "{'fit_time': [time], 'test_score': array([0.9])}"},
	{"numpy in /opt/a/lib/python3.13/site-packages (2.5) $ENV/lib/python3.12/site-packages/a.py", "numpy in $PACKAGES (2.5) $PACKAGES/a.py"},
	{"bell\a", `bell\x07`},
}

var data = []string{
	"2024-05-06 12:30:01", "0xDEADBEEF", "mask at 0x00ff", "<Register value=0x12345678>", "1.10", "1234567890123",
	"d41d8cd98f00b204e9800998ecf8427e", "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
	"6ba7b810-9dad-11d1-80b4-00c04fd430c8", "took 3 s", "data/tmp/tmpabcdefgh", "/tmp2/x", "np.float64(2.5)", "a  b \n\tc", "T_a1b2c",
	"<Device mac 0x0011223344a0>", "<Key 0xdeadbeefcafe>", "<Register at 0x40021000>", "<Section .text at 0x401000>", "<Symbol main @ 0x08000400>", "<Page at 0xffffffff81000000>", "<Pin address=0x40021000>",
	"Date:   Sat, 02 Jan 2027\nTime:   05:04:35", "total= 3s", "│ ━━━━━━ 0:00:07 │", "50%|##  | done",
}

func TestText(t *testing.T) {
	for _, c := range noise {
		if got := normaliser(t, config.SnapshotRules{}).Text(c[0]); got != c[1] {
			t.Errorf("%q: got %q, want %q", c[0], got, c[1])
		}
	}
	for _, text := range data {
		if got := normaliser(t, config.SnapshotRules{}).Text(text); got != text {
			t.Errorf("%q is data, and became %q", text, got)
		}
	}
}

func TestChosenTemporaryNamesAreData(t *testing.T) {
	rules, _ := Compile(config.SnapshotRules{}, nil)
	rules = rules.For(`months = ["february"]; open("/tmp/tmp_results.csv"); port = 123456; f"/tmp/run_{id}"; "/tmp/tmp_" + name`, "")
	for _, name := range []string{
		"results_a.csv", "measurements", "report_final.csv", "backup-20240101.tar", "out/model_baseline.pkl",
		"report-february.csv", "tmp_results.csv", "job123456", "model_baseline.pkl", "order_654321.json", "run_baseline", "run_654321",
		"tmp_returns.csv", "tmpl_template.html", "sales_2024_q01", "backup-20240101120000",
	} {
		if got := rules.New(nil).Text("/tmp/" + name); got != "$TMP/"+name {
			t.Errorf("%s became %s", name, got)
		}
	}
}

func TestGoTemporaryNames(t *testing.T) {
	rules, _ := Compile(config.SnapshotRules{}, nil)
	got := rules.For(`os.CreateTemp(folder, "a*-b.txt")`, "").New(nil).Text("/tmp/out/a3242051714-b.txt")
	if want := "$TMP/out/a[random]-b.txt"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestGoPointers(t *testing.T) {
	for code, want := range map[string]string{"fmt.Println(&v)": "0x[address]", `fmt.Printf("%#x", v)`: "0x39ec70b5a0c8"} {
		if got := normaliser(t, config.SnapshotRules{}).GoPointers("0x39ec70b5a0c8", code); got != want {
			t.Errorf("%s: got %q, want %q", code, got, want)
		}
	}
}

func svgImage(drawing string) string {
	return `<img src="data:image/svg+xml;base64,` + base64.StdEncoding.EncodeToString([]byte(drawing)) + `">`
}

func frame(page string) string {
	return `<iframe src="data:text/html;charset=utf-8;base64,` + base64.StdEncoding.EncodeToString([]byte(page)) + `"></iframe>`
}

func searchDiagram(seconds, score string) string {
	return `<table><tr><td>refit_time_: float<br>Seconds</td> <td class="fitted-att-type">float</td> <td>` + seconds +
		`</td><td>{&#x27;me...me&#x27;: array([` + seconds + `]), &#x27;me...re&#x27;: array([` + score + `])}`
}

func TestColoursHideNothingFromRedaction(t *testing.T) {
	rules, _ := Compile(config.SnapshotRules{Replace: []config.Replacement{{Regex: `key-\d+`, With: "KEY", Secret: true}}}, nil)
	var failed error
	redact := rules.Redactor(map[string]string{"/srv/tea": "$PROJECT"}, strings.NewReplacer("a<1", "[$A]").Replace, &failed)
	for given, want := range map[string]string{
		"\x1b[1mkept\x1b[0m\n\x1b[2Kkey-\x1b[1;36m123\x1b[0m a\x1b[1m<1":                       "\x1b[1mkept\x1b[0m\n\x1b[2KKEY [$A]",
		`<pre><span style="a">/srv/</span><span style="b">tea</span> key-<span>4</span></pre>`: "<pre>$PROJECT KEY</pre>",
	} {
		if got := redact(given); got != want || failed != nil {
			t.Errorf("got %q and %v, want %q", got, failed, want)
		}
	}
}

func TestFitTimesInTables(t *testing.T) {
	for _, c := range [][2]string{
		{"fit_time      0.00143\ntest_score    0.96000", "fit_time [time]\ntest_score    0.96000"},
		{"    fit_time  score_time  test_score\né  10.000862    0.000437    0.966667\n\nb  10.000862", " fit_time score_time  test_score\né [time] [time]    0.966667\n\nb  10.000862"},
	} {
		if got := normaliser(t, config.SnapshotRules{}).Text(c[0]); got != c[1] {
			t.Errorf("%q: got %q, want %q", c[0], got, c[1])
		}
	}
}

func fitTimes(time, score string) string {
	return "<table><tr><th></th><th>fit_time</th><th>test_score</th></tr><tr><th>0</th><td>" + time + "</td><td>" + score + "</td></tr></table>"
}

func TestHTML(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"<p b=1  a='2'>x\n  y</p> <!-- c -->", `<p a="2" b="1">x y</p>`, true},
		{`<style>#plot_7 p{}</style><p id="plot_7">`, `<style>#plot_12 p{}</style><p id="plot_12">`, true},
		{`<p id="a-7"><script>get("a-7")</script>`, `<p id="a-8"><script>get("a-8")</script>`, true},
		{`<p id="order-7"><a href="#order-7">`, `<p id="order-8"><a href="#order-8">`, false},
		{fitTimes("0.1", "0.9"), fitTimes("0.25", "0.9"), true},
		{fitTimes("0.1", "0.9"), fitTimes("0.1", "0.8"), false},
		{"<table> <tr> <td> 1 </td></tr></table>", "<table><tbody><tr><td>1</td></tr></tbody></table>", true},
		{`<script>f({"b": 1, "a": [1.50]})</script>`, `<script> f({"a":[1.5],"b":1}) </script>`, true},
		{`<p data-x='{"b": 1, "a": 2}'>`, `<p data-x='{"a":2,"b":1}'>`, true},
		{"<style>p { color: red; }</style>", "<style>p{color:red}</style>", true},
		{svgImage(`<svg><metadata>Monday</metadata><g id="p0123456789"/></svg>`), svgImage(`<svg><g id="pabcdef0123"/></svg>`), true},
		{`<marimo-progress data-rate="1.5">`, `<marimo-progress data-rate="2.5">`, true},
		{svgImage(`<svg><g x="1"/></svg>`), svgImage(`<svg><g x="2"/></svg>`), false},
		{`<h2 id="post-20240101">`, `<h2 id="post-20240102">`, false},
		{`<p class="bg-ff0000">`, `<p class="bg-00ff00">`, false},
		{`<p class="heat-ff0000">`, `<p class="heat-00ff00">`, false},
		{`<p class="bg-[#ff000080]" id="swatch-ff0000">`, `<p class="bg-[#00ff0080]" id="swatch-ff0000">`, false},
		{`<p id="swatch-ff0000">`, `<p id="swatch-00ff00">`, false},
		{`<p data-order-id="12345678">`, `<p data-order-id="12345679">`, false},
		{`<p aria-valuenow="12345678">`, `<p aria-valuenow="12345679">`, false},
		{`<p data-cell-id="1a2b3c4d" class="w-0a1b2c3d">`, `<p data-cell-id="5e6f7a8b" class="w-4e5f6a7b">`, true},
		{`<style>.w-1a2b3c{top:0}</style><p class="a w-1a2b3c">`, `<style>.w-4d5e6f{top:0}</style><p class="a w-4d5e6f">`, true},
		{frame(`<p id="html_` + uuidA + `">1`), frame(`<p id="html_` + uuidB + `">1`), true},
		{frame(`<p>1`), frame(`<p>2`), false},
		{`<pre><span>/tmp/</span><span>tmpab_3x9zq</span></pre>`, `<pre><span>/tmp/</span><span>tmp01234xyz</span></pre>`, true},
		{`<pre><span>&lt;a object at </span><span>0x7f3a2c1b9d50</span>&gt;</pre>`, `<pre><span>&lt;a object at </span><span>0x7f3a2c1b0000</span>&gt;</pre>`, true},
		{"<pre>/tmp/a\n<span style='color:red'>b</span></pre>", "<pre>/tmp/a\n<span style='color:blue'>b</span></pre>", false},
		{`<table><tr><th>Time:</th> <td>05:04:35</td><th>No. Observations:`, `<table><tr><th>Time:</th> <td>06:00:01</td><th>No. Observations:`, true},
		{searchDiagram("0.016", "0.96"), searchDiagram("0.2", "0.96"), true},
		{searchDiagram("0.016", "0.96"), searchDiagram("0.016", "0.97"), false},
		{`<script>{"name":"CustomJS","tags":[[139838205074400,1]]}</script>`, `<script>{"name":"CustomJS","tags":[[140329244089312,1]]}</script>`, true},
		{`<script>var sum = "md5_d41d8cd98f00b204e9800998ecf8427e"</script>`, `<script>var sum = "md5_d41d8cd98f00b204e9800998ecf8427f"</script>`, false},
		{`<script>docs_json = {"name":"Row00264"}</script>`, `<script>docs_json = {"name":"Row00281"}</script>`, true},
		{`<script>docs_json = {"name":"Tea00264"}</script>`, `<script>docs_json = {"name":"Tea00281"}</script>`, false},
		{"&lt;Bokeh Notebook handle for <strong>In[6]", "&lt;Bokeh Notebook handle for <strong>In[7]", true},
		{`<b title="bokeh.figure"></b><p>id&nbsp;=&nbsp;'p1062'`, `<b title="bokeh.figure"></b><p>id&nbsp;=&nbsp;'p1100'`, true},
		{"<pre>a  b</pre>", "<pre>a b</pre>", false},
		{"<b>a</b> <b>b</b>", "<b>a</b><b>b</b>", false},
		{`<script>f("a  b")</script>`, `<script>f("a b")</script>`, false},
		{`<p style="color:#a1b2c3">`, `<p style="color:#a1b2c4">`, false},
		{`<a href="/commit/0123456789abcdef">`, `<a href="/commit/0123456789abcdee">`, false},
		{"<td>d41d8cd98f00b204e9800998ecf8427e</td>", "<td>d41d8cd98f00b204e9800998ecf8427f</td>", false},
		{`<i id="` + uuidA + `"></i><i id="` + uuidB + `"></i><a href="#` + uuidA + `">`, `<i id="` + uuidA + `"></i><i id="` + uuidB + `"></i><a href="#` + uuidB + `">`, false},
	} {
		a, b := normaliser(t, config.SnapshotRules{}).HTML(c.a), normaliser(t, config.SnapshotRules{}).HTML(c.b)
		if (a == b) != c.same {
			t.Errorf("want same = %v:\n%s\n%s", c.same, a, b)
		}
	}
}

func TestExtractImages(t *testing.T) {
	line := strings.Repeat("AAAA", 19)
	for given, want := range map[string]struct {
		size  int
		after string
	}{
		"AAAA\n1234":           {3, "\n1234"},
		line + "\\\nAAA=\"":    {59, `"`},
		"\n" + line + "\nAAAA": {60, ""},
	} {
		objects := object.Set{}
		pieces, names := objects.Split(ExtractImages("data:image/png;base64,"+given, objects))
		if len(names) != 1 || len(objects[names[0]]) != want.size || pieces[1] != want.after {
			t.Errorf("%q: got %q and %q", given, pieces, names)
		}
	}
}

func TestUsersRules(t *testing.T) {
	for _, c := range []struct {
		settings    config.SnapshotRules
		given, want string
	}{
		{config.SnapshotRules{Replace: []config.Replacement{{Regex: `(\w+)=\d+`, With: `\1=N`}}}, "pid=12", "pid=N"},
		{config.SnapshotRules{IgnoreLines: []string{"^DEBUG"}}, "a\nDEBUG 1\nb\n", "a\nb\n"},
		{config.SnapshotRules{Sanitize: []string{"./nbval.cfg"}}, "kept on 3/12", "kept on DAY/12"},
		{config.SnapshotRules{Presets: []string{"numpy-scalar"}}, "[np.float64(2.5), np.True_, np.str_('a')]", "[2.5, True, 'a']"},
		{config.SnapshotRules{Presets: []string{"timestamps", "durations"}}, "2024-05-06 12:30:01 took 1.5 s", "[timestamp] took [time]"},
		{config.SnapshotRules{Keep: []string{"ids", "addresses"}}, uuidA + " <a at 0x7f3a2c1b9d50>", uuidA + " <a at 0x7f3a2c1b9d50>"},
	} {
		if got := normaliser(t, c.settings).Text(c.given); got != c.want {
			t.Errorf("%+v: got %q, want %q", c.settings, got, c.want)
		}
	}
	if got := normaliser(t, config.SnapshotRules{Drop: []string{"p > .stamp"}}).HTML(`<p>a<i class="stamp">now</i></p>`); got != "<p>a</p>" {
		t.Errorf("drop: got %q", got)
	}
}

func TestFaultyRulesAreRefused(t *testing.T) {
	for want, settings := range map[string]config.SnapshotRules{
		"not a valid regular expression": {IgnoreLines: []string{"("}},
		"does not have":                  {Replace: []config.Replacement{{Regex: "a", With: `\1`}}},
		"not a valid CSS selector":       {Drop: []string{"p >"}},
		"no such file":                   {Sanitize: []string{"gone.cfg"}},
		"holds no rule":                  {Sanitize: []string{"empty.cfg"}},
	} {
		if _, err := Compile(settings, fstest.MapFS{"empty.cfg": {}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPDF(t *testing.T) {
	first, second := PDF([]byte("/CreationDate (D:20240101120000Z) /Title (a)")), PDF([]byte("/CreationDate (D:20250202130000Z) /Title (a)"))
	if string(first) != string(second) || len(first) != 44 || !strings.HasSuffix(string(first), "/Title (a)") {
		t.Errorf("got %q and %q", first, second)
	}
}

func TestDataInJSONStays(t *testing.T) {
	for source, want := range map[string]string{
		`{"$schema": "vega-lite", "params": [{"name": "param_7"}], "values": ["param_1"]}`: `["param_1"]`,
		`[3.14159265358979323846264338, 0.10000000000000000555]`:                           `[3.14159265358979323846264338, 0.1]`,
	} {
		if got := normaliser(t, config.SnapshotRules{}).JSON(source); !strings.Contains(got, want) || strings.Contains(got, "param_7") {
			t.Errorf("%s became %s", source, got)
		}
	}
}
