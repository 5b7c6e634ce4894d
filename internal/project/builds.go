package project

import (
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"nbcheck/internal/disk"
	"nbcheck/internal/docsbuild"
	"nbcheck/internal/lazy"
	"nbcheck/internal/notebook"
	"nbcheck/internal/python"
	"nbcheck/internal/pyvalue"
	"nbcheck/internal/rst"
	"nbcheck/internal/site/settings"
	"nbcheck/internal/source"
)

// This file finds the settings of the docs builds that would run a notebook.

// buildFiles are the files of settings, with the key under which each names more of them.
var buildFiles = []struct {
	kind     docsbuild.Kind
	names    []string
	includes string
}{
	{docsbuild.QuartoProject, []string{"_quarto.yml", "_quarto.yaml"}, "metadata-files"},
	{docsbuild.QuartoFolder, []string{"_metadata.yml", "_metadata.yaml"}, "metadata-files"},
	{docsbuild.JupyterBook, []string{"_config.yml"}, ""},
	{docsbuild.MySTProject, []string{"myst.yml"}, "extends"},
	{docsbuild.Bookdown, []string{"_bookdown.yml"}, ""},
}

// buildSources lists the settings above a document, the nearest last.
func (p *Project) buildSources(path string) []docsbuild.Source {
	dir := filepath.Dir(path)
	sources := slices.Clone(p.sourcesAbove(dir))
	// Quarto reads the _metadata.yml of a project's own folder, or of none, only for the files beside it.
	top := dir
	if i := slices.IndexFunc(sources, func(s docsbuild.Source) bool { return s.Kind == docsbuild.QuartoProject }); i >= 0 {
		top = sources[i].Dir
	}
	sources = slices.DeleteFunc(sources, func(s docsbuild.Source) bool {
		return s.Kind == docsbuild.QuartoFolder && s.Dir != dir && len(s.Dir) <= len(top) ||
			s.Kind == docsbuild.Nbdev && !disk.Holds(filepath.Join(s.Dir, settings.AsText(s.Values["nbs_path"])), path)
	})
	if dialect := p.Sites.Dialect(path); dialect != nil {
		if options := dialect.Plugins["mkdocs-jupyter"]; options != nil {
			options = settings.Map{docsbuild.Unpublished: filepath.Ext(path) == ".ipynb" && !p.Sites.Publishes(p.Rel(path))}.Merged(options)
			sources = append(sources, docsbuild.Source{Kind: docsbuild.MkDocsJupyter, Name: "mkdocs-jupyter's options", Values: options})
		}
		if conf := dialect.Sphinx; conf != nil {
			sources = append(sources, p.builds.Get(conf.Conf, func(string) []docsbuild.Source { return p.confSource(conf) })...)
		}
	}
	return sources
}

// sourcesAbove lists the files of settings in a folder and above it. A project hides any around it.
func (p *Project) sourcesAbove(dir string) []docsbuild.Source {
	return p.builds.Get(dir, func(dir string) (sources []docsbuild.Source) {
		if disk.Holds(p.Root, dir) && dir != p.Root {
			sources = slices.Clone(p.sourcesAbove(filepath.Dir(dir)))
		}
		for _, file := range buildFiles {
			path := p.firstFile(dir, file.names)
			if path == "" {
				continue
			}
			if file.kind != docsbuild.QuartoFolder {
				sources = slices.DeleteFunc(sources, func(s docsbuild.Source) bool { return s.Kind == file.kind })
			}
			sources = append(sources, p.sourcesIn(path, file.kind, file.includes)...)
		}
		sources = slices.Concat(sources, p.nbdevSource(dir), p.bareBookdownSource(dir))
		// With a _toc.yml, a Sphinx project is no site of Sphinx's to nbcheck, so nothing has read its conf.py.
		if path := p.firstFile(dir, []string{"conf.py"}); path != "" && p.firstFile(dir, []string{"_toc.yml"}) != "" {
			code, _ := disk.ReadFile(path, maxTextSize) // what cannot be read sets nothing
			values, _ := pyvalue.Read(code)
			sources = append(sources, p.confSource(&rst.Sphinx{Root: dir, Conf: path, Settings: values})...)
		}
		return sources
	})
}

// sourcesIn reads one file of settings.
func (p *Project) sourcesIn(path string, kind docsbuild.Kind, includes string) []docsbuild.Source {
	dir, values := filepath.Dir(path), readSettings(path)
	for _, name := range values.Texts(includes) {
		// One that is not there is a URL, or a sidebar that the build writes.
		if included := filepath.Join(dir, name); disk.Holds(p.Root, included) && disk.IsFile(included) {
			values = values.Merged(readSettings(included))
		}
	}
	sources := []docsbuild.Source{{Kind: kind, Name: p.Rel(path), Dir: dir, Values: values}}
	switch {
	case kind == docsbuild.QuartoProject:
		sources[0].Values = values.Merged(settings.Map{"profile": p.hasExecutingProfile(dir), "_environment": quartoEnvironment(dir)})
	case kind == docsbuild.Bookdown:
		sources[0].Values = settings.Map{"new_session": false}.Merged(values)
	case kind == docsbuild.MySTProject && values.Section("project")["toc"] == nil:
		sources[0].Values = values.Merged(contentsUnder("_toc.yml", dir))
	case kind != docsbuild.JupyterBook:
	case values[docsbuild.Unreadable] != nil && !disk.IsFile(filepath.Join(dir, "_toc.yml")):
		return nil // Jekyll's has the same name
	default:
		if values.Flag("only_build_toc_files", false) {
			maps.Copy(values, contentsUnder("only_build_toc_files", dir))
		}
		sources = append(sources, docsbuild.Source{Kind: docsbuild.ConfPy, Name: p.Rel(path), Dir: dir, Values: values.Section("sphinx").Section("config")})
	}
	return sources
}

// contentsUnder gives a key the _toc.yml of a folder, if that can be read.
func contentsUnder(key, dir string) settings.Map {
	if contents := readSettings(filepath.Join(dir, "_toc.yml")); contents["root"] != nil {
		return settings.Map{key: map[string]any(contents)}
	}
	return nil
}

var bookdownSite = lazy.Regexp(`(?m)^site: *["']?bookdown::`)

// bareBookdownSource returns the defaults of a book that only its index.Rmd declares.
func (p *Project) bareBookdownSource(dir string) []docsbuild.Source {
	path := p.firstFile(dir, []string{"_bookdown.yml", "index.Rmd"})
	if filepath.Base(path) != "index.Rmd" {
		return nil
	}
	if content, _ := disk.ReadFile(path, maxTextSize); !bookdownSite().MatchString(content) { // loading it reports any fault
		return nil
	}
	return []docsbuild.Source{{Kind: docsbuild.Bookdown, Name: p.Rel(filepath.Join(dir, "_bookdown.yml")), Dir: dir, Values: settings.Map{"new_session": false}}}
}

// whyConverted names the setting by which only its build takes a file for a notebook, if there is one.
// A page without code loses nothing by that.
func (p *Project) whyConverted(doc *notebook.Document) string {
	if doc.Executed || len(doc.Blocks) == 0 && notebook.FormatOf(doc.Path).Fenced {
		return ""
	}
	return docsbuild.Converted(doc.Path, p.buildSources(doc.Path))
}

// nbdevSource returns the settings of an nbdev project that has its root in a folder.
func (p *Project) nbdevSource(dir string) []docsbuild.Source {
	for _, name := range []string{"pyproject.toml", "settings.ini"} {
		path := p.firstFile(dir, []string{name})
		if path == "" {
			continue
		}
		content, _ := disk.ReadFile(path, maxTextSize) // one that cannot be read has no settings
		var values settings.Map
		if strings.Contains(content, "[tool.nbdev]") {
			values = readSettings(path).Section("tool").Section("nbdev")
		} else if name == "settings.ini" && strings.Contains(content, "lib_path") {
			values = assignmentsIn(content)
		} else {
			continue
		}
		values = settings.Map{"nbs_path": "nbs", "tst_flags": "notest"}.Merged(values)
		return []docsbuild.Source{{Kind: docsbuild.Nbdev, Name: p.Rel(path), Dir: dir, Values: values}}
	}
	return nil
}

var assignment = lazy.Regexp(`(?m)^\x{FEFF}?(?:export +)?(\w+) *= *(.*)`)

// assignmentsIn reads the lines that are `name = value`. A value that may hold more than itself is computed.
func assignmentsIn(content string) map[string]any {
	values := map[string]any{}
	for _, line := range assignment().FindAllStringSubmatch(content, -1) {
		values[line[1]] = strings.Trim(strings.TrimSpace(line[2]), `"'`)
		if strings.ContainsAny(line[2], `$#\`) {
			values[line[1]] = docsbuild.Computed{}
		}
	}
	return values
}

// quartoEnvironment returns the variables in a project's _environment file. It leaves _environment.local,
// which is for secrets.
func quartoEnvironment(dir string) map[string]any {
	path := filepath.Join(dir, "_environment")
	if info, err := disk.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return nil // a link may lead to a file that the sandbox hides
	}
	content, _ := disk.ReadFile(path, maxTextSize) // what cannot be read sets nothing
	return assignmentsIn(content)
}

// hasExecutingProfile reports whether a file such as _quarto-preview.yml says how cells run.
func (p *Project) hasExecutingProfile(dir string) bool {
	entries, _ := p.Folders.List(dir)
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		if !strings.HasPrefix(entry.Name(), "_quarto-") || entry.IsDir() {
			return false
		}
		values := readSettings(filepath.Join(dir, entry.Name()))
		return values["execute"] != nil || values["jupyter"] != nil || values.Section("project")["execute-dir"] != nil
	})
}

// firstFile returns the path of the first name that a folder holds, or "".
func (p *Project) firstFile(dir string, names []string) string {
	entries, _ := p.Folders.List(dir) // the walk reports a folder that cannot be listed
	for _, name := range names {
		if _, found := slices.BinarySearchFunc(entries, name, func(e fs.DirEntry, name string) int { return strings.Compare(e.Name(), name) }); found {
			return filepath.Join(dir, name)
		}
	}
	return ""
}

// readSettings gives a file that cannot be read the one key docsbuild.Unreadable.
func readSettings(path string) settings.Map {
	if content, err := disk.ReadFile(path, maxTextSize); err == nil {
		if file, fault := settings.Parse(source.File(path, strings.TrimPrefix(content, source.ByteOrderMark))); fault == nil {
			return file.Values
		}
	}
	return settings.Map{docsbuild.Unreadable: filepath.Base(path)}
}

func (p *Project) confSource(conf *rst.Sphinx) []docsbuild.Source {
	values := map[string]any{}
	for _, key := range docsbuild.Keys(docsbuild.ConfPy) {
		// Where conf.py may bind any name, one that it does not spell out is most likely unset.
		if conf.Settings.Binds(key) {
			values[key] = plainValue(conf.Setting(key))
		}
	}
	if conf.Uses("myst_nb", "nbsphinx") {
		values["os.environ"] = environmentIn(conf.Conf)
	} else {
		// This build runs no notebook, so it has no say.
		delete(values, "exclude_patterns")
		delete(values, "include_patterns")
	}
	return []docsbuild.Source{{Kind: docsbuild.ConfPy, Name: p.Rel(conf.Conf), Dir: conf.Root, Values: values}}
}

var environmentItem = lazy.Regexp(`^(?:os\.)?environ\[["'](\w+)["']\]$`)

// environmentIn returns the variables that a Python file sets at its top level.
func environmentIn(path string) map[string]any {
	code, _ := disk.ReadFile(path, maxTextSize) // the site has read it, and reported any fault
	module, fault := python.Parse(code, 0)
	if fault != nil {
		return nil
	}
	defer module.Release()
	variables := map[string]any{}
	for statement := range module.Body.Children() {
		if statement.Kind != python.Assign {
			continue
		}
		if item := environmentItem().FindStringSubmatch(module.Text(statement.First)); item != nil {
			variables[item[1]] = plainValue(pyvalue.Literal(module, statement.Last()))
		}
	}
	return variables
}

// plainValue returns a value of conf.py as YAML would give it.
func plainValue(value pyvalue.Value) any {
	number, err := strconv.ParseFloat(value.Text, 64) // of -1 too, which is no literal
	switch {
	case value.Kind == pyvalue.String && value.Maybe:
		return docsbuild.Perhaps(value.Text)
	case value.Kind == pyvalue.String:
		return value.Text
	case value.Kind == pyvalue.None:
		return nil
	case value.Kind == pyvalue.Bool:
		return value.Text == "True"
	case value.Kind == pyvalue.List:
		items := make([]any, len(value.Items))
		for i, item := range value.Items {
			items[i] = plainValue(item)
		}
		return items
	case value.Kind == pyvalue.Dict:
		byKey := map[string]any{}
		for _, key := range value.Items {
			if key.Kind == pyvalue.String {
				byKey[key.Text] = plainValue(value.Get(key.Text))
			}
		}
		return byKey
	case err == nil:
		return number
	}
	return docsbuild.Computed{}
}

var sessionOption = lazy.Regexp("(?m)^[ \t>]*(?:```|~~~).*\\bsession=[\"']([^\"'\n]+)")

// sessionElsewhere reports whether a page of the same site has one of markdown-exec's sessions too.
// Those last for the whole build.
func (p *Project) sessionElsewhere(path, session string) bool {
	s := p.Sites.Of(p.Rel(path))
	if s == nil {
		return false
	}
	layout, _, _ := s.Owns(p.Rel(path))
	pages := p.sessions.Get(layout.Dir(), func(dir string) map[string][]string {
		pages := map[string][]string{}
		for _, file := range s.Files.Walk(dir) {
			if !notebook.FormatOf(file).Fenced {
				continue
			}
			text, _ := s.Files.Read(file)
			for _, found := range sessionOption().FindAllStringSubmatch(text, -1) {
				pages[found[1]] = append(pages[found[1]], file)
			}
		}
		return pages
	})
	return slices.ContainsFunc(pages[session], func(page string) bool { return page != p.Rel(path) })
}
