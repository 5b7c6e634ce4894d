//go:build !linux || !(amd64 || arm64)

package disk

import "os"

type file struct{ *os.File }

func openFile(path string) (file, error) {
	opened, err := os.OpenFile(path, openFlags, 0)
	return file{opened}, err
}

func (f file) size() (size int64, regular bool, err error) {
	info, err := f.Stat()
	if err != nil {
		return 0, false, err
	}
	return info.Size(), info.Mode().IsRegular(), nil
}

func adviseHugePages([]byte) {}
