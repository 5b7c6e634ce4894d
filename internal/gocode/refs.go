package gocode

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// findRefs gives each item its refs. go/types settles which names are a function's own; the imports
// are hidden from it, so that every other name is left for the page to resolve.
func (f *file) findRefs(s *Snippet) {
	undefined := map[token.Pos]bool{}
	config := types.Config{Error: func(err error) {
		if e, ok := err.(types.Error); ok && strings.HasPrefix(e.Msg, "undefined") {
			undefined[e.Pos] = true
		}
	}}
	info := &types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
	_, _ = config.Check("main", f.fset, []*ast.File{f.withoutImports()}, info) // its errors went to config.Error

	top := map[int]bool{} // where the block's own top-level names are declared
	for _, it := range s.Items {
		for _, sym := range it.Binds {
			top[sym.At] = it.Receiver == nil && it.Kind != token.IMPORT
		}
	}
	for _, it := range s.Items {
		if it.Kind == token.IMPORT {
			continue
		}
		ast.PreorderStack(f.nodes[it], nil, func(node ast.Node, stack []ast.Node) bool {
			name, ok := node.(*ast.Ident)
			if !ok || name.Name == "_" {
				return true
			}
			r := &Ref{Name: name.Name, At: f.offset(name.Pos()), certain: undefined[name.Pos()]}
			switch parent := stack[len(stack)-1].(type) {
			case *ast.SelectorExpr:
				if parent.Sel == name {
					it.Members = append(it.Members, name.Name)
					return true
				}
				r.Member, r.End = parent.Sel.Name, f.offset(parent.End()-1)+1
			case *ast.Field:
				if slices.Contains(parent.Names, name) {
					it.Members = append(it.Members, name.Name)
					return true
				}
			case *ast.KeyValueExpr:
				r.Key = parent.Key == name && !r.certain && info.Uses[name] == nil
			case *ast.LabeledStmt, *ast.BranchStmt:
				return true
			}
			used := info.Uses[name]
			_, declares := info.Defs[name]
			own := used != nil && used.Pkg() != nil && !top[f.offset(used.Pos())]
			// An embedded field both declares a name and uses one.
			if own || used == nil && !r.certain && (declares || top[r.At]) {
				return true
			}
			r.certain = r.certain || used != nil && used.Pkg() != nil
			if it.Receiver != nil && it.Receiver.At == r.At {
				it.Receiver = r
			}
			it.Refs, s.refs = append(it.Refs, r), append(s.refs, r)
			return true
		})
	}
}

func (f *file) withoutImports() *ast.File {
	tree := *f.tree
	tree.Imports = nil
	tree.Decls = slices.DeleteFunc(slices.Clone(tree.Decls), func(decl ast.Decl) bool {
		general, ok := decl.(*ast.GenDecl)
		return ok && general.Tok == token.IMPORT
	})
	return &tree
}
