package python

import (
	"strings"
	"unicode/utf8"
)

// lexer turns a source into tokens. Comments, and line ends inside brackets, leave none.
type lexer struct {
	src    string
	pos    int
	mode   Mode
	tokens []token

	*stacks
	depth       int         // of brackets
	level       int         // of indents
	margin      indentation // a leading indent that the mode allows
	stringDepth int

	lineFirst int  // the index of the logical line's first token
	assigned  bool // the logical line has had an = outside brackets

	elision string // as in Module
}

// stacks are apart from the lexer so that they need no clearing, which costs as much as a small cell.
type stacks struct {
	brackets [maxBrackets]int32 // the offsets of those that are open
	indents  [maxIndents]indentation
}

// indentation is measured with tabs of 8 and of 1; code whose blocks depend on which is an error.
type indentation struct{ wide, narrow int32 }

// run always leaves a last token of tEnd or tError.
func (l *lexer) run() *SyntaxError {
	err := catch(l.lines)
	if err != nil {
		l.tokens = append(l.tokens, token{kind: tError, start: int32(err.Start), end: int32(err.End)})
	}
	return err
}

func (l *lexer) lines() {
	if at := strings.IndexByte(l.src, 0); at >= 0 {
		fail(at, at+1, "source code cannot contain null bytes")
	}
	for l.startLine() {
		l.lineFirst, l.assigned = len(l.tokens), false
		if l.mode&IPython != 0 {
			l.leadingEscape()
		}
		l.scan(0)
		l.emit(tNewline, min(1, len(l.src)-l.pos))
	}
	for range l.level {
		l.emit(tDedent, 0)
	}
	l.emit(tEnd, 0)
}

// emit takes the next size bytes as a token.
func (l *lexer) emit(kind tokenKind, size int) {
	l.tokens = append(l.tokens, token{kind: kind, start: int32(l.pos), end: int32(l.pos + size)})
	l.pos += size
}

// peek returns the byte at a distance ahead, or 0 past the end.
func (l *lexer) peek(distance int) byte {
	if at := l.pos + distance; at < len(l.src) {
		return l.src[at]
	}
	return 0
}

// lineEnd returns the offset of the first line end from an offset on, or the length of the source.
func lineEnd(src string, from int) int {
	if at := strings.IndexByte(src[from:], '\n'); at >= 0 {
		return from + at
	}
	return len(src)
}

// startLine moves to the first token of the next logical line, if there is one.
func (l *lexer) startLine() bool {
	var indent, continued indentation
	for l.pos < len(l.src) {
		switch l.src[l.pos] {
		case ' ':
			indent.wide++
			indent.narrow++
		case '\t':
			indent.wide += 8 - indent.wide%8
			indent.narrow++
		case '\f':
			indent = indentation{}
		case '\n':
			indent, continued = indentation{}, indentation{}
		case '#':
			l.pos = lineEnd(l.src, l.pos)
			continue
		case '\\':
			if continued.wide == 0 {
				continued = indentation{indent.wide, indent.wide}
			}
			l.continuation()
			continue
		default:
			if continued.wide != 0 {
				indent = continued
			}
			l.indent(indent)
			return true
		}
		l.pos++
	}
	return false
}

func (l *lexer) indent(to indentation) {
	if len(l.tokens) == 0 && l.mode&(IPython|Fragment) != 0 {
		l.margin = to
	}
	if to.wide >= l.margin.wide {
		to = indentation{to.wide - l.margin.wide, to.narrow - l.margin.narrow}
	}
	var consistent bool
	if current := l.indents[l.level]; to.wide > current.wide {
		l.level++
		if l.level == maxIndents {
			fail(l.pos, l.pos+1, "too many levels of indentation")
		}
		l.indents[l.level], consistent = to, to.narrow > current.narrow
		l.emit(tIndent, 0)
	} else {
		level := l.level
		for to.wide < l.indents[level].wide {
			level--
		}
		if to.wide != l.indents[level].wide {
			fail(l.pos, l.pos+1, "unindent does not match any outer indentation level")
		}
		for consistent = to.narrow == l.indents[level].narrow; l.level > level; l.level-- {
			l.emit(tDedent, 0)
		}
	}
	if !consistent {
		fail(l.pos, l.pos+1, "inconsistent use of tabs and spaces in indentation")
	}
}

func (l *lexer) continuation() {
	if next := l.peek(1); next != '\n' && next != 0 {
		fail(l.pos, l.pos+1, "unexpected character after line continuation character")
	}
	if l.pos+2 >= len(l.src) {
		fail(l.pos, l.pos+1, "unexpected end of the code after a line continuation character")
	}
	l.pos += 2
}

// scan reads up to the end of the logical line. In an f-string's field, whose brace is at a depth
// above 0, it stops at the field's own : or } instead.
func (l *lexer) scan(fieldDepth int) {
	for l.pos < len(l.src) {
		switch c := l.src[l.pos]; {
		case c == ' ' || c == '\t' || c == '\f':
			l.pos++
		case isDigit(c):
			l.number()
		case l.mode&elided != 0 && l.skipElidedItems():
		case IsWordByte(c):
			l.word()
		case c == '\n':
			if l.depth == 0 {
				return
			}
			l.pos++
		case c == '"' || c == '\'':
			l.stringLiteral(l.pos, 0)
		case c == '#':
			l.pos = lineEnd(l.src, l.pos)
		case c == '\\':
			l.continuation()
		case (c == ':' || c == '}') && fieldDepth > 0 && l.depth == fieldDepth:
			return
		default:
			l.punctuation(c)
		}
	}
	if l.depth > 0 && l.mode&elided != 0 && fieldDepth == 0 && l.endsUnfinished() {
		l.closeUnfinished()
	}
	if l.depth > 0 {
		at := int(l.brackets[l.depth-1])
		fail(at, at+1, "'%c' was never closed", l.src[at])
	}
}

func (l *lexer) punctuation(c byte) {
	switch next := l.peek(1); c {
	case '(':
		l.open(tLeftParen)
	case '[':
		l.open(tLeftBracket)
	case '{':
		l.open(tLeftBrace)
	case ')':
		l.close(tRightParen, '(')
	case ']':
		l.close(tRightBracket, '[')
	case '}':
		l.close(tRightBrace, '{')
	case ',':
		l.emit(tComma, 1)
	case ';':
		l.emit(tSemicolon, 1)
	case '~':
		l.emit(tTilde, 1)
	case '.':
		switch {
		case isDigit(next):
			l.number()
		case next == '.' && l.peek(2) == '.':
			l.emit(tEllipsis, 3)
		default:
			l.emit(tDot, 1)
		}
	case '=':
		l.operator(tAssign, tCompare, 1)
		if next != '=' && l.mode&IPython != 0 {
			l.assignedEscape()
		}
	case ':':
		l.operator(tColon, tWalrus, 1)
	case '!':
		l.operator(tBang, tCompare, 1)
	case '+':
		l.operator(tPlus, tAugAssign, 1)
	case '@':
		l.operator(tAt, tAugAssign, 1)
	case '|':
		l.operator(tPipe, tAugAssign, 1)
	case '%', '&', '^':
		l.operator(tOperator, tAugAssign, 1)
	case '-':
		if next == '>' {
			l.emit(tArrow, 2)
		} else {
			l.operator(tMinus, tAugAssign, 1)
		}
	case '*':
		l.doubling(tStar, tAugAssign, tDoubleStar)
	case '/':
		l.doubling(tSlash, tAugAssign, tOperator)
	case '<', '>':
		l.doubling(tCompare, tCompare, tOperator)
	default:
		if c != '?' || l.mode&IPython == 0 || !l.trailingHelp() {
			l.invalidCharacter(rune(c), l.pos)
		}
	}
}

// operator reads an operator of some size, which is another one if = follows.
func (l *lexer) operator(plain, withEquals tokenKind, size int) {
	if l.peek(size) == '=' {
		l.emit(withEquals, size+1)
	} else {
		l.emit(plain, size)
	}
}

// doubling reads an operator whose character may be written twice.
func (l *lexer) doubling(single, withEquals, double tokenKind) {
	if l.peek(1) == l.peek(0) {
		l.operator(double, tAugAssign, 2)
	} else {
		l.operator(single, withEquals, 1)
	}
}

func (l *lexer) open(kind tokenKind) {
	if l.depth == maxBrackets {
		fail(l.pos, l.pos+1, "too many nested parentheses: the limit is %d", maxBrackets)
	}
	l.brackets[l.depth] = int32(l.pos)
	l.depth++
	l.emit(kind, 1)
}

func (l *lexer) close(kind tokenKind, opener byte) {
	if l.depth == 0 {
		fail(l.pos, l.pos+1, "unmatched '%c'", l.src[l.pos])
	}
	if opened := l.src[l.brackets[l.depth-1]]; opened != opener {
		fail(l.pos, l.pos+1, "closing parenthesis '%c' does not match opening parenthesis '%c'", l.src[l.pos], opened)
	}
	l.depth--
	l.emit(kind, 1)
}

// word reads a name, a keyword, or a string literal that has a prefix.
func (l *lexer) word() {
	src, start, end := l.src, l.pos, l.pos
	var bits byte
	for ; end < len(src) && IsWordByte(src[end]); end++ {
		bits |= src[end]
	}
	word := src[start:end]
	if len(word) <= 2 && end < len(src) && (src[end] == '"' || src[end] == '\'') {
		if prefix, ok := parsePrefix(word); ok {
			l.pos = end
			l.stringLiteral(start, prefix)
			return
		}
	}
	if bits < utf8.RuneSelf {
		l.emit(wordKind(word), len(word))
		return
	}
	l.checkIdentifier(word)
	l.emit(tName, len(word))
	l.tokens[len(l.tokens)-1].flags = unnormalized
}
