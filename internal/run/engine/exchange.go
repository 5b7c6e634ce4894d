package engine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"nbcheck/internal/sandbox"
)

// exchangeLimit bounds what is read back from a workspace, whose code could have written anything.
const exchangeLimit = 1 << 30

// TakeFiles reads and removes the wanted regular files under a folder of a workspace's exchange folder.
// Their names are from that folder.
func TakeFiles(workspace *sandbox.Workspace, folder string, wanted func(name string) bool) (map[string][]byte, error) {
	outside, _ := workspace.Exchange()
	exchange, err := os.OpenRoot(outside)
	if err != nil {
		return nil, err
	}
	defer exchange.Close()

	files, size := map[string][]byte{}, int64(0)
	err = fs.WalkDir(exchange.FS(), folder, func(path string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil || !entry.Type().IsRegular() || !wanted(path) {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		size += info.Size()
		if size > exchangeLimit {
			return fmt.Errorf("what the code left for nbcheck is over %d bytes", exchangeLimit)
		}
		files[strings.TrimPrefix(path, folder+"/")], err = exchange.ReadFile(path)
		return errors.Join(err, exchange.Remove(path))
	})
	return files, err
}
