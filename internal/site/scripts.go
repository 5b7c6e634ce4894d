package site

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"nbcheck/internal/lazy"
	"nbcheck/internal/site/settings"
	"nbcheck/internal/source"
)

// taskFiles are the files, besides shell scripts, that say how a project is built.
var taskFiles = []string{
	".gitlab-ci.yml", ".readthedocs.yaml", ".readthedocs.yml", "netlify.toml", "Makefile", "justfile", "Justfile", "Taskfile.yml",
	"package.json", "tox.ini", "noxfile.py", "BUILD", "BUILD.bazel", "CMakeLists.txt",
}

func (t *Tree) filesIn(dir string) (files []string) {
	for _, name := range t.Names(dir) {
		files = append(files, path.Join(dir, name))
	}
	return files
}

func (t *Tree) workflows() []string { return t.filesIn(".github/workflows") }

var shellScript = lazy.Regexp(`[\w./-]+\.(?:ba)?sh\b`)

// findScripts lists the CI configs and task files at the root, and the shell scripts that they run, however indirectly.
func (t *Tree) findScripts() []string {
	scripts := slices.Concat(taskFiles, t.workflows(), slices.DeleteFunc(t.filesIn("scripts"), func(file string) bool { return path.Ext(file) != ".sh" }))
	for i := 0; i < len(scripts); i++ {
		code, _ := t.Read(scripts[i])
		for line := range strings.Lines(code) {
			if !strings.Contains(line, ".sh") && !strings.Contains(line, ".bash") {
				continue
			}
			for _, name := range shellScript().FindAllString(line, -1) {
				if called := path.Clean("/" + name)[1:]; t.IsFile(called) && !slices.Contains(scripts, called) {
					scripts = append(scripts, called)
				}
			}
		}
	}
	return scripts
}

// Runs reports whether one of the project's build scripts holds a command.
func (t *Tree) Runs(command string) bool {
	return slices.ContainsFunc(t.scripts(), func(script string) bool {
		code, _ := t.Read(script)
		return strings.Contains(code, command)
	})
}

// isNamedByScript reports whether a script in a folder above a page spells out its path from there.
// Scripts name the files at the root for many reasons, so those do not count.
func (t *Tree) isNamedByScript(file string) bool {
	if !fs.ValidPath(file) || !strings.Contains(file, "/") || !IsMarkdown(file) && path.Ext(file) != ".rst" {
		return false
	}
	for dir := file; dir != "."; {
		dir = path.Dir(dir)
		if name, _ := Below(dir, file); t.scriptWords.Get(dir, t.wordsOfScripts)[name] {
			return true
		}
	}
	return false
}

var pagePath = lazy.Regexp(`[\w./-]+\.(?:mdx?|rst)\b`)

// wordsOfScripts returns the paths of pages in a folder's scripts.
func (t *Tree) wordsOfScripts(dir string) map[string]bool {
	scripts := slices.DeleteFunc(t.Names(dir), func(name string) bool { return !slices.Contains(taskFiles, name) && path.Ext(name) != ".sh" })
	if dir == "." {
		scripts = slices.Concat(scripts, t.scripts(), t.filesIn("scripts"))
		slices.Sort(scripts)
		scripts = slices.Compact(scripts) // the three lists overlap
	}
	words := map[string]bool{}
	for _, script := range scripts {
		code, _ := t.Read(path.Join(dir, script))
		for line := range strings.Lines(code) {
			if strings.Contains(line, ".md") || strings.Contains(line, ".rst") {
				line, _, _ = strings.Cut(line, "# ")
				for _, word := range pagePath().FindAllString(line, -1) {
					words[path.Clean("/" + word)[1:]] = true
				}
			}
		}
	}
	return words
}

// deployInputs name folders of the published site, in the usual actions for GitHub Pages.
var deployInputs = []string{"target-folder", "destination_dir", "clean-exclude"}

// findDeployedApart lists the folders that a workflow fills or keeps by itself.
func (t *Tree) findDeployedApart() []string {
	var folders []string
	for _, file := range t.workflows() {
		content, _ := t.Read(file)
		if !slices.ContainsFunc(deployInputs, func(input string) bool { return strings.Contains(content, input) }) {
			continue
		}
		workflow, _ := settings.Parse(source.File(file, content))
		for _, job := range workflow.Values.Section("jobs") {
			for _, step := range settings.AsMap(job).List("steps") {
				inputs := settings.AsMap(step).Section("with")
				for _, input := range deployInputs {
					for line := range strings.Lines(inputs.Text(input)) {
						folders = append(folders, strings.Trim(line[:strings.IndexAny(line+"*", "$*")], "./ \t\r\n"))
					}
				}
			}
		}
	}
	return slices.DeleteFunc(folders, func(folder string) bool { return folder == "" })
}

// isDeployedApart reports whether an address is in a folder that a workflow publishes by itself.
func (t *Tree) isDeployedApart(address string) bool {
	return slices.ContainsFunc(t.deployedApart(), func(folder string) bool { return Holds(folder, address) })
}
