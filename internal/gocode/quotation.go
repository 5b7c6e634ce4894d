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
	leavesOut  = "it leaves code out with `...`"
	signatures = "it lists signatures"
)

// quotation says why code that is neither declarations nor statements is no mistake, if it is none.
func quotation(code string, tokens lexemes) string {
	if tokens.elides() {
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
	for _, around := range []string{"type _ struct {\n%s\n}", inInterface, "func _() { switch {\n%s\n}}", "var _ = T{\n%s\n}", "var _ = T{\n%s}", "type _ %s"} {
		if parseWithin(around, code) != nil {
			return "it is part of a type, a switch or a literal"
		}
	}
	if listsSignatures(code) {
		return signatures
	}
	return ""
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
		if slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { _, isType := arg.(*ast.FuncType); return isType }) {
			return true
		}
		call, isCall = call.Fun.(*ast.CallExpr) // results in brackets look like a second call
	}
	return false
}
