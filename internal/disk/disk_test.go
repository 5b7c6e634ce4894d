//go:build unix

package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"nbcheck/internal/testenv"
)

func TestReadFile(t *testing.T) {
	root := testenv.Tree(t, map[string]string{"tea": "oolong\n", "empty": "", "large": "lapsang souchong\n", "folder/cup": ""})
	if err := syscall.Mkfifo(filepath.Join(root, "pipe"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		name, content string
		err           error
	}{
		{name: "tea", content: "oolong\n"},
		{name: "empty"},
		{name: "large", err: ErrTooLarge},
		{name: "absent", err: fs.ErrNotExist},
		{name: "folder", err: ErrNotRegular},
		{name: "pipe", err: ErrNotRegular},
	} {
		if content, err := ReadFile(filepath.Join(root, c.name), 7); content != c.content || !errors.Is(err, c.err) {
			t.Errorf("%s: got %q, %v; want %q, %v", c.name, content, err, c.content, c.err)
		}
	}
}

func TestFolderIsListedOnce(t *testing.T) {
	root := testenv.Tree(t, map[string]string{"tea": ""})
	var folders Folders
	for range 2 {
		if entries, err := folders.List(root); err != nil || len(entries) != 1 {
			t.Fatalf("got %v, %v; want the first listing", entries, err)
		}
		if err := os.WriteFile(filepath.Join(root, "cup"), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
}
