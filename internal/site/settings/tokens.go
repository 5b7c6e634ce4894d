package settings

import (
	"io"
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
)

// Script is a program's tokens.
type Script []token

type token struct {
	kind       js.TokenType
	text       string
	inner      Script // of an opening bracket: up to its closing one
	startsLine bool
}

// Lex reads a program. What is not JavaScript is passed over.
func Lex(code string) Script { return group(js.NewLexer(parse.NewInputString(code)), 0) }

func group(lexer *js.Lexer, depth int) Script {
	var tokens Script
	for startsLine := false; depth < maxNesting; {
		kind, text := lexer.Next()
		if (kind == js.DivToken || kind == js.DivEqToken) && !tokens.endsValue() {
			kind, text = lexer.RegExp()
		}
		next := token{kind: kind, text: string(text), startsLine: startsLine}
		switch kind {
		case js.LineTerminatorToken, js.CommentLineTerminatorToken:
			startsLine = true
			continue
		case js.WhitespaceToken, js.CommentToken:
			continue
		case js.CloseBraceToken, js.CloseBracketToken, js.CloseParenToken, js.TemplateEndToken:
			return tokens
		case js.OpenBraceToken, js.OpenBracketToken, js.OpenParenToken, js.TemplateStartToken:
			next.inner = group(lexer, depth+1)
		case js.ErrorToken:
			if lexer.Err() == io.EOF {
				return tokens
			}
		}
		tokens, startsLine = append(tokens, next), false
	}
	return tokens
}

// endsValue reports whether the last token can end an expression.
func (s Script) endsValue() bool {
	if len(s) == 0 {
		return false
	}
	last := s[len(s)-1]
	return strings.Contains("{[(", last.text) || !js.IsPunctuator(last.kind) && !js.IsOperator(last.kind) && last.text != "return" && last.text != "default"
}

// isFunction reports whether a statement declares a function, and so ends with its body.
func (s Script) isFunction() bool {
	return (s.startsWith("function") || s.startsWith("async", "function")) && s[len(s)-1].text == "{"
}

func (s Script) index(text string) int {
	return slices.IndexFunc(s, func(t token) bool { return t.text == text })
}

func (s Script) startsWith(words ...string) bool {
	return len(s) >= len(words) && slices.EqualFunc(s[:len(words)], words, func(t token, word string) bool { return t.text == word })
}

// split cuts a list at its commas, or a block at the ends of its statements.
func (s Script) split(separator string) []Script {
	var parts []Script
	start := 0
	for i, t := range s {
		switch {
		case t.text == separator:
			parts, start = append(parts, s[start:i]), i+1
		case separator == ";" && t.startsLine && (js.IsIdentifierName(t.kind) || t.text == "(" && s[start:i].isFunction()) && s[start:i].endsValue():
			parts, start = append(parts, s[start:i]), i
		}
	}
	return slices.DeleteFunc(append(parts, s[start:]), func(part Script) bool { return len(part) == 0 })
}
