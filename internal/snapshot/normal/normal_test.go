package normal

import (
	"encoding/base64"
	"strings"
	"testing"
	"testing/fstest"

	"nbcheck/internal/config"
	"nbcheck/internal/snapshot/object"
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
	{"100%|##| 3/3 [00:01<00:00, 2.95it/s]", "100%|##| 3/3 [[time]]"},
	{uuidA + " " + uuidB + " " + strings.ReplaceAll(uuidA, "-", ""), "uuid_1 uuid_2 uuid_1"},
	{"bell\a", `bell\x07`},
}

var data = []string{
	"2024-05-06 12:30:01", "0xDEADBEEF", "mask at 0x00ff", "<Register value=0x12345678>", "1.10", "1234567890123",
	"d41d8cd98f00b204e9800998ecf8427e", "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
	"6ba7b810-9dad-11d1-80b4-00c04fd430c8", "took 3 s", "data/tmp/tmpabcdefgh", "/tmp2/x", "np.float64(2.5)", "a  b \n\tc", "T_a1b2c",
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
	rules = rules.For(`months = ["february"]; open("/tmp/tmp_results.csv"); port = 123456`, "")
	for _, name := range []string{
		"results_a.csv", "measurements", "report_final.csv", "backup-20240101.tar", "out/model_baseline.pkl",
		"report-february.csv", "tmp_results.csv", "job123456",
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

func TestHTML(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"<p b=1  a='2'>x\n  y</p> <!-- c -->", `<p a="2" b="1">x y</p>`, true},
		{"<table> <tr> <td> 1 </td></tr></table>", "<table><tbody><tr><td>1</td></tr></tbody></table>", true},
		{`<script>f({"b": 1, "a": [1.50]})</script>`, `<script> f({"a":[1.5],"b":1}) </script>`, true},
		{`<p data-x='{"b": 1, "a": 2}'>`, `<p data-x='{"a":2,"b":1}'>`, true},
		{"<style>p { color: red; }</style>", "<style>p{color:red}</style>", true},
		{svgImage(`<svg><metadata>Monday</metadata><g id="p0123456789"/></svg>`), svgImage(`<svg><g id="pabcdef0123"/></svg>`), true},
		{`<marimo-progress data-rate="1.5">`, `<marimo-progress data-rate="2.5">`, true},
		{svgImage(`<svg><g x="1"/></svg>`), svgImage(`<svg><g x="2"/></svg>`), false},
		{`<h2 id="post-20240101">`, `<h2 id="post-20240102">`, false},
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
