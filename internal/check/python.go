package check

import (
	"nbcheck/internal/api"
	"nbcheck/internal/notebook"
	"nbcheck/internal/project"
)

// startPython checks names and APIs in one pass, since they share each block's tree.
func startPython(c *Command) pass {
	return eachDocument(api.New(api.Options{Root: c.Root, Folders: c.Folders, Preamble: c.Config.Python.Preamble, Pages: c.pages}).Check)
}

// pages lists the whole project's, whatever the command covers.
func (c *Command) pages() (paths []string) {
	files, _ := c.Find(nil, project.FindOptions{}) // only a path that is named can fail
	for _, file := range files {
		if notebook.FormatOf(file.Path).Fenced {
			paths = append(paths, file.Path)
		}
	}
	return paths
}
