package site

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"nbcheck/internal/markdown"
)

// SplitPath is path.Dir and path.Base for a clean path.
func SplitPath(file string) (dir, name string) {
	if slash := strings.LastIndexByte(file, '/'); slash >= 0 {
		return file[:slash], file[slash+1:]
	}
	return ".", file
}

// Stem is a path without its extension.
func Stem(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }

// Below returns the way from a folder to a path strictly within it.
func Below(dir, file string) (string, bool) {
	if dir == "." {
		return file, !Escapes(file)
	}
	return strings.CutPrefix(file, dir+"/")
}

// Holds reports whether a path is a folder, or lies within it.
func Holds(dir, file string) bool {
	_, inside := Below(dir, file)
	return inside || file == dir
}

// Escapes reports whether a clean relative path leads above the folder that it starts in.
func Escapes(file string) bool { return file == ".." || strings.HasPrefix(file, "../") }

// AsPrefix returns what starts the path of everything in a folder.
func AsPrefix(dir string) string {
	if dir == "." || dir == "" {
		return ""
	}
	return dir + "/"
}

var markdownExtensions = slices.Concat(markdown.FileExtensions, []string{".mdx"})

// IsMarkdown reports whether generators take a file for Markdown.
func IsMarkdown(file string) bool {
	return slices.Contains(markdownExtensions, strings.ToLower(path.Ext(file)))
}

// IsDocument reports whether a file is Markdown or a notebook.
func IsDocument(file string) bool {
	return IsMarkdown(file) || strings.EqualFold(path.Ext(file), ".ipynb")
}

// WithExtensions returns each stem with each ending of a Markdown file.
func WithExtensions(stems ...string) []string {
	var files []string
	for _, stem := range stems {
		for _, extension := range markdownExtensions {
			files = append(files, stem+extension)
		}
	}
	return files
}

// Decode undoes percent-encoding. A browser leaves a stray % as it is.
func Decode(text string) string {
	if decoded, err := url.PathUnescape(text); err == nil {
		return decoded
	}
	return text
}
