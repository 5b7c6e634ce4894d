package gocode

import (
	"go/scanner"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/gocode/stdlib"
)

// lexeme is a token with its offset and its depth in brackets. A bracket is outside itself.
type lexeme struct {
	tok       token.Token
	text      string
	at, depth int
}

type lexemes []lexeme

func scan(code string, mode scanner.Mode) lexemes {
	file := token.NewFileSet().AddFile("", -1, len(code))
	var s scanner.Scanner
	s.Init(file, []byte(code), nil, mode)
	var all lexemes
	depth := 0
	for {
		pos, tok, text := s.Scan()
		if tok == token.EOF {
			return all
		}
		if tok == token.RPAREN || tok == token.RBRACK || tok == token.RBRACE {
			depth = max(depth-1, 0)
		}
		all = append(all, lexeme{tok, text, file.Offset(pos), depth})
		if tok == token.LPAREN || tok == token.LBRACK || tok == token.LBRACE {
			depth++
		}
	}
}

// is reports whether the token at i, if there is one, is of one of the kinds.
func (l lexemes) is(i int, kinds ...token.Token) bool {
	return i >= 0 && i < len(l) && slices.Contains(kinds, l[i].tok)
}

// segment is a stretch of a block that belongs either at the top of a file or in a function.
type segment struct {
	diag.Span
	kind token.Token // PACKAGE, or an item's kind
}

// segments cuts a block where it changes between declarations and statements.
func (l lexemes) segments(size int) []segment {
	var all []segment
	starting := true
	for i, t := range l {
		if starting && t.tok != token.SEMICOLON {
			starting = false
			if kind := l.kindAt(i); kind != Statement || len(all) == 0 || all[len(all)-1].kind != Statement {
				if len(all) > 0 {
					all[len(all)-1].End = t.at
				}
				all = append(all, segment{diag.Span{Start: t.at, End: size}, kind})
			}
		}
		starting = starting || t.tok == token.SEMICOLON && t.depth == 0
	}
	return all
}

func (l lexemes) kindAt(i int) token.Token {
	switch l[i].tok {
	case token.PACKAGE, token.IMPORT, token.CONST, token.TYPE, token.VAR:
		return l[i].tok
	case token.FUNC:
		name := i + 1
		if !l.is(name, token.LPAREN) {
			return token.FUNC
		}
		for name++; name < len(l) && l[name].depth > 0; name++ {
		}
		if l.is(name+1, token.IDENT) && l.is(name+2, token.LPAREN) {
			return token.FUNC // a method; anything else that starts so is a function literal
		}
	}
	return Statement
}

// elides reports whether dots stand for code that is left out.
func (l lexemes) elides() bool {
	for i, t := range l {
		if t.tok == token.ILLEGAL && t.text == "…" {
			return true
		}
		if t.tok != token.ELLIPSIS {
			continue
		}
		length := l.is(i-1, token.LBRACK) && l.is(i+1, token.RBRACK)
		spread := l.is(i-1, token.IDENT, token.RPAREN, token.RBRACK, token.RBRACE, token.STRING) && l.is(i+1, token.RPAREN, token.COMMA)
		variadic := l.is(i-1, token.IDENT, token.LPAREN, token.COMMA) && i+1 < len(l) && l[i+1].at <= t.at+len("... ") &&
			l.is(i+1, token.IDENT, token.MUL, token.LBRACK, token.FUNC, token.INTERFACE, token.MAP, token.CHAN, token.STRUCT, token.ARROW)
		if !length && !spread && !variadic {
			return true
		}
	}
	return false
}

// isModFile reports whether the text is part of a go.mod, which pages often fence as Go.
func (l lexemes) isModFile() bool {
	if l.is(0, token.GO) {
		return l.is(1, token.FLOAT)
	}
	directive := l.is(0, token.IDENT) && strings.Contains(" module require replace exclude retract toolchain tool use ", " "+l[0].text+" ")
	return directive && len(l) > 1 && l[1].at > l[0].at+len(l[0].text) && l.is(1, token.IDENT, token.LPAREN, token.STRING)
}

// guessItems finds the names that a block that does not parse seems to bind, so that one fault is
// not reported again by every block after it.
func (s *Snippet) guessItems(l lexemes) {
	rest := &Item{Snippet: s, Kind: token.TYPE}
	s.Items = []*Item{rest}
	var group token.Token // the keyword of the declaration that is open
	for i, t := range l {
		switch {
		case l.is(i, token.IMPORT, token.CONST, token.TYPE, token.VAR):
			group = t.tok
		case t.tok == token.SEMICOLON && t.depth == 0:
			group = token.ILLEGAL
		case t.tok == token.STRING && group == token.IMPORT:
			it := &Item{Snippet: s, Kind: token.IMPORT, guessed: !l.is(i-1, token.IDENT, token.PERIOD)}
			it.Path, _ = strconv.Unquote(t.text)
			switch {
			case it.guessed:
				it.bind(stdlib.Name(it.Path), t.at)
			case l.is(i-1, token.PERIOD):
				it.bind(".", t.at)
			default:
				it.bind(l[i-1].text, t.at)
			}
			s.Items = append(s.Items, it)
		case t.tok == token.IDENT && group != token.IMPORT && !l.is(i-1, token.COMMA):
			last := i
			for l.is(last+1, token.COMMA) && l.is(last+2, token.IDENT) {
				last += 2
			}
			grouped := group != token.ILLEGAL && t.depth == 1 && l.is(i-1, token.LPAREN, token.SEMICOLON, token.ELLIPSIS)
			if grouped || i > 0 && l[i-1].text == "templ" || l.is(i-1, token.FUNC, token.CONST, token.TYPE, token.VAR) || l.is(last+1, token.DEFINE) {
				for name := i; name <= last; name += 2 {
					rest.bind(l[name].text, l[name].at)
				}
			}
		}
	}
}
