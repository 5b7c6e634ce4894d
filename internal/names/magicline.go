package names

import (
	"strings"

	"nbcheck/internal/python"
)

// piece is part of a block's text.
type piece struct {
	text   string
	offset int
}

func (p piece) from(i int) piece { return piece{p.text[i:], p.offset + i} }

func (p piece) trimmed() piece {
	text := strings.TrimLeft(p.text, " \t\f")
	for strings.HasPrefix(text, "\\\n") {
		text = strings.TrimLeft(text[2:], " \t\f")
	}
	return p.from(len(p.text) - len(text))
}

// cutWord splits off the first word, which may be quoted as in a shell.
func (p piece) cutWord() (word, rest piece) {
	p = p.trimmed()
	if p.text != "" && (p.text[0] == '"' || p.text[0] == '\'') {
		if size := strings.IndexByte(p.text[1:], p.text[0]); size >= 0 {
			return piece{p.text[1 : 1+size], p.offset + 1}, p.from(size + 2).trimmed()
		}
	}
	end := strings.IndexAny(p.text, " \t\f\n")
	if end < 0 {
		end = len(p.text)
	}
	return piece{p.text[:end], p.offset}, p.from(end).trimmed()
}

// words returns those before any comment.
func (p piece) words() []piece {
	var words []piece
	for p = p.trimmed(); p.text != "" && p.text[0] != '#' && p.text[0] != '\n'; {
		var word piece
		word, p = p.cutWord()
		words = append(words, word)
	}
	return words
}

// cutOptions reads leading options as getopt does. In spec, a colon follows a letter that takes a
// value. Long options take none. Anything else that starts with a dash is left, since it may be code.
func (p piece) cutOptions(spec string) (options map[byte]piece, rest piece) {
	options = map[byte]piece{}
	for p = p.trimmed(); len(p.text) > 1 && p.text[0] == '-'; p = rest {
		var word piece
		word, rest = p.cutWord()
		if strings.HasPrefix(word.text, "--") {
			continue
		}
		for i := 1; i < len(word.text); i++ {
			letter := word.text[i]
			at := strings.IndexByte(spec, letter)
			if at < 0 {
				return options, p
			}
			options[letter] = word.from(i + 1)
			if strings.HasPrefix(spec[at+1:], ":") {
				if i+1 == len(word.text) {
					options[letter], rest = rest.cutWord()
				}
				break
			}
		}
	}
	return options, p
}

func isIdentifier(word string) bool {
	return word != "" && python.WordEnd(word, 0) == len(word) && (word[0] < '0' || word[0] > '9')
}
