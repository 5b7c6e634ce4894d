package api

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/lazy"
	"nbcheck/internal/library"
)

// finding words a fault. It has no location yet, but the span in its block.
func (c *Checker) finding(t *term, f *fault) (diag.Finding, diag.Span) {
	if t.kind == call {
		return c.badCall(t, f)
	}
	rule := diag.MissingMember
	if f.owner.object.Info().Kind == library.Module {
		rule = diag.MissingImport
	}
	return diag.Finding{Rule: rule, Subject: strings.Clone(t.name), Message: c.lacks(f.owner, t.name, t.kind == submodule)}, t.span
}

// lacks says that an object has no such member, and what it has instead.
func (c *Checker) lacks(owner *outcome, name string, isModule bool) string {
	info, what := owner.object.Info(), "`"+name+"`"
	if info.Kind == library.Module {
		info.Name = owner.path
	}
	if isModule {
		what = "module " + what
	}
	members := slices.DeleteFunc(owner.object.Names(isModule), func(member string) bool {
		return strings.HasPrefix(member, "_") && !strings.HasPrefix(name, "_") && member != "_"+name
	})
	slices.Sort(members)
	next := diag.LikelyMember(name, members)
	if info.Kind != library.Module {
		next = diag.OtherMembers(name, members)
	}
	return fmt.Sprintf("`%s`%s has no %s%s", info.Name, c.place(info), what, cmp.Or(next, "; it may have been renamed or removed"))
}

func (c *Checker) badCall(t *term, f *fault) (diag.Finding, diag.Span) {
	subject, span, problem := t.name, t.span, ""
	if i := slices.Index(t.arguments.Keywords, f.parameter); i >= 0 {
		subject, span = f.parameter, t.keywords[i]
	}
	switch f.misfit {
	case library.UnknownKeyword:
		problem = "takes no keyword `" + f.parameter + "`"
	case library.NotAKeyword:
		problem = "takes `" + f.parameter + "` only by position"
	case library.GivenTwice:
		problem = "gets `" + f.parameter + "` both by position and by name"
	case library.TooMany:
		problem = fmt.Sprintf("takes %s, and is given %d", diag.Count(f.signature.Positions(), "positional argument"), t.arguments.Positional)
	default:
		problem = "needs the argument `" + f.parameter + "`"
	}
	message := fmt.Sprintf("`%s` %s: it is `%s`%s", t.name, problem, f.signature, c.place(f.signature.Info))
	if f.misfit == library.UnknownKeyword {
		unused := slices.DeleteFunc(f.signature.Keywords(), func(name string) bool { return slices.Contains(t.arguments.Keywords, name) })
		message += diag.DidYouMean(f.parameter, slices.Values(unused))
	}
	return diag.Finding{Rule: diag.BadCall, Subject: strings.Clone(subject), Message: message}, span
}

var libraryFolder = lazy.Regexp(`^.*/((site|dist)-packages|lib/python3[.\dt]*)/`)

// place says where something is defined, in parentheses. An installed package's files are named from
// the folder that holds the packages.
func (c *Checker) place(info library.Info) string {
	if info.Path == "" {
		return ""
	}
	path := c.project.Rel(info.Path)
	if installed := libraryFolder().FindStringIndex(filepath.ToSlash(info.Path)); installed != nil {
		path = filepath.ToSlash(info.Path)[installed[1]:]
	}
	if info.Line > 0 {
		path += ":" + strconv.Itoa(info.Line)
	}
	return " (" + path + ")"
}
