package gocode

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"nbcheck/internal/lazy"
)

const (
	leavesOut     = "it leaves code out with `...`"
	signatures    = "it lists signatures"
	partOfProgram = "it shows part of a program"
)

// quotation says why code that is neither declarations nor statements is no mistake, if it is none.
func quotation(code string, tokens lexemes, fault *syntaxError) string {
	if tokens.elides() && !lacksComma(code, fault) {
		return leavesOut
	}
	clauses := 0
	for _, t := range tokens {
		if t.tok == token.PACKAGE && t.depth == 0 {
			clauses++
		}
	}
	if clauses > 1 {
		return "it shows several files"
	}
	for _, around := range []string{"type _ struct {\n%s\n}", inInterface, "func _() { switch {\n%s\n}}", "var _ = T{\n%s\n}", "var _ = T{\n%s}", "type _ %s", "import (\n%s\n)"} {
		if parseWithin(around, code) != nil {
			return "it is part of a declaration, a switch or a literal"
		}
	}
	if listsSignatures(code) || isMethod(code) {
		return signatures
	}
	return ""
}

// lacksComma reports whether a fault is a comma that is missing at the end of a line, above any dots.
func lacksComma(code string, fault *syntaxError) bool {
	next := strings.TrimLeft(code[fault.At:], " \t\n")
	upToNext := code[:len(code)-len(next)+min(len(next), len("..."))]
	return strings.HasPrefix(fault.Message, "missing ',' before newline") && !strings.Contains(upToNext, "...") && !strings.Contains(upToNext, "…")
}

var (
	placeholder    = lazy.Regexp(`^(«|<[\pL][^\n<>]*>|\{\pL+\}\pL|\[?\. ?\.|\?\?)`)
	dialect        = lazy.Regexp(`(?m)^(templ|css|script) (\(.*\) )?\w+\(.*\) \{|:= import\("`) // templ and Tengo
	command        = lazy.Regexp(`^\s*(#.*\s+)?(\$ |[\x{2190}-\x{2BFF}]|curl |go [a-z]+ [-.\w]|[a-z][-\w]* [-\w ]+ --\w|(===|---) [A-Z]|(SELECT|INSERT|UPDATE|DELETE) )`)
	diffLine       = lazy.Regexp(`^[-+]([ \t]|\n)`)
	onlyBrackets   = lazy.Regexp(`^\s*\[\pL[^\[\]\n]*\]\s*$`)
	commentAsValue = lazy.Regexp(`\w :?= *(//|/\*.*\*/ *\n)`)
	outline        = lazy.Regexp(`(?m)^type \w+\n([ \t]+//.*\n)*[ \t]+func `) // as go doc prints it
	// A call has nothing after its brackets.
	signatureLine = lazy.Regexp(`^\s*(\w+\.)?\w+(\[[^\n()]+\])?\(([\w.*]+( [^"(),]+)?(, )?)*\) +(\([^()]+\)|[*\[\]\w.]+)\s*(//.*)?(\n|$)`)
)

// elision says why a block that no compiler would take is no mistake on a page, if it is none.
func elision(code string, tokens lexemes, syntax *syntaxError) string {
	fault, message := syntax.At, syntax.Message
	last := len(tokens) - 1
	if tokens.is(last, token.SEMICOLON) {
		last--
	}
	if last < 0 {
		return ""
	}
	_, below, _ := strings.Cut(code[tokens[last].at:], "\n")
	fromLine := code[strings.LastIndexByte(code[:fault], '\n')+1:]
	isOpen := tokens.is(last, token.LBRACE, token.LPAREN, token.COMMA, token.COLON, token.PERIOD, token.STRUCT, token.INTERFACE) || tokens[last].depth > 0 && strings.TrimSpace(below) != ""
	switch {
	case isOpen && fault >= tokens[last].at, tokens.is(last, token.COMMA) && tokens[last].depth == 0 && !strings.HasPrefix(message, "missing ','"):
		return "its last line is unfinished"
	case placeholder().MatchString(code[fault:]), placeholder().MatchString(code[max(fault-1, 0):]), commentAsValue().MatchString(code), onlyBrackets().MatchString(code):
		return "it has a placeholder"
	case command().MatchString(code), command().MatchString(fromLine):
		return "it shows a command, a query or output"
	case dialect().MatchString(code):
		return "it is in a language that only looks like Go"
	case diffLine().MatchString(fromLine):
		return "it shows a diff"
	case outline().MatchString(code), signatureLine().MatchString(fromLine), strings.HasSuffix(code[:fault], " ..."): // as in Each(options ...Option)
		return signatures
	}
	return ""
}

// listing says why statements that parse are only a list, if they are: names that stand alone, or
// alternatives that each declare the same variables.
func (f *file) listing(s *Snippet) string {
	bare, declared := 0, map[string]bool{}
	for _, it := range s.Items {
		switch node := f.nodes[it].(type) {
		case *ast.ExprStmt:
			if isName(node.X) && !it.Shown {
				bare++
			}
		case *ast.AssignStmt:
			if len(it.Binds) > 0 && !slices.ContainsFunc(it.Binds, func(sym *Symbol) bool { return sym.Name != "_" && !declared[sym.Name] }) {
				if before := s.Block.Code.Value[:it.Span.Start]; startsAlternative().MatchString(before[max(len(before)-200, 0):]) {
					return "it shows alternatives"
				}
			}
			for _, sym := range it.Binds {
				declared[sym.Name] = true
			}
		}
	}
	if bare > 0 && bare == len(s.Items) {
		return "it lists names"
	}
	return ""
}

// An alternative is set apart by a comment. Without one, a second `:=` is a mistake.
var startsAlternative = lazy.Regexp(`(^|\n)[ \t]*//.*\n\s*$`)

func isName(expr ast.Expr) bool {
	if selector, isSelector := expr.(*ast.SelectorExpr); isSelector {
		expr = selector.X
	}
	_, isIdent := expr.(*ast.Ident)
	return isIdent
}

const inInterface = "type _ interface {\n%s\n}"

// parseWithin returns nil unless code is valid at the %s of around.
func parseWithin(around, code string) *ast.File {
	file, err := parser.ParseFile(token.NewFileSet(), "", "package p\n"+fmt.Sprintf(around, strings.TrimSpace(code)), parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	return file
}

// isMethod knows a function that is shown without `func`, by its results or its body.
func isMethod(code string) bool {
	file := parseWithin("func %s", code)
	if file == nil {
		return false
	}
	function := file.Decls[0].(*ast.FuncDecl)
	return function.Body != nil || function.Type.Results != nil
}

var qualifier = lazy.Regexp(`(?m)^[ \t]*(?:func )?\w+\.`)

// listsSignatures knows lines such as `client.Get(url string) error`. Only a predeclared type tells
// them from calls that lack a comma.
func listsSignatures(code string) bool {
	file := parseWithin(inInterface, qualifier().ReplaceAllString(code, ""))
	if file == nil {
		return false
	}
	for node := range ast.Preorder(file) {
		if name, ok := node.(*ast.Ident); ok {
			if _, isType := types.Universe.Lookup(name.Name).(*types.TypeName); isType {
				return true
			}
		}
	}
	return false
}

// isSignature knows `Each(func(key string))`, which parses as a call, though its argument is a type.
func isSignature(expr ast.Expr) bool {
	call, isCall := expr.(*ast.CallExpr)
	for isCall {
		inner, isResults := call.Fun.(*ast.CallExpr) // results in brackets look like a second call
		if slices.ContainsFunc(call.Args, func(arg ast.Expr) bool {
			_, isType := arg.(*ast.FuncType)
			return isType || isResults && types.ExprString(arg) == "error"
		}) {
			return true
		}
		call, isCall = inner, isResults
	}
	return false
}
