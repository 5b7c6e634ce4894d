// Command nbcheck checks notebooks and docs.
package main

import (
	"os"

	"nbcheck/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:], os.Stdout, os.Stderr)) }
