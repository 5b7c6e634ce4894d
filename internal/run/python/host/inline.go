package host

import (
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"nbcheck/internal/notebook"
	"nbcheck/internal/run/python/requirement"
	"nbcheck/internal/sandbox"
)

// Under --inline-deps, uv builds an environment for each distinct PEP 723 header, which is kept in the
// user's cache. Installing can run a package's own code, so the build is confined, and can write only
// that one environment. The kernel is lent by the project's Python, and so needs no download.

//go:embed nbcheck_borrow.py
var borrowSource string

// lentPackages serve nbcheck's engines, and no header need name them.
var lentPackages = []string{"ipykernel", "marimo", "coverage"}

// builtMark is written last, so that a build which was cut short is begun again.
const builtMark = "nbcheck-built"

// inlineEnvironment is what to build.
type inlineEnvironment struct {
	base   *Interpreter
	script string   // holds the header alone, with its paths made absolute
	local  []string // those paths, and any that uv's variables name
	env    []string // uv's settings
}

func (h *Host) inlineInterpreter(ctx context.Context, doc *notebook.Document, base *Interpreter, header string) (*Interpreter, error) {
	wanted, err := planEnvironment(base, header, filepath.Dir(doc.Path))
	if err != nil {
		return nil, Lacks("dependencies", "its inline `script` metadata cannot be read (%v); correct it", err)
	}
	key := fmt.Sprintf("%q %q %q", base.Path, wanted.script, wanted.env)
	cache := "environments/" + h.digests.Get(key, func(string) string { return wanted.digest() })
	return h.inspectOnce(ctx, cache, func() (choice, error) {
		folder := h.Box.Cache(cache)
		built := choice{filepath.Join(folder, "env", "bin", "python"), "its inline dependencies"}
		if _, err := os.Stat(filepath.Join(folder, builtMark)); err == nil {
			return built, nil
		}
		h.Say("Building an environment for the inline dependencies of %s", h.Shown(doc.Path))
		if err := h.build(ctx, wanted, cache); err != nil {
			return choice{}, err
		}
		return built, os.WriteFile(filepath.Join(folder, builtMark), nil, 0o600)
	})
}

func planEnvironment(base *Interpreter, header, dir string) (*inlineEnvironment, error) {
	wanted := &inlineEnvironment{base: base}
	var settings map[string]any
	if err := toml.Unmarshal([]byte(header), &settings); err != nil {
		return nil, err
	}
	wanted.resolvePaths(settings, "", dir)
	resolved, err := toml.Marshal(settings)
	wanted.script = "# /// script\n# " + strings.ReplaceAll(string(resolved), "\n", "\n# ") + "\n# ///\n"

	for _, variable := range slices.Sorted(slices.Values(os.Environ())) {
		name, value, _ := strings.Cut(variable, "=")
		if name == "UV_FIND_LINKS" {
			places := strings.Split(value, ",")
			for i, place := range places {
				places[i] = wanted.resolvePaths(place, "find-links", ".").(string)
			}
			variable = name + "=" + strings.Join(places, ",")
		}
		if strings.HasPrefix(name, "UV_") || strings.HasSuffix(strings.ToUpper(name), "_PROXY") {
			wanted.env = append(wanted.env, variable)
		}
	}
	return wanted, err
}

// resolvePaths makes the local paths in a header's value absolute, as uv would from the script's folder.
func (e *inlineEnvironment) resolvePaths(value any, key, dir string) any {
	switch value := value.(type) {
	case map[string]any:
		for name, item := range value {
			value[name] = e.resolvePaths(item, name, dir)
		}
	case []any:
		for i, item := range value {
			value[i] = e.resolvePaths(item, key, dir)
		}
	case string:
		if _, path, isLocal := strings.Cut(value, "file://"); isLocal {
			e.local = append(e.local, path)
		} else if (key == "path" || key == "find-links" || key == "url") && !strings.Contains(value, "://") {
			if !filepath.IsAbs(value) {
				value, _ = filepath.Abs(filepath.Join(dir, value))
			}
			e.local = append(e.local, value)
			return value
		}
	}
	return value
}

// digest changes with all that decides the environment, including a local wheel that is built anew.
func (e *inlineEnvironment) digest() string {
	sum := sha256.New()
	fmt.Fprintln(sum, e.base.Path, e.base.Installed(), e.script, e.env)
	for _, root := range slices.Sorted(slices.Values(e.local)) {
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error { // uv says what is missing
			if err == nil && path != root && entry.IsDir() && strings.HasPrefix(entry.Name(), ".") {
				return fs.SkipDir
			}
			if extension := filepath.Ext(path); err == nil && slices.Contains([]string{".whl", ".gz", ".zip", ".toml", ".cfg", ".py"}, extension) {
				content, _ := os.ReadFile(path)
				fmt.Fprintf(sum, "%s %x\n", path, sha256.Sum256(content))
			}
			return nil
		})
	}
	return fmt.Sprintf("%.12x", sum.Sum(nil))
}

func (h *Host) build(ctx context.Context, wanted *inlineEnvironment, cache string) error {
	uv, err := exec.LookPath(filepath.Join(filepath.Dir(wanted.base.Path), "uv"))
	if err != nil {
		uv, err = exec.LookPath("uv")
	}
	if err != nil {
		return Lacks("uv", "--inline-deps needs uv, which is not on PATH; install it")
	}
	// The header is the project's to edit, so it opens no path. The user's own variable does.
	read := Installation(uv)
	for place := range strings.SplitSeq(os.Getenv("UV_FIND_LINKS"), ",") {
		if path, err := filepath.Abs(place); err == nil && place != "" && slices.Contains(wanted.local, path) {
			read = append(read, path)
		}
	}
	workspace, err := h.Box.Workspace(sandbox.WorkspaceOptions{Name: "uv", Network: true, Read: read, WriteCache: cache})
	if err != nil {
		return err
	}
	defer workspace.Close()
	outside, inside := workspace.Exchange()
	if err := os.WriteFile(filepath.Join(outside, "header.py"), []byte(wanted.script), 0o600); err != nil {
		return err
	}

	env := filepath.Join(h.Box.Cache(cache), "env")
	variables := slices.Concat(wanted.base.Env(), wanted.env, []string{"VIRTUAL_ENV=" + env})
	run := func(path string, args ...string) error {
		_, err := workspace.Run(ctx, 0, sandbox.Command{Path: path, Args: args, Dir: inside, Env: variables})
		if failure, failed := errors.AsType[*sandbox.Failure](err); failed && failure.Stderr != "" {
			return errors.New(strings.Join(strings.Fields(failure.Stderr), " ")) // uv explains over several lines
		}
		return err
	}
	err = run(uv, "sync", "--script", "header.py", "--active", "--python", wanted.base.Path, "--quiet", "--no-cache", "--compile-bytecode", "--link-mode", "copy")
	if err == nil {
		err = run(wanted.base.Path, slices.Concat([]string{"-c", borrowSource, filepath.Join(env, "bin", "python")}, lentPackages)...)
	}
	if err != nil && ctx.Err() == nil {
		return Lacks("dependencies", "its inline dependencies could not be installed: %v", err)
	}
	return cmp.Or(ctx.Err(), err)
}

// InterpreterFor returns the Python of a document: the one that its settings name, or else the
// project's, or under --inline-deps an environment that is made from that.
func (h *Host) InterpreterFor(ctx context.Context, doc *notebook.Document) (python *Interpreter, err error) {
	if name := doc.Settings.Python; name != "" {
		python, err = h.Other(ctx, name, "`documents[].python`")
	} else {
		python, err = h.Interpreter(ctx)
	}
	if err != nil || !h.InlineDeps {
		return python, err
	}
	header := requirement.HeaderOf(doc)
	if header == "" {
		return python, nil
	}
	return h.inlineInterpreter(ctx, doc, python, header)
}
