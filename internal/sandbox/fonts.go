package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/moby/sys/atomicwriter"
)

const fontsLimit = 2 * time.Minute

// fonts holds matplotlib's lists of fonts. With a private home, each workspace would spend a second on
// making its own, and might print that it is doing so.
type fonts struct {
	prepared sync.Map // an interpreter's path to its *sync.Once
	lists    sync.Map // a file's name to its content
}

// PrepareFonts gives the workspaces that are made from now on a ready matplotlib font cache for the
// interpreter that command names (Path and Env). It takes a second the first time on a machine.
func (s *Sandbox) PrepareFonts(ctx context.Context, python Command) {
	if !s.confined() {
		return
	}
	once, _ := s.fonts.prepared.LoadOrStore(python.Path, new(sync.Once))
	once.(*sync.Once).Do(func() {
		dir := filepath.Join(s.Cache("fonts"), fontsKey(python.Path))
		if !exists(dir) {
			s.listFonts(ctx, python, dir)
		}
		for _, path := range entriesOf(dir) {
			if list, err := os.ReadFile(path); err == nil { // or else matplotlib lists the fonts itself
				s.fonts.lists.LoadOrStore(filepath.Base(path), list)
			}
		}
	})
}

// fontsKey changes when a package or a font is installed.
func fontsKey(python string) string {
	folders, _ := filepath.Glob(filepath.Join(python, "..", "..", "lib", "python*", "*-packages"))
	system, _ := filepath.Glob("/usr/share/fonts/*")
	key := sha256.New()
	fmt.Fprintln(key, python)
	for _, folder := range append(append(folders, system...), "/usr/local/share/fonts", "/Library/Fonts") {
		if info, err := os.Stat(folder); err == nil {
			fmt.Fprintln(key, folder, info.ModTime().UnixNano())
		}
	}
	return fmt.Sprintf("%x", key.Sum(nil)[:12])
}

// listFonts has matplotlib list the fonts in a workspace. The project may have supplied the interpreter,
// so it cannot write the cache: nbcheck copies the list, which is data, to that interpreter's own entry.
func (s *Sandbox) listFonts(ctx context.Context, python Command, dir string) {
	workspace, err := s.Workspace(WorkspaceOptions{})
	if err != nil {
		return
	}
	defer workspace.Close()
	python.Args = []string{"-c", listFontsSource}
	_, python.Dir = workspace.Exchange() // where no module of the project can stand in for matplotlib
	printed, err := workspace.Run(ctx, fontsLimit, python)
	if err != nil || os.MkdirAll(dir, 0o700) != nil {
		return
	}
	name, list, _ := strings.Cut(printed, "\n")
	if matched, _ := filepath.Match("fontlist-v*.json", name); matched {
		_ = atomicwriter.WriteFile(filepath.Join(dir, name), []byte(list), 0o600)
	}
}

//go:embed nbcheck_fonts.py
var listFontsSource string

// fontsFolder is where in a home matplotlib looks for the lists.
func fontsFolder() string {
	if runtime.GOOS == "darwin" {
		return ".matplotlib"
	}
	return filepath.Join(".cache", "matplotlib")
}

func (f *fonts) install(home string) (err error) {
	dir := fontsFolder()
	if exists(filepath.Join(home, dir)) || isLink(filepath.Join(home, ".cache")) {
		return nil // a trusted config has opened the user's own
	}
	for name, list := range f.lists.Range {
		err = cmp.Or(err, save(home, filepath.Join(dir, name.(string)), bytes.NewReader(list.([]byte))))
	}
	return err
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}
