package gocode

import (
	"go/ast"
	"slices"
	"strings"

	"nbcheck/internal/lazy"
)

var address = lazy.Regexp(`^"[\w.]*:\d+"$`)

// serves reports whether the file starts a server other than in a goroutine: by one of the standard
// library's names, or as frameworks do, by a call such as Run(":8080").
func (f *file) serves() (found bool) {
	ast.Inspect(f.tree, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.GoStmt:
			return false
		case *ast.CallExpr:
			if method, isMethod := node.Fun.(*ast.SelectorExpr); isMethod {
				found = found || startsServer(method.Sel.Name, node.Args)
			}
		}
		return !found
	})
	return found
}

func startsServer(method string, arguments []ast.Expr) bool {
	if strings.HasPrefix(method, "ListenAndServe") || method == "Serve" || method == "ServeTLS" || method == "Accept" {
		return true
	}
	if !slices.Contains([]string{"Run", "Start", "Listen"}, method) || len(arguments) == 0 {
		return false
	}
	literal, isLiteral := arguments[0].(*ast.BasicLit)
	return isLiteral && address().MatchString(literal.Value)
}
