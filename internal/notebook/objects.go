package notebook

import (
	"cmp"
	"slices"
	"strings"

	"nbcheck/internal/lazy"
	"nbcheck/internal/rst"
	"nbcheck/internal/source"
)

// This file lists what a page says of Python's objects.

// APIReference is a place where a page names a Python object.
type APIReference struct {
	Target   string // dotted, without "~" or "()"; a leading dot asks for any name that ends so
	Of       string // the object whose member Target is, if a directive names the two apart
	Module   string // the current one, in which Sphinx looks too
	Class    string // likewise, within Module
	Imported bool   // a build imports it, as for autodoc's directives; otherwise it is only linked to
	At       source.Place
}

var (
	pythonRoles      = []string{"mod", "func", "data", "const", "class", "meth", "attr", "exc", "obj", "type", "deco"}
	classDirectives  = []string{"class", "exception", "autoclass", "autoexception"}
	objectDirectives = []string{
		"module", "function", "method", "class", "attribute", "data", "exception", "property", "decorator", "decoratormethod",
		"staticmethod", "classmethod", "type",
	}
)

// APIReferences lists the Python roles, autodoc's directives and autosummary's entries, or else
// mkdocstrings' identifiers.
func (d *Document) APIReferences() []APIReference {
	if d.RST == nil {
		return d.identifiers()
	}
	var all []APIReference
	add := func(target, module, kind string, parent *rst.Node, at source.Place) {
		target = ObjectName(strings.TrimPrefix(target, "~"))
		if target != "" && target[0] != '!' {
			all = append(all, APIReference{Target: target, Module: module, Class: EnclosingClass(parent), Imported: strings.HasPrefix(kind, "auto"), At: at})
		}
	}
	for _, n := range d.RST.Nodes {
		switch name := strings.TrimPrefix(n.Name, "py:"); {
		case n.Kind != rst.Directive:
		case name == "autosummary":
			for _, entry := range n.Entries() {
				add(entry.Value(), n.Module, name, n.Parent, entry)
			}
		case strings.HasPrefix(name, "auto") && rst.IsKnown(name):
			target, module, parent := strings.Replace(n.Argument.Value(), "::", ".", 1), n.Module, n.Parent
			if name == "automodule" {
				module, parent = "", nil
			}
			add(target, module, name, parent, n.Argument)
			for _, member := range namedMembers(n) {
				all = append(all, APIReference{Target: member.Value(), Of: ObjectName(target), Module: module, Imported: true, At: member})
			}
		}
	}
	if domain, _ := d.Sphinx.Setting("primary_domain").Str("py"); domain == "py" {
		for _, role := range d.RST.Roles {
			if name := strings.TrimPrefix(role.Name, "py:"); slices.Contains(pythonRoles, name) {
				add(role.Target, role.Module, name, role.Parent, role.At)
			}
		}
	}
	return all
}

var memberName = lazy.Regexp(`[^\s,]+`)

// namedMembers returns the names in an autodoc directive's `:members:`.
func namedMembers(n *rst.Node) (names []source.Place) {
	for _, option := range n.Options {
		if option.Name != "members" || option.Value == "" {
			continue
		}
		for _, found := range memberName().FindAllStringIndex(option.At.Value(), -1) {
			names = append(names, source.Place{In: option.At.In, Start: option.At.Start + found[0], End: option.At.Start + found[1]})
		}
	}
	return names
}

var dottedName = lazy.Regexp(`^[\pL_][\pL\d_]*(\.[\pL_][\pL\d_]*)+$`)

func (d *Document) identifiers() (all []APIReference) {
	if d.Page == nil {
		return nil
	}
	for i, span := range slices.Concat(d.Page.Documented, d.Page.Referenced) {
		at := source.Place{In: d.Page.Text, Start: span.Start, End: span.End}
		if name := strings.Trim(at.Value(), "`"); dottedName().MatchString(name) {
			all = append(all, APIReference{Target: name, Imported: i < len(d.Page.Documented), At: at})
		}
	}
	return all
}

// DeclaredObjects lists the full names that the page describes by hand: in directives, or as anchors.
func (d *Document) DeclaredObjects() []string {
	var names []string
	if d.Page != nil {
		for _, anchor := range d.Page.Anchors {
			names = append(names, anchor.ID)
		}
		for _, heading := range d.Page.Headings {
			names = append(names, cmp.Or(heading.ID, heading.Text))
		}
	}
	if d.RST == nil {
		return names
	}
	for _, n := range d.RST.Nodes {
		kind := strings.TrimPrefix(n.Name, "py:")
		if n.Kind != rst.Directive || !slices.Contains(objectDirectives, kind) {
			continue
		}
		module, given := n.Option("module")
		if !given && kind != "module" {
			module = n.Module
		}
		for signature := range strings.Lines(n.Argument.Value()) {
			name, class := ObjectName(signature), EnclosingClass(n.Parent)
			if strings.HasPrefix(name, class+".") {
				class = ""
			}
			names = append(names, dotted(module, class, name))
		}
	}
	return names
}

// Describes reports whether a page documents a module or an object of some name, or its prose refers
// to such a class. Its examples may then take the name for granted.
func (d *Document) Describes(name string) bool {
	if d.RST == nil || name == "" {
		return false
	}
	names := func(signature string) bool {
		return slices.Contains(strings.Split(strings.TrimPrefix(ObjectName(signature), "~"), "."), name)
	}
	isClass := 'A' <= name[0] && name[0] <= 'Z'
	return slices.ContainsFunc(d.RST.Nodes, func(n *rst.Node) bool {
		kind := strings.TrimPrefix(strings.TrimPrefix(n.Name, "py:"), "auto")
		return n.Kind == rst.Directive && (kind == "currentmodule" || slices.Contains(objectDirectives, kind)) && names(n.Argument.Value())
	}) || isClass && slices.ContainsFunc(d.RST.Roles, func(role rst.Role) bool {
		return slices.Contains(pythonRoles, strings.TrimPrefix(role.Name, "py:")) && names(role.Target)
	})
}

// ObjectName returns a signature's name.
func ObjectName(signature string) string {
	signature = strings.TrimSpace(signature)
	return signature[:strings.IndexAny(signature+"(", "([ \n")]
}

// EnclosingClass returns the dotted name of the class that a directive, or one around it, describes.
func EnclosingClass(n *rst.Node) (class string) {
	for ; n != nil; n = n.Parent {
		if slices.Contains(classDirectives, strings.TrimPrefix(n.Name, "py:")) {
			class = dotted(ObjectName(n.Argument.Value()), class)
		}
	}
	return class
}

func dotted(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ".")
}
