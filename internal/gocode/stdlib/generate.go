//go:build ignore

// This program writes api.zip from the standard library of the Go that runs it: one file of export
// data a package, with the release as the archive's comment.
package main

import (
	"archive/zip"
	"bytes"
	"go/version"
	"log"
	"os"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"
)

func main() {
	config := &packages.Config{Mode: packages.NeedName | packages.NeedTypes}
	std, err := packages.Load(config, "std")
	check(err)
	slices.SortFunc(std, func(a, b *packages.Package) int { return strings.Compare(a.PkgPath, b.PkgPath) })

	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, pkg := range std {
		parts := strings.Split(pkg.PkgPath, "/")
		// What syscall holds depends on the system, so nothing can be said of it.
		if slices.Contains(parts, "internal") || slices.Contains([]string{"vendor", "syscall", "unsafe"}, parts[0]) {
			continue
		}
		file, err := archive.Create(pkg.PkgPath)
		check(err)
		check(gcexportdata.Write(file, nil, pkg.Types))
	}
	check(archive.SetComment(version.Lang(runtime.Version())))
	check(archive.Close())
	check(os.WriteFile("api.zip", out.Bytes(), 0o644))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
