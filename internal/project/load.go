package project

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"nbcheck/internal/config"
	"nbcheck/internal/diag"
	"nbcheck/internal/disk"
	"nbcheck/internal/notebook"
	"nbcheck/internal/site"
)

// The largest files that are read. A notebook's bulk is outputs, which cost one pass and no copy.
const (
	maxNotebookSize = 512 << 20
	maxTextSize     = 32 << 20
)

// Load reads a file. What keeps it from being read is a finding in the document's Problems.
func (p *Project) Load(file File) *notebook.Document {
	relative, format := p.Rel(file.Path), p.formatOf(file.Path)
	options := notebook.Options{
		Settings:         p.Config.For(relative),
		Format:           format,
		Root:             p.Root,
		Runners:          p.runners,
		Builds:           p.buildSources,
		SessionElsewhere: p.sessionElsewhere,
		Paired:           (format.Script || format.Fenced) && p.hasNotebookTwin(file.Path),
		Markers:          p.Config.Markers,
		Languages:        p.Config.Reading.Languages,
		MustBeNotebook:   format.Script && config.Matches(p.Config.Reading.Notebooks, relative),
	}
	if format.Fenced {
		options.Dialect, options.ProseOnly = p.Sites.Dialect(file.Path), p.isProseOnly
		options.Excluded = options.Dialect != nil && options.Dialect.Sphinx != nil && !p.Sites.Publishes(relative)
	} else if format.Script {
		options.Dialect = p.gallery(file.Path)
	}
	if format.Unread && file.Explicit {
		return notebook.Unreadable(file.Path, "nbcheck does not read "+format.Name+", so nothing in this file was checked", options)
	}
	limit := int64(maxTextSize)
	if format.JSON {
		limit = maxNotebookSize
	}
	content, err := "", file.err
	if err == nil {
		content, err = disk.ReadFile(file.Path, limit)
	}
	unread := func(reason string) *notebook.Document {
		doc := notebook.Read(file.Path, "", options)
		doc.Problems = diag.Verdict{Unchecked: []diag.Unchecked{{What: "file", Reason: reason, Count: 1, Path: file.Path}}}
		return doc
	}
	switch {
	case strings.HasPrefix(content, "\x00GITCRYPT\x00"):
		return unread("git-crypt has encrypted it")
	case err == nil:
		if (format.Fenced || format.Script || file.doctest) && notebook.MayHaveExamples(content) {
			if file.doctest {
				options.Format = notebook.FormatOfPage(file.Path)
			}
			options.Pytest = p.pytest.For(file.Path)
			options.EveryPrompt = file.doctest || format.Fenced && options.Pytest.CollectsText(file.Path, file.named)
		}
		doc := notebook.Read(file.Path, content, options)
		p.excuseBuiltIncludes(doc)
		return doc
	case errors.Is(err, fs.ErrNotExist) && p.Sites.Files().InEmptySubmodule(relative):
		return unread("it is " + site.NotCheckedOut)
	case errors.Is(err, fs.ErrNotExist) && !file.Explicit && p.IsBuilt(relative):
		return unread("it is a symbolic link to a file that a build makes")
	case errors.Is(err, disk.ErrTooLarge) && !format.HasReader():
		return unread("too large to search for links")
	case errors.Is(err, disk.ErrTooLarge):
		return notebook.Unreadable(file.Path, fmt.Sprintf("the file is larger than %d MiB, which is nbcheck's limit for its kind; make it smaller or exclude it", limit>>20), options)
	}
	return notebook.Unreadable(file.Path, explain(file.Path, err), options)
}

func explain(name string, err error) string {
	if target, linkErr := disk.Readlink(name); linkErr == nil && !errors.Is(err, fs.ErrPermission) && !errors.Is(err, disk.ErrNotRegular) {
		return fmt.Sprintf("this is a broken symbolic link to %s; repair it or delete it", target)
	}
	if pathErr, found := errors.AsType[*fs.PathError](err); found {
		err = pathErr.Err
	}
	return fmt.Sprintf("this cannot be read: %v; repair that or exclude it", err)
}
