package gocode

// This file holds a page's selections and calls against its own module's types. Each block is
// type-checked apart, with what the page has resolved its other names to put in scope. go/types' own
// errors are ignored, since an excerpt is full of them: only the types that it finds are used.

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/disk"
	"nbcheck/internal/excerpt"
	"nbcheck/internal/gocode/stdlib"
)

// usesModule reports whether any of some blocks names a package of the page's module.
func (p *Page) usesModule(space []*Snippet) bool {
	for _, s := range space {
		for _, r := range s.refs {
			if r.To != nil && r.To.Item.Kind == token.IMPORT && p.Module().library(r.To.Item.Path).name != "" {
				return true
			}
		}
	}
	return false
}

// drift is the state of judging one namespace.
type drift struct {
	*checker
	module  *Module
	objects map[*Symbol]types.Object // of the blocks so far
	shown   map[string]bool          // the methods that the page declares, perhaps on the module's types

	snippet *Snippet
	info    *types.Info
}

func (c *checker) checkDrift(space []*Snippet) {
	if !c.page.usesModule(space) {
		return
	}
	typed.Lock()
	defer typed.Unlock()
	d := &drift{checker: c, module: c.page.Module(), objects: map[*Symbol]types.Object{}, shown: map[string]bool{}}
	for _, s := range space {
		for _, it := range s.Items {
			if it.Receiver != nil {
				d.shown[it.Binds[0].Name] = true
			}
		}
	}
	for _, s := range space {
		if s.file == nil {
			continue
		}
		d.typeCheck(s)
		if !s.Compilable() || !s.Block.IsChecked() {
			continue
		}
		for node := range ast.Preorder(s.file.tree) {
			switch node := node.(type) {
			case *ast.SelectorExpr:
				d.checkSelection(node)
			case *ast.CompositeLit:
				d.checkFields(node)
			case *ast.CallExpr:
				d.checkCall(node)
			}
		}
	}
}

func (d *drift) typeCheck(s *Snippet) {
	d.snippet = s
	pkg, own := types.NewPackage("page", s.file.tree.Name.Name), ownScope(s)
	// go/types must find the declaration of a type that is given a method or a second name, or else nothing.
	reserved := map[string]bool{}
	for _, decl := range s.file.tree.Decls {
		for _, name := range declaredBy(decl) {
			reserved[name.Name] = true
		}
		if method, ok := decl.(*ast.FuncDecl); ok && method.Recv != nil {
			reserved[receiverType(method).Name] = true
		}
	}
	for node := range ast.Preorder(s.file.tree) {
		if spec, ok := node.(*ast.TypeSpec); ok {
			reserved[types.ExprString(spec.Type)] = true
		}
	}
	for _, r := range s.refs {
		if object := d.objectOf(pkg, r); object != nil && object.Type() != nil && !reserved[r.Name] {
			pkg.Scope().Insert(object)
		}
	}
	d.info = &types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
	config := &types.Config{Error: func(error) {}}
	_ = types.NewChecker(config, s.file.fset, pkg, d.info).Files([]*ast.File{s.file.withoutImports()})
	for name, object := range d.info.Defs {
		for _, sym := range own[name.Name] {
			if sym.At == s.file.offset(name.Pos()) {
				d.objects[sym] = object
			}
		}
	}
}

// objectOf returns what a name stands for that is declared outside its block, or nil.
func (d *drift) objectOf(pkg *types.Package, r *Ref) types.Object {
	if r.To == nil || r.Qualified || r.unchecked {
		return nil
	}
	object := d.objects[r.To]
	if r.To.Item.Kind == token.IMPORT {
		imported, err := d.module.Import(r.To.Item.Path)
		if err != nil || d.isGuess(r) {
			return nil
		}
		if !r.Bare && r.To.Name != "." {
			return types.NewPkgName(token.NoPos, pkg, r.Name, imported)
		}
		object = imported.Scope().Lookup(r.Name)
	}
	if variable, ok := object.(*types.Var); ok { // a copy, since a local is visible only after its place in its own file
		isCarried := !r.Bare && r.To.Item.Snippet != d.snippet
		if isCarried && d.mayBePackage(r.Name) {
			d.unchecked(d.snippet.Block.Code.Locate(r.At, r.At), "name", "it may be a package, and not another block's variable")
			return nil
		}
		differs := func(sym *Symbol) bool {
			return d.objects[sym] != nil && !types.Identical(d.objects[sym].Type(), variable.Type())
		}
		if isCarried && slices.ContainsFunc(d.all[r.Name], differs) {
			d.unchecked(d.snippet.Block.Code.Locate(r.At, r.At), "name", "the blocks above give it different types")
			return nil
		}
		return types.NewVar(token.NoPos, pkg, r.Name, variable.Type())
	}
	return object
}

// mayBePackage reports whether a name that one block gives to a variable may be a package's in another.
func (d *drift) mayBePackage(name string) bool {
	return slices.ContainsFunc(d.all[name], func(sym *Symbol) bool { return sym.Item.Kind == token.IMPORT }) ||
		d.module.importsForeign(path.Join(d.module.Path, d.module.pageDir), name)
}

// isGuess reports whether a name may as well come from another package than the module's that it was
// given: it is bare, on a page outside that package; or its block does not import it, and it has a namesake.
func (d *drift) isGuess(r *Ref) bool {
	lib := d.module.library(r.To.Item.Path)
	if r.Bare {
		return lib.dir != filepath.Dir(d.doc.Path)
	}
	_, isStandardName := stdlib.Find(r.Name, nil)
	return lib.name != "" && r.To.Item.Snippet != d.snippet && (isStandardName || d.module.foldersNamed(r.Name) > 1)
}

func (d *drift) locate(node ast.Node) diag.Location {
	return d.snippet.Block.Code.Locate(d.snippet.file.offset(node.Pos()), d.snippet.file.offset(node.End()-1)+1)
}

func (d *drift) leaveUnchecked(name *ast.Ident, what, reason string) {
	if key := what + " " + name.Name + " " + reason; !d.reported[key] {
		d.reported[key] = true
		d.unchecked(d.locate(name), what, reason)
	}
}

func (d *drift) report(rule diag.Rule, name *ast.Ident, what, message string) {
	if excuse := d.excuse(d.snippet.Block, d.snippet.file.offset(name.Pos())); excuse != "" {
		d.leaveUnchecked(name, what, excuse)
	} else if d.first(d.snippet, rule, fmt.Sprint(d.snippet.Order, message)) {
		d.verdict.Findings = append(d.verdict.Findings, diag.Findingf(rule, d.locate(name), name.Name, "%s", message))
	}
}

// place says where in the module an object is declared.
func (d *drift) place(object types.Object) string {
	at := sourceFiles.Position(object.Pos())
	return fmt.Sprintf("(%s:%d)", disk.Rel(d.module.Dir, at.Filename), at.Line)
}

func (d *drift) checkSelection(selection *ast.SelectorExpr) {
	if root, isName := selection.X.(*ast.Ident); isName {
		if _, isPackage := d.info.Uses[root].(*types.PkgName); isPackage || d.info.Uses[root] == nil {
			return // the check of names speaks of it
		}
	}
	if d.info.Uses[selection.Sel] == nil {
		d.checkMemberOf(d.info.Types[selection.X].Type, selection.Sel, "field or method")
	}
}

func (d *drift) checkFields(literal *ast.CompositeLit) {
	t := d.info.Types[literal].Type
	if !isValid(t) {
		return
	}
	if pointer, ok := t.Underlying().(*types.Pointer); ok { // an element of []*T{{...}}
		t = pointer.Elem()
	}
	if _, isStruct := t.Underlying().(*types.Struct); !isStruct {
		return
	}
	for _, element := range literal.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			if key, ok := pair.Key.(*ast.Ident); ok && d.info.Uses[key] == nil {
				d.checkMemberOf(t, key, "field")
			}
		}
	}
}

// checkMemberOf judges a member that go/types did not find. It may be private, and quoted from within.
func (d *drift) checkMemberOf(t types.Type, member *ast.Ident, sort string) {
	if !isValid(t) {
		d.leaveUnchecked(member, "member", "the type of its Go value is not known")
		return
	}
	names, complete := members(t, map[*types.TypeName]bool{})
	switch owner := named(t); {
	case slices.Contains(names, member.Name) || d.shown[member.Name]:
	case owner == nil || !d.module.owns(owner):
		d.leaveUnchecked(member, "member", "its Go type is not the module's")
	case excerpt.IsPlaceholder(member.Name):
		d.leaveUnchecked(member, "member", excerpt.UncheckedPlaceholder)
	case !complete:
		d.leaveUnchecked(member, "member", "its Go type embeds another module's, or differs between systems")
	default:
		names = slices.DeleteFunc(names, func(name string) bool { return token.IsExported(member.Name) && !token.IsExported(name) })
		d.report(diag.MissingMember, member, "member", fmt.Sprintf("`%s.%s` %s has no %s `%s`%s",
			owner.Pkg().Name(), owner.Name(), d.place(owner), sort, member.Name, diag.OtherMembers(member.Name, names)))
	}
}

// calledName returns the name by which a call gives its function, or nil.
func calledName(function ast.Expr) *ast.Ident {
	switch function := ast.Unparen(function).(type) {
	case *ast.Ident:
		return function
	case *ast.SelectorExpr:
		return function.Sel
	case *ast.IndexExpr:
		return calledName(function.X)
	case *ast.IndexListExpr:
		return calledName(function.X)
	}
	return nil
}

func (d *drift) checkCall(call *ast.CallExpr) {
	name := calledName(call.Fun)
	function, _ := d.info.Uses[name].(*types.Func)
	if function == nil || !d.module.owns(function) {
		return
	}
	signature, given, fullName := function.Signature(), len(call.Args), function.Pkg().Path()+"."+function.Name()
	if receiver := signature.Recv(); receiver != nil && named(receiver.Type()) != nil {
		fullName = function.Pkg().Path() + "." + named(receiver.Type()).Name() + "." + function.Name()
	}
	if selection, ok := call.Fun.(*ast.SelectorExpr); ok && d.info.Types[selection.X].IsType() {
		given-- // the first is the receiver
	}
	spreads := false
	if len(call.Args) == 1 {
		_, spreads = ast.Unparen(call.Args[0]).(*ast.CallExpr)
		if results, ok := d.info.Types[call.Args[0]].Type.(*types.Tuple); ok {
			given = results.Len()
		}
		spreads = spreads && !isValid(d.info.Types[call.Args[0]].Type)
	}
	least, takes := signature.Params().Len(), "takes"
	if signature.Variadic() {
		least, takes = least-1, "takes at least"
	}
	written := d.snippet.Block.Code.Value[d.snippet.file.offset(call.Lparen):d.snippet.file.offset(call.Rparen)]
	switch {
	case given == least || given > least && signature.Variadic():
	case typed.doubled[fullName]:
		d.leaveUnchecked(name, "call", "its Go function differs between systems")
	case given < least && (spreads || strings.Contains(written, "/*") || strings.Contains(written, "// ...") || len(call.Args) == 0 && strings.Contains(written, "//")):
		d.leaveUnchecked(name, "call", "it unpacks arguments, or leaves some out")
	default:
		d.report(diag.BadCall, name, "call", fmt.Sprintf("`%s` %s %s, and is given %d: it is `%[1]s%[5]s` %[6]s", name.Name, takes,
			diag.Count(least, "argument"), given, d.module.parameters(function), d.place(function)))
	}
}

// parameters shows a function's as its source does, since some of their types may not be known.
func (m *Module) parameters(function *types.Func) string {
	for _, file := range m.library(function.Pkg().Path()).files {
		for node := range ast.Preorder(file) {
			if declared, ok := node.(*ast.FuncType); ok && declared.Params.Pos() > function.Pos() && function.Pos() > file.FileStart {
				return strings.TrimPrefix(types.ExprString(&ast.FuncType{Params: declared.Params}), "func")
			}
		}
	}
	return "(...)"
}
