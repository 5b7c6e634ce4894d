package secret

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"nbcheck/internal/testenv"
)

func envFile(t *testing.T, content string) string {
	return filepath.Join(testenv.Tree(t, map[string]string{"vars": content}), "vars")
}

func TestEnvFile(t *testing.T) {
	for line, want := range map[string]string{
		`A=b`: "b", `export  A = b c `: "b c", `A=`: "", `A= # no value`: "", `A=#b`: "#b", `A=b#c # d`: "b#c",
		`A=C:\new`: `C:\new`, `A=it's $B`: "it's $B", `A='$B\n\'`: `$B\n\`, `A="" # "c"`: "",
		`A="b # \"c\""`: `b # "c"`, `A="\w\\n\n\$"`: "\\w\\n\n$", "A=\"b\r\nZ=c\"": "b\nZ=c", `A==b`: "=b",
	} {
		got, err := readEnvFile(envFile(t, "\uFEFF# first\r\n\r\n"+line+"\r\nZ=last"))
		if err != nil || !maps.Equal(got, map[string]string{"A": want, "Z": "last"}) {
			t.Errorf("%s: got %q, %v; want %q", line, got, err, want)
		}
	}
	if got, err := readEnvFile(envFile(t, "# first\rA=b\rZ=last\r")); !maps.Equal(got, map[string]string{"A": "b", "Z": "last"}) {
		t.Errorf("with CR line ends: got %q, %v", got, err)
	}
	for _, line := range []string{`A`, `=b`, `A="b`, `A='b'c`, `A B=c`} {
		if _, err := readEnvFile(envFile(t, "B='\n'\n"+line+"\n")); err == nil || !strings.Contains(err.Error(), "line 3") {
			t.Errorf("%s: got %v", line, err)
		}
	}
}

func TestEverySpellingOfASecretIsMasked(t *testing.T) {
	s, err := Load([]string{envFile(t, `TEA="a/b c'<é\\😀z"`+"\nKEY='first line\nsecond line'\nSHORT=1")}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		`a/b c'<é\😀z`:                                  "[$TEA]",
		`a/b%20c%27%3C%C3%A9%5C%F0%9F%98%80z`:          "[$TEA]",
		`a%2fb+c%27%3c%c3%a9%5c%f0%9f%98%80z`:          "[$TEA]",
		`a\/b c'\u003c\u00e9\\\ud83d\ude00z`:           "[$TEA]",
		`a/b c\\'<\\xc3\\xa9\\\\\\xf0\\x9f\\x98\\x80z`: "[$TEA]",
		`a/b c\'<\xe9\\\U0001f600z`:                    "[$TEA]",
		`a/b c&#x27;&lt;&#233;\😀z`:                     "[$TEA]",
		`first line\nsecond line`:                      "[$KEY]",
		"  second line":                                "  [$KEY]",
		"1 a/b":                                        "1 a/b",
	} {
		if got := s.Mask(text); got != want {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestPiecesOfASecretAreMasked(t *testing.T) {
	s, err := Load([]string{envFile(t, "T=dummy-Ab3dEf6hIj9lMn2pQr5\nP='correct horse battery'\nU=postgres://tea:oolong%2F7@localhost/shop")}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"key dummy-Ab3dEf\n6hIj9lMn2pQr5.":                               "key [$T]\n[$T].",
		"key \x1b[1mdummy-\x1b[32mAb3dEf6hIj9lMn2pQr5\x1b[0m\n\x1b[1mok": "key [$T]\n\x1b[1mok",
		`<pre><span class="a">dummy-</span>Ab3dEf6hIj9lMn2pQr5</pre>`:    "<pre>[$T]</pre>",
		"key d\nummy-Ab3dEf6hIj9lMn2pQr\n5":                              "key [$T]\n[$T]\n[$T]",
		"│ dummy-Ab3d │ 1 │\n│ Ef6hIj9lMn │ 2 │\n│ 2pQr5 │ 3 │\n":        "│ [$T] │ 1 │\n│ [$T] │ 2 │\n│ [$T] │ 3 │\n",
		"+ dummy-\n  ^^^^^^\n+ Ab3dEf6hIj9lMn2pQr5":                      "+ [$T]\n  ^^^^^^\n+ [$T]",
		"('correct horse '\n 'battery')":                                 "('[$P]'\n '[$P]')",
		"correct\nhorse battery":                                         "[$P]\n[$P]",
		"<td>dummy-Ab3dEf6h...</td>":                                     "<td>[$T]...</td>",
		"'dummy-Ab3d...9lMn2pQr5'":                                       "'[$T]...[$T]'",
		"…Ab3dEf6hIj9l…":                                                 "…[$T]…",
		"password='oolong/7'":                                            "password='[$U]'",
	} {
		if got := s.Mask(text); got != want {
			t.Errorf("%q became %q", text, got)
		}
	}
	for _, text := range []string{"Connecting to localhost...", "a dummy\nvalue...", "correct horse\nstaple", "postgres://\nother"} {
		if got := s.Mask(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestAValueIsMaskedAtEveryWidth(t *testing.T) {
	const value = "dummy-Ab3dEf6h/j9lMn2é_r5tUv8xYz1bCd4fGh7=="
	s, err := Load([]string{envFile(t, "T="+value)}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for width := narrowestWrap; width < 60; width++ {
		for indent := range width {
			var box strings.Builder
			for line := range slices.Chunk([]rune(strings.Repeat(" ", indent)+value), width) {
				box.WriteString("│" + string(line) + "│\n")
			}
			if got := s.Mask(box.String()); strings.Trim(strings.ReplaceAll(got, "[$T]", ""), "│ \n") != "" {
				t.Fatalf("%s became\n%s", &box, got)
			}
		}
	}
}

func TestOnlyANewSecretIsRevealed(t *testing.T) {
	s, err := Load([]string{envFile(t, "STAGE=production\nPIN=123456\nDEBUG=False")}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for after, want := range map[string]bool{"production 2": false, "production False": false, "production 123456": true} {
		if s.Reveals("production 1", after) != want {
			t.Errorf("%q: want %v", after, want)
		}
	}
}

func TestCredentialsOfAnyFormatAreMasked(t *testing.T) {
	for content, want := range map[string]string{
		"A='oolong-7'\r\n":                                     "[$A]",
		"[db]\npassword = \"oolong-7\" # tea\n":                "[$password]",
		"[default]\nsecret_key = oolong-7\nregion = a\n":       "[$secret_key]",
		`{"type": "a", "key": "line one\noolong-7\n"}`:         "[$key]",
		"[a]\ntokens = [\"oolong-7\", \"b\"]":                  "[$vars]",
		"[db]\nkey = \"\"\"oolong-7\nmore\"\"\"\n":             "[$key]",
		"[a]\ntokens = ['oolong-7', 'b']":                      "[$vars]",
		"machine example.org password oolong-7 login tea\n":    "[$vars]",
		"https://tea:oolong-7@example.org\n":                   "[$https]",
		"<server>\n  <password>oolong-7</password>\n</server>": "[$vars]",
		"localhost:5432:shop:tea:oolong-7\n":                   "[$vars]",
		"machine example.org login tea password oolong-7\n":    "[$vars]",
		"-----BEGIN KEY-----\noolong-7\n-----END KEY-----":     "[$vars]",
	} {
		s := &Set{}
		if err := s.Hide(nil, []string{envFile(t, content)}); err != nil {
			t.Fatal(err)
		}
		if got := s.Mask("password: oolong-7"); got != "password: "+want {
			t.Errorf("%q: got %q", content, got)
		}
	}
}
