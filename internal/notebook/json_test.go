package notebook

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"nbcheck/internal/source"
)

const sampleJSON = `{"a": [1, -0.5e+3, true, false, null, {}, []], "text": ["é \"quoted\" \\ \/ \b\f\n\r\t", "\u00e9\ud83d\ude00\ud83d!", "a long run of plain text"]}`

// agreesWithLibrary holds that the scanner accepts and decodes what encoding/json does.
func agreesWithLibrary(t *testing.T, text string) {
	if !utf8.ValidString(text) || strings.Contains(text, "NaN") || strings.Contains(text, "Infinity") {
		return
	}
	s := jsonScanner{text: text}
	span := s.span()
	s.peek()
	valid := s.expected == "" && s.at == len(text)
	if valid != json.Valid([]byte(text)) && !s.tooDeep {
		t.Fatalf("%q: the scanner says valid is %v (expected %q)", text, valid, s.expected)
	}
	var want string
	if valid && json.Unmarshal([]byte(text), &want) == nil {
		if got := jsonText(source.File("/a", text), span, "", false).Value; got != want {
			t.Fatalf("%s decodes as %q, want %q", text, got, want)
		}
	}
}

func TestScannerAgreesWithLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, sample := range []string{sampleJSON, `"é \"q\" \\ \/ \b\f\n\r\t \u00e9\ud83d\ude00\ud83d\u0041 plain text"`} {
		for end := range len(sample) + 1 {
			agreesWithLibrary(t, sample[:end])
		}
		for range 20000 {
			changed := []byte(sample)
			changed[random.IntN(len(changed))] = byte(random.IntN(128))
			agreesWithLibrary(t, string(changed))
		}
	}
}

func FuzzScanner(f *testing.F) {
	f.Add(sampleJSON)
	f.Fuzz(agreesWithLibrary)
}
