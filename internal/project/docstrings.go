package project

import (
	"path/filepath"
	"slices"
)

// RunsDocstrings reports whether the config, or pytest's, asks for the examples of a Python file.
func (p *Project) RunsDocstrings(path string) bool {
	settings := p.pytest.For(path)
	return p.Config.Reading.Docstrings && !settings.Ignores(path) || settings.CollectsModule(path)
}

func isTxt(path string) bool { return filepath.Ext(path) == ".txt" }

// keepDoctests drops the text files that nothing would run, and marks those that pytest would.
func (p *Project) keepDoctests(files []File) []File {
	for i, file := range files {
		files[i].doctest = isTxt(file.Path) && (file.Explicit && !p.formatOf(file.Path).HasReader() || p.pytest.For(file.Path).CollectsText(file.Path, file.named))
	}
	return slices.DeleteFunc(files, func(file File) bool { return isTxt(file.Path) && !file.doctest && !p.formatOf(file.Path).HasReader() })
}
