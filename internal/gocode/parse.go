package gocode

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/gocode/stdlib"
	"nbcheck/internal/lazy"
	"nbcheck/internal/notebook"
	"nbcheck/internal/source"
)

// maxDepth is far above what people write, and far below what makes go/types slow.
const maxDepth = 500

// parse reads one block, apart from its page.
func parse(block *notebook.Block) *Snippet {
	s := &Snippet{Block: block}
	code := block.Code.Value
	tokens := scan(code, 0)
	if deep := slices.IndexFunc(tokens, func(t lexeme) bool { return t.depth > maxDepth }); deep >= 0 {
		s.Syntax = &syntaxError{At: tokens[deep].at, Message: fmt.Sprintf("brackets are nested more than %d deep", maxDepth)}
		return s
	}
	if tokens.isModFile() {
		s.Excerpt = "it is part of a go.mod file"
		return s
	}
	f := arrange(code, tokens.segments(len(code)))
	s.Syntax = f.parse()
	if s.Syntax == nil {
		s.file = f
		s.readItems(f)
		f.findRefs(s)
		s.Serves = f.serves()
		s.Excerpt = cmp.Or(s.Excerpt, f.listing(s))
		if stray := slices.IndexFunc(s.Items, func(it *Item) bool { return it.Kind == Statement }); stray >= 0 && s.Pkg == "main" {
			s.Syntax = &syntaxError{At: s.Items[stray].Span.Start, Message: "a whole program has no statements outside its functions"}
			if !s.Whole() {
				s.Syntax.Elision = partOfProgram
			}
		}
		return s
	}
	s.Excerpt = quotation(code, tokens, s.Syntax)
	if s.Excerpt != "" {
		s.Syntax = nil
	} else {
		s.Syntax.Elision = elision(code, tokens, s.Syntax)
	}
	s.guessItems(tokens)
	return s
}

// file is a block arranged as a Go file: its imports, its declarations, and last one function
// that holds its statements.
type file struct {
	text       *source.Text
	fset       *token.FileSet
	tree       *ast.File
	statements bool
	nodes      map[*Item]ast.Node
}

func arrange(code string, segments []segment) *file {
	f := &file{fset: token.NewFileSet(), nodes: map[*Item]ast.Node{}}
	origin := source.File("", code)
	var b source.Builder
	add := func(kinds ...token.Token) {
		for _, seg := range segments {
			if slices.Contains(kinds, seg.kind) {
				b.Copy(origin, seg.Start, seg.End)
				b.Replace(origin, seg.Start+len(strings.TrimRight(code[seg.Start:seg.End], " \t\n")), "\n")
			}
		}
	}
	if len(segments) > 0 && segments[0].kind == token.PACKAGE {
		// A file is held to Go's order, so a misplaced import is an error.
		add(token.PACKAGE, token.IMPORT, token.CONST, token.TYPE, token.VAR, token.FUNC)
	} else {
		b.Replace(origin, 0, "package _\n")
		add(token.IMPORT)
		add(token.PACKAGE, token.CONST, token.TYPE, token.VAR, token.FUNC)
	}
	if first := slices.IndexFunc(segments, func(seg segment) bool { return seg.kind == Statement }); first >= 0 {
		f.statements = true
		b.Replace(origin, segments[first].Start, "func _() {\n")
		add(Statement)
		b.Replace(origin, len(strings.TrimRight(code, " \t\n")), "}")
	}
	f.text = b.Text()
	return f
}

// parse returns the error that comes first in the block, if there is any.
func (f *file) parse() (first *syntaxError) {
	var err error
	f.tree, err = parser.ParseFile(f.fset, "", f.text.Value, parser.SkipObjectResolution)
	var list scanner.ErrorList
	if !errors.As(err, &list) {
		return nil
	}
	// The list is sorted by line, which a //line comment can change.
	e := slices.MinFunc(list, func(a, b *scanner.Error) int { return a.Pos.Offset - b.Pos.Offset })
	_, at := f.text.Origin(e.Pos.Offset)
	if f.statements && e.Pos.Offset >= len(f.text.Value)-1 {
		if strings.HasPrefix(e.Msg, "expected declaration") {
			return &syntaxError{At: at, Message: "a `}` closes nothing"}
		}
		return &syntaxError{At: at, Message: "the block ends in the middle of a statement"}
	}
	return &syntaxError{At: at, Message: e.Msg}
}

// offset returns where a position stands in the block.
func (f *file) offset(pos token.Pos) int {
	_, at := f.text.Origin(int(pos - f.tree.FileStart))
	return at
}

func (s *Snippet) readItems(f *file) {
	if f.tree.Name.Name != "_" {
		s.Pkg = f.tree.Name.Name
	}
	add := func(kind token.Token, node ast.Node) *Item {
		it := &Item{Snippet: s, Kind: kind, Span: diag.Span{Start: f.offset(node.Pos()), End: f.offset(node.End()-1) + 1}}
		s.Items, f.nodes[it] = append(s.Items, it), node
		return it
	}
	for i, decl := range f.tree.Decls {
		switch decl := decl.(type) {
		case *ast.GenDecl:
			if decl.Tok != token.IMPORT {
				it := add(decl.Tok, decl)
				for _, name := range declaredBy(decl) {
					it.bind(name.Name, f.offset(name.Pos()))
				}
				continue
			}
			for _, spec := range decl.Specs {
				f.readImport(add(token.IMPORT, spec), spec.(*ast.ImportSpec))
			}
		case *ast.FuncDecl:
			if !f.statements || i < len(f.tree.Decls)-1 {
				f.readFunc(add(token.FUNC, decl), decl)
				continue
			}
			for _, stmt := range decl.Body.List {
				if _, empty := stmt.(*ast.EmptyStmt); !empty {
					f.readStatement(add(Statement, stmt), stmt)
				}
			}
		}
	}
	slices.SortFunc(s.Items, func(a, b *Item) int { return a.Span.Start - b.Span.Start })
}

func (f *file) readImport(it *Item, spec *ast.ImportSpec) {
	it.Path, _ = strconv.Unquote(spec.Path.Value)
	it.guessed = spec.Name == nil
	if it.guessed {
		it.bind(stdlib.Name(it.Path), it.Span.Start)
	} else {
		it.bind(spec.Name.Name, it.Span.Start)
	}
}

func (f *file) readFunc(it *Item, decl *ast.FuncDecl) {
	sym := it.bind(decl.Name.Name, f.offset(decl.Name.Pos()))
	it.Params, it.Generic = f.offset(decl.Type.Params.Pos()), decl.Type.TypeParams != nil
	if decl.Body == nil {
		it.Snippet.Excerpt = "it shows a signature without its body"
	} else {
		it.Body = f.offset(decl.Body.Pos())
	}
	if decl.Recv == nil {
		if sym.Name == "main" {
			it.Snippet.Main = sym
		}
		return
	}
	it.Receiver = &Ref{At: f.offset(receiverType(decl).Pos())} // findRefs replaces it with the ref there
}

// releases matches the functions and methods that end a resource's life.
var releases = lazy.Regexp(`^(?i:close|stop|cancel|cleanup|remove|shutdown|rollback|release|disconnect|teardown)`)

// onlyAValue reports whether Go would refuse an expression as a statement. A dropped `append` is
// left out, since that is a mistake with any comment.
func onlyAValue(expr ast.Expr) bool {
	call, isCall := ast.Unparen(expr).(*ast.CallExpr)
	if !isCall {
		return true
	}
	switch function := call.Fun.(type) {
	case *ast.ArrayType:
		return true
	case *ast.Ident:
		_, converts := types.Universe.Lookup(function.Name).(*types.TypeName)
		return converts || slices.Contains([]string{"len", "cap", "min", "max", "real", "imag", "complex", "make", "new"}, function.Name)
	}
	return false
}

func (f *file) readStatement(it *Item, stmt ast.Stmt) {
	switch stmt := stmt.(type) {
	case *ast.AssignStmt:
		for _, target := range stmt.Lhs {
			if name, ok := target.(*ast.Ident); ok && stmt.Tok == token.DEFINE {
				it.bind(name.Name, f.offset(name.Pos()))
			}
		}
	case *ast.ExprStmt:
		after := strings.TrimLeft(it.Snippet.Block.Code.Value[it.Span.End:], " \t\n")
		it.Shown = onlyAValue(stmt.X) && strings.HasPrefix(after, "//")
		if isSignature(stmt.X) {
			it.Snippet.Excerpt = signatures
		}
	case *ast.DeferStmt:
		for node := range ast.Preorder(stmt.Call.Fun) {
			if name, ok := node.(*ast.Ident); ok && releases().MatchString(name.Name) {
				it.Cleanup = true
			}
		}
	}
	ast.Inspect(stmt, func(node ast.Node) bool {
		if ret, ok := node.(*ast.ReturnStmt); ok {
			it.Snippet.Results = max(it.Snippet.Results, len(ret.Results))
		}
		_, nested := node.(*ast.FuncLit)
		return !nested
	})
}
