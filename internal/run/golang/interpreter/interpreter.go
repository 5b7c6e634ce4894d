// Package interpreter runs a Go program with yaegi, in a child of nbcheck's own binary. yaegi
// cannot be stopped from outside, and the code that it runs has the whole process's powers.
package interpreter

//go:generate go run generate.go

import (
	"encoding"
	"encoding/json"
	"fmt"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"reflect"
	"strconv"
	"strings"

	"github.com/traefik/yaegi/interp"

	"nbcheck/internal/gocode/stdlib"
	"nbcheck/internal/run/golang/driver"
	"nbcheck/internal/run/golang/program"
)

// Role is the first argument of a child. The second is the file to run.
const Role = "__yaegi"

// RunChildIfAsked never returns in a child. Call it at the start of main, and of TestMain.
func RunChildIfAsked() {
	if len(os.Args) != 3 || os.Args[1] != Role {
		return
	}
	path := os.Args[2]
	os.Args = []string{"main"}
	if err := run(path); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func run(path string) error {
	source, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.ImportsOnly)
	if err != nil {
		return err
	}
	exports := interp.Exports{
		".": {"MapTypes": reflect.ValueOf(methodLookups())},
		program.DriverPath + "/driver": {
			"Open": reflect.ValueOf(driver.Open), "Add": reflect.ValueOf(driver.Add),
			"Returned": reflect.ValueOf(driver.Returned), "Serve": reflect.ValueOf(driver.Serve),
			"Fatal": reflect.ValueOf(driver.Fatal), "Fatalf": reflect.ValueOf(driver.Fatalf), "Fatalln": reflect.ValueOf(driver.Fatalln),
		},
	}
	// yaegi looks for an interface's wrapper in the package that declares it.
	importer := stdlib.Importer{}
	for _, path := range []string{"fmt", "encoding", "encoding/json"} {
		export(exports, importer, path)
	}
	for _, spec := range file.Imports {
		path, _ := strconv.Unquote(spec.Path.Value)
		export(exports, importer, path)
	}
	for path := range importer {
		export(exports, importer, path)
	}

	// The key "fmt/fmt" makes yaegi put stand-ins for the streams, the logger and the flags in place.
	// Without them, only the built-in print and println use Stdout, and Go's write to standard error.
	exports["./fmt/fmt"] = exports["fmt/fmt"]
	delete(exports, "fmt/fmt")
	yaegi := interp.New(interp.Options{Unrestricted: true, Stdout: os.Stderr})
	if err := yaegi.Use(exports); err != nil {
		return err
	}
	_, err = yaegi.Eval(string(source))
	return err
}

func export(exports interp.Exports, importer stdlib.Importer, path string) {
	key := path + "/" + stdlib.Name(path)
	names, values := symbols(path)
	pkg, err := importer.Import(path)
	if names == "" || err != nil || exports[key] != nil {
		return
	}
	exports[key] = map[string]reflect.Value{}
	for i, name := range strings.Fields(names) {
		value := reflect.ValueOf(values[i])
		switch object := pkg.Scope().Lookup(name).(type) {
		case *types.Var:
			value = value.Elem()
		case *types.Const:
			if values[i] == nil {
				value = reflect.ValueOf(object.Val())
			}
		}
		exports[key][name] = value
	}
}

// methodLookups lists the functions that take any value but look for certain methods on it.
func methodLookups() map[reflect.Value][]reflect.Type {
	looksFor := map[reflect.Value][]reflect.Type{
		reflect.ValueOf(json.Marshal):   {reflect.TypeFor[json.Marshaler](), reflect.TypeFor[encoding.TextMarshaler]()},
		reflect.ValueOf(json.Unmarshal): {reflect.TypeFor[json.Unmarshaler](), reflect.TypeFor[encoding.TextUnmarshaler]()},
	}
	for _, function := range []any{fmt.Errorf, fmt.Fprint, fmt.Fprintf, fmt.Fprintln, fmt.Print, fmt.Printf, fmt.Println, fmt.Sprint, fmt.Sprintf, fmt.Sprintln} {
		looksFor[reflect.ValueOf(function)] = []reflect.Type{reflect.TypeFor[fmt.Formatter](), reflect.TypeFor[fmt.Stringer]()}
	}
	return looksFor
}

// Offers reports whether yaegi can import a package.
func Offers(importPath string) bool {
	names, _ := symbols(importPath)
	return names != ""
}
