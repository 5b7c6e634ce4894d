package project

import (
	"path/filepath"
	"slices"
	"strings"
)

// Text files are known by name, so that data and binaries are never opened.
var (
	textExtensions = []string{
		".adoc", ".astro", ".bash", ".bat", ".c", ".cc", ".cff", ".cfg", ".cjs", ".cmake", ".conf", ".cpp", ".cs", ".css", ".cu",
		".dart", ".ex", ".go", ".h", ".hpp", ".hs", ".in", ".ini", ".j2", ".java", ".jinja", ".jinja2", ".jl", ".js", ".jsx", ".kt",
		".lua", ".mjs", ".mk", ".nix", ".php", ".pl", ".proto", ".ps1", ".pxd", ".pyi", ".pyx", ".r", ".rb", ".rmd", ".rs", ".rst",
		".scala", ".scss", ".sh", ".sql", ".svelte", ".swift", ".tex", ".tf", ".tmpl", ".toml", ".ts", ".tsx", ".txt", ".vue",
		".yaml", ".yml", ".zig", ".zsh",
	}
	textNames = []string{
		".env.example", ".zenodo.json", "codemeta.json", "containerfile", "contributing", "description", "dockerfile", "install",
		"justfile", "makefile", "package.json", "readme",
	}
)

func isText(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	return slices.Contains(textExtensions, filepath.Ext(name)) || slices.Contains(textNames, name)
}
