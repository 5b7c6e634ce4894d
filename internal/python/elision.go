package python

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"nbcheck/internal/lazy"
)

// Docs leave code out in ways that are not Python. Refusing to judge every block with `...` in it
// would hide its missing commas, so the lexer and the parser have a mode that steps over the common
// gaps and reads on. A fault that is left is excused only by what stands right beside it.

// The reasons for which code that does not parse is no mistake.
const (
	cutOut      = "it is cut out of a function or a loop"
	leavesOut   = "it leaves code out"
	unfinished  = "its last line is unfinished"
	continues   = "it continues a statement that is not shown"
	forNotebook = "it has IPython's syntax"
	placeholder = "it has a placeholder"
	items       = "it shows only arguments, parameters or entries"
	signature   = "it shows a signature"
	eitherOr    = "it shows alternatives"
	notCode     = "it shows output, a command or a diff"
	lesson      = "its comment says that it is wrong"
)

// ParseExcerpt looks again at code that Parse refused. It returns why that is deliberate, or else the
// first fault that no elision explains. Only code that is whole, though out of place, has a module.
func ParseExcerpt(src string, mode Mode) (_ *Module, reason string, _ *SyntaxError) {
	m, strictFault := Parse(src, mode|Fragment)
	if strictFault == nil {
		return m, cutOut, nil
	}
	if len(src) > MaxSize {
		return nil, "", strictFault
	}
	m = modules.Get().(*Module)
	defer m.Release()
	m.Source = normalize(src)
	fault := parse(m, IPython|elided)
	if fault != nil {
		m.elision = explain(m, fault)
	}
	if m.elision != "" {
		return nil, m.elision, nil
	}
	return nil, "", cmp.Or(fault, strictFault)
}

// ParseAroundGaps returns the whole statements of code that may leave something out.
func ParseAroundGaps(src string) (*Module, *SyntaxError) {
	return Parse(src, TopLevelAwait|IPython|Fragment|elided)
}

// inBrackets matches a list of parameters, whose defaults may nest.
var inBrackets = strings.Repeat(`\((?:[^()]|`, 6) + `\(\)` + strings.Repeat(`)*\)`, 6)

var (
	startsOutput    = lazy.Regexp(`\A(\s*#.*\n)*\s*(Traceback \(|File "|[\w.]*(Error|Exception|Warning)\b[^\n=(]*:|[$>❯] |~?/\w|https?://|\w* ?% \w|(python3?|pip3?|uvx?|conda|pytest|cat|cd|curl|docker|export|git|timeit|[a-z]+-[a-z]+) +[\w./-])`)
	hasPrompt       = lazy.Regexp(`(?m)^[ \t]*(>>>|Traceback \(most|In \[\d*\]:|Out ?\[\d*\]:)`)
	isOutput        = lazy.Regexp(`^\s*([$|] |.* per loop\b|>>? |[-=]> |/\w|\w+Error: |-{10}|(\w+: )?\[[\[\s]*(-?\d*\.\d*\s+-?\d|(-?\d+\s+){3})|[\x{2190}-\x{2BFF}])`)
	isTableRow      = lazy.Regexp(`^[ \t]*[\w.]+(( {2,}|\t+)[\w.]+)+\s*$`)
	hasGap          = lazy.Regexp(`^\s*[({\[][\pL-]+( [\pL-]+){2,}[)}\]]$|\w\.[\[{]\w+[\]}]|\$\{|= +#|^\s*def \w+_\*\(`)
	isEntry         = lazy.Regexp(`^("[^"\n]*"|'[^'\n]*'): *[^\s,][^\n]*\n?(\s*#|\s*$|\n)`)
	inAngles        = lazy.Regexp(`^<<?[^\s<=>][^\n]*>`)
	isSignature     = lazy.Regexp(`^[\s\f]*((async )?def |class )?[\w.]+(\[[^\n]*\])?` + inBrackets + `( *-> *[^\n:]+|( *#.*)?)(\n+\S|\s*$)`)
	isCallWithColon = lazy.Regexp(`^[\w.]+` + inBrackets + `:\s*$`)
	hasParameter    = lazy.Regexp(`^\s*(async |def |class )|\) *->|[(,]\s*(\*{0,2}\w+ *:|[*/] *[,)])|\[,`)
	namesFault      = lazy.Regexp(`(?i)#.*(syntax ?error|indentation ?error|invalid syntax)`)
	admitsFault     = lazy.Regexp(`(?i)#\W*(\w*error|invalid|illegal|wrong|bad|missing)\b`)
	isDiff          = lazy.Regexp(`(?m)^[ \t]*-.*\n[ \t]*\+|# \[!code --\]`)
	followsDots     = lazy.Regexp(`(?m)^[ \t]*\.\.\.\s*\n(\s*#.*\n)*[ \t]*\z`)
	saysOr          = lazy.Regexp(`(?i)^\s*(#\W*or\b|\(?or\)?$)`)
	announcesOutput = lazy.Regexp(`(?i)\n#+ *(prints|outputs?|returns|results?|gives|shows):?\s*\n[^\n]*$`)
	// In a transcript, a line that starts with dots may be a remark, whose prompt is blanked by now.
	isRemark = lazy.Regexp(`^\f+[ \t]*(\pL+ \pL+[^=(\[:]*|=== *=.*)$`)
)

// explain says what beside a fault shows it to be deliberate, if anything does.
func explain(m *Module, fault *SyntaxError) string {
	src := m.Source
	before, after := strings.TrimRight(src[:fault.Start], " \t\n\f"), src[fault.Start:]
	lineBefore := before[strings.LastIndexByte(before, '\n')+1:]
	line := src[strings.LastIndexByte(src[:fault.Start], '\n')+1 : lineEnd(src, fault.Start)]
	lacksComma := strings.HasSuffix(fault.Message, "comma?")
	statement := src[m.statementStart(fault.Start):]
	switch {
	case strings.HasPrefix(after, "//") && !strings.HasSuffix(before, ":"), strings.IndexAny(after, "，،、") == 0 && strings.Contains(line, "="):
		// Another language's comment or comma is a mistake, even before dots.
		return ""
	case startsOutput().MatchString(src), hasPrompt().MatchString(src), isDiff().MatchString(src), isRemark().MatchString(line):
		return notCode
	case dotsLength(after) > 0, dotsLength(strings.TrimLeft(src[min(fault.End, len(src)):], " ")) > 0 && after[0] != '\n':
		return leavesOut
	case (strings.HasSuffix(before, "..") || strings.HasSuffix(before, "…")) && (!lacksComma || !strings.Contains(lineBefore, "#")):
		return leavesOut
	case strings.Trim(line, " \t\f") == ".", !lacksComma && followsDots().MatchString(src[:fault.Start]):
		return leavesOut
	case strings.HasPrefix(fault.Message, "unterminated triple") && strings.HasSuffix(before, ":") && strings.Count(src, after[:min(len(after), 3)]) == 1:
		return unfinished // a docstring that is cut short
	case strings.HasPrefix(after, "%%"):
		return forNotebook
	case saysOr().MatchString(line), saysOr().MatchString(lineBefore):
		return eitherOr
	case strings.HasSuffix(fault.Message, "function definition") && strings.HasPrefix(strings.TrimPrefix(after, "async "), "def "),
		strings.HasSuffix(fault.Message, "class definition") && strings.HasPrefix(after, "class "):
		return signature
	case strings.HasPrefix(line, ".") && (before == "" || strings.HasSuffix(src[:fault.Start], "\n\n") || strings.HasPrefix(lineBefore, "#")):
		return continues
	case inAngles().MatchString(after), hasGap().MatchString(line), hasGap().MatchString(lineBefore), strings.HasSuffix(before, "=") && strings.HasPrefix(after, "?"):
		return placeholder
	case namesFault().MatchString(src), admitsFault().MatchString(line):
		return lesson
	case !lacksComma && (strings.Contains(line, ",") && isListOfItems(src) || isEntry().MatchString(statement)):
		return items
	case isOutput().MatchString(line), !lacksComma && isTableRow().MatchString(line), announcesOutput().MatchString(src[:fault.Start]):
		return notCode
	case isCallWithColon().MatchString(strings.TrimSpace(src)):
		return signature
	case !lacksComma || strings.HasPrefix(after, "["):
		if found := isSignature().FindString(statement); hasParameter().MatchString(found) {
			return signature
		}
	}
	return ""
}

// isListOfItems reports whether code would be valid between the brackets of a call, a def or a dict.
func isListOfItems(src string) bool {
	return slices.ContainsFunc([]string{"f(%s\n)", "def f(%s\n): pass", "{%s\n}"}, func(around string) bool {
		return Parses(fmt.Sprintf(around, src), TopLevelAwait)
	})
}

// statementStart returns where the logical line that holds an offset starts.
func (m *Module) statementStart(offset int) int {
	start := 0
	for i, t := range m.tokens {
		if int(t.start) > offset {
			break
		}
		if i == 0 || m.tokens[i-1].kind == tNewline {
			start = int(t.start)
		}
	}
	return start
}

// dotsLength measures the two or more dots that text starts with, if it does.
func dotsLength(text string) int {
	if spaced := ". . ."; strings.HasPrefix(text, spaced) {
		return len(spaced)
	}
	if length := len(text) - len(strings.TrimLeft(text, ".…")); length > 1 {
		return length
	}
	return 0
}

// skipElidedItems passes over dots that stand for items within brackets, and their comma.
func (l *lexer) skipElidedItems() bool {
	length := dotsLength(l.src[l.pos:])
	if length == 0 || l.depth == 0 {
		return false
	}
	previous, rest := l.tokens[len(l.tokens)-1], strings.TrimLeft(l.src[l.pos+length:], " \t")
	separated := previous.kind == tComma || previous.kind == tLeftParen || previous.kind == tLeftBrace
	isItem := previous.kind == tLeftBracket && strings.IndexAny(rest, ",]") == 0 // Python's own Ellipsis
	startsLine := !separated && !isItem && strings.Contains(l.src[previous.end:l.pos], "\n")
	if !separated && !startsLine || rest != "" && strings.IndexByte(",)]}#\n", rest[0]) < 0 {
		return false
	}
	if !separated && previous.kind != tLeftBracket {
		l.emit(tComma, 0)
	}
	l.pos, l.elision = len(l.src)-len(strings.TrimPrefix(rest, ",")), leavesOut
	return true
}

// endsUnfinished reports whether the code stops where its author plainly knew that more must follow.
// After `print(f(x)`, a bracket was more likely forgotten.
func (l *lexer) endsUnfinished() bool {
	last := l.tokens[len(l.tokens)-1]
	if _, below, _ := strings.Cut(l.src[last.end:], "\n"); !isBlankText(below) {
		return true // only comments or dots are left
	}
	isValue := last.kind >= tName && last.kind != tEllipsis || tFieldsEnd <= last.kind && last.kind <= tRightBrace
	return !isValue || dotsLength(strings.TrimSpace(l.src[last.end:])) > 0
}

func isBlankText(text string) bool { return strings.TrimSpace(text) == "" }

// closeUnfinished ends the tokens where the code stops, so that the parser still sees earlier faults.
func (l *lexer) closeUnfinished() {
	l.tokens = append(l.tokens, token{kind: tUnfinished, start: int32(len(l.src)), end: int32(len(l.src))})
	l.depth = 0
}

// atEnd reports whether nothing but the ends of lines and blocks is left.
func (p *parser) atEnd() bool {
	for _, t := range p.tokens[p.index:] {
		if t.kind != tNewline && t.kind != tDedent {
			return t.kind == tEnd || t.kind == tUnfinished
		}
	}
	return true
}

// lacksBody reports whether the block that should start here was left out: comments stand for it,
// or the code ends.
func (p *parser) lacksBody() bool {
	if p.mode&elided == 0 || p.at(tIndent) {
		return false
	}
	gap := p.Source[p.tokens[p.index-1].start:p.token.start]
	if !p.atEnd() && !strings.Contains(gap, " #") && !strings.Contains(gap, "\t#") {
		return false
	}
	p.elision = leavesOut
	return true
}

// strayClause reads a first statement such as `except E:`, whose beginning is not shown.
func (p *parser) strayClause() {
	for {
		switch {
		case p.at(tExcept):
			p.handler()
		case p.accept(tElse), p.accept(tFinally):
			p.suite(Block, "the clause")
		case p.at(tElif):
			p.ifStatement()
		default:
			return
		}
		p.elision = continues
	}
}
