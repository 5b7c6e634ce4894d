package gocode

// The module's packages are type-checked from source, without their functions' bodies and without a
// toolchain. All files count, whatever system they are for. What comes from another module has no
// type, and whatever rests on it is not judged.

import (
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"sync"

	"nbcheck/internal/gocode/stdlib"
)

// typed holds the packages that pages have reached. Its lock is held while any of them is in use.
var typed = struct {
	sync.Mutex
	standard stdlib.Importer
	own      map[string]*types.Package // by folder; nil while it is being checked
	doubled  map[string]bool           // full names that are declared once for each system
}{standard: stdlib.Importer{}, own: map[string]*types.Package{}, doubled: map[string]bool{}}

// sourceFiles holds the positions of the module's declarations.
var sourceFiles = token.NewFileSet()

var errForeign = errors.New("it is in neither the standard library nor the module")

// Import returns a package of the standard library, the module or its workspace.
func (m *Module) Import(path string) (*types.Package, error) {
	if stdlib.Has(path) {
		return typed.standard.Import(path)
	}
	lib := m.library(path)
	pkg, known := typed.own[lib.dir]
	if !known && lib.name != "" {
		typed.own[lib.dir] = nil
		pkg = m.typeCheck(path, lib.files)
		typed.own[lib.dir] = pkg
	}
	if pkg == nil {
		return nil, errForeign
	}
	return pkg, nil
}

func (m *Module) typeCheck(path string, files []*ast.File) *types.Package {
	seen := map[string]bool{}
	for _, file := range files {
		for _, decl := range file.Decls {
			names := declaredBy(decl)
			prefix := path + "."
			if method, ok := decl.(*ast.FuncDecl); ok && method.Recv != nil {
				names, prefix = []*ast.Ident{method.Name}, prefix+receiverType(method).Name+"."
			}
			for _, name := range names {
				typed.doubled[prefix+name.Name] = seen[prefix+name.Name]
				seen[prefix+name.Name] = true
			}
		}
	}
	config := types.Config{Importer: m, IgnoreFuncBodies: true, FakeImportC: true, Error: func(error) {}}
	pkg, _ := config.Check(path, sourceFiles, files, nil) // what is wrong with it is for the compiler to say
	return pkg
}

// receiverType returns the name of a method's type, which is empty if the method lacks one.
func receiverType(method *ast.FuncDecl) *ast.Ident {
	for _, field := range method.Recv.List {
		for node := range ast.Preorder(field.Type) {
			if name, ok := node.(*ast.Ident); ok {
				return name
			}
		}
	}
	return &ast.Ident{NamePos: method.Pos()}
}

// owns reports whether an object is declared in the module or its workspace.
func (m *Module) owns(object types.Object) bool {
	return object != nil && object.Pkg() != nil && object.Pkg() == typed.own[m.library(object.Pkg().Path()).dir]
}

// pointee returns what a pointer points to, and any other type as it is; both without aliases.
func pointee(t types.Type) types.Type {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	return types.Unalias(t)
}

// named returns the declaration of a type or of what it points to, or nil.
func named(t types.Type) *types.TypeName {
	if defined, ok := pointee(t).(*types.Named); ok {
		return defined.Obj()
	}
	return nil
}

func isValid(t types.Type) bool { return t != nil && t.Underlying() != types.Typ[types.Invalid] }

// members lists the fields and methods of a type, with those of what it embeds. It reports whether
// they are all known.
func members(t types.Type, seen map[*types.TypeName]bool) (names []string, complete bool) {
	t = pointee(t)
	complete = isValid(t)
	if name := named(t); name != nil && name.Pkg() != nil {
		if seen[name] {
			return nil, true
		}
		seen[name], complete = true, complete && !typed.doubled[name.Pkg().Path()+"."+name.Name()]
		for method := range t.(*types.Named).Methods() {
			names = append(names, method.Name())
		}
	}
	embed := func(embedded types.Type) {
		more, all := members(embedded, seen)
		names, complete = append(names, more...), complete && all
	}
	switch underlying := t.Underlying().(type) {
	case *types.Struct:
		for field := range underlying.Fields() {
			names = append(names, field.Name())
			if field.Embedded() {
				embed(field.Type())
			}
		}
	case *types.Interface:
		for method := range underlying.ExplicitMethods() {
			names = append(names, method.Name())
		}
		for embedded := range underlying.EmbeddedTypes() {
			embed(embedded)
		}
	}
	return names, complete
}
