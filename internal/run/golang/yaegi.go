package golang

import (
	"context"
	"crypto/rand"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"strings"

	"nbcheck/internal/gocode/stdlib"
	"nbcheck/internal/run/golang/interpreter"
	"nbcheck/internal/run/golang/program"
	"nbcheck/internal/sandbox"
)

// yaegi is the backend that interprets. It runs much that is not Go, so go/types goes first.
type yaegi struct{}

func (yaegi) build(_ context.Context, targets []*target) error {
	fset, importer := token.NewFileSet(), stdlib.Importer{}
	file, err := parser.ParseFile(fset, "", driverSource, parser.SkipObjectResolution)
	if err != nil {
		return err
	}
	importer[program.DriverPath], err = (&types.Config{Importer: importer}).Check(program.DriverPath, fset, []*ast.File{file}, nil)
	if err != nil {
		return err
	}
	for _, t := range targets {
		if err := typeCheck(t, importer); err != nil {
			return err
		}
	}
	return nil
}

func typeCheck(t *target, importer stdlib.Importer) error {
	const advice = "; install Go to judge it"
	t.ready = true
	// Without all of its imports' types, nothing can be said of a program.
	for _, imported := range t.Imports {
		if _, err := importer.Import(imported.Path); err != nil {
			t.ready = false
			t.page.leaveUnverified("go", "yaegi cannot import "+imported.Path+advice, imported.Blocks...)
		}
	}
	if !t.ready {
		return nil
	}
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "", t.Source.Value, parser.SkipObjectResolution)
	if err != nil {
		return fmt.Errorf("the program for %s does not parse: %w", t.page.job.Doc.Path, err)
	}
	config := types.Config{Importer: importer, Error: func(err error) {
		e := err.(types.Error)
		if strings.HasPrefix(e.Msg, "\t") {
			return // another place that the last error involves
		}
		position := fset.PositionFor(e.Pos, false)
		block, at := t.Locate(position.Line, position.Column)
		t.ready = false
		if t.page.code.Module().IsNewer() {
			t.page.leaveUnverified("go", "its module is for a Go newer than "+stdlib.Version()+", in which it does not compile"+advice, block)
		} else {
			t.page.reject(block, at, e.Msg)
		}
	}}
	if _, err := config.Check("main", fset, []*ast.File{file}, nil); err != nil {
		return nil // it went to config.Error
	}
	for _, imported := range t.Imports {
		if !interpreter.Offers(imported.Path) {
			t.ready = false
			t.page.leaveUnverified("go", "it compiles, but yaegi cannot import "+imported.Path+advice, imported.Blocks...)
		}
	}
	return nil
}

func (yaegi) command(t *target) (sandbox.Command, error) {
	self, err := os.Executable()
	if err != nil {
		return sandbox.Command{}, err
	}
	outside, inside := t.page.job.Workspace.Exchange()
	name := rand.Text() + ".go" // which no earlier block can have put a link at
	command := sandbox.Command{Path: self, Args: []string{interpreter.Role, filepath.Join(inside, name)}}
	return command, os.WriteFile(filepath.Join(outside, name), []byte(t.Source.Value), 0o644)
}
